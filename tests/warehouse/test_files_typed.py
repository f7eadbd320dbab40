"""Frames, Parquet, workbooks and SAS data."""

import os
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sqlscore.errors import DataError
from sqlscore.warehouse.render import UNPARSEABLE
from tests.warehouse.test_files_reading import fitted, opened, scored, table, values

PUBLIC = Path(os.environ.get("SQLSCORE_DATA", "absent"))
needs_public = pytest.mark.skipif(not PUBLIC.is_dir(), reason="SQLSCORE_DATA is not set")
SAS_READING = {"encoding": "latin-1"} if pd.__version__ < "3.1" else {}  # hmeq.sas7bdat declares no encoding

COLUMNS = {
    "nullable integer": (pd.Series([1, None], dtype="Int64"), "number", [1, None]),
    "nullable boolean": (pd.Series([True, None], dtype="boolean"), "boolean", [True, None]),
    "NaN": (pd.Series([1.5, np.nan]), "number", [1.5, None]),
    "float16": (pd.Series([1.5, 2], dtype="float16"), "number", [1.5, 2]),
    "decimal": (pd.Series([Decimal("1.5"), None]), "number", [1.5, None]),
    "sparse": (pd.Series([1.5, np.nan], dtype="Sparse[float]"), "number", [1.5, None]),
    "categories": (pd.Series(["a", None], dtype="category"), "text", ["a", None]),
    "numbered categories": (pd.Series([3, 4], dtype="category"), "number", [3, 4]),
    "intervals": (pd.Series(pd.cut([1, 9], [0, 5])), "text", ["(0.0, 5.0]", None]),
    "objects": (pd.Series([1, pd.NA], dtype=object), "number", [1, None]),
    "mixed": (pd.Series([1.0, "a"]), "text", ["1", "a"]),
    "booleans among numbers": (pd.Series([2.5, True]), "text", ["2.5", "True"]),
    "huge": (pd.Series([10**30, 1]), "text", [str(10**30), "1"]),
    "complex": (pd.Series([1j, 2j]), "text", ["1j", "2j"]),
    "all null": (pd.Series([None, None]), "number", [None, None]),
    "periods": (pd.Series(pd.PeriodIndex(["2018-01", None], freq="M")), "date", [datetime(2018, 1, 1), None]),
    "lists": (pd.Series([[1], [2, 3]]), "other", [[1], [2, 3]]),
    "dicts": (pd.Series([{"a": 1}, None]), "other", [{"a": 1}, None]),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_every_type_of_pandas_column_is_read(name):
    series, kind, expected = COLUMNS[name]
    with opened(pd.DataFrame({"x": series}).set_axis([7, 7])) as source:
        assert (source.columns["x"].kind, table(source.typed({}))) == (kind, {"x": expected})


def test_labels_of_any_kind_keep_their_order():
    found, notes = fitted(pd.DataFrame([[1, 2, 3, 4, 5]], columns=[0, ("a", "b"), "x", "x", ""]))
    assert found == {"0": [1], "('a', 'b')": [2], "x": [3], "x_1": [4], "column4": [5]}
    assert "'x_1'" in notes


def test_polars_and_arrow_tables_are_read():
    frame = pl.DataFrame({"a": ["u", None], "b": [1, 2], "c": [None, None]})
    frame = frame.with_columns(d=pl.col("a").cast(pl.Categorical), e=pl.col("a").cast(pl.Enum(["u"])))
    frame = frame.with_columns(f=pl.col("b").cast(pl.Decimal(10, 2)), g=pl.col("b").cast(pl.Int128))
    expected = {"a": ["u", None], "b": [1, 2], "c": [None, None], "d": ["u", None], "e": ["u", None], "f": [1, 2]}
    assert fitted(frame)[0] == fitted(frame.lazy())[0] == expected | {"g": [1, 2]}
    arrow = frame.drop("g").to_arrow()
    assert fitted(arrow)[0] == fitted(arrow.to_batches()[0])[0] == fitted(arrow.to_reader())[0] == expected
    assert fitted(pa.table({"x": pa.array([Decimal(1)], pa.decimal256(50))}))[0] == {"x": [1]}


@pytest.mark.parametrize("data", [None, 5, [[1, 2]], np.ones((2, 2)), pd.Series([1]), pl.Series([1]), pd.DataFrame()])
def test_what_is_no_table_is_refused(data):
    with pytest.raises(DataError, match=r"Cannot read a \w+ as data|has no columns"):
        fitted(data)


def test_a_frame_is_forgiven_where_that_is_safe():
    assert scored(pd.DataFrame({"x": ["5%", "NA", 1.234, "oops"]})) == [5, None, 1.234, UNPARSEABLE]
    assert scored(pd.DataFrame({"x": [10.0, np.nan, 2.5]}), "text", ["10"]) == ["10", None, "2.5"]
    for kind in ("number", "text", "boolean"):
        for type_ in (pa.null(), pa.string(), pa.float64(), pa.date32()):
            assert scored(pa.table({"x": pa.nulls(1, type_)}), kind, ["true"]) == [None]


def test_a_frame_is_refused_where_it_is_not():
    with pytest.raises(DataError, match="takes it as text"):
        scored(pd.DataFrame({"x": [1000]}), "text", ["01000", "1000"])
    with pytest.raises(DataError, match="takes it as number"):
        scored(pd.DataFrame({"x": [date(2018, 1, 1)]}))


def test_text_in_a_frame_is_read_only_when_asked():
    frame = pd.DataFrame({"x": ["1", "2"], "month": ["Jan-2018", "Feb-2018"]})
    assert fitted(frame)[0] == frame.to_dict("list")
    assert fitted(frame, {"x": "number"})[0]["x"] == [1, 2]
    with opened(frame) as source:
        assert values(source, source.date_column("month")) == [date(2018, 1, 1), date(2018, 2, 1)]


@pytest.mark.parametrize("name", ["x", "file_row_number", "FILE_INDEX", "sqlscore_position"])
def test_parquet_rows_are_numbered_across_files_whatever_the_columns_are_called(tmp_path, name):
    folder = tmp_path / "year=2020"
    folder.mkdir()
    for part, rows in ((1, [9, 8]), (2, [7.5]), (10, [6, 5])):
        pq.write_table(pa.table({name: rows}), folder / f"[{part}].parquet")
    assert fitted(str(folder / "*.parquet"))[0] == {name: [9, 8, 7.5, 6, 5]}
    assert fitted(folder / "[1].parquet")[0] == {name: [9, 8]}


def test_parquet_files_with_other_columns_are_refused(tmp_path):
    pq.write_table(pa.table({"x": [1], "y": [2]}), tmp_path / "a.parquet")
    pq.write_table(pa.table({"x": [1]}), tmp_path / "b.parquet")
    with pytest.raises(DataError, match="differ in columns 'y'"):
        fitted(str(tmp_path / "*.parquet"))


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def test_a_workbook_is_read_past_its_title_and_gaps(tmp_path):
    rows = [[None, 1.234, "01", "7", date(2018, 1, 31)]] * 4 + [[], [None, "oops", "02", "NA", None]]
    path = workbook(tmp_path, Notes=[["Read me"]], Loans=[["Loans"], [], [None, " x ", "zip", 2019, "day"], *rows])
    found, notes = fitted(path)
    assert {name: column[3:] for name, column in found.items()} == {
        "x": [1.234, UNPARSEABLE],
        "zip": ["01", "02"],
        "2019": [7, None],
        "day": [datetime(2018, 1, 31), None],
    }
    assert all(part in notes for part in ("sheet 'Loans'", "1 title row", "1 empty row", "the first on row 9"))
    assert scored(path) == found["x"]


def test_an_error_cell_is_stray_and_not_missing(tmp_path):
    path = workbook(tmp_path, Loans=[["id", "x"], [1, 5], [2, "#DIV/0!"], [3, "#N/A"]])
    assert scored(path) == [5, UNPARSEABLE, None]


def test_a_sheet_is_chosen_by_name(tmp_path):
    path = workbook(tmp_path, Old=[["x"], [1], [2]], New=[["x"], [3]])
    assert fitted(path, sheet="new")[0] == {"x": [3]}
    with pytest.raises(DataError, match="Did you mean 'New'"):
        fitted(path, sheet="Neww")
    with pytest.raises(DataError, match="is empty"):
        fitted(path, sheet="Sheet")


@needs_public
def test_sas_and_csv_hold_the_same_table():
    sas = pd.DataFrame(fitted(PUBLIC / "hmeq.sas7bdat", **SAS_READING)[0])
    doubles = dict.fromkeys(sas.select_dtypes("integer"), float)  # as a text file holds every number
    pd.testing.assert_frame_equal(sas.astype(doubles), pd.DataFrame(fitted(PUBLIC / "hmeq.csv")[0]), rtol=1e-6)


@needs_public
@pytest.mark.parametrize(("name", "missing"), [("polish.csv", "?"), ("lc2007.csv", "")])
def test_public_numbers_match_pandas(name, missing):
    expected = pd.read_csv(PUBLIC / name, na_values=[missing])
    if "revol_util" in expected:
        expected["revol_util"] = expected["revol_util"].str.rstrip("%").astype(float)
    expected = expected.select_dtypes("number")
    found = pd.DataFrame(fitted(PUBLIC / name)[0])[expected.columns]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-14)
