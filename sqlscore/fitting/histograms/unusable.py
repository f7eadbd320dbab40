"""What a histogram shows of a column that cannot be a predictor: a constant, a date, an identifier, free text."""

import re
from typing import NamedTuple

import numpy as np

from sqlscore.fitting.histograms.counting import MAX_LEVELS, Plan
from sqlscore.model import names
from sqlscore.model.bins import value_text
from sqlscore.stats.histogram import ROWS, Histogram

DATE_TEXT = re.compile(
    r"(\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{4})([T ]\d\d?:.*)?|(19|20)\d\d[- ]?[QW]\d\d?"
    r"|(\d\d?[- ]?)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- ]?(19|20)?\d\d",
    re.IGNORECASE,
)
NUMBER_TEXT = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?%?")
DATE_DIGITS = re.compile(r"(19|20)\d\d((0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?|[1-4])?")  # days, months, quarters, years
# How each system counts the years 1995 to 2035.
DATE_COUNTS = {
    "Excel's day numbers": (34_700, 49_675),
    "SAS's day numbers": (12_784, 27_759),
    "seconds since 1970 or 1960": (7.8e8, 2.4e9),
    "milliseconds since 1970": (7.8e11, 2.1e12),
    "microseconds since 1970": (7.8e14, 2.1e15),
    "nanoseconds since 1970": (7.8e17, 2.1e18),
}
NO_DATE = (0, 1, 9999, 999_912, 99_991_231)  # what stands for a date that is absent or open-ended
AS_NUMBER = 'type = "number" in the spec, or --force, overrules this.'
AS_EITHER = 'type = "number" or "category" in the spec says which it is.'
AS_CATEGORY = 'type = "category" in the spec, or --force, overrules this.'


class Unusable(NamedTuple):
    code: str
    reason: str
    remedy: str | None


def constant(histogram: Histogram) -> str | None:
    values = len(histogram.levels) + len(histogram.low) + int((histogram.low < histogram.high).sum())
    if histogram.withheld or values + (histogram.missing[ROWS] > 0) > 1:
        return None
    return "constant" if values else "empty"


def unfit(histogram: Histogram, plan: Plan) -> Unusable | None:
    """Why the values are dates, identifiers or free text, if they are."""
    if plan.kind == "number" and (form := _date_form(histogram, plan)):
        return Unusable("date", f"dates stored as {form}", f"Derive an age from it. {AS_NUMBER}")
    if withheld := histogram.withheld:
        levels, form = withheld.levels, withheld.form
    else:
        texts = [level for level in histogram.levels if isinstance(level, str) and level != plan.unseen_level]
        levels, form = len(texts), "text"
        if sum(bool(DATE_TEXT.fullmatch(text)) for text in texts) > 0.9 * levels:
            form = "dates"
        elif levels > 50 and sum(bool(NUMBER_TEXT.fullmatch(text)) for text in texts) > 0.9 * levels:
            form = "text" if names.suggests(names.CODE, plan.name) else "numbers"
    if form == "dates":
        return Unusable("date", "dates stored as text", AS_CATEGORY)
    if form == "numbers":
        return Unusable("identifier", f"{levels:,} numbers or codes stored as text", AS_EITHER)
    if not withheld:
        return None
    if plan.kind == "number":
        return Unusable("identifier", f"a code too fine to learn from, with {levels:,} distinct values", AS_EITHER)
    is_category = levels < histogram.total[ROWS] / 5
    what = "a category too fine to learn from" if is_category else "an identifier or free text"
    remedy = AS_CATEGORY if levels <= MAX_LEVELS else None
    return Unusable("identifier", f"{what}, with {levels:,} distinct values", remedy)


def _date_form(histogram: Histogram, plan: Plan) -> str | None:
    low, high, rows = histogram.low, histogram.high, histogram.counts[:, ROWS]
    if plan.categorical:  # months such as 202008 have the form of a code
        levels = {level: n for level, n in histogram.levels.items() if level != plan.unseen_level}
        low, high, rows = np.array([*levels]), np.array([*levels]), np.array([n[ROWS] for n in levels.values()])
    is_date = (low > 0) & ~((low == high) & np.isin(low, NO_DATE))
    low, high, rows = low[is_date], high[is_date], rows[is_date]
    edges = np.union1d(low, high)
    if len(edges) < 2 or (histogram.low < -9999).any():
        return None
    is_spelt = all(DATE_DIGITS.fullmatch(value_text(edge)) for edge in edges) and edges[-1] < 1.1 * edges[0]
    if is_spelt and edges[0] > 99_999:
        return "digits"
    if names.suggests(names.QUANTITY, plan.name):
        return None
    if is_spelt and (edges[0] > 9999 or (edges[-1] <= 2060 and (edges % 50).any())):
        return "years" if edges[0] < 9999 else "digits"
    if len(edges) >= 12 and not plan.categorical:
        for form, (first, last) in DATE_COUNTS.items():
            is_round = last < 1e5 and (edges % 50 == 0).mean() > 0.8  # as amounts are
            if first <= edges[0] and edges[-1] <= last and not is_round:
                return form
    # A date's name, and numbers that lie as dates do: far from 0 for their spread, unlike amounts.
    if names.suggests(names.DATE, plan.name):
        early, late = low[np.searchsorted(rows.cumsum(), np.array([0.05, 0.95]) * rows.sum())]
        return "numbers" if early >= max(1900, late / 4) else None
    return None
