"""What a reviewer should know about a card. Programs should use a finding's code; its message is for people."""

from typing import Literal

from sqlscore.model.records import Frozen

Severity = Literal["critical", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("critical", "warning", "info")

# docs/findings.md says what each code means.
CODES: dict[str, Severity] = {
    "weak-ranking": "critical",
    "wrong-sign": "critical",
    "few-outcomes": "critical",
    "shared-key": "warning",
    "leak": "warning",
    "protected": "warning",
    "sensitive": "warning",
    "very-strong": "warning",
    "weak-variable": "warning",
    "drift": "warning",
    "in-sample": "warning",
    "labels": "warning",
    "flat-points": "warning",
    "inferred-rejects": "warning",
    "undeclared-code": "warning",
    "rating-order": "warning",
    "few-ratings": "warning",
    "central-tendency": "warning",
    "separation": "warning",
    "protected-set-aside": "info",
    "identifier": "info",
    "date": "info",
    "numeric-code": "info",
    "repeating-key": "info",
    "reading": "info",
    "rows-left-out": "info",
    "binning": "info",
    "resampling": "info",
    "unused-option": "info",
    "import": "info",
    "note": "info",
}


class Finding(Frozen, frozen=True, kw_only=True):
    code: str
    severity: Severity
    column: str | None = None
    message: str  # worded for a model committee
    remedy: str | None = None  # which option overrules or fixes it; never shown in a report

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}" if self.remedy else self.message


def finding(code: str, message: str, column: str | None = None, remedy: str | None = None) -> Finding:
    return Finding(code=code, severity=CODES[code], column=column, message=message, remedy=remedy)
