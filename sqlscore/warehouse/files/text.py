"""Text files as a source: raw text that streams for scoring, or one typed table for a fit."""

import glob
import secrets
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from msgspec import field

from sqlscore.errors import DatabaseError, DataError, counted, listed
from sqlscore.model.bins import MISSING_WORDS, Variable
from sqlscore.model.options import Reading
from sqlscore.model.records import Record
from sqlscore.warehouse.dialects import Sql, scratch_name
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.files.delimited import Delimited
from sqlscore.warehouse.files.headers import POSITION
from sqlscore.warehouse.files.local import QUERIES, VALUES, Local, log, missing_note
from sqlscore.warehouse.files.numbers import plain_marks

LARGEST_PLAIN = 1e15  # anything larger is STRAY, or may be an identifier with more digits than a double holds
FEW_VALUES = 10_000
EMPTY = Sql("empty")


class Files:
    """Text files with the same columns, as one view whose fields are c0, c1, ... and `empty`."""

    def __init__(self, engine: Duck, parts: Sequence[Delimited]) -> None:
        self.engine, self.parts, self.view = engine, parts, scratch_name()
        self.fields = {name: Sql(f"c{index}") for index, name in enumerate(parts[0].names)}
        self.tidied = False
        for part in parts:
            part.prepare(lambda: scratch_file(engine))
        self._create_view()

    def rows(self, sql: Sql) -> list[tuple[Any, ...]]:
        """A statement on the view. What DuckDB will not read, Python rewrites or finds the fault in."""
        try:
            return self.engine.rows(sql)
        except DatabaseError:
            if self.tidied:
                raise
        self.tidied = True
        for part in self.parts:
            part.tidy(scratch_file(self.engine))
        self._create_view()
        return self.engine.rows(sql)

    def locate(self, position: int) -> str:
        places = ((line, part.name) for part in self.parts for line in part.lines())
        return "line {} of {}".format(*next(islice(places, position, None), ("?", self.parts[-1].name)))

    def _create_view(self) -> None:
        first = self.parts[0]
        places = {name.casefold(): index for index, name in enumerate(first.names)}

        def layout(part: Delimited) -> tuple[Any, ...]:
            if odd := places.keys() ^ {name.casefold() for name in part.names}:
                raise DataError(
                    f"{first.name} and {part.name} differ in columns {listed(sorted(odd))}. Make them alike."
                )
            original = part.readable == part.path
            order = [places[name.casefold()] for name in part.names]
            return order, part.sep, original and part.header, "gzip" if original and part.zipped else "none"

        runs = [(key, [literal_path(part.readable) for part in run]) for key, run in groupby(self.parts, layout)]
        self.engine.rows(QUERIES.text_view(self.view, runs, len(places)))


class Range(Record, frozen=True):
    """What the cheap reading made of a whole column."""

    missing_words: int
    largest: float
    whole: bool


class TextFile(Local, frozen=True, kw_only=True):
    """Every column is its raw text."""

    files: Files
    unsettled: bool = True
    checked: set[str] = field(default_factory=set)

    def inputs(self, variables: Iterable[Variable]) -> list[Column]:
        variables = list(variables)
        names = [self.find(variable.name).name for variable in variables if variable.kind == "number"]
        # Only a survey finds the values that would be read otherwise if they stood alone.
        doubtful = "," if self.sep == "," and not self.reading.decimal else None
        guess = self._guess()
        marks = {name: mark for name, mark in guess.items() if name in names and mark != doubtful}
        plain = {name: VALUES.plain(self.files.fields[name], mark, MISSING_WORDS) for name, mark in marks.items()}
        ranges = self._check(plain)
        ranges = {name: found for name, found in ranges.items() if found.largest < LARGEST_PLAIN}
        for note in missing_note({name: found.missing_words for name, found in ranges.items()}):
            log.warning(note)
        read = {
            name: Column(name, "number", "DOUBLE", VALUES.checked(self.columns[name].sql, marks[name]))
            for name in ranges
        }
        shown = _shown(marks, ranges) | {mark for mark in guess.values() if mark and mark != self._usual_mark}
        return self.replace(marks=shown).inputs_given(variables, read)

    def date_column(self, name: str) -> Column:
        if not self.checked:
            self._check({})
        return super().date_column(name)

    def typed(self, kinds: Mapping[str, str]) -> Local:  # type: ignore[override]
        wanted, table = self.by_column(kinds), scratch_name()
        fields = {name: self.files.fields[name] for name in self.columns}
        marks = {name: mark for name, mark in self._guess().items() if wanted.get(name) != "text"}
        ranges, notes = self._load(table, fields, marks)
        notes += missing_note({name: found.missing_words for name, found in ranges.items()})

        # What is still text is surveyed inside the table, and numbers in other spellings are converted there, once.
        stored = {name: Column(name, "text", "VARCHAR", one) for name, one in fields.items() if name not in ranges}
        shared: dict[str, Any] = {"reading": self.reading, "locate": self.locate, "sep": self.sep}
        rest = Local(self.engine, table, stored, unsettled=True, marks=_shown(marks, ranges), **shared).typed(wanted)
        numbers = {name: column for name, column in rest.columns.items() if column.kind == "number"}
        for name, column in numbers.items():
            self.engine.rows(QUERIES.convert(table, fields[name], column.sql))
        ranges |= self._ranges(table, {name: fields[name] for name in numbers})[1] if numbers else {}

        columns, selected, written = {}, [], {}
        for name, text in self.columns.items():
            if name in ranges:
                column = _number(name, fields[name], ranges[name], stray=name in numbers and numbers[name].stray)
            else:
                column = rest.columns[name]
            columns[name] = column.replace(sql=text.sql)
            selected.append((column.sql, name))
            if name in rest.written:
                written[name] = text.replace(sql=self.engine.dialect.ident(f"{table}_{fields[name]}"))
                selected.append((fields[name], f"{table}_{fields[name]}"))
        relation = _view(self.files.engine, QUERIES.select(table, [*selected, (Sql("rowid"), POSITION)]))
        return Local(
            self.engine, relation, columns, Sql(POSITION), (*self.notes, *notes, *rest.notes), written=written, **shared
        )

    def _load(
        self, table: Sql, fields: Mapping[str, Sql], marks: Mapping[str, str]
    ) -> tuple[dict[str, Range], list[str]]:
        """Store the rows, with doubles where the guess held on the whole column and raw text elsewhere."""
        loaded = [(self._plain(name, marks[name]) if name in marks else x, x) for name, x in fields.items()]
        self.files.rows(QUERIES.store(table, QUERIES.select(self.files.view, [*loaded, (EMPTY, EMPTY)])))
        empty, ranges = self._ranges(table, {name: fields[name] for name in marks})
        if wrong := [name for name, found in ranges.items() if found.largest >= LARGEST_PLAIN]:
            self.engine.rows(QUERIES.store(table, QUERIES.reloaded(table, self.files.view, [*map(fields.get, wrong)])))
        if empty:
            self.engine.rows(QUERIES.store(table, QUERIES.without_empty(table)))
        return {name: found for name, found in ranges.items() if name not in wrong}, _empty_note(empty)

    def _plain(self, name: str, mark: str) -> Sql:
        """A column with a fraction in it holds no codes, which saves looking for leading zeros."""
        codes = not any(mark and mark in cell[1:] for cell in self.files.parts[0].head.get(name, ()))
        return VALUES.plain(self.files.fields[name], mark, MISSING_WORDS, codes)

    def _check(self, numbers: Mapping[str, Sql]) -> dict[str, Range]:
        """Read to the end before anything is written, so that a fault stops the work with its line."""
        empty, ranges = self._ranges(self.files.view, numbers)
        for note in _empty_note(empty) if not self.checked else ():
            log.warning(note)
        self.checked.add(self.files.view)
        return ranges

    def _ranges(self, relation: Sql, numbers: Mapping[str, Sql]) -> tuple[int, dict[str, Range]]:
        [(empty, *found)] = self.files.rows(QUERIES.ranges(relation, list(numbers.values()), EMPTY))
        triples = zip(numbers, found[::3], found[1::3], found[2::3], strict=True)
        return empty or 0, {name: Range(words or 0, top or 0, bool(whole)) for name, words, top, whole in triples}

    @property
    def _usual_mark(self) -> str:
        return "" if self.sep == ";" else "."

    def _guess(self) -> dict[str, str]:
        heads = [self.files.parts[0].head.get(name, ()) for name in self.columns]
        marks = plain_marks(heads, self.reading.decimal, self._usual_mark)
        return {name: mark for name, mark in zip(self.columns, marks, strict=True) if mark is not None}


def read_text(engine: Duck, paths: Mapping[str, Path], reading: Reading) -> TextFile:
    files = Files(engine, [Delimited(path, name, reading) for name, path in paths.items()])
    first, fields = files.parts[0], dict(files.fields)
    # Spreadsheets leave columns with no name and no values beside a table.
    if blank := [name for name in first.unnamed if not any(first.head.get(name, ()))]:
        [counts] = files.rows(QUERIES.counts(files.view, [*map(fields.get, blank)]))
        for name in (name for name, count in zip(blank, counts, strict=True) if not count):
            del fields[name]
    relation = _view(
        engine, QUERIES.select(QUERIES.without_empty(files.view), [(x, name) for name, x in fields.items()])
    )
    columns = {name: Column(name, "text", "VARCHAR", engine.dialect.ident(name)) for name in fields}
    notes = tuple(dict.fromkeys(note for part in files.parts for note in part.notes))
    return TextFile(
        engine, relation, columns, None, notes, reading=reading, locate=files.locate, sep=first.sep, files=files
    )


def scratch_file(engine: Duck) -> Path:
    engine.scratch.mkdir(mode=0o700, exist_ok=True)
    return engine.scratch / secrets.token_hex(4)


def literal_path(path: Path) -> str:
    """A path that DuckDB takes for neither a pattern nor a URL."""
    return glob.escape(str(path.absolute()))


def _number(name: str, stored: Sql, found: Range, stray: bool) -> Column:
    sql = VALUES.without_nan(stored) if found.missing_words else stored
    if found.whole and found.largest < LARGEST_PLAIN:
        return Column(name, "number", "BIGINT", VALUES.cast(sql, "BIGINT"), integer=found.largest <= FEW_VALUES)
    return Column(name, "number", "DOUBLE", sql, stray=stray)


def _shown(marks: Mapping[str, str], ranges: Mapping[str, Range]) -> frozenset[str]:
    return frozenset(marks[name] for name, found in ranges.items() if marks[name] and not found.whole)


def _empty_note(count: int) -> list[str]:
    return [f"Left out {counted(count, 'empty row')}."] if count else []


def _view(engine: Duck, query: Sql) -> Sql:
    name = scratch_name()
    engine.rows(QUERIES.view(name, query))
    return name
