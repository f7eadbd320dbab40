"""What a histogram shows of a column that cannot be a variable: a constant, a date, an identifier, free text."""

import re

import numpy as np

from sqlscore.fitting.counting import MOST_LEVELS, Plan
from sqlscore.model.bins import value_text
from sqlscore.model.findings import words
from sqlscore.stats.histogram import ROWS, Histogram

DATE_NUMBER = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
DATE_TEXT = re.compile(r"(\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{4})([T ]\d\d?:.*)?")
NUMBER_TEXT = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?%?")
DATE_NAME = re.compile(r"^(date|dt) |(?<!\bto )\b(date|dt|dob|datetime|timestamp)$")
SPAN_NAME = re.compile(r"\b(since|until|days|months|years|diff)\b")


def constant(histogram: Histogram) -> str | None:
    values = len(histogram.levels) + len(histogram.low) + int((histogram.low < histogram.high).sum())
    if histogram.withheld or values + (histogram.missing[ROWS] > 0) > 1:
        return None
    return "constant" if values else "empty"


def unfit(histogram: Histogram, plan: Plan) -> str | None:
    """Why the values are dates, codes or free text, if they are."""
    if plan.kind != "text":
        edges = np.union1d(histogram.low, histogram.high)
        is_date = len(edges) > 2 and all(DATE_NUMBER.fullmatch(value_text(edge)) for edge in edges)
        is_date |= _is_named_date(plan.name, histogram)
        return 'dates as numbers; type = "number" overrules this' if is_date else None
    if withheld := histogram.withheld:
        levels, form = withheld.levels, withheld.form
    else:
        names = [level for level in histogram.levels if level != plan.unseen_level]
        levels, form = len(names), "text"
        if sum(bool(DATE_TEXT.fullmatch(name)) for name in names) > 0.9 * levels:
            form = "dates"
        elif levels > 50 and sum(bool(NUMBER_TEXT.fullmatch(name)) for name in names) > 0.9 * levels:
            form = "numbers"
    if form == "dates":
        return 'dates as text; type = "category" overrules this'
    if form == "numbers":
        return f'{levels:,} numbers or codes as text; type = "number" or "category" says which'
    overrule = "" if levels > MOST_LEVELS else '; type = "category" overrules this'
    return f"an identifier or free text, with {levels:,} distinct values{overrule}" if withheld else None


def _is_named_date(name: str, histogram: Histogram) -> bool:
    """Whether numbers with a date's name also lie as dates do: far from 0 for their spread, unlike amounts."""
    spelled, positive = words(name).strip(), histogram.low > 0
    if not DATE_NAME.search(spelled) or SPAN_NAME.search(spelled) or not positive.any():
        return False
    reached = histogram.counts[positive, ROWS].cumsum()
    low, high = histogram.low[positive][np.searchsorted(reached, np.array([0.05, 0.95]) * reached[-1])]
    return bool(low >= max(1900, high / 4))
