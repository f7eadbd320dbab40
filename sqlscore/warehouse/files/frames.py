"""pandas, Polars and Arrow tables as a source. DuckDB scans their memory through Arrow."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa

from sqlscore.errors import DataError
from sqlscore.model.options import Reading
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.files.headers import POSITION, column_names
from sqlscore.warehouse.files.local import Local
from sqlscore.warehouse.source import is_pandas

UNCONVERTIBLE = (pa.ArrowException, TypeError, ValueError, OverflowError)


def read_frame(engine: Duck, data: Any, reading: Reading) -> Local:
    if is_pandas(data):
        return from_arrays(
            engine, list(map(str, data.columns)), [_from_pandas(one) for _, one in data.items()], reading
        )
    if type(data).__name__ == "LazyFrame":
        data = data.collect()
    if wide := [name for name, kind in getattr(data, "collect_schema", dict)().items() if "Int128" in str(kind)]:
        data = data.cast(dict.fromkeys(wide, float))  # Polars has them, and Arrow has not
    try:
        table = data.to_arrow() if hasattr(data, "to_arrow") else data
        table = table if isinstance(table, pa.Table) else pa.RecordBatchReader.from_stream(table).read_all()
    except UNCONVERTIBLE:
        raise DataError(
            f"Cannot read a {type(data).__name__} as data. Give a file's path, or a pandas, Polars or Arrow table."
        ) from None
    return from_arrays(engine, table.column_names, table.columns, reading)


def from_arrays(engine: Duck, labels: Sequence[str], arrays: Sequence[Any], reading: Reading) -> Local:
    if not arrays:
        raise DataError("The data has no columns. Check what was selected.")
    names, notes = column_names(labels)
    positions = pa.array(np.arange(len(arrays[0])))
    relation = engine.register(pa.table([*map(_scannable, arrays), positions], names=[*names, POSITION]))
    columns = {name: one.replace(name=name) for name, one in zip(names, engine.describe(relation), strict=False)}
    return Local(engine, relation, columns, Sql(POSITION), tuple(notes), reading=reading)


def from_cells(cells: Sequence[Any]) -> pa.Array:
    """Python values as one type: their own if they share one, or else text."""
    if len({isinstance(cell, bool | np.bool_) for cell in cells if cell is not None}) < 2:  # Arrow takes True for 1.0
        try:
            return pa.array(cells, from_pandas=True)
        except UNCONVERTIBLE:
            pass
    return pa.array([None if cell is None else _text(cell) for cell in cells], pa.string())


def whole_as_integers(arrays: Iterable[pa.Array]) -> list[pa.Array]:
    """Excel and SAS store every number as a double."""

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
            if not isinstance(getattr(array.type, "value_type", array.type), pa.ExtensionType):  # intervals, of pd.cut
                return array
        except UNCONVERTIBLE:
            pass
    return from_cells([None if absent else cell for cell, absent in zip(series, series.isna(), strict=True)])


def _is_text(series: Any) -> bool:
    from pandas.api.types import infer_dtype

    return infer_dtype(series) == "string"


def _scannable(array: Any) -> Any:
    """The array in a type that DuckDB reads."""
    kind = array.type
    if pa.types.is_dictionary(kind) and not (
        pa.types.is_string(kind.value_type) or pa.types.is_large_string(kind.value_type)
    ):
        return _scannable(array.cast(kind.value_type))
    if pa.types.is_float16(kind):
        return array.cast(pa.float32())
    if pa.types.is_decimal256(kind) or pa.types.is_null(kind):
        return array.cast(pa.float64())
    return array


def _text(cell: Any) -> str:
    if isinstance(cell, bool) or not isinstance(cell, Real | Decimal):
        return str(cell).encode(errors="replace").decode()
    text = str(cell).removesuffix(".0")
    return text + "0" * bool(re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text))  # 1.2340 cannot be taken for 1234
