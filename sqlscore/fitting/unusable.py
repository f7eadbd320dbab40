"""What a histogram shows of a column that cannot be a variable: a constant, a date, an identifier, free text."""

import re

import numpy as np

from sqlscore.fitting.counting import Plan
from sqlscore.model.bins import value_text
from sqlscore.model.findings import words
from sqlscore.stats.histogram import ROWS, Histogram

USUAL_LEVELS = 1000
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|uuid)$|^id[\W_])|[a-z]I[dD]$")
ROW_NUMBER_NAME = re.compile(r"(?i)index|row|column\d+|unnamed: \d+")  # also any column of a file without a header
DATE_NUMBER = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
DATE_TEXT = re.compile(r"(\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{4})([T ]\d\d?:.*)?")
NUMBER_TEXT = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?%?")
DATE_NAME = re.compile(r"^(date|dt) |(?<!\bto )\b(date|dt|dob|datetime|timestamp)$")
SPAN_NAME = re.compile(r"\b(since|until|days|months|years|diff)\b")


def constant(histogram: Histogram) -> str | None:
    values = len(histogram.levels) + len(histogram.low) + int((histogram.low < histogram.high).sum())
    if histogram.too_many or values + (histogram.missing[ROWS] > 0) > 1:
        return None
    return "constant" if values else "empty"


def unfit(histogram: Histogram, plan: Plan) -> str | None:
    """Why the values are dates, codes or free text, if they are."""
    if plan.kind != "text":
        edges = np.union1d(histogram.low, histogram.high)
        is_date = len(edges) > 2 and all(DATE_NUMBER.fullmatch(value_text(edge)) for edge in edges)
        is_date |= _is_named_date(plan.name, histogram)
        return 'dates as numbers; type = "number" overrules this' if is_date else None
    levels = histogram.too_many or len(histogram.levels)
    if not histogram.too_many:
        if sum(bool(DATE_TEXT.fullmatch(level)) for level in histogram.levels) > 0.9 * levels:
            return 'dates as text; type = "category" overrules this'
        if levels > 50 and sum(bool(NUMBER_TEXT.fullmatch(level)) for level in histogram.levels) > 0.9 * levels:
            return f'{levels:,} numbers or codes as text; type = "number" or "category" says which'
    if levels > USUAL_LEVELS or levels >= max(20, (histogram.total - histogram.missing)[ROWS] / 2):
        overrule = "" if histogram.too_many else '; type = "category" overrules this'
        return f"an identifier or free text, with {levels:,} distinct values{overrule}"
    return None


def distinct_if_identifier(name: str, histogram: Histogram) -> float | None:
    """How many distinct values would show a column of whole numbers to be an identifier; None if it cannot be one."""
    rows, widths = histogram.counts[:, ROWS], histogram.high - histogram.low + 1
    edges = np.r_[histogram.low, histogram.high]
    if rows.sum() < 20 or (edges % 1).any() or np.abs(edges).max() > 1e40:
        return None
    if ID_NAME.search(name):
        return min(rows.sum() / 4, USUAL_LEVELS) if len(rows) >= 20 or widths.sum() >= 20 else None
    # Amounts this crowded would repeat by chance; and long numbers of one length are seldom amounts.
    crowded = rows.sum() ** 2 / 40 > histogram.high[-1] - histogram.low[0] + 1
    crowded |= bool(ROW_NUMBER_NAME.fullmatch(name)) and rows.sum() >= 500
    long = histogram.low[0] >= 1e7 and len(str(int(histogram.low[0]))) == len(str(int(histogram.high[-1])))
    return rows.sum() if (crowded or long) and (rows <= widths).all() else None


def _is_named_date(name: str, histogram: Histogram) -> bool:
    """Whether numbers with a date's name also lie as dates do: far from 0 for their spread, unlike amounts."""
    spelled, positive = words(name).strip(), histogram.low > 0
    if not DATE_NAME.search(spelled) or SPAN_NAME.search(spelled) or not positive.any():
        return False
    reached = histogram.counts[positive, ROWS].cumsum()
    low, high = histogram.low[positive][np.searchsorted(reached, np.array([0.05, 0.95]) * reached[-1])]
    return bool(low >= max(1900, high / 4))
