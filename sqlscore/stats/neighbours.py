"""Nearest rows by Euclidean distance. Ties go to the earlier row, and the thread count changes nothing."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from sqlscore.threads import mapped

# A search is exact up to this many pairs. Beyond, rows are dealt into blocks, and each looks only within its own.
MAX_PAIRS = 200_000_000
MIN_BLOCK = 2000
CACHED_PAIRS = 2**20 + 2**16  # just over 4 MB, from which NumPy asks for huge pages


def nearest(points: np.ndarray, seekers: np.ndarray, pool: np.ndarray, k: int, threads: int = 1) -> np.ndarray:
    """For each seeker, the k nearest other rows of the pool, nearest first. All three are row numbers in `points`."""
    found = np.empty((len(seekers), k), dtype=np.intp)

    def search(places: np.ndarray, block: np.ndarray) -> None:
        own = np.searchsorted(block, seekers[places]).clip(max=len(block) - 1)
        barred = np.where(block[own] == seekers[places], np.inf, 0)  # no row is its own neighbour
        for some, distances in _distances(points, seekers[places], block):
            each, best = np.arange(len(distances)), np.empty((k, len(distances)), np.intp)
            distances[each, own[some]] += barred[some]
            for rank in best:  # for a few neighbours, quicker than a partition
                distances[each, distances.argmin(axis=1, out=rank)] = np.inf
            found[places[some]] = block[best.T]

    _in_blocks(search, len(seekers), pool, threads, apart=True)
    return found


def claim(points: np.ndarray, seekers: np.ndarray, pool: np.ndarray, each: float, threads: int = 1) -> np.ndarray:
    """The rows of the pool that are taken when each seeker in turn takes its `each` nearest that are still free."""
    claimed = np.zeros(len(points), dtype=bool)

    def take(places: np.ndarray, block: np.ndarray) -> None:
        quotas = iter(np.diff(np.ceil(np.round(np.arange(len(places) + 1) * each, 6))).astype(int).tolist())
        taken = np.zeros(len(block), dtype=np.float32)
        for _, distances in _distances(points, seekers[places], block):
            for row, quota in zip(distances, quotas, strict=False):
                row += taken
                for _ in range(quota):
                    best = row.argmin()
                    row[best] = taken[best] = np.inf
        claimed[block[taken > 0]] = True

    _in_blocks(take, len(seekers), pool, threads, apart=False)
    return np.flatnonzero(claimed)


def _in_blocks(work: Callable[..., None], seekers: int, pool: np.ndarray, threads: int, apart: bool) -> None:
    """Run `work` on the seekers' places and the pool's rows of each block; on fewer seekers at once if `apart`."""
    count = max(1, min(math.ceil(seekers * len(pool) / MAX_PAIRS), len(pool) // MIN_BLOCK))
    jobs = []
    for first in range(count):
        places = np.arange(first, seekers, count)
        parts = np.array_split(places, 1 + len(places) // MIN_BLOCK * apart)
        jobs += [(part, pool[first::count]) for part in parts]
    mapped(lambda job: work(*job), jobs, threads)


def _distances(points: np.ndarray, seekers: np.ndarray, block: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Runs of the seekers, with half their squared distances to the block, less a constant a seeker."""
    pool = points[block]
    axes = pool.any(axis=0)  # the others add only to that constant
    targets = np.vstack([-pool.T[axes], np.square(pool).sum(axis=1) / 2]).copy(order="C")
    origins = np.c_[points[seekers][:, axes], np.ones(len(seekers), points.dtype)]
    step = max(16, CACHED_PAIRS // len(block))
    distances = np.empty((step, len(block)), points.dtype)
    for start in range(0, len(seekers), step):
        some = slice(start, start + step)
        yield some, np.matmul(origins[some], targets, out=distances[: len(origins[some])])
