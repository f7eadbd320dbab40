"""pandas, Polars and Arrow tables as a source. DuckDB scans their memory through Arrow."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa

from sqlscore.errors import DataError
from sqlscore.model.options import Reading
from sqlscore.warehouse.dialects import Sql, scratch_name
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.files.headers import POSITION, column_names
from sqlscore.warehouse.files.local import Local
from sqlscore.warehouse.files.zones import Zoned, local_date
from sqlscore.warehouse.source import is_pandas

UNCONVERTIBLE = (pa.ArrowException, TypeError, ValueError, OverflowError)
EXACT_DIGITS = 15  # a decimal no longer than this is cast to its nearest double


def read_frame(engine: Duck, data: Any, reading: Reading) -> Local:
    if is_pandas(data):
        columns = [series for _, series in data.items()]
        dates = {index: _cell_dates(series) for index, series in enumerate(columns) if _has_zoned_cells(series)}
        return from_arrays(engine, list(map(str, data.columns)), list(map(_from_pandas, columns)), reading, dates)
    if type(data).__name__ == "LazyFrame":
        data = data.collect()
    if wide := [name for name, kind in getattr(data, "collect_schema", dict)().items() if "Int128" in str(kind)]:
        data = data.cast(dict.fromkeys(wide, float))  # Arrow has no 128-bit integers
    try:
        table = data.to_arrow() if hasattr(data, "to_arrow") else data
        table = table if isinstance(table, pa.Table) else pa.RecordBatchReader.from_stream(table).read_all()
    except UNCONVERTIBLE:
        raise DataError(
            f"Cannot read a {type(data).__name__} as data. Give a file's path, or a pandas, Polars or Arrow table."
        ) from None
    return from_arrays(engine, table.column_names, table.columns, reading)


def from_arrays(
    engine: Duck, labels: Sequence[str], arrays: Sequence[Any], reading: Reading, dates: Mapping[int, Any] | None = None
) -> Local:
    """A source made of Arrow arrays. `dates` gives, by index, the local dates of columns with a zone per value."""
    if not arrays:
        raise DataError("The data has no columns. Check what was selected.")
    names, notes = column_names(labels)
    fields = dict(zip(names, map(scannable, arrays), strict=True))
    local_dates = {
        name: local_date(engine.dialect.ident(name), array.type.tz)
        for name, array in fields.items()
        if pa.types.is_timestamp(array.type) and array.type.tz
    }
    for index, array in (dates or {}).items():
        local_dates[names[index]] = hidden = scratch_name()
        fields[str(hidden)] = array
    relation = engine.register(pa.table(fields | {POSITION: pa.array(np.arange(len(arrays[0])))}))
    columns = {name: column.replace(name=name) for name, column in zip(names, engine.describe(relation), strict=False)}
    return Zoned(engine, relation, columns, Sql(POSITION), tuple(notes), reading=reading, local_dates=local_dates)


def from_cells(cells: Sequence[Any]) -> pa.Array:
    """Python values as an Arrow array: of their common type if they have one, or else as text."""
    types = set(map(type, cells)) - {type(None)}
    if _are_unlike_numbers(types) or (types == {Decimal} and not _are_short(cells)):
        return pa.array([None if cell is None else _double(cell) for cell in cells], pa.float64(), from_pandas=True)
    if len({issubclass(kind, bool | np.bool_) for kind in types}) < 2:  # Arrow would turn True into 1.0
        try:
            return pa.array(cells, from_pandas=True)
        except UNCONVERTIBLE:
            pass
    return pa.array([None if cell is None else _text(cell) for cell in cells], pa.string())


def whole_as_integers(arrays: Iterable[pa.Array]) -> list[pa.Array]:
    """Cast whole-numbered columns to integers, since Excel and SAS store every number as a double."""

    def narrowed(array: pa.Array) -> pa.Array:
        try:
            return array.cast(pa.int64()) if pa.types.is_floating(array.type) else array
        except pa.ArrowInvalid:
            return array

    return list(map(narrowed, arrays))


def _from_pandas(series: Any) -> Any:
    if series.dtype.name.startswith("period"):
        series = series.dt.to_timestamp()
    if series.dtype != object or series.empty or _is_text(series):
        try:
            array = pa.array(series, from_pandas=True)
            if not isinstance(getattr(array.type, "value_type", array.type), pa.ExtensionType):  # such as pd.cut's bins
                return array
        except UNCONVERTIBLE:
            pass
    return from_cells([None if absent else cell for cell, absent in zip(series, series.isna(), strict=True)])


def _is_text(series: Any) -> bool:
    from pandas.api.types import infer_dtype

    return infer_dtype(series) == "string"


def scannable(array: Any) -> Any:
    """The array in a type that DuckDB reads."""
    kind = array.type
    if pa.types.is_dictionary(kind) and not (
        pa.types.is_string(kind.value_type) or pa.types.is_large_string(kind.value_type)
    ):
        return scannable(array.cast(kind.value_type))
    if pa.types.is_float16(kind):
        distinct, places = np.unique(array.to_numpy(zero_copy_only=False), return_inverse=True)
        return pa.array(np.array(list(map(_double, distinct)), float)[places], from_pandas=True)
    if pa.types.is_decimal256(kind):
        return array.cast(pa.string()).cast(pa.float64())  # a direct cast can miss the nearest double
    return array.cast(pa.float64()) if pa.types.is_null(kind) else array


def _are_unlike_numbers(types: set[type]) -> bool:
    """Whether Arrow would refuse this mix of number types, or would turn a short float's 0.7 into 0.699999988."""
    if not all(issubclass(kind, Real | Decimal) and kind is not bool for kind in types):
        return False
    return bool(types & {Fraction, np.float16} or (len(types) > 1 and types & {Decimal, np.float32}))


def _are_short(decimals: Sequence[Decimal | None]) -> bool:
    """Whether decimals can keep their type: they are whole, like identifiers, or short enough to cast exactly."""
    try:
        kind = pa.array(decimals, from_pandas=True).type
    except UNCONVERTIBLE:
        return False
    return pa.types.is_decimal(kind) and (kind.scale == 0 or kind.precision <= EXACT_DIGITS)


def _double(number: Any) -> float:
    """The nearest double to the decimal that a number prints as: 0.7 for a 16-bit 0.7002."""
    if isinstance(number, np.floating) and not number.is_integer():
        return float(np.format_float_scientific(number))
    return float(number)


def _has_zoned_cells(series: Any) -> bool:
    """Whether a column holds zone-aware datetime objects. Each may have its own zone; Arrow keeps one per column."""
    from pandas.api.types import infer_dtype

    return series.dtype == object and infer_dtype(series) == "datetime" and any(x.tzinfo for x in series.dropna())


def _cell_dates(series: Any) -> pa.Array:
    dates = [datetime.date(cell) if filled else None for cell, filled in zip(series, series.notna(), strict=True)]
    return pa.array(dates, pa.date32())


def _text(cell: Any) -> str:
    if isinstance(cell, bool) or not isinstance(cell, Real | Decimal):
        return str(cell).encode(errors="replace").decode()
    text = str(cell).removesuffix(".0")
    is_ambiguous = re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text)
    return f"{text}0" if is_ambiguous else text  # 1.234 could later be parsed as 1234, but 1.2340 cannot
