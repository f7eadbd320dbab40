"""Text files as a source: raw text that streams for scoring, or one stored table for a fit.

Most numbers are bare, and a cast reads them far faster than a survey. So the first rows suggest which columns to
cast, the whole column must bear that out, and `Local` reads every other column from its text.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import Any, TypeVar

from sqlscore.errors import DatabaseError, DataError, listed
from sqlscore.model.bins import Variable
from sqlscore.model.options import Reading
from sqlscore.model.records import Record
from sqlscore.model.values import MISSING_WORDS
from sqlscore.warehouse.dialects import Sql, scratch_name
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.files.delimited import Delimited
from sqlscore.warehouse.files.headers import POSITION, empty_note
from sqlscore.warehouse.files.local import QUERIES, VALUES, Local, literal_path, missing_note
from sqlscore.warehouse.files.numbers import bare_marks
from sqlscore.warehouse.render import macros

T = TypeVar("T")
TEXT: Any = macros(Duck.dialect, "read/text")
LARGEST_BARE = 1e15  # anything larger is STRAY, or may be an identifier with more digits than a double holds
FEW_VALUES = 10_000
LARGE_FILE = 2**25  # bytes, from which Arrow repays its import
WIDE_FILE = 300  # columns, from which Arrow's cost for each scan outweighs its gain
MOST_GROWTH = 8  # a digit and its separator become eight bytes, and a table may be held twice


class Files:
    """Text files with the same columns, as one view whose fields are c0, c1, ... and `empty`."""

    def __init__(self, engine: Duck, parts: Sequence[Delimited]) -> None:
        self.engine, self.parts, self.view = engine, parts, scratch_name()
        self._create_view()

    def scan(self, read: Callable[[], T]) -> T:
        """Work that reads every row. What DuckDB will not read, Python rewrites or finds the fault in."""
        try:
            return read()
        except DatabaseError:
            for part in self.parts:
                part.tidy()
        self._create_view()
        return read()

    def store(self, table: Sql, query: Sql) -> None:
        """Keep a result, with its `rowid`. Arrow takes rows sooner than DuckDB's table, but cannot spill to disk."""
        size = sum(part.readable.stat().st_size for part in self.parts)
        is_long = size > LARGE_FILE and len(self.parts[0].names) < WIDE_FILE
        if is_long and size * MOST_GROWTH < self.engine.memory:
            rows = self.engine.table(query)
            [row_ids] = self.engine.table(TEXT.row_ids(len(rows))).columns
            self.engine.connection.register(table, rows.append_column("rowid", row_ids))
        else:
            self.engine.rows(TEXT.store(table, query))

    def locate(self, position: int) -> str:
        places = ((line, part.name) for part in self.parts for line, _, _ in part.rows())
        return "line {} of {}".format(*next(islice(places, position, None), ("?", self.parts[-1].name)))

    def _create_view(self) -> None:
        first = self.parts[0]
        places = {name.casefold(): index for index, name in enumerate(first.names)}

        def layout(part: Delimited) -> tuple[list[int], str, bool]:
            if odd := places.keys() ^ {name.casefold() for name in part.names}:
                raise DataError(
                    f"{first.name} and {part.name} differ in columns {listed(sorted(odd))}. Make them alike."
                )
            return [places[name.casefold()] for name in part.names], part.sep, part.is_headed

        runs = [(key, [literal_path(part.readable) for part in run]) for key, run in groupby(self.parts, layout)]
        self.engine.rows(TEXT.view(self.view, runs, len(places)))


class Bare(Record, frozen=True):
    """What a cast made of a whole column: its decimal mark, and how many values it has of each sort."""

    mark: str
    missing_words: int
    fractions: int
    large: int  # beyond FEW_VALUES, or missing words
    huge: int


class TextFile(Local, frozen=True, kw_only=True):
    """Every column is its raw text. `typed` and `inputs` read to the end, so a fault stops the work with its line."""

    files: Files
    guesses: Mapping[str, str]  # the decimal mark of each column whose first rows are bare numbers

    def typed(self, kinds: Mapping[str, str]) -> Local:  # type: ignore[override]
        wanted, table = self.by_column(kinds), scratch_name()
        guesses = {name: mark for name, mark in self.guesses.items() if wanted.get(name) != "text"}
        self.files.scan(lambda: self.files.store(table, self._cast(guesses)))
        empty, bare = self._confirm(table, guesses)
        if len(bare) < len(guesses):
            self.files.store(table, self._cast({name: guesses[name] for name in bare}))

        stored = Local(
            self.engine,
            TEXT.without_empty(table),
            self.columns | {name: _stored(self.columns[name], found) for name, found in bare.items()},
            notes=(*self.notes, *_notes(empty, bare)),
            reading=self.reading,
            locate=self.locate,
            unsettled=True,
            sep=self.sep,
            marks=_shown(bare),
        )
        typed = stored.typed(kinds)

        # Numbers in other spellings are converted once, and not in each of a fit's scans.
        spelled = {name: one for name, one in typed.columns.items() if one.kind == "number" and name not in bare}
        if spelled or empty:
            fields = [(spelled.get(name, text).sql, text.sql) for name, text in self.columns.items()]
            self.files.store(table, TEXT.select(stored.relation, fields))
        columns = typed.columns | {name: one.replace(sql=self.columns[name].sql) for name, one in spelled.items()}
        return typed.replace(relation=TEXT.numbered(table, POSITION), columns=columns, position=Sql(POSITION))

    def inputs(self, variables: Iterable[Variable]) -> list[Column]:
        variables = list(variables)
        names = {self.find(variable.name).name for variable in variables if variable.kind == "number"}
        # Only a survey finds the values that would be read otherwise if they stood alone.
        doubtful = "," if self.sep == "," and not self.reading.decimal else None
        guesses = {name: mark for name, mark in self.guesses.items() if name in names and mark != doubtful}
        empty, bare = self.files.scan(lambda: self._confirm(self._cast(guesses), guesses))
        for note in _notes(empty, bare):
            self.warn(note)
        numbers = {
            name: Column(name, "number", "DOUBLE", VALUES.double(self.columns[name].sql, found.mark))
            for name, found in bare.items()
        }
        marks = _shown(bare) | {mark for mark in self.guesses.values() if mark and mark != _usual_mark(self.sep)}
        return Local.inputs(self.replace(columns=self.columns | numbers, marks=marks), variables)

    def _cast(self, guesses: Mapping[str, str]) -> Sql:
        marks = [(column.sql, guesses.get(name)) for name, column in self.columns.items()]
        return TEXT.cast(self.files.view, marks, MISSING_WORDS)

    def _confirm(self, cast: Sql, guesses: Mapping[str, str]) -> tuple[int, dict[str, Bare]]:
        """The count of empty rows, and the columns that are bare numbers throughout."""
        fields = [self.columns[name].sql for name in guesses]
        [(empty, *counts)] = self.engine.rows(TEXT.ranges(cast, fields, FEW_VALUES, LARGEST_BARE))
        found = {name: Bare(guesses[name], *(n or 0 for n in own)) for name, own in zip(guesses, counts, strict=True)}
        return empty or 0, {name: one for name, one in found.items() if not one.huge}


def read_text(engine: Duck, paths: Mapping[str, Path], reading: Reading) -> TextFile:
    first, *others = (Delimited(engine, path, name, reading) for name, path in paths.items())
    guesses = bare_marks(first.head, reading.decimal, _usual_mark(first.sep))
    files = Files(engine, [first, *others])
    columns = {name: Column(name, "text", "VARCHAR", Sql(f"c{index}")) for index, name in enumerate(first.names)}
    # Spreadsheets leave columns with no name and no values beside a table.
    if blank := [name for name in first.unnamed if not any(first.head[name])]:
        [counts] = files.scan(lambda: engine.rows(QUERIES.counts(files.view, [columns[name].sql for name in blank])))
        for name in (name for name, count in zip(blank, counts, strict=True) if not count):
            del columns[name]
    return TextFile(
        engine,
        TEXT.without_empty(files.view),
        columns,
        notes=tuple(dict.fromkeys(note for part in files.parts for note in part.notes)),
        reading=reading,
        locate=files.locate,
        unsettled=True,
        sep=first.sep,
        files=files,
        guesses={name: mark for name, mark in guesses.items() if name in columns},
    )


def _stored(text: Column, found: Bare) -> Column:
    sql = VALUES.without_nan(text.sql) if found.missing_words else text.sql
    return Column(
        text.name, "number", "DOUBLE", sql, integer=not found.fractions and found.large == found.missing_words
    )


def _usual_mark(sep: str | None) -> str:
    return "" if sep == ";" else "."


def _shown(bare: Mapping[str, Bare]) -> frozenset[str]:
    return frozenset(found.mark for found in bare.values() if found.mark and found.fractions)


def _notes(empty: int, bare: Mapping[str, Bare]) -> list[str]:
    return empty_note(empty) + missing_note({name: found.missing_words for name, found in bare.items()})
