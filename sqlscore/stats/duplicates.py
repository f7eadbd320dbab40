"""Rows with the same values."""

from collections.abc import Sequence

import numpy as np


def row_hashes(columns: Sequence[np.ndarray], seed: int = 0) -> np.ndarray:
    """A 64-bit hash of each row's values."""
    hashes = np.full(len(columns[0]), seed, dtype=np.uint64)
    for column in columns:
        hashes ^= column.astype(float, copy=False).view(np.uint64)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    return hashes


def matching_rows(columns: Sequence[np.ndarray], among: Sequence[np.ndarray]) -> np.ndarray:
    """For each row of `columns`, the number of the first row of `among` with the same values, or -1."""
    hashes, (known, first_rows) = row_hashes(columns), np.unique(row_hashes(among), return_index=True)
    places = np.searchsorted(known, hashes).clip(max=len(known) - 1)
    return np.where(known[places] == hashes, first_rows[places], -1)


def among_duplicates(
    points: np.ndarray, queries: np.ndarray, neighbours: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Each query point's neighbours, each replaced by a random row at the same point.

    Among many duplicates, a search gives every query point the same few, whose class would then stand for all of them.
    """
    hashes, shuffled = row_hashes(list(points.T)), random.permutation(len(points))
    order = shuffled[np.argsort(hashes[shuffled], kind="stable")]
    places, sorted_hashes, neighbour_hashes = np.argsort(order), hashes[order], hashes[neighbours]
    starts, ends = (np.searchsorted(sorted_hashes, neighbour_hashes, side) for side in ("left", "right"))
    # Each group of duplicates is a shuffled cycle. In its own group a query point takes the rows that follow it, and so
    # never itself. In any other group, it shifts the neighbours along the cycle by its own place in the order.
    is_same_point = neighbour_hashes == hashes[queries, None]
    shifts = np.where(is_same_point, is_same_point.cumsum(axis=1) - starts, places[neighbours]) + places[queries, None]
    return order[starts + shifts % (ends - starts)]
