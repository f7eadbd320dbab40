"""Nearest rows by Euclidean distance. Ties go to the earlier row.

`queries` and `pool` are row numbers in `points`: the rows whose neighbours are sought, and the rows that may be those.
"""

import math
from collections.abc import Iterator

import numpy as np

# A search is exact up to this many pairs. Beyond it, rows are dealt into blocks, and each block is searched alone.
MAX_PAIRS = 200_000_000
MIN_BLOCK = 2000
PAIRS_AT_ONCE = 2**20  # bounds the memory that distances take


def nearest(points: np.ndarray, queries: np.ndarray, pool: np.ndarray, k: int) -> np.ndarray:
    """For each query point, the k nearest other rows of the pool, nearest first. The pool must be in rising order."""
    neighbours = np.empty((len(queries), k), dtype=np.intp)
    for places, block in _blocks(len(queries), pool):
        for batch, distances in _distances(points, queries[places], block):
            rows, lines = queries[places[batch]], np.arange(len(distances))
            itself = np.searchsorted(block, rows).clip(max=len(block) - 1)
            distances[lines, itself] += np.where(block[itself] == rows, np.inf, 0)  # no row is its own neighbour
            for rank in range(k):
                closest = distances.argmin(axis=1)
                neighbours[places[batch], rank] = block[closest]
                distances[lines, closest] = np.inf
    return neighbours


def claim(points: np.ndarray, queries: np.ndarray, pool: np.ndarray, per_query: float) -> np.ndarray:
    """The rows of the pool that are taken when each query point in turn takes its nearest that are still free.

    Each takes `per_query` rows on average, so at 1.5 they take two and one by turns.
    """
    claimed = np.zeros(len(points), dtype=bool)
    for places, block in _blocks(len(queries), pool):
        quotas = np.diff(np.ceil(np.round(np.arange(len(places) + 1) * per_query, 6))).astype(int)
        taken = np.zeros(len(block), dtype=np.float32)  # infinite for a row that is taken
        for batch, distances in _distances(points, queries[places], block):
            for line, quota in zip(distances, quotas[batch], strict=True):
                line += taken
                for _ in range(quota):
                    closest = line.argmin()
                    line[closest] = taken[closest] = np.inf
        claimed[block[taken > 0]] = True
    return np.flatnonzero(claimed)


def _blocks(query_count: int, pool: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each block's query points, as places among the queries, and its rows of the pool."""
    count = max(1, min(math.ceil(query_count * len(pool) / MAX_PAIRS), len(pool) // MIN_BLOCK))
    for first in range(count):
        yield np.arange(first, query_count, count), pool[first::count]


def _distances(points: np.ndarray, queries: np.ndarray, block: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Batches of the query points, with a line for each that orders the block's rows by distance.

    For a query point q and a row p, the line holds |p|²/2 - q·p: half the squared distance, less the constant |q|²/2.
    """
    pool = points[block]
    axes = pool.any(axis=0)  # an axis that is zero throughout the block adds nothing
    targets = np.vstack([-pool.T[axes], np.square(pool).sum(axis=1) / 2]).copy(order="C")
    origins = np.c_[points[queries][:, axes], np.ones(len(queries), points.dtype)]
    size = max(16, PAIRS_AT_ONCE // len(block))
    for start in range(0, len(queries), size):
        batch = slice(start, start + size)
        yield batch, origins[batch] @ targets
