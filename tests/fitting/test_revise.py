import numpy as np
import pandas as pd
import pytest

import sqlscore
from tests.tables import counted, fit_x, portfolio


@pytest.fixture(scope="module")
def card():
    return sqlscore.fit(portfolio(), "bad", special=[-9], holdout=0)


def shape(card):
    return {v.name: [(b.kind, b.low, b.high, b.values, b.missing) for b in v.bins] for v in card.variables}


def test_a_refit_on_the_same_rows_gives_the_same_card(card):
    assert sqlscore.refit(card, portfolio()).fingerprint == card.fingerprint


def test_a_refit_keeps_the_bins_and_takes_new_counts(card):
    later = portfolio(5, 900).drop(columns={"noise"} - set(shape(card)))
    refitted = sqlscore.refit(card, later)
    assert shape(refitted) == shape(card) and refitted.fingerprint != card.fingerprint
    assert {sum(one.bads for one in variable.bins) for variable in refitted.variables} == {later.bad.sum()}
    assert not any(variable.hand_set for variable in refitted.variables)


@pytest.mark.parametrize("values", [(1, 2), ("a", "b")])
def test_a_refit_leaves_missing_values_in_the_bin_that_they_joined(values):
    low, high = values
    card = fit_x(counted((low, 100, 10), (high, 100, 40), (None, 50, 20)), missing="nearest")
    assert shape(sqlscore.refit(card, counted((low, 100, 10), (high, 100, 40), (None, 50, 5)))) == shape(card)


def test_a_refit_keeps_an_imported_cards_special_and_missing_bins():
    bins = ["(-inf, 2) | missing", "[2, inf)", "special: -9 | -8"]
    card = sqlscore.import_card(pd.DataFrame({"variable": "x", "bin": bins, "points": [30, 10, 5]}))
    frame = counted((1, 100, 10), (2, 100, 40), (-9, 50, 20), (None, 50, 5))
    assert shape(sqlscore.refit(card, frame, target="bad")) == shape(card)


def test_calibration_moves_pd_alone(card):
    before, after = (sqlscore.score(one, portfolio()) for one in (card, sqlscore.calibrate(card, 0.03)))
    assert after.pd.mean() == pytest.approx(0.03)
    assert after.score.equals(before.score) and after.rating.equals(before.rating)
    assert after.pd.rank().equals(before.pd.rank())


def test_calibrating_in_the_fit_or_after_it_is_the_same(card):
    fitted = sqlscore.fit(portfolio(), "bad", special=[-9], holdout=0, central_tendency=0.03)
    assert fitted == sqlscore.calibrate(card, 0.03)


def rated(card, tendency=None, **rule):
    card = sqlscore.calibrate(card, tendency, spec={"ratings": {"names": ["A", "B", "C"]} | rule})
    scored = sqlscore.score(card, portfolio())
    shown, groups = sqlscore.show(card, "ratings").set_index("rating"), scored.groupby("rating")
    assert shown["count"].to_dict() == groups.size().to_dict()
    assert shown.pd.to_dict() == pytest.approx(groups.pd.mean().to_dict())
    return scored


def test_ratings_by_shares(card):
    shares = rated(card, shares=[20, 50, 30]).rating.value_counts(normalize=True)
    assert shares.to_dict() == pytest.approx({"A": 0.2, "B": 0.5, "C": 0.3}, abs=0.015)


def test_ratings_by_score_cuts(card):
    scored = rated(card, min_scores=[540, 500.5])
    assert scored.rating.tolist() == np.select([scored.score >= 540, scored.score >= 500.5], ["A", "B"], "C").tolist()


def test_ratings_by_a_master_scale_follow_the_calibrated_pd(card):
    scored = rated(card, 0.05, max_pds=[0.01, 0.06])
    assert scored.rating.tolist() == np.select([scored.pd <= 0.01, scored.pd <= 0.06], ["A", "B"], "C").tolist()


def test_ratings_out_of_order_are_pointed_out(card):
    many = sqlscore.calibrate(card, spec={"ratings": {"names": [f"R{n}" for n in range(50)]}})
    few = sqlscore.calibrate(card, spec={"ratings": {"names": ["A", "B"]}})
    assert [any("out of order" in text for text in one.notes) for one in (many, few)] == [True, False]


def test_a_refit_names_a_variable_that_has_become_constant(card):
    with pytest.raises(sqlscore.DataError, match="In this data, 'late' is constant"):
        sqlscore.refit(card, portfolio().assign(late=0))


def test_a_refit_says_that_it_keeps_the_central_tendency(card):
    refitted = sqlscore.refit(sqlscore.calibrate(card, 0.05), portfolio(5))
    assert "calibrated to a mean of 5.00%" in " ".join(refitted.notes)


def test_a_refit_says_that_it_lacks_the_old_cards_rejects():
    inferred = sqlscore.fit(portfolio(), "bad", rejects=portfolio(1, 400).drop(columns="bad"))
    assert "accepts alone, so its pd" in " ".join(sqlscore.refit(inferred, portfolio()).notes)


def test_calibrate_says_that_it_applies_no_other_edit(card, caplog):
    sqlscore.calibrate(card, 0.05, spec={"target": "bad", "scale": {"pdo": 40}, "columns": {"age": {"cuts": [30]}}})
    assert "changes to 'scale', 'columns' are not applied" in caplog.text


@pytest.mark.parametrize(
    ("rule", "held"), [({"holdout": 0}, 0), ({"holdout": 0.2}, 300), ({"holdout_column": "m"}, 750)]
)
def test_a_refit_on_later_rows_can_replace_an_out_of_time_holdout(rule, held):
    loans = portfolio().assign(day=pd.date_range("2020-01-01", periods=1500), m=np.arange(1500) % 2)
    old = sqlscore.fit(loans, "bad", exclude=["m"], date="day", holdout_from="2023-01-01")
    new = sqlscore.refit(old, loans.assign(day=loans.day + pd.Timedelta(days=1500)), **rule)
    assert new.samples["train"].counts.rows == pytest.approx(1500 - held, abs=3)
