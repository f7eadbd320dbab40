"""Figures published by others, and statsmodels' for the same design."""

import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score

import sqlscore
from sqlscore.model.card import Calibration
from sqlscore.model.spec import Scale
from tests.tables import EXACT, bins_by_hand, counted, fit_x, portfolio, sqlite_of

# The coefficient and standard error of each term, from the README of R's PDtoolkit.
SOUTH_GERMAN = {
    "(intercept)": (-0.8514882, 0.08231964),
    "Account Balance": (-0.8254011, 0.10337123),
    "Duration of Credit (month)": (-0.9314410, 0.16625192),
    "Payment Status of Previous Credit": (-0.7496373, 0.15243106),
    "Purpose": (-1.0103552, 0.20289369),
    "Value Savings/Stocks": (-0.7550344, 0.19396980),
    "Age (years)": (-0.7014161, 0.24873716),
    "Foreign Worker": (-1.0398828, 0.46998781),
    "Guarantors": (-1.1169885, 0.43579548),
}


def test_woe_iv_and_auc_of_the_german_checking_account():
    frame = counted(("a", 274, 135), ("b", 269, 105), ("c", 63, 14), ("d", 394, 46))
    groups = [["a"], ["b"], ["c"], ["d"]]
    table = sqlscore.bin(frame, "bad", columns={"x": {"groups": groups}})
    assert table.woe.tolist() == pytest.approx([-0.8180987057, -0.4013917827, 0.4054651081, 1.1762632229], abs=1e-10)
    assert table.iv.tolist() == pytest.approx([0.2056933889, 0.0464467634, 0.0094608525, 0.4044104985], abs=1e-10)
    card = fit_x(frame, groups=groups)
    assert (card.variables[0].iv, card.samples["train"].auc) == pytest.approx((0.6660115034, 0.7077690), abs=5e-8)


def test_the_german_file_gives_that_iv(public_data):
    name = "status_of_existing_checking_account"
    groups = [[level] for level in pd.read_csv(public_data / "german.csv")[name].unique()]
    table = sqlscore.bin(public_data / "german.csv", "creditability", bad="bad", columns={name: {"groups": groups}})
    assert table[table.variable == name].iv.sum() == pytest.approx(0.6660115034, abs=1e-10)


def test_the_logit_on_eight_woe_columns(public_data):
    frame, names = pd.read_csv(public_data / "south_german.csv"), list(SOUTH_GERMAN)[1:]
    columns = {name: {"groups": [[code] for code in frame[name].unique()]} for name in names}
    columns |= {"Duration of Credit (month)": {"cuts": [8, 16, 45]}, "Age (years)": {"cuts": [26, 35]}}
    card = sqlscore.fit(
        frame, "Creditability", columns=columns, only=names, allow_protected=True, scale={"pdo": 10_000}, **EXACT
    )
    assert {one.term for one in card.estimates} == set(SOUTH_GERMAN)
    for one in card.estimates:
        assert one.coefficient == pytest.approx(SOUTH_GERMAN[one.term][0], abs=1e-6)
        assert one.std_error == pytest.approx(SOUTH_GERMAN[one.term][1], abs=1e-5)
    assert card.samples["train"].auc == pytest.approx(0.8096214, abs=5e-6)  # integer points tie a few pairs


@pytest.mark.parametrize(
    ("name", "cuts", "rows", "expected"),
    [
        (
            "ExternalRiskEstimate",
            [59.5, 63.5, 65.5, 67.5, 70.5],
            slice(0, 5),
            [
                (166, 915, -1.619109, 0.217629),
                (228, 869, -1.250170, 0.142003),
                (190, 491, -0.861592, 0.044754),
                (195, 457, -0.763856, 0.034156),
                (388, 650, -0.428139, 0.017755),
            ],
        ),
        (
            "PercentTradesWBalance",
            [80.5, 87.5, 98],
            slice(1, 5),
            [
                (283, 514, -0.508949, 0.019114),
                (184, 468, -0.845705, 0.041380),
                (331, 946, -0.962296, 0.103054),
                (269, 337, -0.137544, 0.001091),
            ],
        ),
    ],
)
def test_heloc_bins_with_grouped_special_codes(public_data, name, cuts, rows, expected):
    columns = {name: {"cuts": cuts, "special": [[-9, -8, -7]]}}
    table = sqlscore.bin(public_data / "heloc.csv", "RiskPerformance", bad="Bad", only=name, columns=columns)
    np.testing.assert_allclose(table[["goods", "bads", "woe", "iv"]][rows].astype(float), expected, atol=1e-6)


def test_600_points_at_50_to_1_with_20_to_double():
    line = Calibration.of(Scale())
    assert (-1 / line.slope, -line.intercept / line.slope) == pytest.approx((28.8539, 487.123), abs=5e-4)
    assert (line.pd(600), line.pd(620)) == pytest.approx((1 / 51, 1 / 101))


@pytest.mark.parametrize("engine", ["duckdb", "sqlite"])
@pytest.mark.parametrize("weighted", [False, True])
def test_estimates_points_and_auc_match_statsmodels(engine, weighted):
    frame = portfolio(1).assign(w=np.random.default_rng(0).uniform(1, 9, 1500) if weighted else 1.0)
    data, db = (frame, None) if engine == "duckdb" else ("loans", sqlite_of(frame))
    card = sqlscore.fit(data, "bad", db=db, special=[-9], weight="w", holdout=0, recipe="textbook")
    woe = np.array([[one.woe for one in bins_by_hand(variable, frame)] for variable in card.variables]).T
    model = sm.GLM(frame.bad, sm.add_constant(woe), sm.families.Binomial(), freq_weights=frame.w / frame.w.mean())
    expected, found = model.fit(tol=1e-12), sqlscore.show(card, "variables")
    np.testing.assert_allclose(found.coefficient, expected.params, atol=1e-7)
    np.testing.assert_allclose(found.std_error, expected.bse, rtol=1e-5)
    np.testing.assert_allclose(found.p_value, expected.pvalues, rtol=1e-3)
    scores, pds = sqlscore.score(card, data, db=db).score, expected.fittedvalues
    assert (scores - 600 - 20 / math.log(2) * np.log((1 - pds) / pds / 50)).abs().max() <= len(card.variables)
    assert card.samples["train"].auc == pytest.approx(roc_auc_score(frame.bad, -scores, sample_weight=frame.w))
