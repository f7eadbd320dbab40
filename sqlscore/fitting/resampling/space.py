"""Rows as points, so that Euclidean distance is the mixed distance of numbers and categories."""

from collections.abc import Iterator

import numpy as np

from sqlscore.fitting.resampling.rows import Rows
from sqlscore.stats.histogram import BADS, GOODS, Histogram, weight
from sqlscore.stats.synthesis import value_positions

TAIL = 0.01  # values beyond this share at each end count as that quantile


def as_points(rows: Rows) -> np.ndarray:
    """A matrix with a row for each row, and one or more axes for each column."""
    return np.stack([axis.astype(np.float32) for name in rows.values for axis in _axes(rows, name)], axis=1)


def _axes(rows: Rows, name: str) -> Iterator[np.ndarray]:
    """A category lies on one axis, by its bad rate. A number is standardised, with 0/1 axes for missing and codes."""
    values, histogram = rows.values[name], rows.real.histograms[name]
    if rows.real.plans[name].categorical:
        counts = np.array([*histogram.levels.values(), histogram.missing])
        yield value_positions(counts[:, GOODS], counts[:, BADS])[values]
        return
    yield np.where(rows.is_missing_or_special(name, values), 0, standardised(values, histogram))
    yield from (values == code for code in histogram.levels)
    if histogram.missing.any():
        yield np.isnan(values)


def standardised(values: np.ndarray, histogram: Histogram, keep_tails: bool = False) -> np.ndarray:
    """Values in standard deviations from the mean of all training rows, which the histogram gives.

    Outliers are clipped. With `keep_tails` they go on a logarithmic scale instead, and so stay distinct.
    """
    if not weight(histogram.counts).any():
        return np.zeros(len(values))
    first, last = histogram.quantiles(np.array([TAIL, 1 - TAIL]))
    low, high = (histogram.low[first], histogram.high[last]) if first < last else (histogram.low[0], histogram.high[-1])

    half_range = (high / 2 - low / 2) or 1  # a difference of halves cannot overflow

    def scaled(numbers: np.ndarray) -> np.ndarray:
        return (numbers.clip(low, high) / 2 - low / 2) / half_range

    middles, weights = scaled(histogram.low / 2 + histogram.high / 2), weight(histogram.counts)
    mean = np.average(middles, weights=weights)
    deviation = round(np.sqrt(np.average((middles - mean) ** 2, weights=weights)), 9) or 1
    clipped = (scaled(values) - round(mean, 9)) / deviation
    if not keep_tails:
        return clipped
    with np.errstate(over="ignore"):
        excess = np.nan_to_num((values / 2 - values.clip(low, high) / 2) / half_range / deviation)
    return clipped + np.sign(excess) * np.log1p(np.abs(excess))
