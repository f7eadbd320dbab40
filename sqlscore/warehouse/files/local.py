"""A file or frame as a source: which of its text columns become numbers, booleans and dates."""

import glob
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Self, TypeVar

from msgspec import field

from sqlscore.errors import log
from sqlscore.model.bins import Notation, Variable
from sqlscore.model.findings import Finding, finding
from sqlscore.model.values import FALSE_WORDS, TRUE_WORDS
from sqlscore.warehouse.duck import TYPES
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.files import date_columns
from sqlscore.warehouse.files.cells import QUERIES, VALUES, Cells, Letters
from sqlscore.warehouse.files.marks import Marks
from sqlscore.warehouse.files.number_columns import (
    as_numbers,
    check_percent,
    describe_unparseable,
    in_percent,
    missing_note,
    number_notes,
    required_mark,
    with_letters,
)
from sqlscore.warehouse.files.numbers import Survey
from sqlscore.warehouse.source import Source

__all__ = ["QUERIES", "Local", "literal_path"]

T = TypeVar("T")


class Local(Cells, frozen=True, kw_only=True):
    unsettled: bool = False  # its text columns may really be numbers, booleans or dates, as in a workbook
    sep: str | None = None  # of a text file, which hints at the decimal mark
    warn: Callable[[Finding], None] = field(default_factory=lambda: cache(log.warning))  # logs each finding once
    written: Mapping[str, Column] = field(default_factory=dict)  # the original text of each date column

    def typed(self, kinds: Mapping[str, str], letters: Letters | None = None) -> Self:
        """The source with its columns typed. `kinds` are number, text, or category (numeric only if every value is)."""
        wanted, declared = self.by_column(kinds), self.by_column(letters or {})
        return self.settled(self.survey_for_fit(wanted, declared), wanted, declared)

    def survey_for_fit(self, wanted: Mapping[str, str], declared: Letters) -> dict[str, Survey]:
        """Survey the text columns whose type a fit must decide."""
        texts = [
            column
            for name, column in self.columns.items()
            if column.kind == "text"
            and wanted.get(name) != "text"
            and (self.unsettled or wanted.get(name) == "number" or declared.get(name))
        ]
        surveys = self.survey(texts, declared, grouped=True)
        if self.unsettled:
            return surveys
        # A frame's text column stays text, unless the spec asks for numbers, or it holds numbers and the special
        # letters that the spec declares.
        return {
            name: survey
            for name, survey in surveys.items()
            if wanted.get(name) == "number" or (survey.letters and survey.is_taken_as_number(wanted.get(name)))
        }

    def marks(self, surveys: Mapping[str, Survey], wanted: Mapping[str, str]) -> Marks:
        numeric = (survey for name, survey in surveys.items() if survey.is_taken_as_number(wanted.get(name)))
        return Marks(self.reading.decimal, self.sep).seeing(numeric)

    def settled(self, surveys: Mapping[str, Survey], wanted: Mapping[str, str], declared: Letters) -> Self:
        """The source with each surveyed column converted to its type, and each numeric column's notation recorded."""
        marks, given = self.marks(surveys, wanted), self._known(Notation())
        columns, written, notes = dict(self.columns), dict(self.written), list(self.notes)
        numeric = {name: survey for name, survey in surveys.items() if survey.is_taken_as_number(wanted.get(name))}
        for name, survey in surveys.items():
            column, letters = self.columns[name], declared.get(name, ())
            if name in numeric:
                mark = required_mark(self, column, marks.for_fit(survey))
                notation = Notation(decimal=marks.to_keep(survey, mark), percent="number" if survey.percent else None)
                columns[name] = as_numbers(column, survey, mark, given.percent, letters).replace(notation=notation)
                notes += number_notes(self, column, survey, mark, given, letters)
            elif survey.holds_only(survey.booleans):
                columns[name] = _boolean(column)
            elif survey.holds_only(survey.dates) and (orders := date_columns.find_orders(self, column).possible):
                columns[name], written[name] = date_columns.in_order(column, orders[0]), column
            elif survey.numbers > survey.unparseable > 0 and name not in wanted:
                cause = describe_unparseable(self, column, survey, letters)
                message = f"Column {name!r} is read as text: it has {cause}."
                notes.append(finding("reading", message, name))
        for name, column in columns.items():
            if column.kind == "number":
                columns[name] = in_percent(column, given.percent).replace(notation=self._known(column.notation))
        return self.replace(columns=columns, notes=(*notes, *missing_note(numeric)), unsettled=False, written=written)

    def inputs(self, variables: Iterable[Variable]) -> list[Column]:
        pairs = [(variable, self.find(variable.name)) for variable in variables]
        parsed = [
            (variable, column) for variable, column in pairs if (variable.kind, column.kind) == ("number", "text")
        ]
        letters = {column.name: variable.letters for variable, column in parsed}
        surveys = self.survey_for_scoring([column for _, column in parsed], letters)
        marks = Marks(self.reading.decimal, self.sep).seeing(surveys.values())
        if self.unsettled and any(
            marks.needs_other_columns(surveys[column.name], variable.notation.decimal) for variable, column in parsed
        ):
            others = [column for name, column in self.columns.items() if column.kind == "text" and name not in surveys]
            marks = self.marks(self.survey_for_scoring(others, {}), {}).seeing(surveys.values())

        inputs = []
        for variable, column in pairs:
            if variable.kind == "number" and column.name in surveys:
                column = self._parsed(variable, column, surveys[column.name], marks)
            elif variable.kind == "number":
                column = in_percent(column, self._known(variable.notation).percent)
            inputs.append(self._input(variable, with_letters(column, variable.letters)))
        for note in missing_note(surveys):
            self.warn(note)
        return inputs

    def survey_for_scoring(self, columns: Sequence[Column], letters: Letters) -> dict[str, Survey]:
        return self.survey(columns, letters, grouped=False)

    def date_column(self, name: str) -> Column:
        column = self.find(name)
        column = self.written.get(column.name, column)
        if self.reading.date_format and column.kind in ("text", "number"):
            return date_columns.by_format(self, column, self.reading.date_format)
        if column.kind != "text":
            return super().date_column(name)
        survey = self.survey([column], {}, grouped=True)[column.name]
        if not survey.holds_only(survey.numbers):
            if not survey.holds_only(survey.dates):
                date_columns.refuse_other_text(self, column)
            return date_columns.by_values(self, column)
        mark = required_mark(self, column, self.marks({name: survey}, {}).for_fit(survey))
        return as_numbers(column, survey, mark, self.reading.percent, ())

    def by_column(self, settings: Mapping[str, T]) -> dict[str, T]:
        return {column.name: setting for name, setting in settings.items() if (column := self.get(name))}

    def _known(self, notation: Notation) -> Notation:
        """The notation, with --decimal and --percent taking precedence."""
        return Notation(
            decimal=self.reading.decimal or notation.decimal, percent=self.reading.percent or notation.percent
        )

    def _parsed(self, variable: Variable, text: Column, survey: Survey, marks: Marks) -> Column:
        """Parse a text column as the input of a numeric variable."""
        known = self._known(variable.notation)
        mark = required_mark(self, text, marks.for_scoring(survey, known.decimal))
        numbers = as_numbers(text, survey, mark, known.percent, variable.letters)
        if variable.is_flag and survey.unparseable:
            numbers = numbers.replace(sql=VALUES.flag(_boolean(text).sql, numbers.sql))
            if survey.holds_only(survey.boolean_words):
                return numbers
        if survey.percent and not known.percent:
            check_percent(self, variable, text, numbers)
        for note in number_notes(self, text, survey, mark, known, variable.letters):
            self.warn(note)
        return numbers

    def _input(self, variable: Variable, column: Column) -> Column:
        if (variable.kind, column.kind) == ("boolean", "text"):
            self.refuse_unread(column.name, column.sql, _boolean(column).sql, "true or false. Mend it")
            return _boolean(column)
        if column.kind != variable.kind and self.engine.rows(QUERIES.counts(self.relation, [column.sql])) == [(0,)]:
            return Column(column.name, variable.kind, TYPES[variable.kind], VALUES.cast(None, TYPES[variable.kind]))
        return Source.inputs(self.replace(columns=self.columns | {column.name: column}), [variable])[0]


def literal_path(path: Path) -> str:
    """A path escaped so that DuckDB does not read it as a glob or a URL."""
    return glob.escape(str(path.absolute()))


def _boolean(column: Column) -> Column:
    return Column(column.name, "boolean", "BOOLEAN", VALUES.boolean(column.sql, TRUE_WORDS, FALSE_WORDS))
