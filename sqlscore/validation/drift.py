"""The score's and each variable's spread now, against development's. It needs no outcomes."""

from collections.abc import Sequence
from math import nan
from typing import Any

import numpy as np

from sqlscore.model.card import Card
from sqlscore.model.checks import Checks
from sqlscore.model.parts import Rows
from sqlscore.stats.stability import SCORE, Baseline, banded, chance_each
from sqlscore.validation.counts import EVERYTHING, Tally
from sqlscore.validation.review import Review, by_size, flagged, percent, series

EMPTY_BIN, NEW_BIN, FEW_ROWS = "empty bin", "new bin", "within chance"
SURELY_FILLED = 10  # a bin that should hold this many rows is not empty by chance
MIN_UNSEEN = 3  # effective rows


def spread(base: Baseline, tally: Tally) -> np.ndarray:
    """The tally's weight in each of a baseline's bins."""
    if base.name == SCORE:
        return banded(tally.totals, tally.weights, base.cuts)
    return tally.variables[base.index].counts.sum(axis=1)


def review_stability(review: Review, bases: Sequence[Baseline], groups: dict[str, Tally], checks: Checks) -> Rows:
    """A row for each group and baseline, with one finding a variable rather than one a period."""
    columns = []
    for base in bases:
        cells = {name: _cell(review.card, base, tally, checks, len(bases)) for name, tally in groups.items()}
        columns.append(cells)
        _find_shift(review, base, cells, groups)
        if base.name != SCORE:
            _find_gaps(review, base, cells, groups, checks)
    rows: Rows = [{"period": name} | cells[name] for name in groups for cells in columns]
    excused = (row for row in rows if checks.psi_amber <= row["psi"] < row["chance_limit"])
    if small := list(dict.fromkeys(row["period"] for row in excused)):
        review.note(
            f"Some PSIs{_during(small)} reach {checks.psi_amber:g}, but with so few rows chance alone can explain "
            "them, so they raise no alarm. More rows, or longer periods, would settle it."
        )
    if any(((spread(base, tally) == 0) != (base.counts == 0)).any() for base in bases for tally in groups.values()):
        review.note("Where a bin is empty now or was in development, PSI adds 0.5 rows to both counts to stay finite.")
    return rows


def _cell(card: Card, base: Baseline, tally: Tally, checks: Checks, tests: int) -> dict[str, Any]:
    rows, chance = tally.effective_rows, chance_each(checks.psi_chance, tests)
    counts = spread(base, tally) * rows / tally.weight
    psi, limit = base.psi(counts), base.critical(chance) * (1 / base.counts.sum() + 1 / rows)
    size = by_size(psi, checks.psi_amber, checks.psi_red)
    notes = {
        EMPTY_BIN: base.counts[counts == 0].any(),
        NEW_BIN: counts[base.counts == 0].any(),
        FEW_ROWS: size != "green" and psi < limit,
    }
    if base.name == SCORE:
        mean, odd_shares = tally.mean_total, dict.fromkeys(("missing", "special", "unseen"), nan)
    else:
        mean, odd_shares = tally.variables[base.index].mean_points, tally.variables[base.index].odd_shares
    row = {"variable": base.name, "psi": psi, "status": size if psi >= limit else "green", "chance_limit": limit}
    row |= {"points_shift": (mean - base.mean) / 10**card.decimals} | odd_shares
    return row | {"rows": tally.rows, "note": ", ".join(filter(notes.get, notes))}


def _find_shift(review: Review, base: Baseline, cells: dict[str, Any], groups: dict[str, Tally]) -> None:
    if not (moved := flagged(cells)):
        return
    name = max(moved, key=lambda name: cells[name]["psi"])
    now, before = spread(base, groups[name]) / groups[name].weight, base.shares
    place, shift, status = np.abs(now - before).argmax(), cells[name]["points_shift"], cells[name]["status"]
    subject = "The score" if base.name == SCORE else f"Variable {base.name!r}"
    review.find(
        status,
        "the shift in the population",
        f"{subject} has shifted {'sharply' if status == 'red' else 'somewhat'}{_during(moved)} "
        f"(PSI {cells[name]['psi']:.2f}{f' in {name}' * (len(moved) > 1)}): {percent(now[place])} of rows fall in "
        f"{base.labels[place]}, against {percent(before[place])} in development. "
        f"The mean score is {abs(shift):.1f} points {'lower' if shift < 0 else 'higher'}"
        f"{'' if base.name == SCORE else ' for it'}.",
    )


def _find_gaps(review: Review, base: Baseline, cells: dict[str, Any], groups: dict[str, Tally], checks: Checks) -> None:
    """Unseen values and emptied bins: more often a broken feed than a change in customers."""
    before = base.shares
    strange = [
        name
        for name, cell in cells.items()
        if cell["unseen"] - before[-1] > checks.max_unseen
        and round(cell["unseen"] * groups[name].effective_rows) >= MIN_UNSEEN
    ]
    if strange:
        review.find(
            "amber",
            "the data feed",
            f"Variable {base.name!r} has values that development never saw{_during(strange)}, in "
            f"{'up to ' * (len(strange) > 1)}{percent(max(cells[name]['unseen'] for name in strange))} of rows. "
            "They get fallback points. Check for a new code or a changed format.",
        )
    emptied = {
        name: np.flatnonzero((spread(base, tally) == 0) & (before * tally.effective_rows >= SURELY_FILLED))
        for name, tally in groups.items()
    }
    if names := [name for name, places in emptied.items() if len(places)]:
        place = max(emptied[names[0]], key=before.__getitem__)
        names = [name for name in names if place in emptied[name]]
        review.find(
            by_size(before[place], checks.max_unseen),
            "the data feed",
            f"Variable {base.name!r} has an empty bin{_during(names)}: no row falls in {base.labels[place]}, which "
            f"held {percent(before[place])} of development. Check for a changed policy or feed.",
        )


def _during(names: list[str]) -> str:
    return "" if names == [EVERYTHING] else f" in {series(names)}"
