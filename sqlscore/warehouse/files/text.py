"""Text files as a source: raw text that streams for scoring, or one stored table for a fit.

Most numbers are plain, and a cast reads them far faster than patterns do. So the columns whose first rows look plain
are cast and surveyed in one pass. That guess decides only the speed: `Local` settles kinds and decimal marks from the
surveys, and a column that the cast cannot serve is read from its text.
"""

import re
from collections.abc import Callable, Mapping, Sequence, Set
from itertools import groupby, islice
from pathlib import Path
from typing import Any, TypeVar

from sqlscore.errors import DatabaseError, DataError, listed
from sqlscore.model.options import Reading
from sqlscore.model.values import MISSING_WORDS
from sqlscore.warehouse.dialects import Sql, scratch_name
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.files.cells import QUERIES, Letters
from sqlscore.warehouse.files.delimited import Delimited
from sqlscore.warehouse.files.headers import POSITION, empty_note
from sqlscore.warehouse.files.local import Local, literal_path
from sqlscore.warehouse.files.numbers import Survey, shows_mark
from sqlscore.warehouse.render import macros

T = TypeVar("T")
TEXT: Any = macros(Duck.dialect, "read/text")
FEW_VALUES = 10_000
LARGE_FILE = 2**25  # bytes; a larger file is stored in Arrow, which is worth importing at that size
WIDE_FILE = 300  # columns; a wider file is stored in DuckDB, since each scan of Arrow costs time per column
MAX_GROWTH = 9  # memory per byte of file, at worst: a digit and its separator take nine bytes, held twice


class Files:
    """Text files with the same columns, as one view whose fields are c0, c1, ... and `empty`."""

    def __init__(self, engine: Duck, parts: Sequence[Delimited]) -> None:
        self.engine, self.parts, self.view = engine, parts, scratch_name()
        self._create_view()

    def scan(self, read: Callable[[], T]) -> T:
        """Run a query that reads every row. If DuckDB fails, rewrite the files in Python and try once more.

        Rewriting either repairs the layout or raises an error that names the broken line.
        """
        try:
            return read()
        except DatabaseError:
            for part in self.parts:
                part.tidy()
        self._create_view()
        return read()

    def store(self, table: Sql, query: Sql) -> None:
        """Store a query's result with a `rowid`. Arrow is faster than a DuckDB table, but cannot spill to disk."""
        size = sum(part.readable.stat().st_size for part in self.parts)
        is_long = size > LARGE_FILE and len(self.parts[0].names) < WIDE_FILE
        if is_long and size * MAX_GROWTH < self.engine.memory:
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


class TextFile(Local, frozen=True, kw_only=True):
    """A source whose columns are raw text. `typed` and `inputs` read the whole file, so a broken line fails early."""

    files: Files
    guesses: Mapping[str, str]  # the decimal mark to try a cast with, for each column whose first rows look plain
    shown: frozenset[str]  # the columns whose first rows prove that mark, which is enough for a fit

    def typed(self, kinds: Mapping[str, str], letters: Letters | None = None) -> Local:  # type: ignore[override]
        wanted, declared, table = self.by_column(kinds), self.by_column(letters or {}), scratch_name()
        guesses = {name: mark for name, mark in self.guesses.items() if wanted.get(name) != "text"}
        stored, surveys, empty = self._store(table, guesses, wanted, declared)
        typed = stored.settled(surveys, wanted, declared)
        numbers = {name: column for name, column in typed.columns.items() if column.kind == "number"}
        plain = {name: column for name, column in numbers.items() if surveys[name].plain_mark}
        columns = typed.columns | self._mark_integers(stored.relation, plain)

        # Numbers in other spellings are converted once, and not in each of a fit's scans.
        spelled = {name: column for name, column in numbers.items() if name not in plain}
        if spelled or empty:
            fields = [(spelled.get(name, text).sql, text.sql) for name, text in self.columns.items()]
            self.files.store(table, TEXT.select(stored.relation, fields))
        columns |= {name: column.replace(sql=self.columns[name].sql) for name, column in spelled.items()}
        return typed.replace(relation=TEXT.numbered(table, POSITION), columns=columns, position=Sql(POSITION))

    def survey_for_scoring(self, columns: Sequence[Column], letters: Letters) -> dict[str, Survey]:
        guesses = {column.name: self.guesses[column.name] for column in columns if column.name in self.guesses}
        empty, plain = self.files.scan(lambda: self._survey_plain(self._cast(guesses, set()), guesses, set()))
        for note in empty_note(empty):
            self.warn(note)
        return plain | self.survey([column for column in columns if column.name not in plain], letters, grouped=False)

    def _store(
        self, table: Sql, guesses: Mapping[str, str], wanted: Mapping[str, str], declared: Letters
    ) -> tuple[Local, dict[str, Survey], int]:
        """Store the rows, and return them with their surveys and the count of empty rows.

        If a column that looked like plain numbers is not, the file is read again with that column as text.
        """
        self.files.scan(lambda: self.files.store(table, self._cast(guesses, self.shown)))
        empty, plain = self._survey_plain(table, guesses, self.shown)
        if len(plain) == len(guesses):
            stored = Local(
                self.engine,
                TEXT.without_empty(table),
                self.columns | {name: self.columns[name].replace(kind="number") for name in plain},
                notes=(*self.notes, *empty_note(empty)),
                reading=self.reading,
                locate=self.locate,
                unsettled=True,
                sep=self.sep,
            )
            surveys = plain | stored.survey_for_fit(wanted, declared)
            marks = stored.marks(surveys, wanted)
            plain = {name: survey for name, survey in plain.items() if survey.is_cast_by(marks.for_fit(survey))}
            if len(plain) == len(guesses):
                return stored, surveys, empty
        return self._store(table, {name: guesses[name] for name in plain}, wanted, declared)

    def _cast(self, guesses: Mapping[str, str], shown: Set[str]) -> Sql:
        fields = [(column.sql, guesses.get(name), name not in shown) for name, column in self.columns.items()]
        return TEXT.cast(self.files.view, fields, MISSING_WORDS)

    def _survey_plain(self, cast: Sql, guesses: Mapping[str, str], shown: Set[str]) -> tuple[int, dict[str, Survey]]:
        """The count of empty rows, and the surveys of the columns that are plain numbers throughout."""
        [(empty, *columns)] = self.engine.rows(TEXT.survey(cast, [self.columns[name].sql for name in guesses]))
        surveys = {}
        for (name, mark), (has_other, has_mark, is_ambiguous, words) in zip(guesses.items(), columns, strict=True):
            if not has_other:
                surveys[name] = Survey(
                    missing_words=words or 0,
                    marks=mark if has_mark or name in shown else "",
                    ambiguous=mark if is_ambiguous else "",
                    plain_mark=mark,
                )
        return empty or 0, surveys

    def _mark_integers(self, relation: Sql, columns: Mapping[str, Column]) -> dict[str, Column]:
        if not columns:
            return {}
        [counts] = self.engine.rows(
            TEXT.count_irregular(relation, [column.sql for column in columns.values()], FEW_VALUES)
        )
        return {name: columns[name].replace(integer=not count) for name, count in zip(columns, counts, strict=True)}


def read_text(engine: Duck, paths: Mapping[str, Path], reading: Reading) -> TextFile:
    first, *others = (Delimited(engine, path, name, reading) for name, path in paths.items())
    marks = ",." if reading.decimal == "," or first.sep == ";" else ".,"
    files = Files(engine, [first, *others])
    columns = {name: Column(name, "text", "VARCHAR", Sql(f"c{index}")) for index, name in enumerate(first.names)}
    # Spreadsheets leave columns with no name and no values beside a table.
    if blank := [name for name in first.unnamed if not any(first.head[name])]:
        [counts] = files.scan(lambda: engine.rows(QUERIES.counts(files.view, [columns[name].sql for name in blank])))
        for name in (name for name, count in zip(blank, counts, strict=True) if not count):
            del columns[name]
    guesses = {name: mark for name in columns if (mark := _guess(first.head[name], marks))}
    shown = frozenset(
        name
        for name, mark in guesses.items()
        if reading.decimal in (None, mark) and any(shows_mark(cell, mark) for cell in first.head[name] if mark in cell)
    )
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
        guesses=guesses,
        shown=shown,
    )


def _guess(cells: Set[str], marks: str) -> str | None:
    """The first decimal mark with which all the cells are plain numbers, if any."""
    text = "\n".join(cell for raw in cells if (cell := raw.strip(" ")) and cell.lower() not in MISSING_WORDS)
    for mark in marks:
        number = rf"-?(?:0|[1-9]\d{{0,14}})(?:[{mark}]\d+)?(?:[eE][-+]?\d+)?"
        if re.fullmatch(rf"(?:{number}(?:\n|\Z))*+", text, re.ASCII):
            return mark
    return None
