"""A points table made elsewhere, as a card."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from functools import partial
from typing import Any, cast

from sqlscore.errors import DataError, SpecError, listed, log, suggest
from sqlscore.fitting import finishing
from sqlscore.importing.labels import read_number
from sqlscore.importing.reference import with_reference
from sqlscore.importing.variable import Entry, read_variable
from sqlscore.lazy import pd
from sqlscore.model.bins import number_text
from sqlscore.model.card import Calibration, Card
from sqlscore.model.options import Access, Reading, Rounding
from sqlscore.model.parsing import parse_options
from sqlscore.model.records import Record
from sqlscore.model.spec import MOST_VARIABLES, Spec, SpecSource
from sqlscore.warehouse.engine import Engine
from sqlscore.warehouse.files.local import Local
from sqlscore.warehouse.opening import open_engine, read_source

HEADERS = {
    "variable": ("variable", "characteristic", "feature"),
    "bin": ("bin", "attribute", "range", "category"),
    "points": ("points", "point", "score"),
}
OPTIONAL = ("type", "curve", "min_score", "max_score")
KINDS: dict[str, Any] = {"number": "number", "text": "text", "category": "text", "boolean": "boolean", "": None}
BASE = re.compile(r"\(?(base[ _]?(points|score)?|intercept|constant|offset)\)?", re.IGNORECASE)
GUARD = re.compile(r"^'(?=[-=+@'\t\r])")  # keeps a spreadsheet from running the cell as a formula
DECIMAL_COMMA = re.compile(r"[-+]?(0,\d+|\d+,(\d\d?|\d{4,}))")  # a comma that cannot group thousands
MOST_ROWS = 100_000
MOST_POINTS = 10**9  # in the card's units, so that every engine can add them up
USUAL_DECIMALS = 4
CURVE_DECIMALS = 2


class Line(Record, frozen=True):
    """A row of the table, as text."""

    place: Callable[[], str]  # finding a line of a file reads it again, so only an error asks
    cells: Mapping[str, str]
    commas: bool  # its points have decimal commas

    def number(self, text: str, what: str) -> Decimal:
        found = read_number(text.replace(",", ".") if self.commas else text)
        if found is None or not found.is_finite():
            raise DataError(f"In {self.place()}, {text!r} is no number. Write the {what} as one, such as 12.5.")
        return found

    @property
    def points(self) -> Decimal:
        return self.number(self.cells["points"], "points")

    @property
    def knots(self) -> list[tuple[Decimal, Decimal]]:
        pairs = [knot.partition(":") for knot in self.cells["curve"].split(" to ") if knot]
        return [(self.number(x, "curve's value"), self.number(y, "curve's points")) for x, _, y in pairs]


def import_card(
    table: Any, *, data: Any = None, target: str | None = None, spec: SpecSource = None, **options: Any
) -> Card:
    """A card from a file or frame of variable, bin and points. Reference `data` adds reasons and monitoring.

    Options on how to read a file are for `table`; the spec's are for `data`.
    """
    options["target"] = target
    reading, rounding, access, wanted = parse_options(options, Reading, Rounding, Access, Spec, spec=spec)
    if data is None and (target or access.db is not None):
        raise SpecError("--target and --db describe reference data. Name that with --data.")
    with open_engine(None, Access()) as engine:
        lines, mark = _read_lines(engine, table, reading)
        card = _card(lines, mark, wanted, rounding.decimals)
    # Only a scale that was never given is the default object itself; one given with the same values is not.
    if wanted.scale is not Spec().scale:
        card = card.replace(calibration=Calibration.of(wanted.scale))
    if data is not None:
        card = with_reference(card, data, access)
    card = finishing.with_ratings(card)
    if wanted.ratings is not Spec().ratings and not card.ratings:
        need = "a [scale] in the spec" if wanted.ratings.max_pds else "reference data, with --data"
        raise SpecError(f"These ratings need {need}. Give that, or cut them by min_scores.")
    if wanted.central_tendency and not (card.calibration and card.samples):
        raise SpecError("A central tendency needs a [scale] in the spec, and --data. Give both, or leave it out.")
    for note in card.notes:
        log.warning(note)
    return card


def _read_lines(engine: Engine, table: Any, reading: Reading) -> tuple[list[Line], str | None]:
    """The rows, and the decimal mark of their bins, or None where either may be meant."""
    is_file = isinstance(table, str | os.PathLike)
    source = cast(Local, read_source(engine, table if is_file else _plain_frame(table), reading, local=True))
    source.inputs([])  # reads a text file to its end, which mends what it can and names a broken line
    held = {name.strip().casefold(): column for name, column in source.columns.items()}
    found = {name: held[name] for name in OPTIONAL if name in held}
    for name, spellings in HEADERS.items():
        if not (column := next((held[one] for one in spellings if one in held), None)):
            raise DataError(f"The table has no column {name!r}, only {listed(source.columns)}. Rename or add one.")
        found[name] = column
    columns = [(column, name) for name, column in found.items()]
    rows = engine.ask("score/fetch", relation=source.relation, columns=columns, most=MOST_ROWS + 1, typed=False)
    if not 0 < len(rows) <= MOST_ROWS:
        raise DataError(f"The table has {'too many' if rows else 'no'} rows. Give one row for each bin.")
    read = []
    for row in rows:
        texts = (number_text(cell) if isinstance(cell, float) else "" if cell is None else str(cell) for cell in row)
        cells = dict(zip(found, (GUARD.sub("", text) if is_file else text for text in texts), strict=True))
        read.append(dict.fromkeys(OPTIONAL, "") | cells)
    # A spreadsheet rewrites the points with its own mark, but leaves the bins as they were typed.
    shown = any(DECIMAL_COMMA.fullmatch(cells["points"].strip()) for cells in read)
    mark = reading.decimal or (None if shown or source.sep == ";" else ".")
    return [Line(partial(source.locate, at), cells, shown or mark != ".") for at, cells in enumerate(read)], mark


def _plain_frame(table: Any) -> Any:
    """scorecardpy's card is a dict of frames, and optbinning's holds arrays of categories."""

    def plain(cell: Any) -> Any:
        if pd.api.types.is_list_like(cell):
            return f"[{' '.join(repr(str(one)) if isinstance(one, str) else str(one) for one in cell)}]"
        return cell

    if isinstance(table, Mapping):
        frames = table and all(isinstance(one, pd.DataFrame) for one in table.values())
        table = pd.concat(table.values()) if frames else pd.DataFrame(table)
    return table.map(plain) if isinstance(table, pd.DataFrame) else table


def _card(lines: Sequence[Line], mark: str | None, spec: Spec, decimals: int | None) -> Card:
    written = [points for line in lines for points in (line.points, *(y for _, y in line.knots))]
    exact = max(-min(int(points.normalize().as_tuple().exponent), 0) for points in written)
    if decimals is None:
        decimals = max(min(exact, USUAL_DECIMALS), CURVE_DECIMALS * any(line.knots for line in lines))
    entries, base = _entries(lines, decimals)
    for name in spec.columns.keys() - entries.keys():
        raise SpecError(f"The table has no variable {name!r}, which the spec names. {suggest(name, entries)}")
    if not 0 < len(entries) <= MOST_VARIABLES:
        raise DataError(f"The table has {len(entries)} variables. A card takes 1 to {MOST_VARIABLES}.")
    assumed: dict[str, list[str]] = {}
    first, *others = (read_variable(own, spec, mark, assumed) for own in entries.values())
    first = first.with_bins(points=[points + base for points in first.points])
    first = first.replace(curve=tuple((x, y + base) for x, y in first.curve))
    notes = [f"{note}: {listed(names)}." for note, names in assumed.items()]
    limits = [lines[0].cells[name] for name in ("min_score", "max_score")]
    low, high = (_units(lines[0], lines[0].number(one or "0", "limit"), decimals) for one in limits)
    card = Card(variables=(first, *others), decimals=decimals, bounds=(low, high) if all(limits) else None, spec=spec)
    if base:
        notes.append(f"The {card.score_of(base)} base points were added to each bin of {first.name!r}.")
    if exact > decimals:
        most = (len(entries) + bool(base)) / 2 / 10**decimals
        notes.append(f"Points were rounded to {decimals} decimals, which moves a score by {most:g} at most.")
    return card.replace(notes=tuple(notes))


def _entries(lines: Sequence[Line], decimals: int) -> tuple[dict[str, list[Entry]], int]:
    """Each variable's rows, and the base points."""
    entries: dict[str, list[Entry]] = {}
    spellings: dict[str, str] = {}
    base, name = 0, ""
    for line in lines:
        cells, points = line.cells, _units(line, line.points, decimals)
        written, text, kind = cells["variable"].strip(), cells["bin"].strip(), cells["type"].strip().lower()
        if (BASE.fullmatch(written) and (len(text) < 2 or BASE.fullmatch(text))) or (
            not written and BASE.fullmatch(text)
        ):
            base += points
            continue
        # A merged cell names its variable in the first row alone. A table with types is exact about padding.
        name = (cells["variable"] if kind else written) if written else name
        if not name:
            raise DataError(f"In {line.place()}, the variable is empty. Name it.")
        # Names match columns in any case, so one column would be scored twice.
        if not kind and (other := spellings.setdefault(name.casefold(), name)) != name:
            raise DataError(f"In {line.place()}, {name!r} differs from {other!r} only in case. Spell them alike.")
        if kind not in KINDS:
            raise DataError(f"In {line.place()}, {kind!r} is no type. Write number, text or boolean.")
        curve = tuple((float(x), _units(line, y, decimals)) for x, y in line.knots)
        entries.setdefault(name, []).append(Entry(line.place, name, text, points, KINDS[kind], curve))
    return entries, base


def _units(line: Line, points: Decimal, decimals: int) -> int:
    if abs(points) * 10**decimals > MOST_POINTS:
        raise DataError(
            f"In {line.place()}, {points} points are too many to add up. Rescale, or give fewer --decimals."
        )
    return int(points.scaleb(decimals).to_integral_value(ROUND_HALF_UP))
