"""Weights give the estimates, and the rows that are there give the evidence."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import sqlscore
from sqlscore.model.card import Performance, ScoreCounts
from sqlscore.model.checks import Validation
from sqlscore.stats.calibration import hosmer_lemeshow, upper_bound
from sqlscore.stats.decisions import approval_ratio
from sqlscore.stats.scores import stored_scores
from sqlscore.stats.stability import Baseline, banded, baselines
from sqlscore.validation.calibration import _spiegelhalter, levels
from sqlscore.validation.effective import approval_rows, rows_per_weight
from sqlscore.validation.review import column
from tests.validation.simulated import DESIGNS, draw, scores_of

CUTS = (36, 42, 48, 55)


def alarms(scores, other):
    """Whether each test rejects at 5%. `other` is an independent sample of the same book."""
    [overall], bands = levels(scores, (), Validation()), levels(scores, CUTS, Validation())
    counts, bads = (column(bands, name) * rows_per_weight(scores, CUTS) for name in ("count", "bads"))
    approvals, spreads = [], []
    for sample in (scores, other):
        approved = sample.totals >= 48
        rows = approval_rows(sample, approved)
        approvals += [rows * sample.weights[approved].sum() / sample.weight, rows]
        spreads.append(banded(sample.totals, sample.weights, CUTS) * sample.effective_rows / sample.weight)
    ratio, error = approval_ratio(*approvals)
    base = Baseline("score", 0, [], spreads[1], 0)
    return {
        "binomial": overall["binomial_p"] < 0.05,
        "jeffreys": overall["jeffreys_p"] < 0.05,
        "band": bands[3]["binomial_p"] < 0.05,
        "hosmer_lemeshow": hosmer_lemeshow(counts, bads, column(bands, "pd"))[2] < 0.05,
        "spiegelhalter": _spiegelhalter(scores, CUTS)[1] < 0.05,
        "bound": upper_bound(counts[3], bads[3], 0.95) < bands[3]["pd"],
        "auc": abs(scores.auc.value - other.auc.value) > 1.96 * np.hypot(scores.auc.error, other.auc.error),
        "approval": abs(np.log(ratio)) > 1.96 * error,
        "psi": base.psi(spreads[0]) > base.critical(0.05) * sum(1 / spread.sum() for spread in spreads),
    }


def alarm_rates(design, risk, runs):
    rng = np.random.default_rng(0)
    samples = [scores_of(*draw(rng, design, risk)) for _ in range(runs + 1)]
    trials = list(map(alarms, samples, samples[1:]))
    return {name: np.mean([trial[name] for trial in trials]) for name in trials[0]}


@pytest.mark.parametrize("design", DESIGNS)
def test_false_alarms_stay_near_their_nominal_rate(design):
    assert {name: rate for name, rate in alarm_rates(design, 1, 400).items() if rate > 0.1} == {}


@pytest.mark.parametrize("design", DESIGNS)
def test_a_doubling_of_risk_is_found(design):
    rates = alarm_rates(design, 2, 50)
    assert min(rates[name] for name in ("binomial", "jeffreys", "hosmer_lemeshow", "spiegelhalter")) > 0.85


@pytest.mark.parametrize("design", DESIGNS)
def test_the_error_of_an_auc_is_its_spread_over_samples(design):
    rng = np.random.default_rng(1)
    values, errors = np.transpose([scores_of(*draw(rng, design)).auc[:2] for _ in range(200)])
    assert errors.mean() == pytest.approx(values.std(), rel=0.25)


@pytest.fixture
def case_control(loans):
    goods = loans[loans.bad == 0][:600]
    rows = loans[(loans.bad == 1) | loans.index.isin(goods.index)]
    return rows.assign(w=np.where(rows.bad, 1, 150))


def test_weights_by_class_leave_the_evidence_on_ranking_as_it_was(loans_card, loans_csv, case_control):
    other = sqlscore.fit(loans_csv, target="bad", only=["utilisation", "age"])
    weighted, plain = (sqlscore.validate(loans_card, case_control, weight=w, against=other) for w in ("w", ""))
    for name in ("auc", "auc_std_error", "against_z"):
        assert weighted[name] == pytest.approx(plain[name])
    assert weighted["variables"].iv.tolist() == pytest.approx(plain["variables"].iv.tolist())
    assert not any("tests can show little" in finding.text for finding in weighted.findings)


def test_compare_keeps_its_power_on_a_case_control_sample(case_control):
    options = {"target": "bad", "method": ["logit"], "resample": ["none"], "force": ["utilisation"]}
    case_control = case_control[["utilisation", "bad", "w"]]
    weighted, plain = (
        sqlscore.compare(rows, weight="w", **options).rows()[0] for rows in (case_control, case_control.assign(w=1))
    )
    assert weighted["auc_high"] - weighted["auc_low"] == pytest.approx(plain["auc_high"] - plain["auc_low"], rel=0.1)


def test_uneven_weights_give_the_bootstraps_error(loans_card, loans):
    rng = np.random.default_rng(0)
    rows = sqlscore.score(loans_card, loans[:2500]).assign(w=rng.lognormal(0, 1, 2500))
    redrawn = (rows.sample(frac=1, replace=True, random_state=seed) for seed in range(150))
    spread = np.std([roc_auc_score(part.bad, -part.score, sample_weight=part.w) for part in redrawn])
    assert sqlscore.validate(loans_card, rows, weight="w")["auc_std_error"] == pytest.approx(spread, rel=0.2)


def test_a_few_heavy_bads_are_too_few(loans_card, loans):
    rows = loans[:2500].assign(w=1)
    rows.loc[rows.index[rows.bad == 1][:3], "w"] = 10_000
    assert any(" 3 bads" in finding.text for finding in sqlscore.validate(loans_card, rows, weight="w").findings)


def test_the_chance_limit_of_psi_rests_on_effective_rows(loans_card, loans):
    weights = np.random.default_rng(0).lognormal(0, 1, len(loans))
    cell = sqlscore.monitor(loans_card, loans.assign(w=weights), weight="w", psi_chance=0.01).rows()[0]
    critical = stats.chi2.isf(0.01 / (len(loans_card.variables) + 1), 9)
    expected = critical * (1 / loans_card.samples["train"].counts.rows + (weights**2).sum() / weights.sum() ** 2)
    assert (cell["chance_limit"], cell["rows"]) == pytest.approx((expected, len(loans)))


def test_a_stored_sample_uses_its_effective_rows_where_it_has_them(loans_card):
    def card_with(effective_rows):
        counts = ScoreCounts(rows=200, totals=(1, 2), goods=(3000, 6900), bads=(70, 30), effective_rows=effective_rows)
        return loans_card.replace(samples={"train": Performance(counts=counts)})

    assert stored_scores(card_with((100, 100)), "train").class_rows == (100, 100)
    assert stored_scores(card_with(None), "train").class_rows == (198, 2)
    weights = np.repeat([99, 1], 100)
    for base in baselines(card_with((100, 100))):
        assert base.counts.sum() == pytest.approx(weights.sum() ** 2 / (weights**2).sum())
