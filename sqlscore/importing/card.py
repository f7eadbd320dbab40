"""A points table made elsewhere, as a card."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlscore.errors import DataError, SpecError, listed, suggest
from sqlscore.fitting.scaling.ratings import with_ratings
from sqlscore.importing.reference import with_reference
from sqlscore.importing.table import Row, by_variable, read_rows
from sqlscore.importing.variable import read_variable
from sqlscore.model.bins import Variable
from sqlscore.model.card import Calibration, Card
from sqlscore.model.cautions import announced, with_cautions
from sqlscore.model.disk import refuse_overwriting
from sqlscore.model.findings import finding
from sqlscore.model.options import Access, Reading, Rounding
from sqlscore.model.parsing import parse_options
from sqlscore.model.spec import MAX_VARIABLES, Spec, SpecSource
from sqlscore.warehouse.opening import open_engine

USUAL_DECIMALS = 4
CURVE_DECIMALS = 2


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
    refuse_overwriting(access.log_sql, table, spec)
    with open_engine(None, Access()) as engine:
        rows, mark, notes = read_rows(engine, table, reading)
        card = _card(rows, mark, wanted, rounding.decimals)
    card = card.replace(findings=(*notes, *card.findings))
    # Test identity and not equality: a scale that the user gave may equal the default, and must still count.
    if wanted.scale is not Spec().scale:
        card = card.replace(calibration=Calibration.of(wanted.scale))
    if data is not None:
        card = with_reference(card, data, access)
    card = with_ratings(card)
    if wanted.ratings is not Spec().ratings and not card.ratings:
        need = "a [scale] in the spec" if wanted.ratings.max_pds else "reference data, with --data"
        raise SpecError(f"These ratings need {need}. Give that, or cut them by min_scores.")
    if wanted.central_tendency and not (card.calibration and card.samples):
        raise SpecError("A central tendency needs a [scale] in the spec, and --data. Give both, or leave it out.")
    return announced(with_cautions(card))


def _card(rows: Sequence[Row], mark: str | None, spec: Spec, decimals: int | None) -> Card:
    written = [row.number(text) for row in rows for text in (row.points, *(points for _, points in row.knots))]
    written += [row.number(text) for row in rows for text in (row.min_score, row.max_score) if text.strip()]
    exact = max(-min(int(points.normalize().as_tuple().exponent), 0) for points in written)
    if decimals is None:
        decimals = max(min(exact, USUAL_DECIMALS), CURVE_DECIMALS if any(row.curve for row in rows) else 0)
    rows = [row.replace(decimals=decimals) for row in rows]
    (first, *others), notes = _variables([row for row in rows if not row.is_base], mark, spec)
    base = sum(row.units(row.points) for row in rows if row.is_base)
    first = first.with_bins(points=[points + base for points in first.points])
    first = first.replace(curve=tuple((x, y + base) for x, y in first.curve))
    card = Card(variables=(first, *others), decimals=decimals, spec=spec)
    card = card.replace(bounds=_bounds(rows, *card.total_range))
    if base:
        notes.append(f"The {card.score_of(base)} base points were added to each bin of {first.name!r}.")
    if exact > decimals:
        most = (len(card.variables) + bool(base)) / 2 / 10**decimals
        notes.append(f"Points were rounded to {decimals} decimals, which moves a score by {most:g} at most.")
    return card.replace(findings=tuple(finding("import", note) for note in notes))


def _bounds(rows: Sequence[Row], lowest: int, highest: int) -> tuple[int, int] | None:
    """The lowest and highest total. A limit that is not given is set so that it clips no score."""
    floor, cap = _limit(rows, "min_score"), _limit(rows, "max_score")
    if floor is None:
        return None if cap is None else (min(lowest, cap), cap)
    if cap is not None and cap < floor:
        raise DataError("The table's min_score is above its max_score. Swap them.")
    return floor, max(highest, floor) if cap is None else cap


def _limit(rows: Sequence[Row], column: str) -> int | None:
    limits = {row.units(text): row for row in rows if (text := getattr(row, column).strip())}
    if len(limits) > 1:
        raise list(limits.values())[1].error(f"its {column} differs from another row's. Give one for the whole card")
    return next(iter(limits), None)


def _variables(rows: Sequence[Row], mark: str | None, spec: Spec) -> tuple[list[Variable], list[str]]:
    """The variables, and a note for each assumption that names the variables it applies to."""
    grouped = by_variable(rows)
    for name in spec.columns.keys() - grouped.keys():
        raise SpecError(f"The table has no variable {name!r}, which the spec names. {suggest(name, grouped)}")
    if not 0 < len(grouped) <= MAX_VARIABLES:
        raise DataError(f"The table has {len(grouped)} variables. A card takes 1 to {MAX_VARIABLES}.")
    variables, names = [], defaultdict(list)
    for name, variable_rows in grouped.items():
        variable, assumed = read_variable(variable_rows, spec, mark)
        variables.append(variable)
        for note in assumed:
            names[note].append(name)
    return variables, [f"{note}: {listed(affected)}." for note, affected in names.items()]
