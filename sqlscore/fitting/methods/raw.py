"""Raw variables as terms: clipped curves, with an indicator for missing values and for each special code."""

import math
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from sqlscore.errors import DataError
from sqlscore.fitting.decisions import Decisions
from sqlscore.model.bins import Variable
from sqlscore.samples.terms import Term
from sqlscore.stats.histogram import Histogram, weight

DECIMALS = 2


def has_curve(variable: Variable, histogram: Histogram) -> bool:
    return variable.has_ranges and not variable.hand_set and histogram.low[0] < histogram.high[-1]


def clipped_range(histogram: Histogram, clip: float) -> tuple[float, float]:
    """The training quantiles, to a bucket's width; the whole range where those would leave a constant."""
    first, last = histogram.quantiles(np.array([clip, 1 - clip]))
    low, high = float(histogram.low[first]), float(histogram.high[last])
    if not (clip and low < high):
        low, high = float(histogram.low[0]), float(histogram.high[-1])
    return _rounded_outward(low, high)


def _rounded_outward(low: float, high: float) -> tuple[float, float]:
    """By at most a thousandth of the range, so that the card does not hold one customer's exact value."""
    if not 1e-100 < high - low < 1e100:
        return low, high
    step = Decimal(10) ** (Decimal(repr(high - low)).adjusted() - 3)
    return float(math.floor(Decimal(repr(low)) / step) * step), float(math.ceil(Decimal(repr(high)) / step) * step)


def curve_term(variable: Variable, histogram: Histogram, knots: Sequence[tuple[float, float]]) -> Term:
    """A term that follows the knots. Missing and special values take the median's; each range holds its mean."""
    if not 1e-100 < knots[-1][0] - knots[0][0] < 1e100:
        raise DataError(
            f"Column {variable.name!r} has too huge or tiny a range to use raw. Rescale it, or give it cuts."
        )
    heights = np.interp(histogram.low / 2 + histogram.high / 2, [x for x, _ in knots], [y for _, y in knots])
    places, weights = np.searchsorted(variable.cuts, histogram.low, side="right"), weight(histogram.counts) + 1e-300
    values = np.full(len(variable.bins), heights[histogram.quantiles(np.array([0.5]))[0]])
    values[: len(variable.cuts) + 1] = np.bincount(places, heights * weights) / np.bincount(places, weights)
    return Term(variable.name, variable, with_neutral(variable, values), tuple(knots))


def indicator_terms(variable: Variable, places: Sequence[int]) -> list[Term]:
    """A 0/1 term for each of these bins that has rows."""
    return [
        Term(f"{variable.name} = {variable.bins[place].label}", variable, with_neutral(variable, row))
        for place, row in zip(places, np.eye(len(variable.bins))[list(places)], strict=True)
        if variable.bins[place].count
    ]


def special_bins(variable: Variable) -> range:
    """The bins of a number's special codes and missing values."""
    return range(len(variable.cuts) + 1, len(variable.bins) - 1)


def with_neutral(variable: Variable, values: np.ndarray) -> np.ndarray:
    """The values, with their mean for the unseen bin and for any other that has no rows."""
    counts = np.array([bin_.count for bin_ in variable.bins[:-1]] + [0])
    return np.where(counts > 0, values, np.average(values, weights=counts))


def explain_drops(terms: Sequence[Term], kept: Sequence[Term], decisions: Decisions) -> None:
    """Give each variable the figures of its strongest term, and that term's reason if all were dropped."""
    for term in sorted(
        terms, key=lambda term: (term in kept, decisions.figures[term.name].get("wald", 0)), reverse=True
    ):
        for key, figure in decisions.figures[term.name].items():
            decisions.figures[term.variable.name].setdefault(key, figure)
        if term not in kept:
            decisions.reasons.setdefault(term.variable.name, decisions.reasons[term.name])
