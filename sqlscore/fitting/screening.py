"""The record of a fit's decisions: each column's figures, why it was dropped, and notes for the modeller."""

from collections.abc import Collection, Iterable
from copy import deepcopy
from typing import Any

from sqlscore.errors import DataError, SpecError
from sqlscore.model.card import Verdict
from sqlscore.model.spec import Spec


class Screening:
    def __init__(self, columns: Iterable[str], notes: Iterable[str] = ()) -> None:
        self.figures: dict[str, dict[str, Any]] = {name: {} for name in columns}
        self.reasons: dict[str, str] = {}
        self.notes = list(notes)
        self.correlation: dict[str, tuple[float, ...]] = {}

    def copy(self) -> "Screening":
        return deepcopy(self)

    def saw(self, name: str, **figures: float | None) -> None:
        """Record figures under a column's name, or under that of one of its terms."""
        self.figures.setdefault(name, {}).update({key: float(one) for key, one in figures.items() if one is not None})

    def drop(self, name: str, reason: str) -> None:
        self.reasons[name] = reason

    def note(self, *texts: str) -> None:
        self.notes += [text for text in texts if text not in self.notes]

    def verdicts(self, columns: Iterable[str], kept: Collection[str], spec: Spec) -> tuple[Verdict, ...]:
        def reason(name: str) -> str:
            if name in kept:
                return "forced" if spec.column(name).force else "passed every screen"
            return self.reasons[name]

        return tuple(Verdict(variable=n, kept=n in kept, reason=reason(n), **self.figures[n]) for n in columns)

    def nothing_left(self) -> "NoVariableError":
        """The error for a fit that kept no variable, with the reasons of the last few to go."""
        last = [f"{name}: {reason}" for name, reason in list(self.reasons.items())[:-4:-1]]
        return NoVariableError(f"No variable passed the screens ({'; '.join(last)}). Loosen a screen, or use --force.")


class ForcedError(SpecError, DataError):
    """A column that must be in the model cannot be. A refit words the remedy in its own way, from `cause`."""

    cause: tuple[str, str]

    @classmethod
    def of(cls, name: str, reason: str) -> "ForcedError":
        error = cls(f"Column {name!r} is forced into the model but is {reason}. Do not force it.")
        error.cause = name, reason
        return error


class NoVariableError(DataError):
    """Every column was set aside or screened out."""
