"""Threads for NumPy."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_libraries = cache(ThreadpoolController)  # finding them takes milliseconds


@contextmanager
def workers(count: int) -> Iterator[ThreadPoolExecutor]:
    """A pool in which BLAS starts no threads of its own, so that no result depends on their number."""
    with _libraries().limit(limits=1, user_api="blas"), ThreadPoolExecutor(count) as pool:
        yield pool
