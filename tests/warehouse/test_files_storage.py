"""Rare numeric types, time zones, and SAS's special missing values."""

import struct
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sqlscore.model.values import LETTER_CODES
from tests.warehouse.test_files_reading import fitted, opened, table, values, written

LONG = "0.123456789012345678901234567890123456789012"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([Decimal("0.7"), 0.0, None, pd.NA], [0.7, 0, None, None]),
        ([1, Decimal("0.7"), np.int64(2), Decimal("NaN")], [1, 0.7, 2, None]),
        ([Fraction(7, 10), np.float32(0.7), np.float16(0.7), np.float64(0.7)], [0.7] * 4),
        ([Decimal("0.7"), Decimal(1) / 3, Decimal(LONG)], [0.7, 1 / 3, float(LONG)]),
        ([Decimal("0.7"), Decimal("Infinity")], [0.7, float("inf")]),
    ],
    ids=range(5),
)
def test_numbers_of_mixed_types_are_their_nearest_doubles(cells, expected):
    assert fitted(pd.DataFrame({"x": pd.Series(cells, dtype=object)}))[0] == {"x": expected}


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (pa.array(np.array([0.7, np.nan, 9992, -0.1], "float16"), from_pandas=True), [0.7, None, 9992, -0.1]),
        (pa.array([Decimal("0.7"), None, Decimal(LONG)], pa.decimal256(60, 45)), [0.7, None, float(LONG)]),
    ],
    ids=["float16", "decimal256"],
)
def test_rare_numeric_types_are_read_as_their_decimals(tmp_path, array, expected):
    arrow = pa.table({"x": array})
    for part in "ab":
        pq.write_table(arrow, tmp_path / f"{part}.parquet")
    for data in (arrow, arrow.to_pandas(), tmp_path / "a.parquet"):
        assert fitted(data)[0] == {"x": expected}
    assert fitted(str(tmp_path / "*.parquet"))[0] == {"x": expected * 2}


def local_dates(data, machine_zone="UTC"):
    with opened(data) as source:
        source.engine.rows(f"SET TimeZone = '{machine_zone}'")
        typed = source.typed({})
        return values(typed, typed.date_column("x")), values(typed, f"epoch({typed.columns['x'].sql})")


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/Los_Angeles", "+05:30", "-03:30", "UTC"])
@pytest.mark.parametrize(("unit", "machine_zone"), [("ns", "UTC"), ("ms", "Asia/Tokyo")])
def test_a_timestamp_has_its_own_date_and_keeps_its_instant(tmp_path, zone, unit, machine_zone):
    times = pd.to_datetime(["2024-02-01 00:00", "2024-07-31 23:59", None]).tz_localize(zone).as_unit(unit)
    frame = pd.DataFrame({"x": times})
    frame.to_parquet(tmp_path / "a.parquet")
    forms = [frame, pa.table(frame), tmp_path / "a.parquet", frame.astype(object), frame.astype("category")]
    for data in forms + ([] if ":" in zone else [pl.from_pandas(frame)]):
        dates, instants = local_dates(data, machine_zone)
        assert dates == [date(2024, 2, 1), date(2024, 7, 31), None]
        assert instants[0] == times[0].timestamp()


def test_each_cell_and_each_file_may_have_another_zone(tmp_path):
    times = [datetime.fromisoformat(text) for text in ("2024-02-01T00:00+09:00", "2024-02-01T23:00-08:00")]
    for part, time in enumerate(times):
        pq.write_table(pa.table({"x": [time]}), tmp_path / f"{part}.parquet")
    for data in (pd.DataFrame({"x": times}), str(tmp_path / "*.parquet")):
        assert local_dates(data) == ([date(2024, 2, 1)] * 2, [time.timestamp() for time in times])


def sas_missing(tag):
    return struct.unpack(">d", bytes([0xFF, 0xFF, ~tag & 0xFF]) + bytes(5))[0]


def test_special_missing_values_come_as_their_codes(tmp_path, monkeypatch):
    tags = [0, 1, 2, 27, ord("B"), ord(".")]
    frame = pd.DataFrame({"x": [5, *map(sas_missing, tags)], "y": [1, np.nan] + [sas_missing(1)] * 5})
    monkeypatch.setattr(pd, "read_sas", lambda *_, **__: frame)
    with opened(written(tmp_path, bytes(12) + b"\xc2\xea\x81\x60")) as source:
        codes = [LETTER_CODES.get(letter) for letter in ("._", ".", ".A", ".Z", ".B", ".")]
        assert table(source) == {"x": [5, *codes], "y": [1] + [None] * 6}
        assert [column.letters for column in source.columns.values()] == [(".A", ".B", ".Z", "._"), ()]
