import sqlite3

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import sqlscore

METHODS = ["fuzzy", "hard", "parcelling"]


@pytest.fixture
def applicants(loans):
    loans = loans[["age", "income", "utilisation", "late_payments", "purpose", "applied", "bad"]]
    declined = np.random.default_rng(0).random(len(loans)) < np.where(loans["late_payments"] > 0, 0.5, 0.15)
    return loans[~declined], loans[declined].drop(columns="bad")


def fit(accepts, rejects=None, **options):
    return sqlscore.fit(accepts, target="bad", rejects=rejects, **{"holdout": 0} | options)


def inferred(card):
    """The weight of the rejects in training, and of their bads."""
    everyone, accepts = (card.samples[name].counts for name in ("train", "train, accepts only"))
    bads = sum(everyone.bads) - sum(accepts.bads)
    return sum(everyone.goods) - sum(accepts.goods) + bads, bads


def test_fuzzy_augmentation_with_no_uplift_returns_the_accepts_model(applicants):
    accepts, rejects = applicants
    terms = ["age", "late_payments"]
    options = {"method": "logit", "only": terms, "force": terms, "clip": 0, "ridge": 0}
    alone, together = fit(accepts, **options), fit(accepts, rejects, uplift=1, **options)
    expected = {one.term: one.coefficient for one in alone.estimates}
    assert {one.term: one.coefficient for one in together.estimates} == pytest.approx(expected, rel=1e-3)
    assert inferred(together)[0] == pytest.approx(len(rejects))


def test_fuzzy_augmentation_multiplies_the_odds(applicants):
    accepts, rejects = applicants
    chances = expit(logit(sqlscore.score(fit(accepts), rejects)["pd"]) + np.log(3))
    card = fit(accepts, rejects, uplift=3)
    assert inferred(card) == pytest.approx((len(rejects), chances.sum()))
    assert f"{chances.mean():.1%} of them bad" in " ".join(card.notes)


def test_a_hard_cut_off_makes_bads_of_the_rejects_below_it(applicants):
    accepts, rejects = applicants
    scores = sqlscore.score(fit(accepts), rejects)["score"]
    cutoff = int(scores.quantile(0.3, interpolation="lower"))
    card = fit(accepts, rejects, inference="hard", cutoff=cutoff)
    assert inferred(card) == pytest.approx((len(rejects), (scores < cutoff).sum()))
    assert card.samples["train"].counts.rows == len(accepts) + len(rejects)


def test_the_default_hard_cut_off_makes_as_many_bads_as_fuzzy_augmentation(applicants):
    assert inferred(fit(*applicants, inference="hard")) == pytest.approx(inferred(fit(*applicants)), rel=0.05)


def test_parcelling_multiplies_the_bad_rate_of_each_band_up_to_one(applicants):
    accepts, rejects = (one.assign(late=one["late_payments"] > 1) for one in applicants)
    rates = np.minimum(1, 5 * accepts.groupby("late")["bad"].mean())
    assert rates.min() < rates.max() == 1
    card = fit(accepts, rejects, inference="parcelling", uplift=5, only=["late"])
    assert inferred(card)[1] == pytest.approx(rejects["late"].map(rates).sum())


@pytest.mark.parametrize("share", [None, 0.5])
def test_the_hold_out_has_no_rejects_and_they_keep_their_share_of_the_rest(applicants, share):
    accepts, rejects = applicants
    card = fit(accepts, rejects, holdout=0.3, reject_share=share)
    training, weight = card.samples["train, accepts only"].counts.rows, inferred(card)[0]
    assert training + card.samples["hold-out"].counts.rows == len(accepts)
    assert weight / (weight + training) == pytest.approx(share or len(rejects) / (len(accepts) + len(rejects)))


def test_rejects_from_an_out_of_time_hold_out_stay_out_of_the_fit(applicants):
    accepts, rejects = applicants
    card = fit(accepts, rejects, date="applied", holdout_from="2024-09-01")
    assert inferred(card)[0] == pytest.approx((rejects["applied"] < "2024-09-01").sum())


def test_rejects_bring_their_own_weights(applicants):
    accepts, rejects = applicants
    assert inferred(fit(accepts.assign(w=2), rejects.assign(w=3), weight="w"))[0] == pytest.approx(3 * len(rejects))
    with pytest.raises(sqlscore.DataError, match="In the rejects: Weight 'w' is negative"):
        fit(accepts.assign(w=2), rejects.assign(w=-1), weight="w")


def test_columns_that_the_rejects_lack_are_left_out_with_the_reason(applicants):
    accepts, rejects = applicants
    rejects = rejects.drop(columns="age").assign(income=rejects["income"].head(10), policy=1)
    card = fit(accepts.assign(policy=0), rejects)
    reasons = {one.variable: one.reason for one in card.screening}
    assert reasons["age"] == reasons["income"] == "absent or almost empty among the rejects"
    assert reasons["policy"] == "constant"
    assert "almost empty among the rejects: age, income" in " ".join(card.notes)
    assert "income" in [one.name for one in fit(accepts, rejects, force=["income"]).variables]
    with pytest.raises(sqlscore.DataError, match="'age' is forced"):
        fit(accepts, rejects, force=["age"])


def test_rejects_with_no_rows_or_no_columns_in_common_are_refused(applicants):
    accepts, rejects = applicants
    with pytest.raises(sqlscore.DataError, match=r"In the rejects: .* no rows"):
        fit(accepts, rejects.head(0))
    with pytest.raises(sqlscore.DataError, match="same columns"):
        fit(accepts, pd.DataFrame({"other": [1, 2]}))


@pytest.mark.parametrize("inference", METHODS)
def test_files_and_tables_in_a_database_give_the_same_card(applicants, inference, tmp_path):
    connection = sqlite3.connect(":memory:")
    for name, rows in zip(("accepts", "rejects"), applicants, strict=True):
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
        rows.to_sql(name, connection, index=False)
    from_files = fit(tmp_path / "accepts.csv", tmp_path / "rejects.csv", inference=inference)
    from_tables = fit("accepts", "rejects", inference=inference, db=connection)
    connection.close()
    assert from_tables.fingerprint == from_files.fingerprint


@pytest.mark.parametrize("inference", METHODS)
def test_the_auto_loans_card_ranks_accepts_without_the_columns_that_rejects_lack(public_data, inference):
    files = public_data / "auto_accepts.csv", public_data / "auto_rejects.csv"
    card = fit(*files, inference=inference, weight="weight", holdout=0.3)
    assert not {"loan_term", "loan_amt", "app_id"} & {one.name for one in card.variables}
    assert card.samples["hold-out"].auc > 0.73


def test_a_cut_off_below_every_reject_makes_them_all_good(applicants):
    accepts, rejects = applicants
    assert inferred(fit(accepts, rejects, inference="hard", cutoff=0)) == pytest.approx((len(rejects), 0))
