"""A workbook's formulas, percentages and far cells."""

import re
from zipfile import ZipFile

import openpyxl
import pytest
import xlsxwriter

from sqlscore.errors import DataError
from sqlscore.model.bins import Notation
from tests.warehouse.test_files_reading import fitted, opened, scored, table
from tests.warehouse.test_files_typed import workbook


def with_formulas(folder, results, name="x"):
    """As XlsxWriter saves it. A result of 0 is what it stores when it is given none."""
    with xlsxwriter.Workbook(folder / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["y" if name == "x" else "x", name])
        for row, result in enumerate(results, 1):
            sheet.write(row, 0, row)
            sheet.write_formula(row, 1, f"=A{row + 1}-1", None, result)
    return folder / "book.xlsx"


def rewritten(path, pattern, replacement):
    with ZipFile(path) as old, ZipFile(copy := path.with_stem(path.stem + "2"), "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(pattern, replacement, old.read(name)))
    return copy


def as_a_spreadsheet_saves(path):
    return rewritten(path, rb' fullCalcOnLoad="1"', b"")


@pytest.mark.parametrize("read", [fitted, scored])
def test_formulas_that_were_never_calculated_are_refused(tmp_path, read):
    for write in (
        lambda: with_formulas(tmp_path, [0, 0]),
        lambda: workbook(tmp_path, Loans=[["y", "x"], [1, "=A2"], [2, "=A3"]]),
        lambda: workbook(tmp_path, Loans=[["x"], [1], ["=A2"]]),
    ):
        with pytest.raises(DataError, match=r"Column 'x' .* never calculated.* recalculate and save"):
            read(write())


def test_calculated_formulas_are_read_with_their_zeros_and_blanks(tmp_path):
    assert scored(with_formulas(tmp_path, [0, 1])) == [0, 1]
    assert scored(as_a_spreadsheet_saves(with_formulas(tmp_path, [0, 0]))) == [0, 0]
    blank = rewritten(with_formulas(tmp_path, ["blank", 1]), rb"<v>blank</v>", b"<v></v>")
    assert scored(as_a_spreadsheet_saves(blank)) == [None, 1]


def test_formulas_that_are_not_used_do_not_stop_scoring(tmp_path):
    path = with_formulas(tmp_path, [0, 0], name="memo")
    assert scored(path) == [1, 2]
    with opened(path) as source:
        assert table(source)["memo"] == [None, None]
        assert "'memo' were never calculated" in source.notes[0].message
    totalled = workbook(tmp_path, Loans=[["id", "x"], [1, 5], [2, 6], ["Total", "=SUM(B2:B3)"]])
    assert fitted(totalled)[0]["x"] == [5, 6]


def formatted(folder, number_format, cells):
    book = openpyxl.Workbook()
    for row in [["y", "x"], *enumerate(cells)]:
        book.active.append(row)
    for cell in book.active["B"]:
        cell.number_format = number_format
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


@pytest.mark.parametrize(
    ("number_format", "percent"),
    [("0%", "fraction"), ("0.00%", "fraction"), ("0.0%;[Red]-0.0%", "fraction"), ('0.00"%"', None), ("0\\%", None)],
)
def test_a_column_shown_as_percentages_keeps_its_fractions_and_says_so(tmp_path, number_format, percent):
    with opened(formatted(tmp_path, number_format, [None, 0.45, 1])) as source:
        assert table(source)["x"] == [None, 0.45, 1]
        assert [column.notation for column in source.columns.values()] == [Notation(), Notation(percent=percent)]


def test_percentages_among_text_are_written_as_the_sheet_shows_them(tmp_path):
    with opened(formatted(tmp_path, "0%", [0.07, "n/a", "45%", 1])) as source:
        assert table(source)["x"] == ["7%", "n/a", "45%", "100%"]


@pytest.mark.parametrize("address", ["CQ1048576", "XFD1048576", "A1048576", "XFD5000"])
def test_a_far_cell_is_refused_until_it_is_deleted(tmp_path, address):
    book = openpyxl.load_workbook(path := workbook(tmp_path, Loans=[["x", "y"], [1, 2], [3, 4]]))
    book["Loans"][address] = book["Sheet"][address] = "note"
    book.save(path)
    with pytest.raises(DataError, match="far from the table"):
        fitted(path)
    book["Loans"][address] = None
    book["Loans"][address].number_format = "0.0"  # a deleted cell may keep its format
    book.save(path)
    assert fitted(path)[0] == {"x": [1, 3], "y": [2, 4]}
