"""The record of a fit's decisions: each column's figures, why it was dropped, and the findings."""

from collections.abc import Collection, Iterable
from copy import deepcopy
from typing import Any

from sqlscore.errors import DataError, SpecError
from sqlscore.model.card import Verdict
from sqlscore.model.findings import Finding, finding
from sqlscore.model.spec import Spec


class Decisions:
    def __init__(self, columns: Iterable[str], findings: Iterable[Finding] = ()) -> None:
        self.figures: dict[str, dict[str, Any]] = {name: {} for name in columns}
        self.reasons: dict[str, str] = {}
        self.remedies: dict[str, str | None] = {}
        self.findings = list(findings)
        self.correlation: dict[str, tuple[float, ...]] = {}

    def copy(self) -> "Decisions":
        return deepcopy(self)

    def record(self, name: str, **figures: float | None) -> None:
        """Record figures under a column's name, or under that of one of its terms."""
        self.figures.setdefault(name, {}).update(
            {key: float(value) for key, value in figures.items() if value is not None}
        )

    def drop(self, name: str, reason: str, remedy: str | None = None) -> None:
        self.reasons[name], self.remedies[name] = reason, remedy

    def set_aside(self, name: str, code: str, reason: str, remedy: str | None) -> None:
        """Drop a column that cannot be a predictor, with a finding."""
        self.drop(name, reason, remedy)
        self.add_finding(code, f"{name} is set aside as {reason}.", name, remedy)

    def add_finding(self, code: str, message: str, column: str | None = None, remedy: str | None = None) -> None:
        if (new := finding(code, message, column, remedy)) not in self.findings:
            self.findings.append(new)

    def verdicts(self, columns: Iterable[str], kept: Collection[str], spec: Spec) -> tuple[Verdict, ...]:
        def verdict(name: str) -> Verdict:
            if name in kept:
                reason, remedy = "forced" if spec.column(name).force else "passed every screen", None
            else:
                reason, remedy = self.reasons[name], self.remedies.get(name)
            return Verdict(variable=name, kept=name in kept, reason=reason, remedy=remedy, **self.figures[name])

        return tuple(map(verdict, columns))

    def nothing_left(self) -> "NoVariableError":
        """The error for a fit that kept no variable, with the reasons of the last few to go."""
        last = list(self.reasons)[:-4:-1]
        reasons = "; ".join(f"{name}: {self.reasons[name]}" for name in last)
        remedies = dict.fromkeys(filter(None, map(self.remedies.get, last)))
        return NoVariableError(
            f"No variable passed the screens ({reasons}). {' '.join(remedies) or 'Loosen a screen, or use --force.'}"
        )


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
