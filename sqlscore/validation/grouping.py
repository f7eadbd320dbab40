"""The segments or periods that --by makes of a column."""

import re
from typing import Any

from sqlscore.errors import DataError, log
from sqlscore.lazy import pa
from sqlscore.model.bins import value_text
from sqlscore.model.checks import Checks
from sqlscore.model.records import Record
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.files import dates
from sqlscore.warehouse.files.local import Local
from sqlscore.warehouse.source import Source, is_pandas


class Grouping(Record, frozen=True):
    name: str
    key: Sql
    kind: str  # of the key: text, number, boolean or date
    period: str | None = None  # None where the column's values are the groups
    declared_order: tuple[str, ...] = ()  # of an ordered Categorical


def grouping(source: Source, checks: Checks, data: Any) -> Grouping | None:
    """Dates make periods, months unless the options say otherwise. Any other column's values are taken as they are."""
    if not checks.by:
        return None
    column, local = source.find(checks.by), isinstance(source, Local)
    dated = column.kind == "date" or (column.kind == "text" and _holds_dates(source, column))
    if local and (dated or checks.period):
        try:
            column = source.date_column(column.name)
        except DataError as error:
            if checks.period:
                raise
            log.warning("%s Its values are taken as labels.", error)  # weeks like 2024-37 only look like dates
        dated = column.kind == "date"
    if dated:
        period, parts = checks.period or "month", source.engine.macros("validate/parts")
        number = parts.text_period_number if column.kind == "text" else parts.period_number
        return Grouping(column.name, number(column, period), "date", period)
    if checks.period:
        remedy = "give --date-format, like %Y%m%d" if local else "cast it to DATE"
        raise DataError(f"Column {column.name!r} holds no dates to group. Leave --period out, or {remedy}.")
    if column.kind == "other":
        raise DataError(f"Column {column.name!r} has type {column.type}. Give --by a column of labels or dates.")
    order = _declared_order(data, list(source.columns).index(column.name))
    key = source.engine.macros("macros/split").label(column)
    return Grouping(column.name, key, column.kind, declared_order=tuple(map(value_text, order)))


def _holds_dates(source: Source, column: Column) -> bool:
    """Judged by a text column's first values. A server only counts them, since they may be personal."""
    if isinstance(source, Local):
        texts = source.engine.ask("validate/first", relation=source.relation, column=column)
        return any(re.fullmatch(dates.DATE, text) for (text,) in texts)
    [(filled, dated)] = source.engine.ask("validate/dated", relation=source.relation, column=column)
    return dated > filled / 2


def _declared_order(data: Any, place: int) -> list[Any]:
    """The values of a frame's column in order, where its type gives them one. SQL does not see that order."""
    if is_pandas(data):
        dtype = data.dtypes.iloc[place]
        return dtype.categories.tolist() if getattr(dtype, "ordered", False) else []
    if hasattr(data, "collect_schema"):  # Polars
        dtype = data.collect_schema().dtypes()[place]
        return dtype.categories.to_list() if type(dtype).__name__ == "Enum" else []
    if hasattr(data, "column_names") and getattr(data.schema.types[place], "ordered", False):
        return pa.table(data).column(place).combine_chunks().dictionary.to_pylist()
    return []
