"""Rows as points, so that Euclidean distance is the mixed distance of numbers and categories."""

from collections.abc import Iterator

import numpy as np

from sqlscore.fitting.resampling.rows import Rows
from sqlscore.stats.histogram import BADS, GOODS, Histogram, weight
from sqlscore.stats.synthesis import value_positions

TAIL = 0.01  # values beyond this share at each end count as that quantile


def as_points(rows: Rows) -> np.ndarray:
    return np.stack([axis.astype(np.float32) for name in rows.values for axis in _axes(rows, name)], axis=1)


def _axes(rows: Rows, name: str) -> Iterator[np.ndarray]:
    """A category's value difference; or a standardised number, and a 0/1 axis for missing and each special code."""
    values, histogram = rows.values[name], rows.real.histograms[name]
    if rows.real.plans[name].categorical:
        counts = np.array([*histogram.levels.values(), histogram.missing])
        yield value_positions(counts[:, GOODS], counts[:, BADS])[values]
        return
    yield np.where(rows.is_apart(name, values), 0, _standardised(values, histogram))
    yield from (values == code for code in histogram.levels)
    if histogram.missing.any():
        yield np.isnan(values)


def _standardised(values: np.ndarray, histogram: Histogram) -> np.ndarray:
    """By the mean and spread of all training rows, which the histogram gives without fetching them."""
    if not weight(histogram.counts).any():
        return np.zeros(len(values))
    first, last = histogram.quantiles(np.array([TAIL, 1 - TAIL]))
    low, high = (histogram.low[first], histogram.high[last]) if first < last else (histogram.low[0], histogram.high[-1])

    def scaled(numbers: np.ndarray) -> np.ndarray:
        return (numbers.clip(low, high) / 2 - low / 2) / ((high / 2 - low / 2) or 1)  # halves cannot overflow

    middles, weights = scaled(histogram.low / 2 + histogram.high / 2), weight(histogram.counts)
    mean = np.average(middles, weights=weights)
    spread = np.sqrt(np.average((middles - mean) ** 2, weights=weights))
    return (scaled(values) - round(mean, 9)) / (round(spread, 9) or 1)
