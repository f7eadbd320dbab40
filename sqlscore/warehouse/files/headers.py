"""Which row of a sheet or a text file is its header, and the names that its columns get."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from sqlscore.errors import DataError, counted, listed
from sqlscore.model.findings import Finding, finding
from sqlscore.model.options import Reading
from sqlscore.warehouse.source import MAX_COLUMNS

POSITION = "sqlscore_position"
LAYOUT_ROWS = 60  # enough to get past any title
Row = Sequence[str]


def filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def usual_width(rows: Iterable[Row]) -> int:
    """The most common row length, weighted by cells, so that short title rows do not outnumber a small table's rows."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: width * counts[width], default=0)


def find_header(rows: Sequence[Row], name: str, reading: Reading) -> tuple[int, list[Finding]]:
    """The index of the header among the first non-empty rows, and a finding if title rows were skipped.

    The header is the first row that is as wide as the table and mostly filled.
    """
    if reading.skip is not None:
        return 0, []
    width, fullest = usual_width(rows), max(map(filled, rows))
    spanning = (index for index, row in enumerate(rows) if len(row) >= width and 2 * filled(row) > fullest)
    index = next(spanning, 0)
    holds_data = any(re.fullmatch(r"[-+]?[\d.,]*\d%?", cell.strip()) for cell in rows[index])
    if index and holds_data and 2 * filled(rows[index - 1]) >= fullest:
        index -= 1
    message = f"Skipped {counted(index, 'title row')} of {name}."
    return index, [finding("reading", message, remedy="If that is wrong, give --skip.")] if index else []


def column_names(labels: Sequence[str]) -> tuple[list[str], list[Finding]]:
    """Names that SQL can tell apart, and a note on any that had to change."""
    if len(labels) > MAX_COLUMNS:
        raise DataError(f"The data has {len(labels):,} columns; the limit is {MAX_COLUMNS:,}. Select fewer.")
    digits = len(str(len(labels) - 1))
    wanted = [label.replace("\0", "") or f"column{index:0{digits}}" for index, label in enumerate(labels)]
    reserved, used = {name.casefold() for name in wanted}, {POSITION}
    names, repeats = [], []
    for first in wanted:
        name, copy = first, 0
        while name.casefold() in used or (copy and name.casefold() in reserved):
            copy += 1
            name = f"{first}_{copy}"
        used.add(name.casefold())
        names.append(name)
        if copy:
            repeats.append(name)
    message = f"Repeated column names got a number: {listed(repeats)}. The first keeps its name."
    return names, [finding("reading", message)] if repeats else []


def empty_note(count: int) -> list[Finding]:
    return [finding("rows-left-out", f"Left out {counted(count, 'empty row')}.")] if count else []
