"""Work on other threads, which Ctrl-C still stops."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from functools import cache
from threading import Event, local
from typing import Any, TypeVar

T = TypeVar("T")
_worker = local()  # on the threads of `mapped`, `stop` says that nobody waits for the result any more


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


def mapped(work: Callable[[Any], T], jobs: Sequence[Any], threads: int) -> list[T]:
    """`work` on each job, side by side, unless this is itself such a job."""

    def run(job: Any) -> T:
        if hasattr(_worker, "stop") and _worker.stop.is_set():
            raise CancelledError
        return work(job)

    if threads == 1 or len(jobs) == 1 or hasattr(_worker, "stop"):
        return list(map(run, jobs))

    stop, waiting = Event(), iter(range(len(jobs)))
    results: list[Any] = [None] * len(jobs)

    def take_jobs() -> None:
        _worker.stop = stop
        try:
            for place in waiting:
                results[place] = run(jobs[place])
        except CancelledError:
            pass  # the failure that set `stop` is raised instead
        except BaseException:
            stop.set()
            raise
        finally:
            del _worker.stop

    with ThreadPoolExecutor(threads) as pool:
        try:
            others = [pool.submit(take_jobs) for _ in jobs[1:threads]]
            take_jobs()  # this thread has a core already, while the others must find one
            for other in others:
                awaited(other)
        finally:
            stop.set()
    return results
