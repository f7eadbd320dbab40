"""A column, a bin and a category stand on their goods and bads, and noise stays off the card."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import sqlscore
from sqlscore.stats.chance import column_p_value, overall_p_value
from tests.tables import bins_by_hand, variable, verdict

METHODS = pytest.mark.parametrize("method", ["woe", "additive"])


def names(card):
    return [variable.name for variable in card.variables]


def outcomes(random, log_odds):
    return (random.random(len(log_odds)) < expit(log_odds)).astype(int)


def fresh_auc(card, rows):
    return roc_auc_score(rows["bad"], -sqlscore.score(card, rows, keep=[])["score"])


def noise_table(seed):
    random = np.random.default_rng(seed)
    rows, width = random.choice([300, 1000, 4000]), random.choice([1, 4, 12, 30])
    shared = random.normal(size=rows)
    forms = [
        lambda: random.normal(size=rows),
        lambda: np.exp(shared + 0.5 * random.normal(size=rows)).round(1),
        lambda: random.poisson(random.choice([0.02, 0.5, 3]), rows),
        lambda: np.where(random.random(rows) < 0.7, np.nan, random.random(rows)),
        lambda: random.integers(0, random.choice([2, 8, 40]), rows).astype(str).astype(object) + "c",
    ]
    columns = {f"x{place}": forms[random.integers(len(forms))]() for place in range(width)}
    return pd.DataFrame(columns | {"bad": (random.random(rows) < random.choice([0.04, 0.15, 0.4])).astype(int)})


def test_the_tests_agree_with_scipy():
    random = np.random.default_rng(0)
    x = np.arange(20_000) % 50
    bad = outcomes(random, 0.0025 * x - 0.1)
    counts = np.column_stack([np.bincount(x, 1 - bad), np.bincount(x, bad)])
    rank = stats.mannwhitneyu(x[bad == 1], x[bad == 0], use_continuity=False).pvalue
    quintiles = stats.chi2_contingency(counts.reshape(5, 10, 2).sum(axis=1), lambda_="log-likelihood")
    smaller = min(max(rank, stats.chi2.sf(quintiles.statistic, 1)), quintiles.pvalue)
    assert column_p_value(counts, np.zeros((1, 2))) == pytest.approx(1 - (1 - smaller) ** 2, rel=0.01)
    both = (stats.chi2_contingency(counts, lambda_=form).pvalue for form in ("pearson", "log-likelihood"))
    assert column_p_value(counts[:0], counts) == pytest.approx(max(both), rel=1e-6)
    p_values = random.random(30)
    assert overall_p_value(p_values) == pytest.approx(stats.false_discovery_control(p_values).min())


def test_pure_noise_seldom_gives_a_card():
    cards = 0
    for seed in range(100):
        try:
            cards += bool(sqlscore.fit(noise_table(seed), "bad"))
        except sqlscore.DataError as error:
            assert "No column beats chance" in str(error) or "No variable passed" in str(error)
    assert cards <= 10


@METHODS
def test_a_wide_table_of_noise_is_refused_with_remedies_that_work(method):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(5000, 200))).add_prefix("x").assign(bad=(random.random(5000) < 0.1) * 1)
    with pytest.raises(sqlscore.DataError, match=r"No column beats chance.*--force or --max-noise 1"):
        sqlscore.fit(rows, "bad", method=method)
    assert names(sqlscore.fit(rows, "bad", method=method, force=["x0"])) == ["x0"]
    anyway = sqlscore.show(sqlscore.fit(rows, "bad", method=method, max_noise=1), "variables")
    assert anyway["chance_p"].median() > 0.01


def test_german_credit_keeps_its_auc_beside_100_columns_of_noise(public_data):
    rows = pd.read_csv(public_data / "german.csv").drop(columns="personal_status_and_sex")
    plain = sqlscore.fit(rows, "creditability", bad="bad")
    losses = []
    for seed in range(5):
        noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(len(rows), 100))).add_prefix("noise")
        card = sqlscore.fit(rows.join(noise), "creditability", bad="bad")
        assert sum(name.startswith("noise") for name in names(card)) <= 2
        losses.append(plain.samples["hold-out"].auc - card.samples["hold-out"].auc)
    assert np.mean(losses) < 0.01


@METHODS
@pytest.mark.parametrize(("size", "form"), [(60_000, "count"), (60_000, "amount"), (60_000, "text"), (8000, "count")])
def test_rare_arrears_that_hold_a_third_of_the_bads_are_kept(method, size, form):
    random = np.random.default_rng(1)
    late, x = random.random(size) < 0.003, random.normal(size=size)
    arrears = {"count": late * random.integers(1, 4, size), "amount": late * random.random(size) * 900}
    arrears["text"] = np.where(late, "late", "current")
    rows = pd.DataFrame({"arrears": arrears[form], "x": x, "bad": outcomes(random, -6 + 6.2 * late + 0.8 * x)})
    card = sqlscore.fit(rows, "bad", method=method)
    points = sqlscore.score(card, rows, points=True)["points_arrears"]
    assert points[late].mean() < points[~late].mean() - 60


@pytest.mark.parametrize("form", ["text", "number"])
def test_300_even_dealers_are_kept_apart(form):
    random = np.random.default_rng(0)
    dealer, effect = random.integers(0, 300, 90_000), random.normal(size=300)
    rows = pd.DataFrame({"dealer_id": dealer, "bad": outcomes(random, effect[dealer] - 2)})
    card = sqlscore.fit(rows.astype({"dealer_id": str}) if form == "text" else rows, "bad")
    assert card.samples["hold-out"].auc > roc_auc_score(rows["bad"], effect[dealer]) - 0.02


def population(size, seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(size, 10))
    return pd.DataFrame(x.round(3)).add_prefix("x").assign(bad=outcomes(random, x @ np.linspace(0.55, 0.15, 10) - 5.3))


@METHODS
def test_case_control_weights_give_the_unweighted_ranking_and_the_weighted_pd(method):
    whole, fresh = population(150_000, 1), population(100_000, 2)
    bads, goods = whole[whole["bad"] == 1], whole[whole["bad"] == 0]
    sample = pd.concat([bads.assign(w=1.0), goods.sample(len(bads), random_state=0).assign(w=len(goods) / len(bads))])
    weighted = sqlscore.fit(sample, "bad", weight="w", holdout=0, method=method)
    unweighted = sqlscore.fit(sample, "bad", exclude=["w"], holdout=0, method=method)
    assert names(weighted) == names(unweighted)
    assert fresh_auc(weighted, fresh) == pytest.approx(fresh_auc(unweighted, fresh), abs=0.002)
    pds = sqlscore.score(weighted, sample)["pd"]
    assert np.average(pds, weights=sample["w"]) == pytest.approx(whole["bad"].mean(), rel=0.02)
    assert sum(bin_.count for bin_ in variable(weighted, "x0").bins) == pytest.approx(len(whole))
    assert weighted.samples["train"].counts.effective_rows == pytest.approx((len(bads), len(bads)))


def test_the_screening_table_gives_the_overlap_on_the_final_card(loans):
    from statsmodels.stats.outliers_influence import variance_inflation_factor

    loans["twin"] = loans["utilisation"] + np.random.default_rng(0).normal(0, 0.25, len(loans))
    card = sqlscore.fit(loans, "bad", holdout=0, max_variables=5)
    woe = pd.DataFrame({one.name: [bin_.woe for bin_ in bins_by_hand(one, loans)] for one in card.variables})
    design = woe.assign(constant=1).to_numpy()
    for place, name in enumerate(woe):
        assert abs(verdict(card, name).correlation) == pytest.approx(woe.corr()[name].drop(name).abs().max())
        assert verdict(card, name).vif == pytest.approx(variance_inflation_factor(design, place))
