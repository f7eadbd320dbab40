"""The rows of a points table, from a file or a frame."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from functools import partial
from typing import Any, cast

from sqlscore.errors import DataError, listed
from sqlscore.importing.labels import read_number
from sqlscore.lazy import pd
from sqlscore.model.bins import Kind, number_text
from sqlscore.model.findings import Finding
from sqlscore.model.options import Reading
from sqlscore.model.records import Record
from sqlscore.warehouse.engine import Engine
from sqlscore.warehouse.files.local import Local
from sqlscore.warehouse.opening import read_source

HEADERS = {
    "variable": ("variable", "characteristic", "feature", "name"),
    "bin": ("bin", "attribute", "range", "category", "value"),
    "points": ("points", "point", "score", "scorecard points"),
}
OPTIONAL = ("type", "curve", "min_score", "max_score")
NUMERIC = ("points", "curve", "min_score", "max_score")
KINDS: dict[str, Kind] = {"number": "number", "text": "text", "category": "text", "boolean": "boolean"}
BASE = re.compile(r"\(?(base[ _]?(points|score)?|intercept|constant|offset)\)?", re.IGNORECASE)
GUARD = re.compile(r"^'(?=[-=+@'\t\r])")  # the apostrophe that stops a spreadsheet running a cell as a formula
DECIMAL_COMMA = re.compile(r"[-+]?(0,\d+|\d+,(\d\d?|\d{4,}))")  # a comma that cannot group thousands
MAX_ROWS = 100_000
MAX_POINTS = 10**9  # in the card's units, so that every engine can add them up


class Row(Record, frozen=True):
    """A row of the table: its cells as text, and the decimals that the card keeps of its points."""

    place: Callable[[], str]  # a function, because finding a line number reads the file again and only errors need it
    variable: str
    bin: str
    points: str
    type: str = ""
    curve: str = ""
    min_score: str = ""
    max_score: str = ""
    decimals: int = 0

    @property
    def is_base(self) -> bool:
        if self.variable.strip():
            return bool(BASE.fullmatch(self.variable.strip()) and (len(self.bin) < 2 or BASE.fullmatch(self.bin)))
        return bool(BASE.fullmatch(self.bin))

    @property
    def knots(self) -> list[tuple[str, str]]:
        """The curve of a raw variable, as values and their points."""
        return [knot.partition(":")[::2] for knot in self.curve.split(" to ") if knot]

    def number(self, text: str) -> Decimal:
        number = read_number(text)
        if number is None or not number.is_finite():
            raise self.error(f"{text!r} is no number. Write points as a number, such as 12.5")
        return number

    def units(self, text: str) -> int:
        """Points as the card stores them: an integer, scaled by 10 ** decimals."""
        scaled = self.number(text).scaleb(self.decimals)
        if abs(scaled) > MAX_POINTS:
            raise self.error(f"{text.strip()} points are too many to add up. Rescale, or give fewer --decimals")
        return int(scaled.to_integral_value(ROUND_HALF_UP))

    def error(self, cause: str) -> DataError:
        return DataError(f"In {self.place()} ({self.variable!r}, {self.bin!r}): {cause}.")

    def __str__(self) -> str:
        return f"{self.bin!r} in {self.place()}"


def read_rows(engine: Engine, table: Any, reading: Reading) -> tuple[list[Row], str | None, tuple[Finding, ...]]:
    """The rows; the decimal mark of their bins, or None where either may be meant; and notes on the reading."""
    is_file = isinstance(table, str | os.PathLike)
    source = cast(Local, read_source(engine, table if is_file else _plain_frame(table), reading, local=True))
    source.inputs([])  # reads a text file to its end, so that a broken line is repaired or reported now
    held = {name.strip().casefold(): column for name, column in source.columns.items()}
    known_columns = {name: held[name] for name in OPTIONAL if name in held}
    for name, spellings in HEADERS.items():
        if not (column := next((held[spelling] for spelling in spellings if spelling in held), None)):
            raise DataError(f"The table has no column {name!r}, only {listed(source.columns)}. Rename or add one.")
        known_columns[name] = column
    columns = [(source.find(column.name), name) for name, column in known_columns.items()]
    lines = engine.ask("score/fetch", relation=source.relation, columns=columns, most=MAX_ROWS + 1, typed=False)
    if not 0 < len(lines) <= MAX_ROWS:
        raise DataError(f"The table has {'too many' if lines else 'no'} rows. Give one row for each bin.")
    rows = []
    for at, line in enumerate(lines):
        texts = (number_text(cell) if isinstance(cell, float) else "" if cell is None else str(cell) for cell in line)
        cells: dict[str, Any] = dict(
            zip(known_columns, (GUARD.sub("", x) if is_file else x for x in texts), strict=True)
        )
        row = Row(partial(source.locate, at), **cells)
        rows.append(row.replace(bin=row.bin.strip(), type=row.type.strip().lower()))
    # A spreadsheet saves the points with its locale's decimal mark, but the bins are text and stay as typed.
    shown = any(DECIMAL_COMMA.fullmatch(row.points.strip()) for row in rows)
    mark = reading.decimal or (None if shown or source.sep == ";" else ".")
    if shown or mark != ".":
        rows = [row.replace(**{name: getattr(row, name).replace(",", ".") for name in NUMERIC}) for row in rows]
    return rows, mark, source.notes


def by_variable(rows: Sequence[Row]) -> dict[str, list[Row]]:
    grouped: dict[str, list[Row]] = {}
    spellings: dict[str, str] = {}
    name = ""
    for row in rows:
        if row.variable.strip():  # a merged cell has the variable's name only in its first row
            name = row.variable if row.type else row.variable.strip()  # with a type column, names are taken exactly
        if not name:
            raise row.error("the variable is empty. Name it")
        # Names match columns without regard to case, so two spellings would score one column twice.
        if not row.type and (other := spellings.setdefault(name.casefold(), name)) != name:
            raise row.error(f"its variable differs from {other!r} only in case. Spell them alike")
        if row.type and row.type not in KINDS:
            raise row.error(f"{row.type!r} is no type. Write number, text or boolean")
        grouped.setdefault(name, []).append(row.replace(variable=name))
    return grouped


def _plain_frame(table: Any) -> Any:
    """Convert other packages' cards to one frame of plain cells.

    scorecardpy's card is a dict of frames, toad's is a dict of dicts, and optbinning's holds arrays of categories.
    """

    def plain(cell: Any) -> Any:
        if pd.api.types.is_list_like(cell):
            return f"[{' '.join(repr(str(item)) if isinstance(item, str) else str(item) for item in cell)}]"
        return cell

    if (
        isinstance(table, Mapping)
        and table
        and "variable" not in table
        and all(isinstance(bins, Mapping) for bins in table.values())
    ):
        rows = [(name, label, points) for name, bins in table.items() for label, points in bins.items()]
        table = pd.DataFrame(rows, columns=list(HEADERS))
    elif isinstance(table, Mapping):
        frames = table and all(isinstance(part, pd.DataFrame) for part in table.values())
        table = pd.concat(table.values()) if frames else pd.DataFrame(table)
    return table.map(plain) if isinstance(table, pd.DataFrame) else table
