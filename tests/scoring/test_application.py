"""One application at a time: a dict, or a frame of a few rows."""

import gc
import multiprocessing
import tracemalloc
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqlscore
from tests.scoring.handmade import HARD, PLAIN
from tests.tables import in_duckdb

APPLICATION = {"age": 31, "debt": 0.7, "purpose": "car"}  # 190 + 160 + 188 points


@pytest.fixture
def awkward(loans):
    rows = loans.head(60).astype({"income": "float32"}).set_axis(range(160, 100, -1))
    rows.loc[160:156, "purpose"] = ["it's", " car ", "", None, "NA"]
    rows.loc[155:153, "utilisation"] = [np.nan, -9, 1e-320]
    return rows


@pytest.fixture
def no_database(monkeypatch):
    monkeypatch.delattr(duckdb, "connect")


def test_a_few_rows_come_out_as_they_do_among_many(loans_card, awkward):
    many = sqlscore.score(loans_card, awkward, points=True, reasons=2)
    pd.testing.assert_frame_equal(sqlscore.score(loans_card, awkward.head(9), points=True, reasons=2), many.head(9))


def test_a_dict_gives_the_row_of_the_exported_view(loans_card, awkward):
    rows = awkward.drop(columns="applied")
    view = in_duckdb(loans_card, rows, points=True, reasons=2).astype(object)
    for row, expected in zip(rows.to_dict("records"), view.where(view.notna(), None).to_dict("records"), strict=True):
        scored = sqlscore.score(loans_card, row, points=True, reasons=2)
        assert list(scored) == list(expected)
        assert {name: scored[name] for name in scored if name not in row} == pytest.approx(
            {name: expected[name] for name in expected if name not in row}
        )


@pytest.mark.parametrize(
    ("changes", "score"),
    [
        ({}, 538),
        ({"age": np.int8(31), "debt": Decimal("0.70")}, 538),
        ({"debt": float(np.float32(0.7))}, 538),
        ({"age": None}, 528),
        ({"age": "N/A"}, 528),
        ({"age": -9, "purpose": " null "}, 516),
    ],
)
def test_a_dict_of_typed_values_needs_no_database(no_database, changes, score):
    assert sqlscore.score(PLAIN, APPLICATION | changes)["score"] == score


@pytest.mark.parametrize("changes", [{"age": "31"}, {"debt": np.float32(0.7)}, {"debt": "0,70"}], ids=str)
def test_other_values_in_a_dict_are_read_as_a_files_are(changes):
    scored = sqlscore.score(PLAIN, APPLICATION | changes, keep=[])
    assert (scored["score"], scored["rating"], scored["flags"]) == (538, "R2", "")


def test_a_dict_keeps_its_keys_and_matches_names_in_any_case():
    scored = sqlscore.score(
        PLAIN, {"AGE": 31, "Debt ": 0.7, "purpose": "boat", "score": 1, "id": 7}, keep=["id", "score"]
    )
    assert scored | {"pd": None} == {
        "id": 7,
        "input_score": 1,
        "score": 527,
        "pd": None,
        "rating": "R2",
        "flags": "purpose",
    }


@pytest.mark.parametrize(
    ("card", "data", "cause"),
    [(HARD, APPLICATION, "no column"), (PLAIN, APPLICATION | {"age": [31, 32]}, "one application")],
)
def test_a_dict_that_is_no_whole_application_is_refused(card, data, cause):
    with pytest.raises(sqlscore.DataError, match=cause):
        sqlscore.score(card, data)


def score_one_row():
    assert sqlscore.score(PLAIN, pd.DataFrame([APPLICATION]))["score"].item() == 538


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_scores_and_ends_well(no_database):
    score_one_row()
    child = multiprocessing.get_context("fork").Process(target=score_one_row)
    child.start()
    child.join(30)
    assert child.exitcode == 0


def test_scoring_again_and_again_keeps_nothing(no_database):
    sqlscore.score(PLAIN, APPLICATION)
    tracemalloc.start()
    for age in range(3000):
        sqlscore.score(PLAIN, APPLICATION | {"age": age})
    gc.collect()
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 30_000


def test_an_infinite_value_in_a_single_row_is_missing(loans_card, awkward):
    row = awkward.tail(1)
    infinite, missing = (sqlscore.score(loans_card, row.assign(income=value), keep=[]) for value in (np.inf, np.nan))
    pd.testing.assert_frame_equal(infinite, missing)
