"""The step that a command has reached, for its progress messages and its log of SQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from sqlscore.errors import log

current_step = ContextVar("current_step", default="Reading the data")


@contextmanager
def step(name: str) -> Iterator[None]:
    """Names the statements that run inside it. It can also decorate a function."""
    log.info(name)
    token = current_step.set(name)
    try:
        yield
    finally:
        current_step.reset(token)
