"""A column's goods and bads by value: all that binning knows of the rows."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal

import numpy as np

from sqlscore.model.records import Record

ROWS, GOODS, BADS = range(3)  # the last axis of every array of counts


class Withheld(Record, frozen=True):
    """A summary of a column whose levels were not fetched: how many there are, and what they look like."""

    levels: int
    form: Literal["text", "numbers", "dates"]


class Histogram(Record, frozen=True, dict=True):
    low: np.ndarray  # each bucket's lowest value, rising; buckets never overlap
    high: np.ndarray
    counts: np.ndarray
    levels: dict[Any, np.ndarray]  # categories, or a number's special codes
    missing: np.ndarray
    withheld: Withheld | None = None  # where the levels are an identifier's or free text, and so were not fetched
    scales: tuple[float, float] = (1, 1)  # what the weights of goods and of bads have been multiplied by

    @classmethod
    def merged(cls, low: np.ndarray, high: np.ndarray, counts: np.ndarray, *rest: Any) -> "Histogram":
        """From buckets in any order. Those of different samples may overlap, and then become one."""
        order = np.argsort(low, kind="stable")
        low, high, counts = low[order], high[order], counts[order]
        starts = np.flatnonzero(low > np.append(-np.inf, np.maximum.accumulate(high)[:-1]))
        return cls(low[starts], np.maximum.reduceat(high, starts), np.add.reduceat(counts, starts), *rest)

    def __add__(self, other: "Histogram") -> "Histogram":
        pairs = (self.low, other.low), (self.high, other.high), (self.counts, other.counts)
        low, high, counts = map(np.concatenate, pairs)
        levels = {key: self.levels.get(key, 0) + other.levels.get(key, 0) for key in sorted(self.levels | other.levels)}
        return Histogram.merged(low, high, counts, levels, self.missing + other.missing)

    def scaled(self, factors: np.ndarray) -> "Histogram":
        """With the goods and the bads each multiplied by their factor."""
        scale = np.r_[1, factors]
        levels = {level: counts * scale for level, counts in self.levels.items()}
        return self.replace(
            counts=self.counts * scale, levels=levels, missing=self.missing * scale, scales=tuple(factors)
        )

    def shares(self, counts: np.ndarray) -> np.ndarray:
        """The share of the weight, as the user gave it, in each row of counts."""
        return (counts[:, 1:] / self.scales).sum(axis=1) / (self.total[1:] / self.scales).sum()

    def without(self, buckets: np.ndarray) -> "Histogram":
        return self.replace(low=self.low[~buckets], high=self.high[~buckets], counts=self.counts[~buckets])

    @cached_property
    def total(self) -> np.ndarray:
        return self.counts.sum(axis=0) + sum(self.levels.values()) + self.missing

    @property
    def row_weight(self) -> float:
        """The mean weight. Counts are divided by it wherever a test or a penalty needs a sample size."""
        return float(weight(self.total) / self.total[ROWS])

    def quantiles(self, shares: np.ndarray) -> np.ndarray:
        """The bucket that holds each quantile."""
        reached = weight(self.counts).cumsum()
        return np.searchsorted(reached, shares * reached[-1] * (1 - 1e-12)).clip(0, len(reached) - 1)


def weight(counts: np.ndarray) -> np.ndarray:
    return counts[..., GOODS] + counts[..., BADS]


def total(counts: Iterable[np.ndarray]) -> np.ndarray:
    return sum(counts, np.zeros(3))


def as_counts(sums: Any) -> np.ndarray:
    """Counts from SQL's rows, weight and weight of bads."""
    counts = np.array(sums, dtype=float).reshape(-1, 3)
    counts[:, GOODS] = np.maximum(counts[:, GOODS] - counts[:, BADS], 0)
    return counts
