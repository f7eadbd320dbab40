"""Encodings, separators, headers and broken rows of text files."""

import csv
import gzip
import io
import random

import pytest

from sqlscore.errors import DataError, SpecError, SqlscoreError
from tests.warehouse.test_files_reading import fitted, opened, scored, table, variable, written

CLEAN = "town,x,bad\nZürich,1.5,0\nNîmes,20,1\nCádiz,,0\n"
EXPECTED = {"town": ["Zürich", "Nîmes", "Cádiz"], "x": [1.5, 20, None], "bad": [0, 1, 0]}
FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": " town   x  bad\n" + CLEAN.split("\n", 1)[1].replace(",,", ",NA,").replace(",", "  "),
    "declared separator": "sep=^\n" + CLEAN.replace(",", "^"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "end-of-file mark": CLEAN + "\x1a",
    "BOM": CLEAN.encode("utf-8-sig"),
    "BOM and quotes": CLEAN.replace("town", '"town"').encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16, big end first": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip of cp1252": gzip.compress(CLEAN.encode("cp1252")),
    "title": "Loans, by town\nMarch 2024\n\n" + CLEAN,
    "padded title": "Loans,,\n,,\n" + CLEAN,
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n") + "   \n",
    "empty rows": CLEAN.replace("\n", "\n,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "separator after the header": CLEAN.replace("bad", "bad,"),
    "separator after the rows": CLEAN.replace("\n", ",\n").replace("bad,", "bad"),
    "padded header": CLEAN.replace("town,x,bad", " town , x ,bad "),
    "spaces before quotes": CLEAN.replace(",1.5", ',  "1.5"'),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_ordinary_form_reads_as_the_clean_file(tmp_path, form):
    path = written(tmp_path, FORMS[form])
    assert fitted(path)[0] == EXPECTED
    assert scored(path) == EXPECTED["x"]


def test_what_is_left_out_is_counted(tmp_path, caplog):
    path = written(tmp_path, "Loans\n" + FORMS["empty rows"])
    notes = fitted(path)[1]
    assert "Skipped 1 title row" in notes
    assert "Left out 4 empty rows" in notes
    scored(path)
    assert "Left out 4 empty rows" in caplog.text


def test_a_note_is_said_once_however_many_cards_read_the_file(tmp_path, caplog):
    with opened(written(tmp_path, "x,y\nNA,1\n,\n")) as source:
        source.inputs([variable("number")])
        source.inputs([variable("number")])
    assert caplog.messages == ["Left out 1 empty row.", "Read 1 word like NA as missing, in 'x' (1)."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_long_file_is_not_judged_on_half_a_character(tmp_path, encoding):
    path = written(tmp_path, ("\ufeffx,town\n" + f"1,{'東京' * 50}\n" * 1000).encode(encoding))
    assert fitted(path) == ({"x": [1] * 1000, "town": ["東京" * 50] * 1000}, "")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("text", ["§¤", "½°µ", "“ß”", "é", "€€€"])
def test_odd_text_does_not_sway_the_encoding(tmp_path, text, encoding):
    assert fitted(written(tmp_path, f"x\n{text}\n".encode(encoding)))[0] == {"x": [text]}


def test_options_overrule_what_is_detected(tmp_path):
    path = written(tmp_path, "a,b\nгород:x\nМосква:1\n".encode("cp1251"))  # noqa: RUF001
    assert fitted(path, encoding="cp1251", sep=":", skip=1)[0] == {"город": ["Москва"], "x": [1]}
    with pytest.raises(DataError, match="--encoding"):
        fitted(path, encoding="utf-8")
    for wrong in ({"encoding": "klingon"}, {"encoding": "hex"}, {"sep": "ab"}):
        with pytest.raises(SpecError, match="cannot separate fields" if "sep" in wrong else "Unknown encoding"):
            fitted(path, **wrong)


def test_a_windows_letter_far_down_is_found_and_reported(tmp_path):
    path = written(tmp_path, ("x,town\n" + f"1,{'Paris' * 20}\n" * 12_000 + "2,Nîmes\n").encode("cp1252"))
    found, notes = fitted(path)
    assert found["town"][-1] == "Nîmes"
    assert "cp1252" in notes


def test_columns_without_names_are_numbered(tmp_path):
    assert list(fitted(written(tmp_path, " ".join("abcdefghijk") + "\n"), header=False)[0])[::10] == [
        "column00",
        "column10",
    ]
    assert fitted(written(tmp_path, ",x\n0,5\n1,6\n"))[0] == {"column0": [0, 1], "x": [5, 6]}


def test_an_unnamed_column_that_fills_late_is_kept(tmp_path):
    assert fitted(written(tmp_path, "x,y,\n" + "1,2,\n" * 900 + "1,2,3\n"))[0]["column2"][-1] == 3


def test_repeated_names_get_numbers_and_a_note(tmp_path):
    found, notes = fitted(written(tmp_path, "x,X,x,x_1\n1,2,3,4\n"))
    assert found == {"x": [1], "X_2": [2], "x_3": [3], "x_1": [4]}
    assert "'X_2', 'x_3'" in notes


def test_names_that_the_reader_uses_itself_are_safe(tmp_path):
    found, _ = fitted(written(tmp_path, 'rowid,empty,c0,x,t,n,"a""<b>",sqlscore_position\n7,a,5%,2020-01,b,4,1,9\n'))
    assert [column[0] for column in found.values()][:3] == [7, "a", 5]
    assert list(found)[-2:] == ['a"<b>', "sqlscore_position_1"]


@pytest.mark.parametrize("row", ["1,2", "1,2,3,4", "Note", '1,2,"open', '1,"a"b,3'])
@pytest.mark.parametrize("before", [1, 3000])
@pytest.mark.parametrize("read", [fitted, scored])
def test_a_broken_row_is_refused_with_its_line(tmp_path, row, before, read):
    path = written(tmp_path, 'x,y,z\n1,"two\nlines",3\n\n' + "1,2,3\n" * before + f"{row}\n1,2,3\n")
    with pytest.raises(DataError, match=f"Line {before + 5} of"):
        read(path)


def test_a_header_one_name_short_is_not_taken_for_a_title(tmp_path):
    with pytest.raises(DataError, match=r"Line 2 .* 3 fields, not 2"):
        fitted(written(tmp_path, "x,y\n1,5,6\n2,7,8\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\n \n", "is empty"),
        (random.Random(1).randbytes(5000), "not CSV"),
        (bytes(100), "not CSV"),
        (gzip.compress(b"x,y\n" * 1000)[:-12], "gzip"),
        (b"PAR1 and no more", "as Parquet"),
        (b"PK\x03\x04 and no more", "as a workbook"),
        (bytes(12) + b"\xc2\xea\x81\x60 and no more", "as SAS"),
        (b"x," * 10_000 + b"y\n", "limit is 10,000"),
    ],
    ids=range(9),
)
def test_a_file_that_holds_no_table_is_refused(tmp_path, content, message):
    with pytest.raises(DataError, match=message):
        fitted(written(tmp_path, content))


def test_a_header_alone_is_a_table_of_no_rows(tmp_path):
    path = written(tmp_path, "x,y\n")
    assert (fitted(path)[0], scored(path)) == ({"x": [], "y": []}, [])


def test_raw_text_comes_back_as_the_csv_module_wrote_it(tmp_path):
    generator = random.Random(7)
    cells = ["007", "NA", "83.70%", " padded ", 'say "hi"', "a,b", "a;b", "two\nlines", "#x", "a\\", "é", "=1+1", "'"]
    for _ in range(25):
        rows = [generator.choices(cells, k=3) for _ in range(generator.randint(1, 30))]
        text = io.StringIO()
        form = {"delimiter": generator.choice(",;\t|"), "lineterminator": generator.choice(["\n", "\r\n"])}
        csv.writer(text, quoting=generator.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]), **form).writerows(["abc", *rows])
        with opened(written(tmp_path, text.getvalue())) as source:
            source.inputs([])
            assert [list(row) for row in zip(*table(source).values(), strict=True)] == rows


def test_damaged_files_raise_only_our_errors(tmp_path):
    generator, outcomes = random.Random(3), set()
    for _ in range(60):
        content = bytearray(CLEAN.encode())
        for _ in range(generator.randint(1, 4)):
            content[generator.randrange(len(content))] = generator.choice(b'",;\n\r\0\xff %')
        try:
            outcomes.add(bool(fitted(written(tmp_path, bytes(content)))[0]))
        except SqlscoreError as error:
            assert isinstance(error, DataError)
            assert "\n" not in str(error)
            outcomes.add(False)
    assert outcomes == {True, False}
