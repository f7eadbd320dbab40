"""A hold-out is rows that had no part in the card."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import sqlscore
from sqlscore.sklearn import ScorecardClassifier
from tests.tables import sqlite_of, variable


def codes(card):
    return [finding.code for finding in card.findings]


def panel(name, form):
    """1,000 customers with 12 rows each, whose columns say nothing of another customer."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(1000, 20)).round(3)).add_prefix("x")
    rows["bad"] = (random.random(1000) < 0.15).astype(int)
    rows[name] = np.arange(1000) + 10_000 if form == "number" else [f"K{n}" for n in range(1000)]
    return pd.concat([rows] * 12, ignore_index=True)


@pytest.mark.parametrize(
    ("name", "form", "options"),
    [
        ("customer_id", "number", {}),
        ("v", "number", {}),
        ("v", "text", {}),
        ("AccountNo", "text", {"exclude": "AccountNo"}),
    ],
)
def test_rows_that_share_a_repeating_key_stay_on_one_side(name, form, options):
    rows = panel(name, form)
    card = sqlscore.fit(rows, "bad", **options)
    assert "repeating-key" in codes(card)
    assert card.samples["hold-out"].counts.rows % 12 == 0
    assert card.samples["hold-out"].auc < 0.6
    assert sqlscore.fit("loans", "bad", db=sqlite_of(rows.sort_values(name)), **options).fingerprint == card.fingerprint


@pytest.mark.parametrize("form", ["fractions", "infinite", "hashes", "huge"])
def test_any_number_serves_as_an_id(loans, form):
    random = np.random.default_rng(0)
    loans["loan_id"] = {
        "fractions": random.random(len(loans)),
        "infinite": np.where(loans.index < 5, np.inf, loans.index),
        "hashes": random.integers(0, 2**64, len(loans), dtype=np.uint64),
        "huge": random.random(len(loans)) * 1e30,
    }[form]
    assert sqlscore.fit(loans, "bad", id="loan_id").samples["hold-out"].counts.rows == pytest.approx(1500, abs=60)


def test_an_out_of_time_test_reports_drift_and_leaves_the_selection_alone(loans):
    start = str(loans["applied"].quantile(0.7).date())
    loans["income"] *= 1 + 3 * loans["applied"].rank(pct=True)
    card = sqlscore.fit(loans, "bad", date="applied", holdout_from=start)
    assert card.fingerprint == sqlscore.fit(loans[loans["applied"] < start], "bad", holdout=0).fingerprint
    assert {finding.column for finding in card.findings if finding.code == "drift"} == {"income"}
    asked = sqlscore.fit(loans, "bad", date="applied", holdout_from=start, max_psi=0.25)
    assert "income" not in [one.name for one in asked.variables]


def test_sba_keeps_its_variables_out_of_time(public_data, manifest):
    options = {"exclude": manifest["sba"]["exclude"], "date": "ApprovalFY", "holdout_from": 2007}
    card = sqlscore.fit(public_data / "sba.csv", "Default", **options)
    assert 2 * card.samples["hold-out"].auc - 1 > 0.4
    assert "drift" in codes(card)


@pytest.mark.parametrize("change", [{"seed": 1}, {"holdout": 0.5}, {"id": "loan_id"}], ids=str)
def test_rows_that_shaped_the_bins_are_never_called_a_hold_out(loans, tmp_path, change):
    (spec := tmp_path / "spec.toml").write_text(sqlscore.init(loans, "bad"))
    assert list(sqlscore.fit(loans, spec=spec).samples) == ["train", "hold-out"]
    assert list(sqlscore.fit(loans[:4000], spec=spec, **change).samples) == ["train", "hold-out"]
    for card in (sqlscore.fit(loans, spec=spec, **change), sqlscore.refit(sqlscore.fit(loans, "bad"), loans, **change)):
        assert (list(card.samples), "in-sample" in codes(card)) == (["train", "in-sample"], True)


def test_the_classifier_keeps_the_specs_hold_out(loans):
    inputs = loans[["income", "utilisation"]].assign(later=(loans.index >= 4000) * 1)
    for spec, rows in (({"holdout_column": "later"}, 4000), ({"holdout": 0.3}, 3500), (None, 5000)):
        card = ScorecardClassifier(spec=spec).fit(inputs, loans["bad"]).card_
        assert card.samples["train"].counts.rows == pytest.approx(rows, abs=10)


@pytest.mark.parametrize("recipe", ["accurate", "textbook"])
def test_a_refit_never_gives_points_against_a_variables_risk(recipe):
    def book(effect):
        random = np.random.default_rng(0)
        first = random.normal(size=8000)
        second = 0.7 * first + 0.7 * random.normal(size=8000)
        return pd.DataFrame(
            {"first": first, "second": second, "bad": random.random(8000) < expit(1.5 * first + effect * second - 2)}
        )

    card = sqlscore.refit(sqlscore.fit(book(0.6), "bad", recipe=recipe), book(-0.5))
    assert len(set(variable(card, "second").points)) == 1
    assert "flat-points" in codes(card)
    assert card.samples["hold-out"].auc > 0.75
