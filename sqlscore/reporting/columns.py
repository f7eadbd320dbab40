"""How a report words its columns and shows their values. The page and the workbook agree through this."""

import math
import re
from typing import Any

from sqlscore.model.parts import Rows
from sqlscore.model.records import Record

CAPITALS = re.compile(r"\b(auc|ks|psi|pd|woe|iv|vif|tpr|fnr|fpr|tnr|f1)\b")
HEADINGS = {
    "p_value": "p-value",
    "std_error": "Standard error",
    "min_score": "Lowest score",
    "cutoff": "Cut-off",
    "pluto_tasche": "Pluto-Tasche",
    "development_gini": "Development Gini",
    "f_beta": "F-beta",
    "hand_set": "Set by hand",
    "chance_p": "p before binning",
    "noise": "Chance of noise",
    "in_sample": "In-sample",
}
TERMINAL_ONLY = ("remedy",)
SHARES = re.compile(
    r"(.*_)?(rate|share|pd|declined)|missing|special|unseen|same|(up|down)graded|left|threshold|upper_bound|pluto_.*"
    r"|noise"
)
COUNTS = re.compile(r"rows|count|goods|bads|approved|profit")
SCORES = re.compile(r"(min_)?score|points|cutoff")
ESTIMATES = ("coefficient", "std_error")  # may be tiny, so fixed decimal places could show only zeros


class Column(Record, frozen=True):
    name: str
    heading: str
    values: list[Any]  # None where blank
    places: int = 3
    percent: bool = False

    @property
    def is_numeric(self) -> bool:
        return any(map(is_number, self.values))

    def cell(self, row: dict[str, Any]) -> tuple[str, str]:
        """A row's value as a page shows it, and its class there."""
        name, value = self.name, known(row.get(self.name))
        if value is None:
            return "", ""
        if isinstance(value, bool):
            return "yes" if value else "no", ""
        if not is_number(value):
            return str(value), "badge" if name == "status" else "long" if len(str(value)) > 16 else ""
        if (name == "p_value" or name.endswith("_p")) and value < 0.001:
            return "<0.001", "number"
        if name in ESTIMATES and 0 < abs(value) < 0.01:
            return f"{value:.2e}", "number"
        commas = "" if SCORES.fullmatch(name) else ","
        return f"{value:z{commas}.{self.places}{'%' if self.percent else 'f'}}", "number"


def columns(rows: Rows, verbatim: bool = False) -> list[Column]:
    """The columns that hold any value. With `verbatim`, names are the user's, and choose no heading or format."""
    names = dict.fromkeys(name for row in rows for name in row if verbatim or name not in TERMINAL_ONLY)
    by_name = {name: [known(row.get(name)) for row in rows] for name in names}
    return [
        Column(name, name, values) if verbatim else Column(name, heading(name), values, *_number_format(name, values))
        for name, values in by_name.items()
        if any(value is not None for value in values)
    ]


def heading(name: str) -> str:
    words = CAPITALS.sub(lambda match: match[0].upper(), name.replace("_", " "))
    return HEADINGS.get(name, words[:1].upper() + words[1:])


def known(value: Any) -> Any:
    return None if value == "" or (isinstance(value, float) and not math.isfinite(value)) else value


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _number_format(name: str, values: list[Any]) -> tuple[int, bool]:
    """A column's decimal places, and whether it is a percentage."""
    numbers = [abs(value) for value in values if is_number(value)]
    if COUNTS.fullmatch(name) or SCORES.fullmatch(name):
        whole = all(value % 1 == 0 for value in numbers) or (COUNTS.fullmatch(name) and max(numbers) >= 100)
        return 0 if whole else 2, False
    if SHARES.fullmatch(name):
        return 2 if any(0 < value < 0.01 for value in numbers) else 1, True
    if name in ("points_shift", "mean_score", "wald"):
        return 1, False
    return 0 if all(isinstance(value, int) for value in numbers) else 3, False
