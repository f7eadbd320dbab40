"""What a card keeps of how its inputs were written: decimal marks, percent signs and special missing values."""

import itertools

import pandas as pd
import pytest

from sqlscore.errors import DataError
from sqlscore.model.bins import Bin, Notation
from sqlscore.model.values import LETTER_CODES
from sqlscore.warehouse.render import UNPARSEABLE
from tests.warehouse.test_files_reading import opened, values, variable, written

A, B = LETTER_CODES[".A"], LETTER_CODES[".B"]
COMMA, POINT = Notation(decimal=","), Notation(decimal=".")
NUMBER, FRACTION = Notation(percent="number"), Notation(percent="fraction")


@pytest.fixture
def column(tmp_path):
    def write(cells, sep=","):
        return written(tmp_path, f"id{sep}x\n" + "".join(f'{row}{sep}"{cell}"\n' for row, cell in enumerate(cells)))

    return write


def typed(data, letters=None, **reading):
    with opened(data, **reading) as source:
        source = source.typed({}, letters)
        return source.columns["x"], values(source, source.columns["x"])


def card_variable(notation=None, letters=()):
    base = variable("number", cut=0.5)
    specials = [Bin(kind="special", values=(letter,)) for letter in letters]
    return base.replace(bins=(*base.bins[:2], *specials, *base.bins[2:]), notation=notation or Notation())


def fed(data, notation=None, letters=(), **reading):
    with opened(data, **reading) as source:
        return values(source, source.inputs([card_variable(notation, letters)])[0])


def described(source, **facts):
    """The source as a reader gives it that knows more about column x."""
    return source.replace(columns={"x": source.columns["x"].replace(**facts)})


@pytest.mark.parametrize(
    ("cells", "sep", "reading", "expected"),
    [
        (["1.5", "1.234"], ",", {}, Notation()),
        (["1,5", "2"], ";", {}, COMMA),
        (["1.234,5"], ";", {}, COMMA),
        (["1,234", "2"], ",", {}, POINT),
        (["1", "2"], ",", {"decimal": ","}, COMMA),
        (["1.234"], ";", {"decimal": "."}, POINT),
        (["5%"], ",", {}, NUMBER),
        (["5%"], ",", {"percent": "fraction"}, FRACTION),
        (["0.05"], ",", {"percent": "fraction"}, FRACTION),
    ],
)
def test_a_fit_records_how_a_column_was_read(column, cells, sep, reading, expected):
    assert typed(column(cells, sep), **reading)[0].notation == expected


def test_whole_numbers_take_the_decimal_comma_of_their_file(tmp_path):
    assert typed(written(tmp_path, "x;y\n900;0,5\n"))[0].notation == COMMA


def test_options_are_recorded_for_numbers_that_were_never_text():
    assert typed(pd.DataFrame({"x": [0.05]}), percent="fraction")[0].notation == FRACTION


@pytest.mark.parametrize("sep", ";\t|")
def test_the_card_settles_what_a_file_leaves_open(column, sep):
    path = column(["1.234", "2,345", "7"], sep)
    assert fed(path, COMMA) == fed(path, POINT, decimal=",") == [1234, 2.345, 7]
    assert fed(path, POINT) == fed(path, COMMA, decimal=".") == [1.234, 2345, 7]
    assert fed(column(["1.234"], sep), COMMA) == fed(pd.DataFrame({"x": ["1.234"]}), COMMA) == [1234]


def test_a_file_that_contradicts_the_card_is_refused_only_if_that_matters(column):
    assert fed(column(["0.5", "12.25"], ";"), COMMA) == [0.5, 12.25]
    path = column(["0.5", "1.234"], ";")
    with pytest.raises(DataError, match=r"'1.234' on line 3 .*--decimal"):
        fed(path, COMMA)
    assert fed(path, COMMA, decimal=".") == [0.5, 1.234]


def test_an_ordinary_csv_scores_on_a_card_of_decimal_commas(column, tmp_path):
    assert fed(column(["1.234", "0.5"]), COMMA) == [1.234, 0.5]
    assert fed(written(tmp_path, "x,unused\n1.234,0.5\n"), COMMA) == [1.234]
    assert fed(column(["1.234", "0,5"]), COMMA) == [1234, 0.5]
    path = column(["1.234"])
    with pytest.raises(DataError, match="--decimal"):
        fed(path, COMMA)
    assert (fed(path, COMMA, decimal="."), fed(path, COMMA, decimal=",")) == ([1.234], [1234])


@pytest.mark.parametrize("sep", ",;\t")
@pytest.mark.parametrize("notation", [None, COMMA, POINT])
def test_a_row_reads_the_same_alone_and_among_others_or_is_refused(tmp_path, sep, notation):
    def first(*rows):
        lines = [sep.join(f'"{cell}"' for cell in row) + "\n" for row in (("x", "y"), *rows)]
        try:
            return fed(written(tmp_path, "".join(lines)), notation)[0]
        except DataError:
            return None

    for row in itertools.product(["1.234", "1,234"], ["1", "0,5"]):
        if (alone := first(row)) is not None:
            assert {first(row, other) for other in [("0.5", "1"), ("0,5", "1"), ("1", "0.5")]} <= {alone, None}


def test_the_card_says_what_a_percent_sign_means(column, caplog):
    for data in (column(["5%", "1.1e1 %", "(0.7%)", "0.25"]), pd.DataFrame({"x": ["5%", "1.1e1 %", "(0.7%)", 0.25]})):
        assert fed(data, FRACTION) == fed(data, NUMBER, percent="fraction") == [0.05, 0.11, -0.007, 0.25]
        assert fed(data, NUMBER) == fed(data, FRACTION, percent="number") == [5, 11, -0.7, 0.25]
    assert not caplog.text


def test_cells_formatted_as_percent_are_read_as_the_card_was_fitted():
    fractions, numbers = [0.07, 0.45, -0.29, 1.1e-7, 2.0, None], [7, 45, -29, 1.1e-5, 200, None]

    def read(notation, **reading):
        with opened(pd.DataFrame({"x": fractions}), **reading) as source:
            [column] = described(source, notation=FRACTION).inputs([card_variable(notation)])
            return values(source, column)

    assert read(NUMBER) == read(FRACTION, percent="number") == numbers
    assert read(FRACTION) == read(None) == read(NUMBER, percent="fraction") == fractions
    assert fed(pd.DataFrame({"x": fractions}), NUMBER) == fractions
    with opened(pd.DataFrame({"x": fractions}), percent="number") as source:
        source = described(source, notation=FRACTION).typed({})
        assert source.columns["x"].notation == NUMBER
        assert values(source, source.columns["x"]) == values(source, *source.inputs([card_variable(NUMBER)])) == numbers


def test_declared_letters_among_numbers_are_special_missing_values(column):
    cells = ["1", "A", "a", ".A", " B ", "2.5", "."]
    for data in (column(cells), pd.DataFrame({"x": cells})):
        read, numbers = typed(data, {"X": [".A", ".B", ".C"]})
        assert numbers == fed(data, letters=[".A", ".B"]) == [1, A, A, A, B, 2.5, None]
        assert (read.letters, read.unparseable) == ((".A", ".B"), False)


def test_an_undeclared_letter_needs_its_dot(column):
    read, numbers = typed(column([*"12345678", ".b", "B", "._"]))
    assert numbers[-3:] == [B, UNPARSEABLE, LETTER_CODES["._"]]
    assert read.letters == (".B", "._")
    assert fed(column(["A", ".B", "B"]), letters=[".A"]) == [A, None, UNPARSEABLE]


def test_grades_and_codes_stay_text_though_letters_are_declared(column):
    for cells in (["A", "B", "C"], ["A", "B"], ["A", "01", "02"]):
        for data in (column(cells), pd.DataFrame({"x": cells})):
            assert typed(data, {"x": [".A", ".B"]})[1] == cells
    assert typed(pd.DataFrame({"x": ["1", "2"]}), {"x": [".A"]})[1] == ["1", "2"]


def test_a_listed_letter_is_not_a_boolean_word(column):
    assert fed(column(["N"]), letters=[".N"]) == [LETTER_CODES[".N"]]


def test_a_letter_in_a_numeric_column_is_missing_unless_the_card_lists_it():
    with opened(pd.DataFrame({"x": [1, A, B, None]})) as source:
        [column] = described(source, letters=(".A", ".B")).inputs([card_variable(letters=[".A"])])
        assert (values(source, column), column.letters) == ([1, A, None, None], (".A",))
