"""The distribution of the score and of each variable, compared with development's. It needs no outcomes."""

from collections.abc import Sequence
from math import nan
from typing import Any

import numpy as np

from sqlscore.model.card import Card
from sqlscore.model.checks import Checks
from sqlscore.model.parts import Rows
from sqlscore.stats.stability import SCORE, Baseline, banded, chance_each
from sqlscore.validation.counts import EVERYTHING, GroupCounts
from sqlscore.validation.review import Review, by_size, flagged, percent, series

EMPTY_BIN, NEW_BIN, FEW_ROWS = "empty bin", "new bin", "within chance"
SURELY_FILLED = 10  # a bin that should hold this many rows is not empty by chance
MIN_UNSEEN = 3  # effective rows


def bin_weights(base: Baseline, group: GroupCounts) -> np.ndarray:
    """A group's weight in each of a baseline's bins."""
    if base.name == SCORE:
        return banded(group.totals, group.weights, base.cuts)
    return group.variables[base.index].counts.sum(axis=1)


def review_stability(review: Review, bases: Sequence[Baseline], groups: dict[str, GroupCounts], checks: Checks) -> Rows:
    """A row for each group and baseline. A variable gets one finding, however many periods it shifted in."""
    columns = []
    for base in bases:
        cells = {name: _cell(review.card, base, group, checks, len(bases)) for name, group in groups.items()}
        columns.append(cells)
        _find_shift(review, base, cells, groups)
        if base.name != SCORE:
            _find_gaps(review, base, cells, groups, checks)
    rows: Rows = [{"period": name} | cells[name] for name in groups for cells in columns]
    within_chance = (row for row in rows if checks.psi_amber <= row["psi"] < row["chance_limit"])
    if small := list(dict.fromkeys(row["period"] for row in within_chance)):
        review.note(
            f"Some PSIs{_during(small)} reach {checks.psi_amber:g}, but with so few rows chance alone can explain "
            "them, so they raise no alarm. More rows, or longer periods, would settle it."
        )
    if any(
        ((bin_weights(base, group) == 0) != (base.counts == 0)).any() for base in bases for group in groups.values()
    ):
        review.note("Where a bin is empty now or was in development, PSI adds 0.5 rows to both counts to stay finite.")
    return rows


def _cell(card: Card, base: Baseline, group: GroupCounts, checks: Checks, tests: int) -> dict[str, Any]:
    """The PSI and status of one variable, or of the score, in one group."""
    rows, chance = group.effective_rows, chance_each(checks.psi_chance, tests)
    counts = bin_weights(base, group) * rows / group.weight
    psi, limit = base.psi(counts), base.critical(chance) * (1 / base.counts.sum() + 1 / rows)
    size = by_size(psi, checks.psi_amber, checks.psi_red)
    notes = {
        EMPTY_BIN: base.counts[counts == 0].any(),
        NEW_BIN: counts[base.counts == 0].any(),
        FEW_ROWS: size != "green" and psi < limit,
    }
    if base.name == SCORE:
        mean, unusual_shares = group.mean_total, dict.fromkeys(("missing", "special", "unseen"), nan)
    else:
        mean, unusual_shares = group.variables[base.index].mean_points, group.variables[base.index].unusual_shares
    row = {"variable": base.name, "psi": psi, "status": size if psi >= limit else "green", "chance_limit": limit}
    row |= {"points_shift": (mean - base.mean) / 10**card.decimals} | unusual_shares
    return row | {"rows": group.rows, "note": ", ".join(filter(notes.get, notes))}


def _find_shift(review: Review, base: Baseline, cells: dict[str, Any], groups: dict[str, GroupCounts]) -> None:
    if not (moved := flagged(cells)):
        return
    name = max(moved, key=lambda name: cells[name]["psi"])
    now, before = bin_weights(base, groups[name]) / groups[name].weight, base.shares
    place, shift, status = np.abs(now - before).argmax(), cells[name]["points_shift"], cells[name]["status"]
    when = f" in {name}" if len(moved) > 1 else ""
    subject = "The score" if base.name == SCORE else f"Variable {base.name!r}"
    review.find(
        status,
        "the shift in the population",
        f"{subject} has shifted {'sharply' if status == 'red' else 'somewhat'}{_during(moved)} "
        f"(PSI {cells[name]['psi']:.2f}{when}): {percent(now[place])} of rows fall in "
        f"{base.labels[place]}, against {percent(before[place])} in development. "
        f"The mean score is {abs(shift):.1f} points {'lower' if shift < 0 else 'higher'}"
        f"{'' if base.name == SCORE else ' for it'}.",
    )


def _find_gaps(
    review: Review, base: Baseline, cells: dict[str, Any], groups: dict[str, GroupCounts], checks: Checks
) -> None:
    """Warn of unseen values and of bins that are now empty. These usually mean a broken feed."""
    before = base.shares
    with_unseen = [
        name
        for name, cell in cells.items()
        if cell["unseen"] - before[-1] > checks.max_unseen
        and round(cell["unseen"] * groups[name].effective_rows) >= MIN_UNSEEN
    ]
    if with_unseen:
        largest = max(cells[name]["unseen"] for name in with_unseen)
        review.find(
            "amber",
            "the data feed",
            f"Variable {base.name!r} has values that development never saw{_during(with_unseen)}, in "
            f"{'up to ' if len(with_unseen) > 1 else ''}{percent(largest)} of rows. "
            "They get fallback points. Check for a new code or a changed format.",
        )
    emptied = {
        name: np.flatnonzero((bin_weights(base, group) == 0) & (before * group.effective_rows >= SURELY_FILLED))
        for name, group in groups.items()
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
