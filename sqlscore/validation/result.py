"""What validate, monitor and compare give: a verdict, findings and named tables."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any, Literal

from msgspec import field

from sqlscore.errors import SpecError, suggest
from sqlscore.lazy import pd
from sqlscore.model.card import Card
from sqlscore.model.parts import Rows
from sqlscore.model.records import Record

Kind = Literal["fit", "validate", "monitor", "compare"]
Status = Literal["green", "amber", "red"]
STATUSES: tuple[Status, ...] = ("green", "amber", "red")


def worst(statuses: Iterable[Status | None]) -> Status:
    return max(filter(None, statuses), key=STATUSES.index, default="green")


class Finding(Record, frozen=True):
    status: Status | None  # None on rows that shaped the card
    text: str  # worded for a report
    remedy: str | None = None  # what to run or which option to give; only the terminal prints it


class Result(Record, frozen=True, kw_only=True):
    kind: Kind
    verdict: str  # one or two plain sentences
    findings: list[Finding]  # the worst first
    tables: dict[str, Rows]  # the main one first
    figures: dict[str, Any] = field(default_factory=dict)
    card: Card | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)  # what reproduces the run; never a connection

    @property
    def status(self) -> Status | None:
        """The worst status of any finding. In-sample rows get None in place of green."""
        status = worst(finding.status for finding in self.findings)
        return None if status == "green" and self.figures.get("in_sample") else status

    def rows(self, table: str | None = None) -> Rows:
        name = table or next(iter(self.tables))
        if name not in self.tables:
            raise SpecError(f"Unknown part {name!r}. {suggest(name, self.tables)}")
        return self.tables[name]

    def to_frame(self, table: str | None = None) -> "pd.DataFrame":
        """One table, by default the main one."""
        return pd.DataFrame(self.rows(table))

    def to_dict(self) -> dict[str, Any]:
        findings = [{"status": finding.status, "text": finding.text} for finding in self.findings]
        head = {"status": self.status, "verdict": self.verdict, "findings": findings}
        return self.figures | head | self.tables

    def __getitem__(self, name: str) -> Any:
        """A figure, or a table as a DataFrame."""
        return self.figures[name] if name in self.figures else self.to_frame(name)

    def __repr__(self) -> str:
        return f"{self.verdict}\n{self.to_frame().to_string(index=False)}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.verdict)}</p>{self.to_frame().to_html(index=False, na_rep='')}"
