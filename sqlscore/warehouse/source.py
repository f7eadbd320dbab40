"""A table to read, wherever it lives."""

import re
from collections.abc import Iterable, Mapping
from typing import Self

from sqlscore.errors import DataError, suggest
from sqlscore.model.bins import Variable
from sqlscore.model.records import Record
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.engine import Column, Engine

MOST_COLUMNS = 10_000


class Source(Record, frozen=True):
    """A relation with typed columns. A file of text overrides the three methods that decide types."""

    engine: Engine
    relation: Sql  # what follows FROM: a name, a table function or a parenthesised query
    columns: dict[str, Column]
    position: Sql | None = None  # a row's number from 0, in a file or frame
    notes: tuple[str, ...] = ()  # what reading changed or left out

    def __post_init__(self) -> None:
        if len(self.columns) > MOST_COLUMNS:
            raise DataError(
                f"The table has {len(self.columns):,} columns; the limit is {MOST_COLUMNS:,}. Select fewer."
            )

    def find(self, name: str) -> Column:
        if column := self.get(name):
            return column
        raise DataError(f"The data has no column {name!r}. {suggest(name, self.columns)}")

    def get(self, name: str | None) -> Column | None:
        """The column of that name, or else the only one that differs from it in letter case or padding."""
        if name is None or name in self.columns:
            return self.columns.get(name)  # type: ignore[arg-type]
        alike = [column for column in self.columns.values() if _folded(column.name) == _folded(name)]
        if not name:  # an empty header, under the names that DuckDB and pandas give it
            alike = [one for one in self.columns.values() if re.fullmatch(r"column\d+|Unnamed: \d+", one.name)]
        return alike[0] if len(alike) == 1 else None

    def typed(self, kinds: Mapping[str, str]) -> Self:
        """The source for a fit, with every column's kind settled. `kinds` holds those that the spec settles."""
        return self

    def date_column(self, name: str) -> Column:
        """A column that holds dates, or numbers that stand for periods."""
        column = self.find(name)
        if column.kind not in ("date", "number") and self.engine.dialect.name != "sqlite":  # its dates are text
            raise DataError(f"Column {name!r} has type {column.type}, not a date. Cast it to DATE.")
        return column

    def inputs(self, variables: Iterable[Variable]) -> list[Column]:
        """The column that feeds each variable of a card. The card decides the type; nothing is guessed."""
        columns = []
        for variable in variables:
            column = self.find(variable.name)
            if column.kind != variable.kind and (column.kind, variable.kind) != ("number", "boolean"):
                cast = self.engine.dialect.spell("string" if variable.kind == "text" else "double", column.sql)
                remedy = "a boolean or 0/1" if variable.kind == "boolean" else f"{cast}"
                raise DataError(
                    f"Column {column.name!r} has type {column.type}, but the card takes it as {variable.kind}. "
                    f"Select it as {remedy}."
                )
            columns.append(column)
        return columns


def is_pandas(data: object) -> bool:
    """Told without importing pandas, which is slow to load."""
    return hasattr(data, "iloc") and hasattr(data, "columns")


def _folded(name: str) -> str:
    return name.strip().casefold()
