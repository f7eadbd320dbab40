"""The two papers' methods against published figures, scikit-learn and cases worked by hand."""

import runpy

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import sqlscore

PLAIN = {"method": "logit", "recipe": "textbook", "clip": 0, "holdout": 0}
FISHER = {"method": "fisher", "clip": 0, "holdout": 0}


def one_column(values, column=None):
    """A Fisher card on one column, where the score is 100 times its standardised value."""
    frame = pd.DataFrame({"x": np.repeat(values, 10)})
    wanted = {"force": True} | (column or {})
    safety = wanted.pop("bads")
    frame["bad"] = np.concatenate([np.arange(10) < bads for bads in safety])
    card = sqlscore.fit(frame, "bad", spec={"columns": {"x": wanted}}, shrinkage=0, **FISHER)
    return lambda *new: sqlscore.score(card, pd.DataFrame({"x": new}))["score"].tolist()


def test_the_ucla_logit_reproduces(public_data):
    frame, spec = pd.read_csv(public_data / "ucla.csv"), {"columns": {"rank": {"type": "category"}}}
    card = sqlscore.fit(frame, "admit", spec=spec, force=["gre", "gpa", "rank"], **PLAIN)
    published = {
        "(intercept)": (-3.989979, 1.139951),
        "gre": (0.002264, 0.001094),
        "gpa": (0.804038, 0.331819),
        "rank = 2": (-0.675443, 0.316490),
        "rank = 3": (-1.340204, 0.345306),
        "rank = 4": (-1.551464, 0.417832),
    }
    found = {one.term: (one.coefficient, one.std_error) for one in card.estimates}
    assert found == {term: pytest.approx(pair, abs=2e-6) for term, pair in published.items()}
    pds = sqlscore.score(card, frame)["pd"]
    assert -2 * np.log(np.where(frame["admit"], pds, 1 - pds)).sum() == pytest.approx(458.52, abs=0.01)


def test_the_sba_logit_and_its_classification_table_reproduce(public_data):
    frame, names = pd.read_csv(public_data / "sba.csv"), ["RealEstate", "Portion", "Recession"]
    card = sqlscore.fit(frame[frame["Selected"] == 1], "Default", only=names, force=names, **PLAIN)
    found = {one.term: (round(one.coefficient, 4), round(one.std_error, 3)) for one in card.estimates}
    assert found == {
        "(intercept)": (1.3931, 0.322),
        "RealEstate": (-2.1282, 0.345),
        "Portion": (-2.9875, 0.539),
        "Recession": (0.5041, 0.241),
    }
    tested = sqlscore.score(card, frame[frame["Selected"] == 0])
    assert pd.crosstab(tested["pd"] > 0.5, tested["Default"]).to_numpy().tolist() == [[682, 324], [14, 31]]


def test_fisher_weights_point_as_scikit_learns_discriminant_does():
    iris = load_iris(as_frame=True).frame[50:]
    x, bad = iris.drop(columns="target"), iris["target"] == 2
    card = sqlscore.fit(x.assign(bad=bad), "bad", force=list(x), **FISHER)
    indicators = sqlscore.show(card, "indicators").set_index("indicator").loc[list(x)]
    standardised = (x.max() - x) / (x.max() - x.min())
    direction = LinearDiscriminantAnalysis().fit(standardised, ~bad).coef_[0]
    assert indicators["standardisation"].str.startswith("negative").all()
    assert indicators["weight"].to_numpy() == pytest.approx(direction / np.abs(direction).sum())
    total = standardised @ direction
    expected = 100 * (total - total.min()) / (total.max() - total.min())
    assert sqlscore.score(card, x)["score"].to_numpy() == pytest.approx(expected, abs=0.05)
    assert "Negative Fisher weights" in " ".join(card.notes)


@pytest.mark.parametrize(
    ("rows", "counts"),
    [(3111, [249, 498, 933, 498, 311, 249, 187, 124, 62]), (2157, [173, 345, 647, 345, 216, 173, 129, 86, 43])],
)
def test_nine_ratings_take_the_bell_shaped_shares(rows, counts):
    x = np.arange(rows) + 0.5
    frame = pd.DataFrame({"x": x, "bad": np.random.default_rng(0).random(rows) * rows > 2 * x})
    card = sqlscore.fit(frame, "bad", **FISHER)
    scored = sqlscore.score(card, frame)
    assert scored["score"].nunique() == rows
    assert sqlscore.show(card, "ratings")["count"].tolist() == counts
    assert scored["rating"].value_counts()[["AAA", "AA", "A", "BBB", "BB", "B", "CCC", "CC", "C"]].tolist() == counts


def test_a_positive_indicator_by_hand():
    score = one_column([10, 20, 50], {"indicator": "positive", "bads": [6, 4, 1]})
    assert score(-999, 10, 20, 35, 50, 999) == [0, 0, 25, 62.5, 100, 100]


@pytest.mark.parametrize("declared", [{"indicator": "negative"}, {}])
def test_a_negative_indicator_by_hand_whether_declared_or_inferred(declared):
    score = one_column([10, 20, 50], declared | {"bads": [1, 4, 6]})
    assert score(-999, 10, 20, 35, 50, 999) == [100, 100, 75, 37.5, 0, 0]


def test_an_interval_indicator_by_hand():
    # M = max(31 - 21, 65 - 45) = 20
    score = one_column([21, 35, 65], {"indicator": "interval", "ideal": [31, 45], "bads": [4, 1, 7]})
    assert score(21, 26, 31, 40, 45, 50, 65) == [50, 75, 100, 100, 100, 75, 0]


@pytest.mark.parametrize("bads_when_missing", [0, 9])
def test_a_missing_value_moves_the_score_by_its_own_weight(bads_when_missing):
    x = np.repeat([1.0, 2.0, 3.0, np.nan], 10)
    bad = np.concatenate([np.arange(10) < bads for bads in (6, 4, 2, bads_when_missing)])
    frame, filled = pd.DataFrame({"x": x, "bad": bad}), np.c_[np.nan_to_num(x, nan=2), np.isnan(x)]
    total = LinearDiscriminantAnalysis().fit(filled, ~bad).decision_function(filled)
    scores = sqlscore.score(sqlscore.fit(frame, "bad", force=["x"], **FISHER), frame)["score"]
    assert scores.to_numpy() == pytest.approx(100 * (total - total.min()) / np.ptp(total), abs=0.02)


def test_an_experts_score_table_by_hand():
    score = one_column(["a", "b", "c"], {"scores": {"a": 1.0, "b": 0.6, "c": 0.0}, "bads": [1, 2, 7]})
    assert score("a", "b", "c") == [100, 60, 0]


def test_inferred_category_scores_are_scaled_good_rates():
    assert one_column(["a", "b", "c"], {"bads": [1, 2, 5]})("a", "b", "c") == [100, 75, 0]


def test_fisher_names_constant_collinear_and_separating_indicators(loans):
    frame = loans.assign(flat=1, twice=2 * loans["utilisation"], tell=(loans.index % 20 == 0) & (loans["bad"] == 1))
    card = sqlscore.fit(frame.astype({"tell": float}), "bad", **FISHER)
    reasons = {one.variable: one.reason for one in card.screening}
    assert reasons["flat"] == "constant"
    assert any(word in reasons["twice"] + reasons["utilisation"] for word in ("collinear", "correlated"))
    assert "Separation: tell" in " ".join(card.notes)


def test_fisher_ranks_public_data_with_no_spec_and_stays_within_its_scale(public_data):
    card = sqlscore.fit(public_data / "gmsc.csv", "SeriousDlqin2yrs", method="fisher")
    assert card.samples["hold-out"].auc >= 0.82
    names = [variable.name for variable in card.variables]
    far = pd.DataFrame(np.random.default_rng(0).choice([-1e12, 1e12, np.nan], (3000, len(names))), columns=names)
    assert sqlscore.score(card, far, accept_shift=True)["score"].between(0, 100).all()


@pytest.mark.parametrize(("example", "shown"), [("nguyen_2020", "inflated_auc"), ("shi_2015", "AAA")])
def test_each_papers_example_runs(loans_csv, capsys, example, shown):
    runpy.run_path(str(loans_csv.with_name(f"{example}.py")))
    assert shown in capsys.readouterr().out
