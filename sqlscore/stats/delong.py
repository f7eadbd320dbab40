"""The standard error of an AUC, after DeLong, DeLong and Clarke-Pearson (1988), from counts alone.

Counts may be weighted. `class_rows` then gives the effective rows of the goods and of the bads.
A figure that needs two goods and two bads, and has fewer, is NaN.
"""

from math import erfc, nan, sqrt
from typing import NamedTuple

import numpy as np

from sqlscore.stats.ranking import auc, ranked

Z_95 = 1.959963984540054
BANDS = ((0.9, "excellent"), (0.8, "good"), (0.7, "fair"), (0.6, "poor"))
ClassRows = tuple[float, float]


class Auc(NamedTuple):
    """An AUC, its standard error and its 95% interval."""

    value: float = nan
    error: float = nan
    low: float = nan
    high: float = nan

    @property
    def gini(self) -> float:
        return 2 * self.value - 1


def auc_band(auc: float) -> str:
    return next((name for floor, name in BANDS if auc >= floor), "fail")


def auc_interval(goods: np.ndarray, bads: np.ndarray, class_rows: ClassRows | None = None) -> Auc:
    """From counts by rising score."""
    if not (goods.any() and bads.any()):
        return Auc()
    area = auc(goods, bads)
    error = _std_error(_placements(goods, bads), goods, bads, class_rows)
    low, high = np.clip([area - Z_95 * error, area + Z_95 * error], 0, 1)
    return Auc(area, error, float(low), float(high))


def paired_test(
    first_totals: np.ndarray,
    second_totals: np.ndarray,
    goods: np.ndarray,
    bads: np.ndarray,
    class_rows: ClassRows | None = None,
) -> tuple[float, float, float]:
    """The first AUC minus the second, z and the two-sided p-value, from counts by pairs of scores in any order."""

    def placements(totals: np.ndarray) -> np.ndarray:
        ranks = ranked(totals)[1]
        return _placements(np.bincount(ranks, goods), np.bincount(ranks, bads))[:, ranks]

    gaps = placements(first_totals) - placements(second_totals)
    difference = float(bads @ gaps[1] / bads.sum())
    error = _std_error(gaps, goods, bads, class_rows)
    if error == 0:  # the same ranking, or no spread to judge by
        return (0.0, 0.0, 1.0) if difference == 0 else (difference, nan, nan)
    return difference, difference / error, erfc(abs(difference / error) / sqrt(2))


def _placements(goods: np.ndarray, bads: np.ndarray) -> np.ndarray:
    """For each score, the share of bads that a good there outranks, and the share of goods that outrank a bad."""
    return np.array([(bads.cumsum() - bads / 2) / bads.sum(), 1 - (goods.cumsum() - goods / 2) / goods.sum()])


def _std_error(placements: np.ndarray, goods: np.ndarray, bads: np.ndarray, class_rows: ClassRows | None) -> float:
    sizes = class_rows or (goods.sum(), bads.sum())
    if min(sizes) <= 1:
        return nan
    variance = 0.0
    for values, counts, size in zip(placements, (goods, bads), sizes, strict=True):
        total = counts.sum()
        variance += counts @ (values - counts @ values / total) ** 2 / (total * (size - 1))
    return sqrt(variance)
