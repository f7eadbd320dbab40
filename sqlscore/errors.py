"""Errors that a user can act on, each naming the cause and the remedy on one line; and the log of notices."""

import logging
import re
from collections.abc import Iterable
from difflib import get_close_matches

log = logging.getLogger("sqlscore")  # notices are warnings, and progress is info


class SqlscoreError(Exception):
    """Any error that sqlscore raises on purpose."""

    def __init__(self, message: str) -> None:
        super().__init__(masked(message))


class DataError(SqlscoreError, ValueError):
    """The table or file cannot be used as asked."""


class SpecError(SqlscoreError, ValueError):
    """An option or a spec file is wrong."""


class ModelError(SqlscoreError, ValueError):
    """A model file is damaged or too new, or lacks what the command needs."""


class DatabaseError(SqlscoreError):
    """The database refused a connection or a statement."""


def masked(text: str) -> str:
    """A message without the password of a URL that was typed where something else belongs."""
    pattern = r"(:/+[^:/\s]*:)\S+(?=@)|((?:password|pwd|token)=)[^&\s]+"
    return re.sub(pattern, lambda match: f"{match[1] or match[2]}***", text, flags=re.IGNORECASE)


def listed(values: Iterable[object], most: int = 8) -> str:
    shown = [repr(value) for value in values]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def suggest(word: str, known: Iterable[str]) -> str:
    """The remedy for an unknown name: its nearest match, or else the choices."""
    names = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold(), names, n=1)
    return f"Did you mean {names[nearest[0]]!r}?" if nearest else f"Choose from {listed(names.values(), 16)}."
