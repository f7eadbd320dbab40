"""Parsing a text column as dates. The date is taken as written, and any time or zone after it is ignored."""

import re
from itertools import combinations
from typing import NoReturn

from sqlscore.errors import DataError
from sqlscore.model.records import Record
from sqlscore.model.values import MISSING_WORDS
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.files.cells import QUERIES, VALUES, Cells
from sqlscore.warehouse.files.dates import NOT_YEAR_FIRST, ORDERS, TIME, ZONE


class Orders(Record, frozen=True):
    """The orders of day, month and year that parse a whole column, and a value that they parse differently."""

    possible: list[str]
    ambiguous: str | None


def find_orders(source: Cells, column: Column) -> Orders:
    names = list(ORDERS)
    pairs = list(combinations(range(len(names)), 2))
    readings = [_date(Sql("x"), order) for order in names]
    [(failures, differences)] = source.engine.rows(
        QUERIES.date_orders(source.relation, column.sql, readings, pairs, MISSING_WORDS)
    )
    ambiguous = (text for (a, b), text in zip(pairs, differences, strict=True) if not (failures[a] or failures[b]))
    possible = [order for order, count in zip(names, failures, strict=True) if not count]
    return Orders(possible, next(filter(None, ambiguous), None))


def in_order(column: Column, order: str) -> Column:
    return Column(column.name, "date", "DATE", _date(column.sql, order))


def by_values(source: Cells, column: Column) -> Column:
    """Parse the dates in the one order that fits their values. Raise if several fit and disagree."""
    orders = find_orders(source, column)
    if not orders.possible:
        refuse_other_text(source, column)
    if orders.ambiguous:
        example = source.example(column.sql, QUERIES.equals(column.sql, orders.ambiguous))
        choices = " or ".join(_format_of(orders.ambiguous, order) for order in orders.possible)
        raise DataError(
            f"Column {column.name!r} has {example}, which leaves the order of day, month and year open. "
            f"Give --date-format {choices}."
        )
    return in_order(column, orders.possible[0])


def refuse_other_text(source: Cells, column: Column) -> NoReturn:
    formats = list(dict.fromkeys(form for forms in ORDERS.values() for form in forms))
    parsed = VALUES.date(VALUES.hyphenated(column.sql, TIME), formats)
    source.refuse_unread(column.name, column.sql, parsed, "a date. Mend it, or give --date-format")
    raise DataError(f"Column {column.name!r} spells its dates in no one known way. Give --date-format, like %d/%m/%Y.")


def by_format(source: Cells, column: Column, date_format: str) -> Column:
    text = column.sql if column.kind == "text" else VALUES.digits(column.sql)
    # Drop the zone from the format, or DuckDB would convert the date to this machine's time zone.
    zoneless = re.sub(" ?%[zZ]", "", date_format)
    parsed = VALUES.formatted_date(text, zoneless, TIME, ZONE if zoneless != date_format else None)
    source.refuse_unread(column.name, text, parsed, f"a date like {date_format}. Check --date-format")
    return Column(column.name, "date", "DATE", parsed)


def _date(text: Sql, order: str) -> Sql:
    text = VALUES.hyphenated(text, TIME)
    return VALUES.date(QUERIES.unless_matching(text, NOT_YEAR_FIRST) if order == "ymd" else text, ORDERS[order])


def _format_of(text: str, order: str) -> str:
    """The --date-format that reads a date of three numbers in this order."""
    *fields, last = re.findall(r"\d+|\D+", text.strip())[:5]
    codes = [f"%{'Y' if part == 'y' and len(last) == 4 else part}" for part in order]
    return f"{codes[0]}{fields[1]}{codes[1]}{fields[3]}{codes[2]}"
