"""Bins as toad, SAS, smbinning and pandas write them."""

import pandas as pd
import pytest

import sqlscore
from tests.importing.test_importing import NAN, scores, table, typed


@pytest.mark.parametrize(
    ("bins", "values", "expected"),
    [
        (("low-25", "25<-35", "35<-high"), [25, 25.1, 35, 35.1], [10, 20, 20, 30]),
        (("LOW - 25", "25 <-< 35", "35 - HIGH"), [25, 25.1, 34.9, 35], [10, 20, 20, 30]),
        (("low--5", "-5<--1", "-1<-high"), [-5, -1, 0], [10, 20, 30]),
        (("low-<25", "25-<35", "else"), [24, 25, 35, 1e9, NAN], [10, 20, 30, 30, 30]),
        (("35+", "25-<35", "OTHER"), [35, 25, 24], [10, 20, 30]),
        (("< 25", "> 35", "other", "."), [24, 25, 35, 36, NAN], [10, 30, 30, 20, 40]),
        (("0-2,99", "3,4", "5-9", "other"), [2, 99, 4, 5, 50], [10, 10, 20, 30, 40]),
        (("< 25", "< 35", "else"), [24, 25, 35], [10, 20, 30]),
        ((">= 35", ">= 25", "else"), [35, 34, 24], [10, 20, 30]),
        (("00 Miss", "01 <= 25", "02 <= 35", "03 > 35"), [NAN, 25, 35, 36], [10, 20, 30, 40]),
        (("x< 25", "25<= x< 35, _MISSING_", "35<= x"), [24, 25, NAN, 35], [10, 20, 20, 30]),
        (tuple(pd.IntervalIndex.from_breaks([0, 2.5, 5])), [2.5, 5], [10, 20]),
        (("rent", "own,mortgage"), ["rent", "own", "mortgage", "own,mortgage"], [10, 20, 20, 20]),
        (("rent", "yes, registered,none,nan"), ["yes, registered", "none", None, "yes"], [20, 20, 20, 10]),
        (("rent", "nan,own"), ["own", None], [20, 20]),
        (("RENT", "OWN, LET, _MISSING_, _UNKNOWN_"), ["RENT", "LET", None, "BOAT"], [10, 20, 20, 20]),
        (("Salem", "Portland, OR", "Portland, ME"), ["Portland, OR", "Portland, ME", "OR"], [20, 30, 10]),
        (("own", "let", "own,let"), ["own", "let", "own,let"], [10, 20, 30]),
        (("rent", '"own,let"'), ["own,let", "own"], [20, 10]),
        (("'A','B'", "'C,D'", "other"), ["B", "C,D", "other", "C"], [10, 20, 30, 30]),
        (("01 = 'own'", "02 = 'rent'", "00 Miss"), ["own", "rent", None], [10, 20, 30]),
        (("1,2", "3", "other"), [1, 2, 3, 4], [10, 10, 20, 30]),
    ],
    ids=str,
)
def test_each_value_gets_the_points_that_the_tool_gives_it(bins, values, expected):
    assert scores(sqlscore.import_card(table(*bins)), values) == expected


def test_a_number_that_else_takes_and_a_category_called_other_get_no_flag():
    for bins, value in ((("< 25", "else"), 30), (("own", "other"), "other"), (("a", "b, _UNKNOWN_"), "b")):
        scored = sqlscore.score(sqlscore.import_card(table(*bins)), pd.DataFrame({"x": [value]}))
        assert (scored["score"][0], scored["flags"][0]) == (20, "")


def test_toads_export_is_read_as_a_dict_and_as_a_file(tmp_path):
    exported = {"x": {"[-inf ~ 30.0)": 1.5, "[30.0 ~ inf)": 2.5, "nan": 3}}
    text = ",name,value,score\n0,x,[-inf ~ 30.0),1.5\n1,x,[30.0 ~ inf),2.5\n2,x,nan,3\n"
    for card in (sqlscore.import_card(exported), typed(tmp_path, text)):
        assert scores(card, [29, 30, NAN]) == [1.5, 2.5, 3]


def test_a_comma_that_may_group_thousands_or_list_codes_is_refused_until_it_is_rewritten():
    with pytest.raises(sqlscore.DataError, match="one number or several"):
        sqlscore.import_card(table("50", "100,200"))
    assert scores(sqlscore.import_card(table("50", "100|200")), [100, 200]) == [20, 20]
    assert scores(sqlscore.import_card(table("50", "100200")), [100200]) == [20]


def test_ranges_with_decimal_commas_need_the_decimal_option():
    bins = table("0-2,5", "2,6-9")
    with pytest.raises(sqlscore.DataError, match="there is a gap"):
        sqlscore.import_card(bins)
    assert scores(sqlscore.import_card(bins, decimal=","), [2.5, 2.6]) == [10, 20]


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({"max_score": 25}, [10, 20, 25]),
        ({"min_score": 15.5}, [15.5, 20, 30]),
        ({"max_score": [None, None, 5]}, [5, 5, 5]),
        ({"min_score": 40, "max_score": None}, [40, 40, 40]),
    ],
)
def test_one_limit_on_the_score_is_held_without_the_other(limits, expected):
    assert scores(sqlscore.import_card(table("a", "b", "c").assign(**limits)), ["a", "b", "c"]) == expected


@pytest.mark.parametrize("limits", [{"min_score": 25, "max_score": 15}, {"max_score": [15, 25]}])
def test_limits_that_contradict_each_other_are_refused(limits):
    with pytest.raises(sqlscore.DataError, match="max_score"):
        sqlscore.import_card(table("a", "b").assign(**limits))
