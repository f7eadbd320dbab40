"""Rows under the header that are not data: totals, footers, units, and the header again where files were joined."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlscore.errors import DataError, counted, listed
from sqlscore.model.findings import Finding, finding
from sqlscore.model.values import MISSING_WORDS
from sqlscore.warehouse.files.headers import Row, filled

HEAD_ROWS = 500
TOTAL = re.compile(
    r"((grand|sub|overall)[ -]?)?(totals?|sums?|totale|totaal|total général|(gesamt)?summe|gesamt|razem"
    r"|итого|всего|合计|总计|合計|합계)\W*"
)
# A category may also be named like these, so being the last row is not enough to make such a row a summary.
SUMMARY = re.compile(rf"{TOTAL.pattern}|((grand |sub)?totals?|sum of)\b.*|.* totals?:?|(average|avg|mean|count)\W*")
ROW_COUNT = re.compile(
    r"\(?[\d,.]+ (rows?|records?|row\(s\))( affected| selected| returned| in set.*)?\)?\.?"
    r"|(rows?|records?)( count)?: ?[\d,.]+|completion time: .*"
)
UNIT = re.compile(
    r"[\[(].*[^\d.,].*[\])]|-{3,}|(in )?(k|m|'?000s? ?)?([%$€£¥]|usd|eur|gbp|chf|jpy|cny|inr|pln|rub)( ?\W?[a-z]+)?"
    r"|(in )?(years?|yrs?|months?|weeks?|days?|percent|pct|ratio|count|dollars|euros|thousands|units?|points)"
)
SCALE = re.compile(r"[\[(]?0 ?[-/] ?1(00)?[\])]?|'?000")  # units that look like numbers
LETTER = re.compile(r"[^\W\d_]")
FILLERS = {"", "all", *MISSING_WORDS}


class Table:
    """A file's header, and which columns are numeric or always text, judging by the first rows."""

    def __init__(self, labels: Row, head: Sequence[Row]) -> None:
        self.labels, self.head = _folded(labels), [_folded(row) for row in head]
        self.names = set(self.labels) - {""}
        rows = [row for row in self.head if set(row) - {""} != self.names and _label_place(row) is None]
        rows = [row for row in rows[1:] or rows if len(row) >= len(labels) and not (len(row) > 2 and filled(row) < 2)]
        rows = [row for row in rows if not _is_row_count(row)]
        self.numeric, self.always_text = set(), set()
        for place, cells in enumerate(zip(*rows, strict=False)):
            values = [cell for cell in cells if cell not in FILLERS]
            if sum(map(_is_number, values)) > 0.8 * len(values):
                self.numeric.add(place)
            elif all(map(_is_text, cells)):
                self.always_text.add(place)
        # A column name that occurs in no value, if there is one. Searching the file for it finds a repeated header
        # without parsing the rows.
        text = "\n".join(cell for row in rows for cell in row)
        self.marker = max(labels, key=lambda label: (label.casefold() not in text, len(label)), default="")
        self.units = self.head[0] if self.names and self.head and self._are_units(self.head[0]) else None

    def extra_rows(self, rows: Iterable[tuple[int, Row]], unit: str, name: str) -> dict[int, str]:
        """The kind of each row that is not data, by its number. `unit` is the word for messages: line or row."""
        extra: dict[int, str] = {}
        last: dict[int, Row] = {}  # possible totals or footers since the last data row
        middle: dict[int, Row] = {}  # possible totals that data rows follow
        ends: dict[int, Row] = {}  # possible totals or footers just above a repeated header
        has_data = False
        for number, cells in rows:
            row = _folded(cells)
            if len(self.names) > 1 and self.names.issubset(row):
                if any(label and label != cell for label, cell in zip(self.labels, row, strict=False)):
                    raise DataError(
                        f"The header of {name} is repeated in another order at {unit} {number}. "
                        "Save each part as a CSV file, and give a pattern like 'part-*.csv'."
                    )
                extra[number], ends, last = "repeated header", ends | last, {}
            elif row == self.units:
                extra[number] = "units row"
            elif _is_row_count(row):
                extra[number] = "footer"
            elif _label_place(row) is not None or self._is_remark(row):
                last[number] = row
            elif filled(row):
                middle.update(last)
                last, has_data = {}, True
        return (extra | self._summaries(middle, ends | last)) if has_data else extra

    def _summaries(self, middle: dict[int, Row], ends: dict[int, Row]) -> dict[int, str]:
        """Decide which candidates really are totals or footers. A label that data rows also use is a category."""
        categories = {_label(row) for row in middle.values() if not self._is_plainly_total(row)}
        extra = {
            number: "totals row"
            for number, row in middle.items()
            if self._is_plainly_total(row) and _label(row) not in categories
        }
        for number, row in ends.items():
            if (label := _label(row)) is None:
                extra[number] = "footer"
            elif self._is_plainly_total(row) or (
                TOTAL.fullmatch(label[1])
                and label not in categories
                and (label[0] in self.numeric or not self._has_other_text(row))
            ):
                extra[number] = "totals row"
        return extra

    def _is_plainly_total(self, row: Row) -> bool:
        """Whether the row's label is in a numeric column, or the row lacks text that every data row has."""
        place = _label_place(row)
        if place is None or self._has_other_text(row):
            return False
        return place in self.numeric or any(at >= len(row) or not _is_text(row[at]) for at in self.always_text)

    def _has_other_text(self, row: Row) -> bool:
        texts = (cell for place, cell in enumerate(row) if place not in self.numeric and _is_text(cell))
        return any(not SUMMARY.fullmatch(cell) for cell in texts)

    def _is_remark(self, row: Row) -> bool:
        """Whether the row is only a phrase in a numeric first column, like `Source: core system`."""
        alone = len(self.labels) > 2 and 0 in self.numeric and not any(row[1:])
        return alone and " " in row[0] and _is_text(row[0])

    def _are_units(self, row: Row) -> bool:
        """Whether the row gives units: words in numeric columns, no numbers, and no value that other rows have."""
        cells = {place: cell for place, cell in enumerate(row) if cell not in FILLERS and cell != "-"}
        if not cells:  # a dash says that its column has no unit
            return row.count("-") > 1 and bool(self.numeric)
        if any(_is_number(cell) and not SCALE.fullmatch(cell) for cell in cells.values()):
            return False
        others = (other for other in self.head if other != row and other != self.labels)
        if any(cells.get(place) == cell for other in others for place, cell in enumerate(other)):
            return False
        words = {cell for place, cell in cells.items() if place in self.numeric and not cell.startswith("#")}
        return any(map(UNIT.fullmatch, words)) or sum(len(word) > 2 for word in words) > 1


def extra_notes(extra: dict[int, str], unit: str, name: str) -> list[Finding]:
    numbers = defaultdict(list)
    for number, kind in sorted(extra.items()):
        numbers[kind].append(number)
    return [
        finding("rows-left-out", f"Left out {counted(len(places), kind)} of {name}, at {unit} {listed(places, 5)}.")
        for kind, places in numbers.items()
    ]


def _folded(row: Row) -> list[str]:
    return [cell.strip(' \t"\ufeff').casefold() for cell in row]


def _is_text(cell: str) -> bool:
    return cell not in FILLERS and bool(LETTER.search(cell))


def _is_number(cell: str) -> bool:
    """Whether the cell looks like a number in any notation. A date counts too."""
    return any(map(str.isdigit, cell)) and not LETTER.search(re.sub(r"(?<=\d)[et](?=[-+\d])", "", cell))


def _is_row_count(row: Row) -> bool:
    return filled(row[2:]) == 0 and bool(ROW_COUNT.fullmatch(",".join(filter(None, row))))


def _label_place(row: Row) -> int | None:
    """The index of a row's first text cell, if that is a word like Total."""
    place = next((place for place, cell in enumerate(row) if _is_text(cell)), None)
    return place if place is not None and SUMMARY.fullmatch(row[place]) else None


def _label(row: Row) -> tuple[int, str] | None:
    place = _label_place(row)
    return None if place is None else (place, row[place])
