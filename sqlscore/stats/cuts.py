"""Where cuts may go: readable numbers, near the quantiles."""

import math

import numpy as np

from sqlscore.stats.histogram import BADS, Histogram, weight

PREBINS = 40
TAILS = (0.005, 0.995)


def roundest(above: float, up_to: float) -> float:
    """The number in (above, up_to] with the fewest digits, 5 being rounder than its neighbours."""
    if above < 0 <= up_to:
        return 0.0
    top = math.floor(math.log10(max(abs(above), abs(up_to))))
    for exponent in range(top, max(top - 16, -300), -1):
        for step in (10, 5, 1):
            steps = math.floor(up_to / (step * 10.0**exponent) + 1e-9)
            cut = float(f"{steps * step}e{exponent}")
            if above < cut <= up_to:
                return cut
    return float(up_to)


def cut_before(histogram: Histogram, bucket: int) -> float:
    return roundest(histogram.high[bucket - 1], histogram.low[bucket])


def prebin_starts(counts: np.ndarray, roundness: np.ndarray, most: int = PREBINS) -> np.ndarray:
    """The buckets that start a pre-bin: about `most` of them, each the roundest near its quantile."""
    if len(counts) <= most:
        return np.arange(len(counts))
    # The quantiles weigh rows and bads equally. A very common value is capped, so that it uses up only one pre-bin.
    mass = weight(counts) / weight(counts).sum() + counts[:, BADS] / max(counts[:, BADS].sum(), 1e-300)
    capped = mass
    for _ in range(4):
        capped = np.minimum(mass, capped.sum() / most)
    edges = np.round(capped.cumsum()[:-1] / capped.sum(), 9)
    targets = np.arange(1, most) / most
    distance = np.abs(edges - targets[:, None]) * most
    chosen = np.where(distance <= 0.4, roundness[1:] - distance, -1e6 - distance).argmax(axis=1)
    shares = np.round(weight(counts).cumsum()[:-1] / weight(counts).sum(), 9)
    tails = [np.searchsorted(shares, TAILS[0]), np.searchsorted(shares, TAILS[1], side="right") - 1]
    return np.union1d([0], np.r_[chosen, tails].clip(0, len(edges) - 1) + 1)


def roundness(histogram: Histogram) -> np.ndarray:
    """For each bucket, the logarithm of the coarsest round step that fits in the gap before it."""
    return np.log2(_round_steps(np.r_[histogram.low[0], histogram.high[:-1]], histogram.low))


def _round_steps(above: np.ndarray, up_to: np.ndarray) -> np.ndarray:
    top = np.floor(np.log10(np.maximum(np.maximum(np.abs(above), np.abs(up_to)), 1e-200)))
    steps = 10.0 ** top[:, None] * np.array([1, 0.5, 0.1, 0.05, 0.01, 0.005, 0.001, 1e-4, 1e-5, 1e-6])
    fits = np.floor(up_to[:, None] / steps + 1e-9) > np.floor(above[:, None] / steps + 1e-9)
    return np.where(fits, steps, steps[:, -1:] / 10).max(axis=1)
