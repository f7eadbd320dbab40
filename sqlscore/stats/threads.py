"""Threads for NumPy."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from threading import current_thread
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
WORKER = "sqlscore"
_libraries = cache(ThreadpoolController)  # finding them takes milliseconds


def serial_blas() -> AbstractContextManager[Any]:
    """BLAS starts no threads of its own. Results would depend on their number, and when idle they spin on a core."""
    return _libraries().limit(limits=1, user_api="blas")


def mapped(work: Callable[[Any], T], jobs: Sequence[Any], threads: int) -> list[T]:
    """`work` on each job, side by side, unless this is itself such a job."""
    if threads == 1 or len(jobs) == 1 or current_thread().name.startswith(WORKER):
        return list(map(work, jobs))
    with serial_blas(), ThreadPoolExecutor(threads, WORKER) as pool:
        return list(pool.map(work, jobs))
