"""How a report words its columns and shows their values. The page and the workbook agree through this."""

import math
import re
from itertools import groupby
from typing import Any

from sqlscore.model.parts import Rows
from sqlscore.model.records import Record
from sqlscore.validation.result import STATUSES

MOST_ROWS = 1500  # on a page
CAPITALS = re.compile(r"\b(auc|ks|psi|pd|woe|iv|vif|tpr|fnr|fpr|tnr|f1)\b")
HEADINGS = {
    "p_value": "p-value",
    "std_error": "Standard error",
    "min_score": "Lowest score",
    "cutoff": "Cut-off",
    "cutoffs": "Cut-offs",
    "pluto_tasche": "Pluto-Tasche",
    "development_gini": "Development Gini",
    "f_beta": "F-beta",
    "hand_set": "Set by hand",
    "confusion": "Decisions at the cut-off",
    "rates": "Rates at the cut-off",
    "swaps": "Swap sets",
    "moves": "Moves between periods",
}
SHARES = re.compile(
    r"(.*_)?(rate|share|pd|declined)|missing|special|unseen|same|(up|down)graded|left|threshold|upper_bound|pluto_.*"
)
COUNTS = re.compile(r"rows|count|goods|bads|approved|profit")
SCORES = re.compile(r"(min_)?score|points|cutoff")
Cell = tuple[str, str]  # its text, and its class


class Table(Record, frozen=True):
    headings: list[Cell]
    groups: list[list[list[Cell]]]  # runs of rows that share a variable or a period
    left_out: int


class Name(str):
    """A heading that is the user's own text, and so is never reworded."""


def heading(name: str) -> str:
    if isinstance(name, Name):
        return name
    words = HEADINGS.get(name) or CAPITALS.sub(lambda found: found[0].upper(), name.replace("_", " "))
    return words if name == "p_value" else words[:1].upper() + words[1:]


def number_format(name: str, values: list[Any]) -> tuple[int, bool]:
    """A column's decimal places, and whether it is a percentage."""
    numbers = [abs(value) for value in values if is_number(value)]
    if isinstance(name, Name):
        return 3, False
    if COUNTS.fullmatch(name) or SCORES.fullmatch(name):
        if all(value % 1 == 0 for value in numbers) or (COUNTS.fullmatch(name) and max(numbers) >= 100):
            return 0, False
        return 2, False
    if SHARES.fullmatch(name):
        return 2 if any(0 < value < 0.01 for value in numbers) else 1, True
    if name in ("points_shift", "mean_score", "wald"):
        return 1, False
    return 0 if all(isinstance(value, int) for value in numbers) else 3, False


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def is_blank(value: Any) -> bool:
    return value is None or value == "" or (isinstance(value, float) and not math.isfinite(value))


def columns(rows: Rows) -> list[str]:
    """Those that hold anything."""
    return list(dict.fromkeys(name for name in rows[0] if any(not is_blank(row.get(name)) for row in rows)))


def laid_out(rows: Rows) -> Table:
    shown, names = rows[:MOST_ROWS], columns(rows)
    cells = [_cells(name, [row.get(name) for row in shown]) for name in names]
    headings = [
        (heading(name), "number" if any("number" in kind for _, kind in own) else "")
        for name, own in zip(names, cells, strict=True)
    ]
    lines = [list(line) for line in zip(*cells, strict=True)]
    groups = [list(run) for _, run in groupby(lines, key=lambda line: line[0])]
    if len(groups) == len(lines) or names[0] not in ("variable", "period", "method"):
        return Table(headings, [lines], len(rows) - len(shown))
    for group in groups:
        for place, line in enumerate(group):
            line[0] = ("" if place else line[0][0], f"group {line[0][1]}")
    return Table(headings, groups, len(rows) - len(shown))


def _cells(name: str, values: list[Any]) -> list[Cell]:
    places, percent = number_format(name, values)

    def cell(value: Any) -> Cell:
        if isinstance(value, tuple):  # laid out already
            return value
        if is_blank(value):
            return "", ""
        if isinstance(value, bool):
            return "yes" if value else "no", ""
        if not is_number(value):
            return str(value), "badge" if name == "status" and value in STATUSES else "long" * (len(str(value)) > 16)
        if (name == "p_value" or name.endswith("_p")) and not isinstance(name, Name) and value < 0.001:
            return "<0.001", "number"
        if name in ("coefficient", "std_error") and 0 < abs(value) < 0.01:
            return f"{value:.2e}", "number"
        return f"{value:z{'' if SCORES.fullmatch(name) else ','}.{places}{'%' if percent else 'f'}}", "number"

    return [*map(cell, values)]
