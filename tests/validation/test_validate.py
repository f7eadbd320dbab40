import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from scipy import stats
from sklearn import metrics

import sqlscore
from sqlscore.model.card import Card
from tests.scoring.handmade import PLAIN, card_of, numeric


@pytest.fixture(scope="module")
def logit_card(loans_csv):
    return sqlscore.fit(loans_csv, target="bad", method="logit", special=[-9])


@pytest.fixture
def scored(loans_card, loans):
    return sqlscore.score(loans_card, loans)


def redrawn(scored, chance, copies=4, seed=0):
    """Copies of the rows, with outcomes drawn afresh."""
    rows = pd.concat([scored.assign(chance=chance)] * copies, ignore_index=True)
    return rows.assign(bad=np.random.default_rng(seed).random(len(rows)) < rows.chance)


def statuses(result):
    return {row["test"]: row["status"] for row in result.rows("tests")}


@pytest.mark.parametrize("method", ["woe", "logit"])
@pytest.mark.parametrize("weighted", [False, True])
def test_auc_ks_and_brier_equal_scikit_learns_and_scipys(loans_card, logit_card, loans, method, weighted):
    card = loans_card if method == "woe" else logit_card
    loans["w"] = np.random.default_rng(0).integers(0, 5, len(loans)) if weighted else 1
    result = sqlscore.validate(card, loans.assign(w=loans.w / 3), weight="w" if weighted else None)
    rows = sqlscore.score(card, loans)
    copies = rows.loc[rows.index.repeat(rows.w)]
    assert result["auc"] == pytest.approx(metrics.roc_auc_score(rows.bad, -rows.score, sample_weight=rows.w), abs=1e-12)
    assert result["gini"] == 2 * result["auc"] - 1
    assert result["ks"] == pytest.approx(stats.ks_2samp(*(one.score for _, one in copies.groupby("bad"))).statistic)
    assert result["brier"] == pytest.approx(metrics.brier_score_loss(rows.bad, rows.pd, sample_weight=rows.w))
    assert result["scores"].bads.sum() == pytest.approx(result["bads"])


def test_the_unit_of_weights_changes_no_test(loans_card, loans):
    plain, heavy = (sqlscore.validate(loans_card, loans.assign(w=w), weight="w", by="home") for w in (1, 1000))
    pd.testing.assert_frame_equal(plain["tests"], heavy["tests"])
    for table, column in [("ratings", "binomial_p"), ("ratings", "upper_bound"), ("segments", "auc_low")]:
        assert heavy[table][column].tolist() == pytest.approx(plain[table][column].tolist())


def test_ratings_are_tested_as_scipy_would(loans_card, loans, scored):
    for row in sqlscore.validate(loans_card, loans).rows("ratings"):
        own = scored[scored.rating == row["rating"]]
        count, bads, pd_ = len(own), own.bad.sum(), own.pd.mean()
        assert (row["count"], row["bads"], row["pd"]) == pytest.approx((count, bads, pd_))
        assert row["binomial_p"] == pytest.approx(stats.binomtest(bads, count, pd_, "greater").pvalue)
        assert row["jeffreys_p"] == pytest.approx(stats.beta.cdf(pd_, bads + 0.5, count - bads + 0.5))


def test_a_rating_without_bads_gets_an_upper_bound(loans_card, scored):
    rows = scored[(scored.rating != "AAA") | (scored.bad == 0)][::3]
    best = sqlscore.validate(loans_card, rows).rows("ratings")[0]
    assert (best["bads"], best["status"]) == (0, "green")
    assert best["upper_bound"] == pytest.approx(1 - 0.1 ** (1 / best["count"]))


def test_the_training_rows_give_back_developments_woe(loans, loans_csv):
    result = sqlscore.validate(sqlscore.fit(loans_csv, target="bad", holdout=0), loans)
    bins = result["bins"].query("goods > 0 and bads > 0")
    assert bins.woe.tolist() == pytest.approx(np.log(bins.goods / bins.bads * loans.bad.sum() / (1 - loans.bad).sum()))
    assert bins.woe.tolist() == pytest.approx(bins.development_woe.tolist())
    assert result["variables"][["psi", "points_shift"]].abs().max().max() < 1e-9
    assert any("fitted on" in finding.text for finding in result.findings)


def test_a_cutoff_approves_the_scores_from_it_up(loans_card, loans, scored):
    cutoff = int(scored.score.median())
    result = sqlscore.validate(loans_card, loans, cutoff=cutoff, gain=1, loss=6)
    matrix = metrics.confusion_matrix(scored.bad, scored.score < cutoff)
    assert result["confusion"][["goods", "bads"]].to_numpy().tolist() == matrix.T.tolist()
    assert result["f1"] == pytest.approx(metrics.f1_score(scored.bad, scored.score < cutoff))
    profits = {score: (1 - 7 * scored.bad[scored.score >= score]).sum() for score in set(scored.score)}
    for row in result.rows("cutoffs"):
        approved = scored.bad[scored.score >= row["cutoff"]]
        expected = len(approved) / len(scored), approved.mean(), profits[row["cutoff"]]
        assert (row["approval_rate"], row["bad_rate"], row["profit"]) == pytest.approx(expected)
    assert (result["profit"], result["best_profit"]) == (profits[cutoff], max(profits.values()))


def test_gain_and_loss_alone_set_the_break_even_cutoff(loans_card, loans):
    cutoff = sqlscore.validate(loans_card, loans, gain=1, loss=9)["cutoff"]
    assert loans_card.calibration.pd(cutoff) <= 0.1 < loans_card.calibration.pd(cutoff - 1)


@pytest.mark.parametrize("cutoff", [0, 9999])
def test_a_cutoff_beyond_every_score_still_gives_valid_json(loans_card, logit_card, loans, cutoff):
    result = sqlscore.validate(loans_card, loans, cutoff=cutoff, by="home", against=logit_card, gain=1, loss=5)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["approval_rate"] == (cutoff == 0)


def test_segments_get_their_own_figures_and_approval_ratios(loans_card, scored):
    scored = redrawn(scored, scored.pd, copies=1)
    scored["age_group"] = np.where(scored.utilisation > 0.6, "young", "old")
    scored.loc[:2, "age_group"] = None
    result = sqlscore.validate(loans_card, scored, by="age_group", cutoff=550)
    old, young, unknown = result.rows("segments")
    own, rates = (
        scored[scored.age_group == "young"],
        (scored.score >= 550).groupby(scored.age_group).agg(["sum", "size"]),
    )
    risk = stats.contingency.relative_risk(*rates.loc["young"], *rates.loc["old"])
    assert young["auc"] == pytest.approx(metrics.roc_auc_score(own.bad, -own.score))
    assert young["approval_ratio"] == pytest.approx(risk.relative_risk)
    assert (young["ratio_low"], young["ratio_high"]) == pytest.approx(tuple(risk.confidence_interval()))
    assert [one["status"] for one in (old, young, unknown)] == ["green", "amber", "green"]
    assert (unknown["segment"], unknown["rows"]) == ("(missing)", 3)


def test_against_compares_two_cards_on_the_same_rows(loans_card, logit_card, loans, loans_csv, scored):
    result, other = sqlscore.validate(logit_card, loans_csv, against=loans_card), sqlscore.score(logit_card, loans)
    assert result["against_auc"] == pytest.approx(metrics.roc_auc_score(scored.bad, -scored.score))
    assert result["against_z"] < -2
    assert sqlscore.validate(logit_card, pd.concat([loans, loans]), against=loans_card).status == "amber"
    swapped_in = scored.bad[(other.score >= result["cutoff"]) & (scored.score < result["against_cutoff"])]
    assert result["swaps"].set_index("set").loc["swap-in", ["count", "bads"]].tolist() == [
        len(swapped_in),
        swapped_in.sum(),
    ]
    assert result["against_approval_rate"] == pytest.approx(result["approval_rate"], abs=0.01)
    assert sqlscore.validate(loans_card, loans, against=loans_card)["against_p"] == 1


def test_a_true_card_is_never_red_on_small_samples(loans_card, scored):
    rows = redrawn(scored, scored.pd, copies=1)
    found = [sqlscore.validate(loans_card, rows[start::12], by="branch").status for start in range(12)]
    assert "red" not in found
    assert found.count("amber") <= 3


def test_doubled_risk_is_red_unless_correlation_explains_it(loans_card, scored):
    rows = redrawn(scored, 2 * scored.pd / (1 + scored.pd))
    result = sqlscore.validate(loans_card, rows)
    assert (result.status, statuses(result)["Fall in AUC"]) == ("red", "green")
    assert "understates risk" in result.findings[0].text
    assert sqlscore.validate(loans_card, rows, correlation=0.15).status == "green"


def test_a_gap_too_small_to_matter_is_green_however_sure(loans_card, scored):
    result = sqlscore.validate(loans_card, redrawn(scored, scored.pd * 1.04, copies=40))
    assert result["binomial_p"] < 0.001
    assert result.status == "green"


def test_a_variable_that_has_turned_round_is_named(loans_card, loans):
    rows = sqlscore.score(loans_card, loans, points=True)
    flipped = rows.pd * 2 ** ((rows.points_utilisation - rows.points_utilisation.mean()) / 10)
    result = sqlscore.validate(loans_card, redrawn(loans, flipped))
    assert statuses(result)["Fall in AUC"] == "red"
    assert result["variables"].query("gini < 0")[["variable", "status"]].to_numpy().tolist() == [
        ["utilisation", "amber"]
    ]
    assert [finding.text.split("'")[1] for finding in result.findings if "wrong way" in finding.text] == ["utilisation"]


def test_a_text_file_gives_what_a_frame_gives(loans_card, loans, tmp_path):
    loans["state"] = np.where(loans.bad, "late", "paid")
    loans.loc[:99, "state"] = "open"
    loans["w"] = 0.5 + loans.index % 3
    loans.to_csv(tmp_path / "later.csv", sep=";", decimal=",", date_format="%d.%m.%Y", index=False)
    options = {"target": "state", "bad": "late", "good": "paid", "weight": "w", "by": "applied", "period": "year"}
    text, frame = (sqlscore.validate(loans_card, data, **options) for data in (tmp_path / "later.csv", loans))
    assert text["rows"] == len(loans) - 100
    assert text["segments"].segment.tolist() == ["2024", "2025"]
    assert text.figures == pytest.approx(frame.figures)


def test_a_readers_hint_stays_out_of_the_findings_text(loans_card, loans, tmp_path):
    (tmp_path / "titled.csv").write_text("Loan book\n" + loans[:500].to_csv(index=False))
    findings = sqlscore.validate(loans_card, tmp_path / "titled.csv").findings
    assert any("--skip" in (finding.remedy or "") for finding in findings)
    assert not any("--" in finding.text for finding in findings)


def test_a_bare_imported_card_gets_what_can_be_tested():
    rows = pd.DataFrame({"age": [20, 30, 50] * 40, "debt": 0.1, "purpose": "car", "y": [1, 0, 0] * 39 + [0, 1, 0]})
    result = sqlscore.validate(Card(variables=PLAIN.variables), rows, target="y", gain=1, loss=2)
    assert result["auc"] == pytest.approx(metrics.roc_auc_score(rows.y, -rows.age))
    assert "ratings" not in result.tables
    assert result["psi"] is None
    assert "PD and score's stability could not be tested" in result.verdict
    assert any("no PD" in finding.text for finding in result.findings)
    assert any("--data" in (finding.remedy or "") for finding in result.findings)
    assert not any("--" in finding.text or "Import" in finding.text for finding in result.findings)


def test_one_score_for_all_is_no_skill():
    card = card_of(numeric("x", [], [500], 500))
    result = sqlscore.validate(card, pd.DataFrame({"x": 1.0, "y": [0, 1] * 50}), target="y")
    assert (result["auc"], result["ks"], result.status) == (0.5, 0, "red")


def test_the_models_weight_is_used_where_the_data_has_it(loans_card, loans, caplog):
    card = replace(loans_card, spec=replace(loans_card.spec, weight="w"))
    assert sqlscore.validate(card, loans.assign(w=2))["count"] == 2 * len(loans)
    assert sqlscore.validate(card, loans.assign(w=2), weight="")["count"] == len(loans)
    assert sqlscore.validate(card, loans)["count"] == len(loans)
    assert "counts once" in caplog.text


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"bad": 0}, {}, "no bads"),
        ({}, {"target": "outcome"}, "no column 'outcome'"),
        ({"w": -1}, {"weight": "w"}, "negative"),
        ({"w": 0}, {"weight": "w"}, "weighs 0"),
        ({}, {"by": "loan_id"}, "over 200 values"),
        ({}, {"by": "age", "period": "month"}, "no dates"),
        ({}, {"gain": 1}, "both gain and loss"),
        ({}, {"psi_amber": 0.5}, "above psi_red"),
    ],
)
def test_bad_input_is_refused_with_its_cause(loans_card, loans, change, options, message):
    with pytest.raises(sqlscore.SqlscoreError, match=message):
        sqlscore.validate(loans_card, loans.assign(**change), **options)


def test_the_command_prints_a_summary_json_or_one_table(run, loans_card, loans_csv, loans, tmp_path):
    loans_card.save(model := tmp_path / "model.json")
    printed = json.loads(run("validate", model, loans_csv, "--format", "json").out)
    assert list(printed)[:3] == ["rows", "bads", "auc"]
    assert (printed["rows"], printed["bads"]) == (len(loans), loans.bad.sum())
    assert printed["verdict"] in run("validate", model, loans_csv, "--by", "home", "--against", model).out
    assert run("validate", model, loans_csv, "--part", "cutoffs", "--format", "csv").out.startswith("cutoff,approved,")
    assert "Did you mean 'cutoffs'" in run("validate", model, loans_csv, "--part", "cutof").err


def test_the_commands_load_no_heavy_library():
    code = "import sys, sqlscore.cli; print({'numpy', 'duckdb', 'pandas', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
