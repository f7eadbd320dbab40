"""A table to read, wherever it lives."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Self
from unicodedata import normalize

from sqlscore.errors import DataError, suggest
from sqlscore.model.bins import Variable
from sqlscore.model.findings import Finding
from sqlscore.model.records import Record
from sqlscore.model.values import MISSING_WORDS, as_float32
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.engine import Column, Engine

MAX_COLUMNS = 10_000


class Source(Record, frozen=True):
    """A relation with typed columns. A file of text overrides the three methods that decide types."""

    engine: Engine
    relation: Sql  # what follows FROM: a name, a table function or a parenthesised query
    columns: dict[str, Column]
    position: Sql | None = None  # a row's number from 0, in a file or frame
    notes: tuple[Finding, ...] = ()  # what reading changed or left out

    def __post_init__(self) -> None:
        if len(self.columns) > MAX_COLUMNS:
            raise DataError(f"The table has {len(self.columns):,} columns; the limit is {MAX_COLUMNS:,}. Select fewer.")

    def find(self, name: str) -> Column:
        if column := self.get(name):
            return column
        raise DataError(f"The data has no column {name!r}. {suggest(name, self.columns)}")

    def get(self, name: str | None) -> Column | None:
        match = None if name is None else matching_name(name, self.columns)
        return None if match is None else self.columns[match]

    def typed(self, kinds: Mapping[str, str], letters: Mapping[str, Sequence[str]] | None = None) -> Self:
        """The source for a fit, with every column's kind settled.

        `kinds` holds those that the spec settles, and `letters` the special missing values that it declares.
        """
        return self

    def date_column(self, name: str) -> Column:
        """A column that holds dates, or numbers that stand for periods."""
        column = self.find(name)
        if column.kind not in ("date", "number") and self.engine.dialect.name != "sqlite":  # its dates are text
            raise DataError(f"Column {name!r} has type {column.type}, not a date. Cast it to DATE.")
        return column

    def inputs(self, variables: Iterable[Variable]) -> list[Column]:
        """The column that feeds each variable of a card. The card decides the type; nothing is guessed."""
        return [self._converted(self.find(variable.name), variable) for variable in variables]

    def is_float32(self, column: Column) -> bool:
        return bool(re.fullmatch(self.engine.dialect.table["float32_type"] or "(?!)", column.type))

    def with_large_codes(self, column: Column, codes: Iterable[float]) -> Column:
        """A 32-bit column holds the code 99999999 as 100000000. Only its type tells that from an ordinary number."""
        pairs = {as_float32(code): code for code in codes if as_float32(code) % 1 == 0 and as_float32(code) != code}
        if not (pairs and self.is_float32(column)):
            return column
        sql = self.engine.macros("macros/values").restored(column, pairs.items())
        return column.replace(sql=sql, type="double")

    def _converted(self, column: Column, variable: Variable) -> Column:
        sql, dialect = self.engine.macros("macros/values"), self.engine.dialect
        categories = [value for value in variable.places if isinstance(value, str)]
        match variable.kind, column.kind:
            case "number", "number":
                codes = [value for one in variable.bins for value in one.values if isinstance(value, float)]
                round_cuts = [cut for cut in variable.cuts if float(f"{cut:.6g}") == cut]
                return self.with_large_codes(column, codes + round_cuts)
            case "number", "boolean" if variable.is_flag:
                return Column(column.name, "number", "integer", sql.either(column, 1, 0), integer=True)
            case "number", "text":
                remedy = f"Select it as {sql.text_as_number(column, ('', *MISSING_WORDS[:-1]))}."
            case "text" | "boolean", "text":
                return column
            case "text" | "boolean", "boolean" if variable.is_flag:
                return column
            case "text", "number" if any(re.fullmatch(r"0\d+", category) for category in categories):
                remedy = "Its codes have leading zeros, which a number loses. Store it as text, with its zeros."
            case "text" | "boolean", "number" if variable.is_flag or any(re.match(r"-?\d", one) for one in categories):
                return Column(column.name, "text", "text", sql.digits(column))
            case "text", "date" | "other":
                remedy = f"Select it as {dialect.spell('string', column.sql)}."
            case _:
                remedy = "Give it the values that the card was fitted on, which `sqlscore show` lists."
        raise DataError(
            f"Column {column.name!r} has type {column.type}, but the card takes it as {variable.kind}. {remedy}"
        )


def matching_name(name: str, names: Collection[str]) -> str | None:
    """That name, or else the only one that differs from it in letter case, padding or how its accents are stored."""
    if name in names:
        return name
    alike = [other for other in names if _folded(other) == _folded(name)]
    if not name:  # an empty header, under the names that DuckDB and pandas give it
        alike = [other for other in names if re.fullmatch(r"column\d+|Unnamed: \d+", other)]
    return alike[0] if len(alike) == 1 else None


def is_pandas(data: object) -> bool:
    """Told without importing pandas, which is slow to load."""
    return hasattr(data, "iloc") and hasattr(data, "columns")


def _folded(name: str) -> str:
    return normalize("NFC", name.strip().casefold())
