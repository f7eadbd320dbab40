import numpy as np
import pandas as pd
import pytest
from sqlscore.scoring.prepared import score_few

import sqlscore
from sqlscore.model.options import Output
from sqlscore.scoring.reader import read_row


@pytest.fixture
def awkward(loans):
    rows = loans.head(60).astype({"income": "float32"}).set_axis(range(160, 100, -1))
    rows.loc[160:156, "purpose"] = ["it's", " car ", "", None, "NA"]
    rows.loc[155:153, "utilisation"] = [np.nan, -9, 1e-320]
    return rows


def test_a_few_rows_come_out_as_they_do_among_many(loans_card, awkward):
    many = sqlscore.score(loans_card, awkward, points=True, reasons=2)
    assert score_few(loans_card, awkward, Output()) is None
    assert score_few(loans_card, awkward.head(20), Output()) is not None
    pd.testing.assert_frame_equal(sqlscore.score(loans_card, awkward.head(20), points=True, reasons=2), many.head(20))


def test_cards_scored_in_turn_each_give_their_own_answer(loans_card, awkward):
    for card in [loans_card, sqlscore.calibrate(loans_card, 0.01)] * 2:
        for place in range(9):
            row = awkward.iloc[[place]]
            expected = read_row(card, row.astype(object).where(row.notna(), None).iloc[0])
            scored = sqlscore.score(card, row, keep=[]).iloc[0]
            assert (scored["score"], scored["flags"]) == (expected["score"], expected["flags"])
            assert scored["pd"] == pytest.approx(expected["pd"])


def test_an_infinite_value_in_a_single_row_is_missing(loans_card, awkward):
    row = awkward.tail(1)
    infinite, missing = (sqlscore.score(loans_card, row.assign(income=value), keep=[]) for value in (np.inf, np.nan))
    pd.testing.assert_frame_equal(infinite, missing)
