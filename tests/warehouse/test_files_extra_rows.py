"""Totals, footers, units and repeated headers, in text files and workbooks."""

import pytest

import sqlscore
from sqlscore.errors import DataError
from tests.warehouse.test_files_reading import fitted, scored, written
from tests.warehouse.test_files_typed import workbook

HEADER = ["id", "purpose", "x", "bad"]


def applicants(count):
    return [[number, ["car", "home"][number % 2], 10 + number, number % 2] for number in range(count)]


@pytest.fixture(params=["utf-8", "utf-8-sig", "utf-16", "xlsx"])
def save(request, tmp_path):
    def save(rows):
        if request.param == "xlsx":
            return workbook(tmp_path, Loans=rows)
        lines = (",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)
        return written(tmp_path, "".join(lines).encode(request.param))

    return save


@pytest.mark.parametrize("count", [4, 600])
@pytest.mark.parametrize(
    ("ending", "note"),
    [
        ([["Total", None, 999, 9]], "1 totals row"),
        ([[None, "Grand total", 999, 9]], "1 totals row"),
        ([[4, "Totals:", 999, 9], [], ["(4 rows)"]], "1 footer"),
        ([["Sum", None, 999, 9], ["Average", None, 5, 0.5]], "2 totals rows"),
        ([["Source: core system"]], "1 footer"),
    ],
    ids=range(5),
)
def test_totals_and_footers_are_left_out_and_counted(save, count, ending, note):
    path = save([HEADER, *applicants(count), *ending])
    table, notes = fitted(path)
    assert table["x"] == scored(path) == list(range(10, 10 + count))
    assert f"Left out {note}" in notes


@pytest.mark.parametrize(
    "units", [[None, None, "EUR", None], ["no", "text", "(years)", "0/1"], ["---"] * 4, [None, None, "-", "-"]]
)
def test_units_under_the_header_are_left_out(save, units):
    path = save([HEADER, units, *applicants(3)])
    table, notes = fitted(path)
    assert table["x"] == scored(path) == [10, 11, 12]
    assert "Left out 1 units row" in notes


@pytest.mark.parametrize("count", [2, 700])
def test_joined_files_lose_their_repeated_headers_and_totals(save, count):
    table, notes = fitted(save([HEADER, *applicants(count), ["Total", None, 99, 1], HEADER, *applicants(count)]))
    assert table["x"] == list(range(10, 10 + count)) * 2
    assert "1 repeated header" in notes
    assert f" {count + 3}." in notes


def test_a_header_repeated_in_another_order_is_refused_until_the_parts_are_files(save, tmp_path):
    with pytest.raises(DataError, match=r"another order at \w+ 702"):
        fitted(save([HEADER, *applicants(700), HEADER[::-1], *(row[::-1] for row in applicants(700))]))
    written(tmp_path, "x,bad\n5,0\n", "part-1.csv")
    written(tmp_path, "bad,x\n1,6\n", "part-2.csv")
    assert fitted(str(tmp_path / "part-*.csv"))[0]["x"] == [5, 6]


@pytest.mark.parametrize(
    "rows",
    [
        [["cover", "x"], ["Total", 1], ["Partial", 2], ["Total", 3]],
        [["cover", "x"], ["Total", 1], ["Total", 2], ["Total", 3]],
        [["name", "purpose", "x"], ["Shell", "car", 1], ["Esso", "home", 2], ["Total", "car", 3]],
        [["rating", "x"], ["Good", 1], ["Poor", 2], ["Average", 3]],
        [["claim", "x"], ["None", 1], ["Theft", 2], ["Total loss", 3]],
    ],
    ids=range(5),
)
def test_an_applicant_or_a_category_called_total_is_kept(save, rows):
    assert fitted(save(rows))[0]["x"] == [1, 2, 3]


def test_a_last_applicant_that_passes_for_a_total_is_named_and_kept_once_moved_up(tmp_path):
    assert "at line 4" in fitted(written(tmp_path, "name,x\nShell,1\nEsso,2\nTotal,3\n"))[1]
    assert fitted(written(tmp_path, "name,x\nShell,1\nTotal,3\nEsso,2\n"))[0]["x"] == [1, 3, 2]


def test_a_first_row_of_missing_values_is_no_row_of_units(save):
    assert scored(save([HEADER, ["n/a", "car", "n/a", "?"], *applicants(3)])) == [None, 10, 11, 12]


def test_scoring_says_what_it_left_out_and_still_names_lines_rightly(tmp_path, loans_card, loans_csv, caplog):
    header, *lines = loans_csv.read_text().splitlines()
    path = written(tmp_path, "\n".join([header, *lines, "Total" + "," * header.count(",")]))
    assert len(sqlscore.score(loans_card, path)) == len(lines)
    assert "Left out 1 totals row" in caplog.text
    assert "line 8 of" in fitted(written(tmp_path, "x,y\n1,1\n2,1\nx,y\n3,1\n4,1\n5,1\noops,1\n"))[1]
