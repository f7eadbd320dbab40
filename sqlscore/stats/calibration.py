"""Tests of forecast PDs against bads. Counts are in rows, though they need not be whole."""

from math import nan, sqrt
from typing import Any

import numpy as np
from scipy.special import betainc, betaincinv, chdtrc, ndtr, ndtri

FACTOR = np.linspace(-8, 8, 4001)  # a grid over the systematic factor, which is standard normal
MIN_EXPECTED = 5


def brier(goods: np.ndarray, bads: np.ndarray, pds: np.ndarray) -> float:
    return float((bads @ (1 - pds) ** 2 + goods @ pds**2) / (goods + bads).sum())


def row_weight(good: Any, bad: Any, rate: Any) -> Any:
    """The weight that counts as one row in a test of a rate, given that of an effective good and an effective bad.

    The variance of weighted bads minus expected bads is sum(w² (y - rate)²), whether or not the weights depend on the
    outcome. Its expected value is the binomial variance times the result. Where bads are rare, the result is close to
    the weight of a bad.
    """
    return bad + rate * (good - bad)


def binomial(count: float, bads: float, pd: float, correlation: float = 0) -> float:
    """The chance of this many bads or more; with a correlation, in the one-factor Gaussian model."""
    if bads <= 0:
        return 1.0
    if not correlation:
        return float(betainc(bads, count - bads + 1, pd))
    pds = ndtr((ndtri(pd) - sqrt(correlation) * FACTOR) / sqrt(1 - correlation))
    return float(np.average(betainc(bads, count - bads + 1, pds), weights=np.exp(-(FACTOR**2) / 2)))


def jeffreys(count: float, bads: float, pd: float) -> float:
    """The p-value of the ECB's Jeffreys test: the posterior probability that the true PD is below `pd`."""
    return float(betainc(bads + 0.5, count - bads + 0.5, pd))


def hosmer_lemeshow(counts: np.ndarray, bads: np.ndarray, pds: np.ndarray) -> tuple[float, int, float]:
    """Chi-square, degrees of freedom and p-value, for PDs fixed in advance.

    Neighbouring groups are pooled until each expects five bads and five goods, since the test fails with fewer.
    """
    pools, pool = [], np.zeros(3)
    for group in np.c_[counts, bads, counts * pds]:
        pool = pool + group
        if min(pool[2], pool[0] - pool[2]) >= MIN_EXPECTED:
            pools.append(pool)
            pool = np.zeros(3)
    if not pools:
        return nan, 0, nan
    size, observed, expected = np.array([*pools[:-1], pools[-1] + pool]).T
    statistic = float(((observed - expected) ** 2 / (expected * (1 - expected / size))).sum())
    return statistic, len(pools), float(chdtrc(len(pools), statistic))


def spiegelhalter(
    counts: np.ndarray, bads: np.ndarray, pds: np.ndarray, row_weights: np.ndarray | float = 1.0
) -> tuple[float, float]:
    """z and its two-sided p-value, from groups that each have one PD. Weighted counts need their `row_weights`."""
    variance = (counts * row_weights) @ (pds * (1 - pds) * (1 - 2 * pds) ** 2)
    z = float((bads - counts * pds) @ (1 - 2 * pds) / sqrt(variance)) if variance > 0 else nan
    return z, float(2 * ndtr(-abs(z)))


def upper_bound(count: float, bads: float, confidence: float, correlation: float = 0) -> float:
    """The upper confidence bound on a PD, given this many bads."""
    if count - bads <= 1e-9:
        return 1.0 if count else nan
    if not correlation:
        return float(betaincinv(bads + 1, count - bads, confidence))
    from scipy.optimize import brentq

    return brentq(lambda pd: binomial(count, bads + 1, pd, correlation) - confidence, 0, 1, rtol=1e-6)


def pluto_tasche(
    counts: np.ndarray, bads: np.ndarray, confidence: float, correlation: float = 0, scales: np.ndarray | float = 1.0
) -> list[float]:
    """The most prudent PD of each grade, best first: the upper bound of it and all riskier grades together.

    `scales` turn each such pool's weights into effective rows.
    """
    pools = (values[::-1].cumsum()[::-1] * scales for values in (counts, bads))
    return [upper_bound(size, pooled_bads, confidence, correlation) for size, pooled_bads in zip(*pools, strict=True)]
