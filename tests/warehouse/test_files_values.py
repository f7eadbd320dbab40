"""How text becomes numbers, booleans and dates, in a fit and in scoring."""

import math
import random
import re
from datetime import date

import pandas as pd
import pytest

from sqlscore.errors import DataError
from sqlscore.model.options import Access, Reading
from sqlscore.warehouse.opening import open_source
from sqlscore.warehouse.render import UNPARSEABLE
from tests.warehouse.test_files_reading import fitted, opened, scored, values, variable, written

LATE = [str(number % 90) for number in range(3000)]  # more rows than any guess looks at


@pytest.fixture
def column(tmp_path):
    def write(cells, sep=","):
        return written(tmp_path, f"id{sep}x\n" + "".join(f'{row}{sep}"{cell}"\n' for row, cell in enumerate(cells)))

    return write


SPELLED = {
    "83.7%": 83.7,
    "12 %": 12,
    " 1.5 ": 1.5,
    "+3": 3,
    ".5": 0.5,
    "1E-3": 0.001,
    "1,234,567.5": 1234567.5,
    "12,34,567": 1234567,
    "1.234.567,5": 1234567.5,
    "1\u00a0234,5": 1234.5,
    "1'234.5": 1234.5,
    "$1,200.50": 1200.5,
    "-$5": -5,
    "$-5": -5,
    "12,5 €": 12.5,
    "(1,200.00)": -1200,
    "5.5-": -5.5,
    "\u22127": -7,
    "-inf": -math.inf,
    "1e300": 1e300,
    "1e999": math.inf,
    "0001234.50": 1234.5,
}


@pytest.mark.parametrize("text", SPELLED)
def test_a_spelling_of_a_number_reads_alike_in_a_fit_and_alone(column, text):
    assert fitted(column([*LATE, text]))[0]["x"][-1] == scored(column([text]))[0] == SPELLED[text]


@pytest.mark.parametrize("text", ["#DIV/0!", "18_25", "1-2", "1,2,3", "12 months", "0x1F", "-", "1.2.3"])
def test_one_unparseable_text_leaves_a_column_numeric_and_is_reported(column, text):
    path = column([*LATE, text])
    with opened(path) as source:
        typed = source.typed({})
        assert values(typed, typed.columns["x"]) == [*map(float, LATE), UNPARSEABLE]
        assert (typed.columns["x"].unparseable, typed.columns["id"].unparseable) == (True, False)
        named = ", such as #DIV/0!" if text == "#DIV/0!" else ""
        assert f"1 non-numeric value{named} (the first on line 3002 of" in typed.notes[0].message
    with opened(path) as source:
        [read] = source.inputs([variable("number")])
        assert (read.unparseable, values(source, read)[-1]) == (True, UNPARSEABLE)


def test_missing_words_are_missing_among_numbers_and_are_counted(column):
    cells = ["1", "NA", "?", "NULL", " n/a ", "NaN", "", " ", "2"]
    for last in ("3", "3%"):
        found, notes = fitted(column([*cells, last]))
        assert found["x"] == [1, *[None] * 7, 2, 3]
        assert "5 words" in notes
        assert [one for one in scored(column([*cells, last])) if one is not None and not math.isnan(one)] == [1, 2, 3]


def test_a_category_that_looks_missing_reaches_the_card_as_written(column):
    cells = ["NA", "None", "ZA", "null"]
    assert fitted(column(cells))[0]["x"] == scored(column(cells), "text", known=["NA", "ZA"]) == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["01000", "1000", "75001"],
        [*LATE, "01000"],
        ["12345678901234567", "12345678901234568"],
        ["1", "2", "3+"] * 50,
        ["18_25", "26_35"],
        ["$5", "€5"],
        LATE + [f"A{number}" for number in LATE],
    ],
    ids=["zeros", "late zero", "long digits", "open class", "bands", "currencies", "late codes"],
)
def test_codes_stay_text(column, cells):
    assert fitted(column(cells))[0]["x"] == cells


def test_a_type_comes_from_the_whole_column(column):
    assert fitted(column([*LATE, "0.25"], ";"))[0]["x"][-2:] == [29, 0.25]
    assert fitted(column([""] * 3000 + ["word"]))[0]["x"][-1] == "word"
    assert fitted(column(["unknown"] * 600 + LATE))[0]["x"][599:602] == [UNPARSEABLE, 0, 1]


@pytest.mark.parametrize("late", ["7", "0.5", "-3", "1e3", "inf", "NA", "", "1.234"])
def test_a_fit_parses_plain_numbers_once(column, tmp_path, late):
    with open_source(column([*LATE, late]), Access(log_sql=str(tmp_path / "log.sql")), Reading()) as source:
        assert source.typed({}).columns["x"].kind == "number"
        assert (tmp_path / "log.sql").read_text().count(source.files.view) == 2  # made, then read


def test_a_large_file_reads_alike_in_arrow(tmp_path, monkeypatch):
    rows = "".join(f"{cell},{cell},{cell}%,2018-01-31\n" for cell in LATE)
    path = written(tmp_path, f"rowid,code,share,day\n{rows},,,\nNA,007,oops,\r\n")
    expected = {
        "rowid": [*map(int, LATE), None],
        "code": [*LATE, "007"],
        "share": [*map(int, LATE), UNPARSEABLE],
        "day": [date(2018, 1, 31)] * 3000 + [None],
    }
    notes = fitted(path)[1]
    monkeypatch.setattr("sqlscore.warehouse.files.text.LARGE_FILE", 0)
    assert fitted(path) == (expected, notes)
    assert "the first on line 3003" in notes


def test_the_spec_can_insist_on_a_kind(column):
    assert fitted(column(["01", "a", "b"]), {" X": "number", "absent": "text"})[0]["x"] == [1, UNPARSEABLE, UNPARSEABLE]
    assert fitted(column(["1", "2.0"]), {"x": "text"})[0]["x"] == ["1", "2.0"]
    assert fitted(column([*LATE, "90+"]), {"x": "category"})[0]["x"] == [*LATE, "90+"]
    assert fitted(column(["1", "2.0"]), {"x": "category"})[0]["x"] == [1, 2]


def test_only_small_whole_numbers_are_marked_as_few(tmp_path):
    with opened(written(tmp_path, "a,b,c\n1,1.5,1000000\n2,2,3\n")) as source:
        typed = source.typed({})
        assert [one.integer for one in typed.columns.values()] == [True, False, False]
        assert typed.typed({}).columns == typed.columns


@pytest.mark.parametrize("rows", [100, 3000])
def test_decimal_commas_become_numbers(column, rows):
    path = column([f"{100 + row},50" for row in range(rows)], ";")
    assert fitted(path)[0]["x"] == scored(path) == [100.5 + row for row in range(rows)]


@pytest.mark.parametrize(("text", "sep"), [("1.234", ";"), ("1,234", ";"), ("1,234", "\t")])
@pytest.mark.parametrize("read", [lambda *data, **options: fitted(*data, **options)[0]["x"], scored])
def test_an_ambiguous_number_is_refused_until_its_mark_is_given(column, text, sep, read):
    path = column(["7", text], sep)
    with pytest.raises(DataError, match=f"'{text}' on line 3 .*--decimal"):
        read(path)
    assert read(path, decimal=text[1]) == [7, 1.234]
    assert read(path, decimal="." if text[1] == "," else ",") == [7, 1234]


def test_other_values_settle_an_ambiguous_number(column, tmp_path):
    assert fitted(column(["1.234", "0,5"], ";"))[0]["x"] == [1234, 0.5]
    assert fitted(column(["1.234", "0.5"], ";"))[0]["x"] == [1.234, 0.5]
    path = written(tmp_path, "x;y\n1.234;0,5\n")
    assert fitted(path)[0]["x"] == scored(path) == [1234]


def test_commas_group_thousands_in_a_comma_separated_file_with_a_note(column):
    found, notes = fitted(column(["1,234", "250"]))
    assert found["x"] == [1234, 250]
    assert "--decimal" in notes


def test_both_marks_in_one_column_are_reported(column):
    found, notes = fitted(column(["1.5", "2,5"]))
    assert found["x"] == [1.5, 2.5]
    assert "both" in notes


def test_a_row_never_reads_differently_in_company(column):
    def read(cells, sep):
        try:
            return scored(column(cells, sep))[0]
        except DataError:
            return None

    generator, compared = random.Random(5), 0
    cells = ["1.234", "1,234", "0.5", "0,5", "12", "1.234,5", "1,234.5", "7%", "oops"]
    for sep in ",;\t":
        for cell in cells[:5]:
            readings = [read([cell, *generator.sample(cells, size)], sep) for size in (0, 1, 1, 2)]
            if readings[0] is not None:
                assert set(readings) <= {readings[0], None}, (sep, cell)
                compared += 1
    assert compared == 12


def test_percent_is_a_number_unless_asked_and_never_meets_a_card_of_fractions(column):
    path = column(["83.7%", "0.25"])
    assert scored(path, cut=50) == scored(path, cut=0.5, percent="number") == [83.7, 0.25]
    assert scored(path, cut=0.5, percent="fraction") == fitted(path, percent="fraction")[0]["x"] == [0.837, 0.25]
    with pytest.raises(DataError, match=r"'83.7%' on line 2 .*--percent"):
        scored(path, cut=0.5)


def test_booleans(column):
    assert fitted(column(["TRUE", "false", "NA"]))[0]["x"] == [True, False, None]
    assert scored(column(["True", "0", "yes", ""]), "boolean") == [True, False, True, None]
    with pytest.raises(DataError, match="'maybe' on line 3"):
        scored(column(["true", "maybe"]), "boolean")
    assert scored(column(["true", "no"]), "boolean") == [True, False]


@pytest.mark.parametrize("words", ["true false", "t f", "Yes NO", "y n", "1 false"])
def test_a_column_of_boolean_words_feeds_a_numeric_variable(column, words):
    cells = [*words.split(), "NA", ""]
    assert scored(column(cells)) == scored(pd.DataFrame({"x": cells})) == [1, 0, None, None]


def test_a_boolean_word_among_amounts_is_unparseable(column):
    assert scored(column(["no", "250"]), cut=100) == [UNPARSEABLE, 250]


def test_notes_quote_no_value(column, caplog):
    for cells in ([*LATE, "Smith", "77.25", "88,75"], [*LATE[:9], *["Smith"] * 5]):
        notes = fitted(column(cells))[1]
        scored(column(cells))
        assert "non-numeric" in notes
        assert not any(value in notes + caplog.text for value in ("Smith", "77.25", "88,75"))


@pytest.mark.parametrize(("mark", "sep"), [(".", ","), (",", ";")])
def test_the_cast_and_the_patterns_agree_on_every_text(tmp_path, mark, sep):
    """Each text is in a column that is cast, and the same column is surveyed and read by the patterns."""
    generator = random.Random(3)
    pieces = [*"0015", "234", "500", *".,.,-+e_ \t", "inf", "nan", "e3", "0x"]
    texts = {"".join(generator.choices(pieces, k=generator.randint(1, 4))) for _ in range(90)}
    texts |= {form.replace(".", mark) for form in ("1.500", " 1.500 ", "-1.234", "1.234e3", "0.234", "1234.500", "5.")}
    texts |= {"-nan", "+-1", "1e", " 007", "1_0", "+inf"}
    header = sep.join(f"x{place}" for place in range(len(texts)))
    path = written(tmp_path, header + "\n" + sep.join(f'"{text}"' for text in sorted(texts)) + "\n")
    with opened(path, sep=sep, skip=0) as source:
        columns = list(source.columns.values())
        cast = source.replace(guesses=dict.fromkeys(source.columns, mark)).survey_for_scoring(columns, {})
        matched = source.survey(columns, {}, grouped=False)
    assert sum(survey.plain_mark is not None for survey in cast.values()) > 15
    for text, name in zip(sorted(texts), matched, strict=True):
        for fact in ("marks", "ambiguous", "unparseable", "missing_words", "leading_zero"):
            assert getattr(cast[name], fact) == getattr(matched[name], fact), (text, fact)


def test_a_column_of_three_decimals_is_no_evidence_for_another(tmp_path):
    path = written(tmp_path, "x\ty\n1,234\t1.234\n")
    for read in (fitted, scored):
        with pytest.raises(DataError, match="'1,234' on line 2"):
            read(path)
    assert fitted(path, decimal=",")[0] == {"x": [1.234], "y": [1234]}


def test_the_given_mark_overrules_a_column_that_looks_plain(column):
    assert fitted(column(["0.5", "1.500"]), decimal=",")[0]["x"] == [0.5, 1500]
    assert fitted(column(["0,5", "1,500"], ";"), decimal=".")[0]["x"] == [0.5, 1500]


def test_a_late_decimal_comma_settles_a_column_that_looked_plain(tmp_path):
    path = written(tmp_path, "x\ty\n" + "1.500\t1\n" * 3000 + "2.500\t0,5\n")
    assert fitted(path)[0]["x"][-2:] == [1500, 2500]
    with pytest.raises(DataError, match="--decimal"):  # alone, the first row would be 1.5
        scored(path)
    assert scored(path, decimal=",")[-2:] == [1500, 2500]


DATES = "2018-01-31|2018/1/31|2018-01-31T10:00:00Z|31/01/2018|31.01.2018|1/31/2018 9:30 PM|31-Jan-18|31JAN2018:00:00:00"


@pytest.mark.parametrize("text", [*DATES.split("|"), "January 31, 2018", "Jan-2018", "Jan-18", "2018-01", "01/2018"])
def test_dates_are_read_in_common_spellings(column, text):
    expected = [date(2018, 1, 31 if "31" in text else 1), None]
    with opened(column([text, "NA"])) as source:
        typed = source.typed({})
        assert typed.columns["x"].kind == "date"
        assert values(typed, typed.columns["x"]) == values(source, source.date_column("X")) == expected


def test_an_open_order_of_day_and_month_matters_only_where_dates_are_used(column):
    path = column(["01/01/2018", "02/03/2018"])
    with opened(path) as source:
        for one in (source, source.typed({})):
            with pytest.raises(DataError, match=r"'02/03/2018' on line 3 .*--date-format"):
                one.date_column("x")
    with opened(path, date_format="%m/%d/%Y") as source:
        for one in (source, source.typed({})):
            assert values(one, one.date_column("x"))[1] == date(2018, 2, 3)


def test_periods_may_be_numbers_and_other_text_is_refused(column):
    with opened(column(["201801"])) as source:
        assert values(source, source.date_column("x")) == [201801]
    with opened(column(["201801"]), date_format="%Y%m") as source:
        typed = source.typed({})
        assert values(typed, typed.date_column("x")) == [date(2018, 1, 1)]
    with opened(column(["2018-01-31", "soon"])) as source, pytest.raises(DataError, match="'soon' on line 3"):
        source.date_column("x")


@pytest.mark.parametrize("sep", "-/.")
@pytest.mark.parametrize("time", ["", " 23:30"])
def test_a_two_digit_year_that_may_be_first_asks_for_a_format_that_works(column, sep, time):
    path = column([text.replace("-", sep) + time for text in ("24-01-31", "24-03-15")])
    with opened(path) as source:
        for stage in (source, source.typed({})):
            with pytest.raises(DataError, match="--date-format") as error:
                stage.date_column("x")
    day_first, year_first = re.findall(r"%\w.%\w.%\w", str(error.value))
    assert dates(path, date_format=year_first) == [date(2024, 1, 31), date(2024, 3, 15)]
    assert dates(path, date_format=day_first) == [date(2031, 1, 24), date(2015, 3, 24)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["24-01-31", "99-12-01"], date(2024, 1, 31)),
        (["24/01/31", "00/02/03"], date(2024, 1, 31)),
        (["24.01.31", "31.04.05"], date(2024, 1, 31)),  # April has no 31st
        (["24-01-31", "13-02-99"], date(2031, 1, 24)),
        (["24/01/31", "5/1/31"], date(2031, 1, 24)),
        (["01/24/31", "01/02/03"], date(2031, 1, 24)),
        (["24-01-24"], date(2024, 1, 24)),
    ],
)
def test_the_values_may_show_where_a_two_digit_year_is(column, cells, expected):
    assert dates(column(cells))[0] == expected


@pytest.mark.parametrize("zone", ["+14:00", "-1100", "+01", "Z", " +02:00"])
@pytest.mark.parametrize("date_format", [None, "%Y-%m-%d", "%Y-%m-%dT%H:%M:%S%z"])
def test_a_timestamp_with_an_offset_keeps_its_written_date(column, zone, date_format):
    path = column([f"2024-03-01T00:00:00{zone}", f"2024-03-31T23:59:59{zone}"])
    assert dates(path, date_format=date_format) == [date(2024, 3, 1), date(2024, 3, 31)]


def test_a_format_reads_dates_that_are_refused_without_it(column):
    path = column(["2018 day 31"])
    with pytest.raises(DataError, match="give --date-format"):
        dates(path)
    with pytest.raises(DataError, match="Check --date-format"):
        dates(path, date_format="%Y-%j")
    assert dates(path, date_format="%Y day %j") == [date(2018, 1, 31)]


def dates(path, **reading):
    with opened(path, **reading) as source:
        typed = source.typed({})
        return values(typed, typed.date_column("x"))
