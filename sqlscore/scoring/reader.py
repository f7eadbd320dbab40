"""A card applied in plain Python, one row at a time. It scores one application, and `verify` tests the SQL by it."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from sqlscore.model.bins import Bin, Variable
from sqlscore.model.card import Card
from sqlscore.model.values import LETTERS, as_written, text_forms


def read_row(card: Card, row: Mapping[str, Any], reasons: int = 0) -> dict[str, Any]:
    """Every output column for one row of typed values."""
    binned = [(variable, *read_value(variable, row[variable.name])) for variable in card.variables]
    total = sum(points for _, _, points in binned)
    if card.bounds:
        total = min(max(total, card.bounds[0]), card.bounds[1])
    result = {
        "score": card.score_of(total),
        "pd": card.calibration.pd(card.score_of(total)) if card.calibration else None,
        "rating": card.rating_of(total),
        "flags": ", ".join(variable.name for variable, bin_, _ in binned if bin_.kind == "unseen"),
    }
    result |= {f"points_{variable.name}": card.score_of(points) for variable, _, points in binned}
    shortfalls = [((variable.reference or 0) - 100 * points, variable) for variable, _, points in binned if reasons]
    ranked = sorted((pair for pair in shortfalls if pair[0] > 0), key=lambda pair: -pair[0])
    reason_texts: list[str | None] = [variable.reason or variable.name for _, variable in ranked]
    return result | {f"reason_{rank}": text for rank, text in enumerate((reason_texts + [None] * reasons)[:reasons], 1)}


def read_value(variable: Variable, value: Any) -> tuple[Bin, int]:
    """The bin that holds a value, and its points."""
    if value is None:
        bin_ = variable.bins[variable.missing_index]
    elif variable.kind == "number":
        return _read_number(variable, float(value))
    else:
        bin_ = _text_bin(variable, str(value).lower() if isinstance(value, bool) else str(value).strip(" "))
    return bin_, bin_.points


def _text_bin(variable: Variable, text: str) -> Bin:
    if not text:
        return variable.bins[variable.missing_index]
    if bin_ := _listing(variable, text):
        return bin_
    for bin_ in reversed(variable.bins):
        if any(text in text_forms(str(category)) for category in bin_.values):
            return bin_
    return variable.bins[next((place for place, words in variable.words if text.lower() in words), -1)]


def _read_number(variable: Variable, number: float) -> tuple[Bin, int]:
    if not abs(number) <= 1e308:
        return read_value(variable, None)
    if bin_ := _listing(variable, LETTERS.get(number, number)):
        return bin_, bin_.points
    written = as_written(number)
    if written == number or number in variable.cuts:
        written = number
    elif bin_ := _listing(variable, written):
        return bin_, bin_.points
    for bin_ in variable.bins:
        if bin_.kind == "range" and (bin_.high is None or written < bin_.high):
            return bin_, _on_curve(variable.curve, number) if variable.curve else bin_.points
    return variable.bins[-1], variable.bins[-1].points


def _listing(variable: Variable, value: float | str) -> Bin | None:
    """The bin that lists this exact value, if any does."""
    for bin_ in variable.bins:
        if value in bin_.values:
            return bin_
    return None


def _on_curve(knots: tuple[tuple[float, int], ...], value: float) -> int:
    for (x0, y0), (x1, y1) in pairwise(knots):
        if x0 <= value < x1:
            return y0 + math.floor((value - x0) * ((y1 - y0) / (x1 - x0)) + 0.5)
    return knots[0][1] if value < knots[0][0] else knots[-1][1]
