"""Rows with the same values."""

from collections.abc import Sequence

import numpy as np


def row_hashes(columns: Sequence[np.ndarray], seed: int = 0) -> np.ndarray:
    hashes = np.full(len(columns[0]), seed, dtype=np.uint64)
    for column in columns:
        hashes ^= column.astype(float, copy=False).view(np.uint64)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    return hashes


def among_twins(points: np.ndarray, seekers: np.ndarray, found: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each seeker's neighbours, drawn afresh among the rows at the same points.

    A search gives every seeker the same few of many twins, and the class of those few would then stand for all.
    """
    hashes, shuffled = row_hashes(list(points.T)), random.permutation(len(points))
    order = shuffled[np.argsort(hashes[shuffled], kind="stable")]
    places, rising, sought = np.argsort(order), hashes[order], hashes[found]
    starts, ends = (np.searchsorted(rising, sought, side) for side in ("left", "right"))
    # Twins form a ring. A seeker takes those that follow it in its own, and turns any other by its place.
    is_own = sought == hashes[seekers, None]
    turns = np.where(is_own, is_own.cumsum(axis=1) - starts, places[found]) + places[seekers, None]
    return order[starts + turns % (ends - starts)]
