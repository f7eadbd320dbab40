"""A card read by hand, one row at a time. It shares nothing with the SQL, and exists only to check it."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from sqlscore.model.bins import Bin, Variable
from sqlscore.model.card import Card


def read_row(card: Card, row: Mapping[str, Any], reasons: int = 0) -> dict[str, Any]:
    """Every output column for one row of typed values."""
    found = [(variable, *read_value(variable, row[variable.name])) for variable in card.variables]
    total = sum(points for _, _, points in found)
    if card.bounds:
        total = min(max(total, card.bounds[0]), card.bounds[1])
    result = {
        "score": card.score_of(total),
        "pd": card.calibration.pd(card.score_of(total)) if card.calibration else None,
        "rating": card.rating_of(total),
        "flags": ", ".join(variable.name for variable, one, _ in found if one.kind == "unseen"),
    }
    result |= {f"points_{variable.name}": card.score_of(points) for variable, _, points in found}
    shortfalls = [((variable.reference or 0) - 100 * points, variable) for variable, _, points in found]
    ranked = sorted((pair for pair in shortfalls if pair[0] > 0), key=lambda pair: -pair[0])
    worded: list[str | None] = [variable.reason or variable.name for _, variable in ranked]
    return result | {f"reason_{rank}": text for rank, text in enumerate((worded + [None] * reasons)[:reasons], 1)}


def read_value(variable: Variable, value: Any) -> tuple[Bin, int]:
    """The bin that holds a value, and its points."""
    if value is not None and variable.kind == "number":
        value = float(value) if abs(float(value)) <= 1e308 else None
    elif value is not None:
        value = str(bool(value)).lower() if variable.kind == "boolean" else str(value).strip(" ") or None
    for one in variable.bins:
        if one.missing if value is None else value in one.values:
            return one, one.points
    for one in variable.bins:
        if one.kind == "range" and (one.high is None or value < one.high):
            return one, _on_curve(variable.curve, value) if variable.curve else one.points
    return variable.bins[-1], variable.bins[-1].points


def _on_curve(knots: tuple[tuple[float, int], ...], value: float) -> int:
    for (x0, y0), (x1, y1) in pairwise(knots):
        if x0 <= value < x1:
            return y0 + math.floor((value - x0) * ((y1 - y0) / (x1 - x0)) + 0.5)
    return knots[0][1] if value < knots[0][0] else knots[-1][1]
