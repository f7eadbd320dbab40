"""Waiting for another thread so that Ctrl-C still works, and keeping BLAS to one thread."""

from concurrent.futures import Future, wait
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


def awaited(future: Future[T]) -> T:
    """Waits in short spells: once Polars is imported, Ctrl-C no longer breaks a single long wait."""
    while not wait([future], timeout=0.1).done:
        pass
    return future.result()


def serial_blas() -> AbstractContextManager[Any]:
    """BLAS starts no threads of its own. Results would depend on their number, and when idle they spin on a core."""
    return _libraries().limit(limits=1, user_api="blas")


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController  # only a fit needs it, and finding them takes milliseconds

    return ThreadpoolController()
