"""Mapping a server's type names to a kind of column, and to an Arrow type that holds the values exactly."""

import json
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from sqlscore.lazy import pa

# The first match wins. Any other type has the kind "other", and is fetched as text.
TYPES: list[tuple[str, Any, str]] = [
    (r"uint64|bigint unsigned", "number", "uint64"),
    (r"u?int(128|256)", "number", "string"),
    (r"u?(tiny|small|medium|big)?int(eger|\d+)?( unsigned)?|year", "number", "int64"),
    (r"(decimal|number|numeric)\(\d+, ?\d+\)", "number", "decimal"),
    (r"money|decimal|numeric|bignumeric", "number", "string"),  # no fixed scale, so only text keeps every digit
    (r"real|b?float\d*|double( precision)?|binary_(float|double)|number", "number", "double"),
    (r"null", "number", "string"),  # holds no value, so it cannot be misread
    (r"bool(ean)?", "boolean", "bool"),
    (r"date(32)?", "date", "date32"),
    (r"timestamp.* with time zone|datetime64.*", "date", "instant"),
    (r"(timestamp|datetime).*", "date", "timestamp[us]"),
    (r"(n?(var)?char(acter)?2?|(fixed)?str(ing)?|(ci)?text|enum\d*|uuid|name)(\(.*\)| .*)?", "text", "string"),
    (r"bytea|bytes|blob|(var)?binary", "other", "binary"),
]


def _row(type_: str) -> tuple[Any, str]:
    unwrapped = re.sub(r"^(?:lowcardinality\()?(?:nullable\()?", "", type_.lower())
    unwrapped = unwrapped[: len(unwrapped) - unwrapped.count(")") + unwrapped.count("(")]
    return next((row[1:] for row in TYPES if re.fullmatch(row[0], unwrapped, re.DOTALL)), ("other", "string"))


def kind_of(type_: str) -> Any:
    return _row(type_)[0]


def is_integer(type_: str) -> bool:
    return "int" in _row(type_)[1]


def arrow_type(type_: str) -> "pa.DataType":
    alias = _row(type_)[1]
    if alias == "decimal":
        digits, scale = map(int, re.findall(r"\d+", type_))
        return pa.decimal128(digits, scale) if scale <= digits <= 38 else pa.string()
    return pa.timestamp("us", "UTC") if alias == "instant" else pa.type_for_alias(alias)


def arrow_batch(rows: Sequence[Sequence[Any]], schema: "pa.Schema") -> "pa.RecordBatch":
    columns = zip(*rows, strict=True) if rows else [()] * len(schema)
    return pa.record_batch([_array(*pair) for pair in zip(columns, schema.types, strict=True)], schema=schema)


def _array(values: Sequence[Any], type_: "pa.DataType") -> "pa.Array":
    if type_ == pa.string():
        return pa.array([value if value is None or isinstance(value, str) else _text(value) for value in values], type_)
    try:
        return pa.array(values, type_, from_pandas=pa.types.is_decimal(type_))  # a decimal NaN becomes NULL
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        # SQLite keeps a blank in a numeric column, and MySQL a zero date, as text. Both mean missing.
        blanks = ("", "0000-00-00", "0000-00-00 00:00:00")
        return pa.array([None if value in blanks else value for value in values]).cast(type_)


def _text(value: Any) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, dict | list | tuple):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
