"""A result as it is being built, and the rules that turn figures into green, amber and red."""

import math
import os
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

import msgspec
import numpy as np

from sqlscore.model.card import Card
from sqlscore.model.checks import Checks
from sqlscore.model.options import Reading
from sqlscore.model.parts import Rows, tidy
from sqlscore.validation.result import STATUSES, Finding, Kind, Result, Status, worst

COUNTS = {"count", "goods", "bads", "approved", "declined", "labelled"}


class Review:
    """What each review_ function adds its figures, tables and findings to."""

    def __init__(self, kind: Kind, card: Card, tables: Iterable[str]) -> None:
        self.kind, self.card = kind, card
        self.tables: dict[str, Rows] = {name: [] for name in tables}  # in order; those left empty are dropped
        self.figures: dict[str, Any] = {}
        self.findings: list[Finding] = []
        self.topics: dict[str, Status] = {}  # what the verdict names

    def find(self, status: Status, topic: str, text: str, remedy: str | None = None) -> None:
        self.findings.append(Finding(status, text, remedy))
        self.topics[topic] = worst([status, self.topics.get(topic, "green")])

    def note(self, text: str, remedy: str | None = None) -> None:
        self.findings.append(Finding("green", text, remedy))

    def withhold_statuses(self, text: str, remedy: str | None = None) -> None:
        """Mark all that has been reviewed as in-sample. `text` says why, and becomes the first finding."""
        self.figures["in_sample"] = True
        self.findings = [Finding(None, text, remedy), *(finding.replace(status=None) for finding in self._sorted())]
        self.topics = {}
        for name, rows in self.tables.items():
            self.tables[name] = [row | {"status": None} if "status" in row else row for row in rows]

    def test(
        self, name: str, value: float, reference: float, p_value: float = math.nan, status: Status | None = None
    ) -> None:
        row = {"test": name, "value": value, "reference": reference, "p_value": p_value, "status": status}
        self.tables["tests"].append(row)

    def concerns(self) -> str:
        """The verdict's sentence on what is not green."""
        red, amber = (
            [topic for topic, status in self.topics.items() if status == colour] for colour in ("red", "amber")
        )
        sentences = [f"Action is needed on {series(red)}."] if red else []
        sentences += [f"Look into {series(amber)}{' too' if red else ''}."] if amber else []
        return " ".join(sentences) or "No check calls for attention."

    def result(self, verdict: str, settings: dict[str, Any]) -> Result:
        return Result(
            kind=self.kind,
            verdict=verdict,
            findings=self._sorted(),
            tables={name: [*map(_plain, rows)] for name, rows in self.tables.items() if rows},
            figures=_plain(self.figures),
            card=self.card,
            settings=settings,
        )

    def _sorted(self) -> list[Finding]:
        return sorted(self.findings, key=lambda finding: -STATUSES.index(finding.status or "green"))


def settings(checks: Checks, reading: Reading, **inputs: Any) -> dict[str, Any]:
    """The options that were given, and the inputs that have a name."""
    named = {name: str(value) for name, value in inputs.items() if isinstance(value, str | os.PathLike)}
    return named | msgspec.to_builtins(checks) | msgspec.to_builtins(reading)


def table(**columns: Any) -> Rows:
    """Rows from columns. A single text or number fills its whole column."""
    filled = [repeat(cells) if np.isscalar(cells) else cells for cells in columns.values()]
    return [dict(zip(columns, values, strict=True)) for values in zip(*filled, strict=False)]


def column(rows: Rows, name: str) -> np.ndarray:
    """A column of numbers, with NaN where a row has none."""
    return np.array([row.get(name) for row in rows], dtype=float)


def flagged(rows: dict[str, dict[str, Any]]) -> list[str]:
    return [name for name, row in rows.items() if row["status"] != "green"]


def by_size(value: float, amber: float, red: float = math.inf) -> Status:
    return "red" if value >= red else "amber" if value >= amber else "green"


def judge(size: Status, p_value: float, checks: Checks, tests: int = 1) -> Status:
    """The milder of the statuses that a gap's size and its p-value give, with Bonferroni's correction for `tests`."""
    p_value *= tests
    chance: Status = "red" if p_value < checks.p_red else "amber" if p_value < checks.p_amber else "green"
    return min(size, chance, key=STATUSES.index)


def series(names: Sequence[str], max_named: int = 5, noun: str = "") -> str:
    """Names joined as in a sentence, such as 'periods a, b and 3 more'."""
    shown = [*names[: max_named - 1], f"{len(names) - max_named + 1} more"] if len(names) > max_named else list(names)
    text = f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else shown[0]
    return f"{noun}{'s' if len(names) > 1 else ''} {text}" if noun else text


def percent(value: float) -> str:
    return f"{value:.2%}" if 0 < value < 0.01 else f"{value:.1%}"


def _plain(row: dict[str, Any]) -> dict[str, Any]:
    """Python's own types, with None for what is undefined, so that a result is valid JSON."""
    plain = {}
    for name, value in row.items():
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, float):
            value = None if not math.isfinite(value) else tidy(value) if name in COUNTS else value
        plain[name] = value
    return plain
