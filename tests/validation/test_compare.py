import io
import sqlite3
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import sqlscore
from sqlscore.model.spec import Method, Resample
from sqlscore.stats.delong import paired_test

QUICK = {"method": "woe", "resample": "under"}


@pytest.fixture
def marked(loans):
    return loans.assign(held=loans.index % 3 == 0, w=1 + loans.index % 4)


@pytest.fixture(scope="module")
def shuffled():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(2400, 10)).round(2)).add_prefix("x")
    return frame.assign(kind=random.choice(list("abcdef"), 2400), bad=random.permutation(np.arange(2400) < 150))


def test_the_default_rows_hold_the_nine_of_the_paper(run, loans_csv):
    done = run("compare", loans_csv, "--target", "bad", "--format", "csv")
    table = pd.read_csv(io.StringIO(done.out))
    resamplers = ["none", "over", "under", "both", "smote"]
    assert table[["method", "resample"]].values.tolist() == [[m, r] for m in ("logit", "woe") for r in resamplers]
    assert table["gini"].to_numpy() == pytest.approx(2 * table["auc"] - 1)
    assert (table["auc_low"] < table["auc"]).all()
    assert (table["effect"].isna() == (table["resample"] == "none")).all()


@pytest.mark.parametrize("method", ["woe", "fisher"])
def test_figures_are_those_of_scikit_learn_on_the_fitted_card(marked, method):
    options = {"method": method, "resample": "smote", "holdout_column": "held", "weight": "w"}
    row = sqlscore.compare(marked, "bad", beta=3, **options).rows()[1]
    train, test = marked[~marked["held"]], marked[marked["held"]]
    pds = sqlscore.score(sqlscore.fit(marked, "bad", **options), test)["pd"]
    assert row["threshold"] == pytest.approx(np.average(train["bad"], weights=train["w"]))
    given, weighted = (test["bad"], pds >= row["threshold"]), {"sample_weight": test["w"]}
    expected = {
        "auc": metrics.roc_auc_score(test["bad"], pds, **weighted),
        "precision": metrics.precision_score(*given, **weighted),
        "recall": metrics.recall_score(*given, **weighted),
        "f1": metrics.f1_score(*given, **weighted),
        "f_beta": metrics.fbeta_score(*given, beta=3, **weighted),
        "balanced_accuracy": metrics.balanced_accuracy_score(*given, **weighted),
        "mean_pd": np.average(pds, weights=test["w"]),
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)


def test_a_difference_is_tested_row_by_row_against_no_resampling(marked):
    row = sqlscore.compare(marked, "bad", method="woe", resample="fisher-under", holdout_column="held").rows()[1]
    test = marked[marked["held"]]
    cards = (sqlscore.fit(marked, "bad", resample=name, holdout_column="held") for name in ("fisher-under", "none"))
    scores = (sqlscore.score(card, test)["score"].to_numpy(float) for card in cards)
    change, _, p = paired_test(*scores, 1.0 - test["bad"].to_numpy(), 1.0 * test["bad"].to_numpy())
    assert (row["auc_change"], row["p_value"]) == pytest.approx((change, p))
    assert row["effect"] == "worse"


def test_on_shuffled_labels_nothing_beats_chance(shuffled):
    # Forced columns make every fit use its noise, where the screens would leave most with no variable.
    options = {"method": get_args(Method), "resample": get_args(Resample), "force": ["x0", "x1"], "min_share": 0.05}
    table = sqlscore.compare(shuffled, "bad", spec={"columns": {"x0": {"cuts": [0]}, "x1": {"cuts": [0]}}}, **options)
    table = table.to_frame()
    chance_error = np.sqrt((1 / 45 + 1 / 675) / 12)
    assert len(table) == len(get_args(Method)) * 9 + 3
    assert (table["variables"] >= 2).all()
    assert ((table["auc"] - 0.5).abs() < 3 * chance_error).all()


def test_the_papers_order_finds_skill_in_shuffled_labels(shuffled):
    result = sqlscore.compare(shuffled, "bad", method="woe", resample=["over", "smote"], paper_order=True, max_noise=1)
    plain, *resampled = result.rows()
    assert plain["inflated_auc"] is None
    assert all(row["auc_low"] < 0.5 < row["auc_high"] and row["inflated_auc"] > 0.65 for row in resampled)
    assert any("leaks" in finding.text for finding in result.findings)


def test_a_fit_that_keeps_no_variable_has_an_auc_of_one_half(loans):
    result = sqlscore.compare(loans, "bad", min_iv=50, **QUICK)
    assert [(row["auc"], row["gini"], row["balanced_accuracy"]) for row in result.rows()] == [(0.5, 0, 0.5)] * 2
    assert "kept no variable" in result.findings[0].text


def test_folds_test_every_row_once_and_narrow_the_interval(loans):
    folded, single = (sqlscore.compare(loans, "bad", folds=folds, **QUICK) for folds in (3, None))
    assert (folded["rows"], folded["bad_rate"]) == (len(loans), pytest.approx(loans["bad"].mean()))
    widths = [one.rows()[0]["auc_high"] - one.rows()[0]["auc_low"] for one in (folded, single)]
    assert widths[0] / widths[1] == pytest.approx(np.sqrt(0.3), rel=0.15)


def test_the_svm_picks_its_cell_without_the_hold_out(marked):
    frame = marked[:600]
    flipped = frame.assign(bad=frame["bad"] ^ frame["held"])
    first, second = (sqlscore.compare(one, "bad", svm=True, holdout_column="held", **QUICK) for one in (frame, flipped))
    assert first.rows("svm_grid") == second.rows("svm_grid")
    assert (len(first["svm_grid"]), first["svm_grid"]["chosen"].sum()) == (9 * 6, 1)
    assert first.rows()[-1]["auc"] == pytest.approx(1 - second.rows()[-1]["auc"])
    assert first.rows()[-1]["auc"] > 0.6


def test_a_warehouse_gives_the_same_table(loans):
    frame, connection = loans.drop(columns="applied")[:1500], sqlite3.connect(":memory:")
    frame.to_sql("loans", connection, index=False)
    options = {"id": "loan_id", "resample": "both"}
    there, here = sqlscore.compare("loans", "bad", db=connection, **options), sqlscore.compare(frame, "bad", **options)
    pd.testing.assert_frame_equal(there.to_frame(), here.to_frame())


@pytest.mark.parametrize("options", [{}, {"weight": "w", "folds": 2}], ids=["plain", "weighted folds"])
def test_a_frame_and_a_warehouse_give_the_same_table(marked, options):
    frame, connection = marked.drop(columns=["applied", "held"])[:1500], sqlite3.connect(":memory:")
    frame = frame.mask(np.outer(frame.index % 11 == 0, frame.columns.isin(["bad", "w"])))
    frame.to_sql("loans", connection, index=False)
    resamplers = ["over", "under", "smote", "fisher-under", "balance-cascade"]
    options = options | {"id": "loan_id", "special": [-9], "method": ["woe", "fisher"], "resample": resamplers}
    there = sqlscore.compare("loans", "bad", db=connection, **options).to_frame()
    for threads in (1, 4):
        pd.testing.assert_frame_equal(sqlscore.compare(frame, "bad", threads=threads, **options).to_frame(), there)


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"holdout": 0}, "--folds"),
        ({"method": "logit", "resample": "smoteboost"}, "--method woe"),
        ({"resample": "smot"}, "Did you mean 'smote'"),
        ({"folds": 3, "holdout_column": "held"}, "only one"),
        ({"holdout": 0.0001}, "Hold out more rows"),
        ({"resample": "smote", "neighbours": 500}, "Lower it"),
    ],
)
def test_bad_options_name_the_remedy(marked, options, remedy):
    with pytest.raises(sqlscore.SqlscoreError, match=remedy):
        sqlscore.compare(marked, "bad", **options)


@pytest.mark.parametrize("form", ["csv", "json"])
def test_notes_reach_the_user_beside_a_table_for_programs(run, loans, form, tmp_path):
    loans.assign(bad=loans["bad"].mask(loans.index < 7)).to_csv(tmp_path / "a.csv", index=False)
    done = run("compare", tmp_path / "a.csv", "--target", "bad", "--resample", "under", "--format", form)
    assert "Note: 7 rows with no target" in done.err and "no target" not in done.out


def test_the_command_prints_a_verdict_and_writes_a_report(run, loans_csv, tmp_path):
    report = tmp_path / "compare.xlsx"
    done = run("compare", loans_csv, "--target", "bad", "--method", "woe", "--resample", "over", "--report", report)
    assert done.status == 0
    assert "The highest AUC is 0.7" in done.out
    assert report.read_bytes().startswith(b"PK")


def test_a_table_with_no_usable_variable_has_an_auc_of_a_half(loans):
    assert sqlscore.compare(loans, "bad", min_iv=99, resample="under").to_frame()["auc"].tolist() == [0.5] * 4
