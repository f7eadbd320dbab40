"""Questions about the text cells of a file or frame: what a column holds, and where a value is."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import field

from sqlscore.errors import DataError
from sqlscore.model.options import Reading
from sqlscore.model.values import FALSE_WORDS, MISSING_WORDS, TRUE_WORDS
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.files.dates import DATE
from sqlscore.warehouse.files.numbers import CURRENCY, ERROR_CODES, SPELLINGS, Survey
from sqlscore.warehouse.render import macros
from sqlscore.warehouse.source import Source

VALUES: Any = macros(Duck.dialect, "read/values")
QUERIES: Any = macros(Duck.dialect, "read/queries")

Letters = Mapping[str, Sequence[str]]  # the special missing values, like .A, that are declared for each column


class Cells(Source, frozen=True, kw_only=True):
    reading: Reading = field(default_factory=Reading)
    locate: Callable[[int], str] = lambda position: f"row {position + 1}"

    def survey(self, columns: Sequence[Column], letters: Letters, grouped: bool) -> dict[str, Survey]:
        """Count the kinds of value in each column.

        With `grouped`, each distinct value is examined once. That takes more memory, but also counts distinct values.
        """
        if not columns:
            return {}
        rows = self.engine.ask(
            "read/survey",
            relation=self.relation,
            texts=[column.sql for column in columns],
            declared=["".join(letters.get(column.name, ())).replace(".", "") for column in columns],
            grouped=grouped,
            spellings=SPELLINGS,
            currency=CURRENCY,
            date=DATE,
            missing_words=MISSING_WORDS,
            boolean_words=TRUE_WORDS + FALSE_WORDS,
            error_codes=ERROR_CODES,
        )
        surveys = {index: Survey(*fields) for index, *fields in rows}
        return {column.name: surveys.get(index, Survey()) for index, column in enumerate(columns)}

    def place(self, text: Sql, condition: Sql) -> str:
        """The line or row where the condition first holds. Findings are saved in the model, so they quote no value."""
        [(position, _)] = self.engine.rows(QUERIES.first(self.relation, text, condition))
        return self.locate(position)

    def example(self, text: Sql, condition: Sql) -> str | None:
        """The first value for which the condition holds, and where it is."""
        rows = self.engine.rows(QUERIES.first(self.relation, text, condition))
        return f"{rows[0][1][:60]!r} on {self.locate(rows[0][0])}" if rows else None

    def refuse_unread(self, name: str, text: Sql, parsed: Sql, expected: str) -> None:
        if example := self.example(text, QUERIES.unread(text, parsed, MISSING_WORDS)):
            raise DataError(f"Column {name!r} has {example}, which is not {expected}.")
