"""A file or frame as a source: how its text columns become numbers, booleans and dates."""

import glob
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Self
from unicodedata import is_normalized

from msgspec import field

from sqlscore.errors import DataError, counted, log
from sqlscore.model.bins import Variable
from sqlscore.model.options import Reading
from sqlscore.model.values import MISSING_WORDS
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.duck import TYPES, Duck
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.files import dates
from sqlscore.warehouse.files.numbers import CURRENCY, SPELLINGS, Survey
from sqlscore.warehouse.render import macros
from sqlscore.warehouse.source import Source

VALUES: Any = macros(Duck.dialect, "read/values")
QUERIES: Any = macros(Duck.dialect, "read/queries")
TRUE_WORDS = ("true", "t", "yes", "y", "1", "1.0")
FALSE_WORDS = ("false", "f", "no", "n", "0", "0.0")


class Local(Source, frozen=True, kw_only=True):
    reading: Reading = field(default_factory=Reading)
    locate: Callable[[int], str] = lambda position: f"row {position + 1}"
    unsettled: bool = False  # its text columns may be of any kind, as a workbook's are
    sep: str | None = None  # of a text file, which hints at the decimal mark
    marks: frozenset[str] = frozenset()  # the decimal marks of columns that are read already
    warn: Callable[[str], None] = field(default_factory=lambda: cache(log.warning))  # says each note once
    written: Mapping[str, Column] = field(default_factory=dict)  # the text behind each column of dates

    def typed(self, kinds: Mapping[str, str]) -> Self:
        """Besides number and text, a kind may be category: numbers only if every value is one."""
        wanted = self.by_column(kinds)
        texts = [
            column
            for name, column in self.columns.items()
            if column.kind == "text"
            and (wanted.get(name) == "number" or (self.unsettled and wanted.get(name) != "text"))
        ]
        surveys = self._survey(texts, grouped=True)
        numeric = {name: one for name, one in surveys.items() if one.is_taken_as_number(wanted.get(name))}
        columns, notes = self._numbers(numeric, scoring=False)
        written = dict(self.written)
        for column in (column for column in texts if column.name not in numeric):
            survey = surveys[column.name]
            if survey.booleans == survey.filled:
                columns[column.name] = _boolean(column)
            elif survey.dates == survey.filled and (found := self._dates(column)):
                columns[column.name], written[column.name] = found[0], column
            elif survey.numbers > survey.strays > 0 and column.name not in wanted:
                notes.append(f"Column {column.name!r} is read as text: it has {self._strays(column, survey)}.")
        notes = [*self.notes, *notes]
        return self.replace(columns=self.columns | columns, notes=tuple(notes), unsettled=False, written=written)

    def inputs(self, variables: Iterable[Variable]) -> list[Column]:
        pairs = [(variable, self.find(variable.name)) for variable in variables]
        texts = [column for one, column in pairs if (one.kind, column.kind) == ("number", "text")]
        surveys = self._survey(texts, grouped=False)
        numbers, notes = self._numbers(surveys, scoring=True)
        for variable, column in pairs:
            if column.name in surveys and surveys[column.name].percent:
                self._check_percent(variable, column, numbers[column.name])
        for note in notes:
            self.warn(note)
        return [numbers.get(column.name) or self._input(variable, column) for variable, column in pairs]

    def date_column(self, name: str) -> Column:
        column = self.find(name)
        column = self.written.get(column.name, column)
        if self.reading.date_format and column.kind in ("text", "number"):
            text = column.sql if column.kind == "text" else VALUES.digits(column.sql)
            parsed = VALUES.date(text, [self.reading.date_format])
            self._refuse_unread(column, text, parsed, f"a date like {self.reading.date_format}. Check --date-format")
            return Column(column.name, "date", "DATE", parsed)
        if column.kind != "text":
            return super().date_column(name)
        survey = self._survey([column], grouped=True)[column.name]
        if not survey.strays:
            return self._numbers({column.name: survey}, scoring=False)[0][column.name]
        found = self._dates(column) if survey.dates == survey.filled else None
        if found is None:
            parsed = VALUES.date(column.sql, dates.DAY_FIRST + dates.MONTH_FIRST, dates.TIME)
            self._refuse_unread(column, column.sql, parsed, "a date. Mend it, or give --date-format")
            raise DataError(f"Column {name!r} spells its dates in no one known way. Give --date-format, like %d/%m/%Y.")
        if found[1]:
            raise DataError(
                f"Column {name!r} has {self._shown(column, found[1])}, which may have its day or its month first. "
                "Say which with --date-format, like %d/%m/%Y."
            )
        return found[0]

    def by_column(self, kinds: Mapping[str, str]) -> dict[str, str]:
        return {column.name: kind for name, kind in kinds.items() if (column := self.get(name))}

    def _survey(self, columns: Sequence[Column], grouped: bool) -> dict[str, Survey]:
        if not columns:
            return {}
        patterns = {"spellings": SPELLINGS, "currency": CURRENCY, "date": dates.DATE, "missing_words": MISSING_WORDS}
        texts = [column.sql for column in columns]
        rows = self.engine.ask("read/survey", relation=self.relation, texts=texts, grouped=grouped, **patterns)
        found = {index: Survey(*fields) for index, *fields in rows}
        return {column.name: found.get(index, Survey()) for index, column in enumerate(columns)}

    def _numbers(self, surveys: Mapping[str, Survey], scoring: bool) -> tuple[dict[str, Column], list[str]]:
        """The surveyed columns as numbers, and notes on every reading that could surprise."""
        marks = self.marks.union(*(survey.marks for survey in surveys.values()))
        fraction = self.reading.percent == "fraction"
        columns, notes = {}, []
        for name, survey in surveys.items():
            text = self.columns[name]
            mark = self.reading.decimal or survey.mark(marks, self.sep, scoring)
            if mark is None:
                raise DataError(
                    f"Column {name!r} has {self._shown(text, survey.unsure)}, which may hold decimals or thousands. "
                    "Give the decimal mark: --decimal '.' or --decimal ','."
                )
            sql = VALUES.number(text.sql, {mark: SPELLINGS[mark]} | SPELLINGS, fraction, MISSING_WORDS)
            columns[name] = Column(name, "number", "DOUBLE", sql, stray=survey.strays > 0)
            if survey.strays:
                notes.append(
                    f"Column {name!r} is read as numbers. It has {self._strays(text, survey)}, taken as unseen."
                )
            notes += [f"Column {name!r}: {doubt}" for doubt in survey.doubts(mark, self.reading)]
        return columns, notes + missing_note({name: survey.missing_words for name, survey in surveys.items()})

    def _check_percent(self, variable: Variable, text: Column, number: Column) -> None:
        """A spreadsheet saves 0.837 as 83.7%, which would land in the top bin of a card that knows fractions."""
        top = max(map(abs, variable.cuts), default=0)
        found = (
            0 < top <= 2
            and not self.reading.percent
            and self._first(text.sql, QUERIES.over(text.sql, number.sql, 10 * top))
        )
        if found:
            raise DataError(
                f"Column {text.name!r} has {found}, but the card's cuts end at {top:g}. "
                "Say what 5% means: --percent fraction for 0.05, or --percent number for 5."
            )

    def _input(self, variable: Variable, column: Column) -> Column:
        known = [value for one in variable.bins for value in one.values if isinstance(value, str)]
        # Typed text is taken as it is, just as exported SQL takes it.
        if (variable.kind, column.kind) == ("text", "text") and self.unsettled:
            words = [value for value in known if value.lower() in MISSING_WORDS]
            composed = not all(map(str.isascii, known)) and all(is_normalized("NFC", one) for one in known)
            return column.replace(sql=VALUES.category(column.sql, words, MISSING_WORDS, composed))
        if (variable.kind, column.kind) == ("boolean", "text"):
            self._refuse_unread(column, column.sql, _boolean(column).sql, "true or false. Mend it")
            return _boolean(column)
        # A code like 01000 that was stored as a number has lost its zero, and would pass for another.
        if (variable.kind, column.kind) == ("text", "number") and not any(re.fullmatch(r"0\d+", one) for one in known):
            return Column(column.name, "text", "VARCHAR", VALUES.digits(column.sql))
        if column.kind != variable.kind and self.engine.rows(QUERIES.counts(self.relation, [column.sql])) == [(0,)]:
            return Column(column.name, variable.kind, TYPES[variable.kind], VALUES.cast(None, TYPES[variable.kind]))
        return Source.inputs(self, [variable])[0]

    def _dates(self, column: Column) -> tuple[Column, str | None] | None:
        """The column as dates if it all reads so, and a value that leaves the order of day and month open."""
        orders = [dates.DAY_FIRST, dates.MONTH_FIRST]
        readings = [VALUES.date(Sql("x"), formats, dates.TIME) for formats in orders]
        [(*failures, unsure)] = self.engine.rows(
            QUERIES.date_orders(self.relation, column.sql, *readings, MISSING_WORDS)
        )
        if all(failures):
            return None
        sql = VALUES.date(column.sql, orders[failures.index(0)], dates.TIME)
        return Column(column.name, "date", "DATE", sql), None if any(failures) else unsure

    def _refuse_unread(self, column: Column, text: Sql, parsed: Sql, expected: str) -> None:
        if found := self._first(text, QUERIES.unread(text, parsed, MISSING_WORDS)):
            raise DataError(f"Column {column.name!r} has {found}, which is not {expected}.")

    def _strays(self, column: Column, survey: Survey) -> str:
        return f"{counted(survey.strays, 'non-numeric value')}, such as {self._shown(column, survey.stray)}"

    def _shown(self, column: Column, value: str | None) -> str | None:
        return self._first(column.sql, QUERIES.equals(column.sql, value))

    def _first(self, text: Sql, condition: Sql) -> str | None:
        """The first value for which the condition holds, and where it is."""
        rows = self.engine.rows(QUERIES.first(self.relation, text, condition))
        return f"{rows[0][1][:60]!r} on {self.locate(rows[0][0])}" if rows else None


def missing_note(counts: Mapping[str, int]) -> list[str]:
    found = [f"{name!r} ({count:,})" for name, count in counts.items() if count]
    where = ", ".join(found[:5]) + (f" and {len(found) - 5} more" if len(found) > 5 else "")
    return [f"Read {counted(sum(counts.values()), 'word')} like NA as missing, in {where}."] if found else []


def literal_path(path: Path) -> str:
    """A path that DuckDB takes for neither a pattern nor a URL."""
    return glob.escape(str(path.absolute()))


def _boolean(column: Column) -> Column:
    return Column(column.name, "boolean", "BOOLEAN", VALUES.boolean(column.sql, TRUE_WORDS, FALSE_WORDS))
