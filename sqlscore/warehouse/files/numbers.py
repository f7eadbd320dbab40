"""Numbers written as text: the spellings that count, and what a whole column says about its decimal mark."""

import re
from collections.abc import Iterator, Mapping, Set

from sqlscore.model.options import Reading
from sqlscore.model.records import Record
from sqlscore.model.values import MISSING_WORDS

# The patterns mean the same to Python and to DuckDB.
GAP = "[ \u00a0\u202f]"
MINUS = "\u2212"
APOSTROPHE = "['\u2019]"
CURRENCY = "[$€£¥₹₽₩]"


def _dressed(digits: str) -> str:
    """Digits with their sign and unit: -$5, 5 €, 5%, and the accountant's (5) and 5-."""
    amount = f"(?:{CURRENCY}{GAP}*{digits}|{digits}(?:{GAP}?(?:%|{CURRENCY}))?)"
    return rf"[-+{MINUS}]?{amount}|{CURRENCY}{GAP}*(?:-{digits}|\({digits}\))|\({amount}\)|{amount}-"


def _spelling(mark: str, thousands: str) -> str:
    groups = rf"[1-9][0-9]{{0,2}}(?:(?:{thousands}|{GAP}|{APOSTROPHE})[0-9]{{3}})+|[1-9][0-9]?(?:{thousands}[0-9]{{2}})+{thousands}[0-9]{{3}}"  # noqa: E501
    digits = f"(?:(?:{groups}|[0-9]+)(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?"
    return _dressed(digits) + "|[-+]?(?i:inf|infinity)"


SPELLINGS = {".": _spelling(r"\.", ","), ",": _spelling(",", r"\.")}
MOST_STRAY_SHARE = 0.02


class Survey(Record, frozen=True):
    """What one text column holds. Counts are of rows; each example is a value as it was written, or None."""

    filled: int = 0  # neither blank nor a missing word
    missing_words: int = 0
    numbers: int = 0
    distinct_numbers: int = 0
    distinct_strays: int = 0
    booleans: int = 0
    dates: int = 0
    long_digits: int = 0
    leading_zero: bool = False
    mixed_currencies: bool = False
    stray: str | None = None
    percent: str | None = None
    only_point: str | None = None  # a number only if the decimal mark is a point, like 1.5 or 1,234,567
    only_comma: str | None = None
    unsure_point: str | None = None  # like 1.234
    unsure_comma: str | None = None  # like 1,234

    @property
    def strays(self) -> int:
        return self.filled - self.numbers

    @property
    def unsure(self) -> str | None:
        return self.unsure_comma or self.unsure_point

    @property
    def marks(self) -> set[str]:
        return {mark for mark, example in ((".", self.only_point), (",", self.only_comma)) if example}

    def is_taken_as_number(self, wanted: str | None) -> bool:
        """Whether these are amounts rather than codes, with so little other text that it must be stray."""
        if wanted == "number" or (wanted == "category" and self.strays):
            return wanted == "number"
        few = max(2, MOST_STRAY_SHARE * self.filled)
        codes = not (self.marks or self.unsure) and (self.leading_zero or self.long_digits > min(few, self.numbers / 2))
        rare = self.strays <= min(few, self.numbers / 4)
        placeholders = self.distinct_strays <= 3 and self.distinct_numbers > 30 and self.numbers > self.strays
        return (rare or placeholders) and not codes and not self.mixed_currencies

    def mark(self, elsewhere: Set[str], sep: str | None, scoring: bool) -> str | None:
        """The decimal mark that this column or else the others show, or else the customary one. None is a doubt."""
        shown = self.marks or elsewhere
        if not self.unsure or shown == {"."}:
            return "," if shown == {","} else "."
        if shown == {","}:
            # A row that custom would read with a point if it stood alone must not score differently in company.
            alone = sep == "," or (sep != ";" and self.unsure_point)
            return None if scoring and alone else ","
        return "." if not shown and (sep == "," or (sep != ";" and not self.unsure_comma)) else None

    def doubts(self, mark: str, reading: Reading) -> Iterator[str]:
        """The readings that a user may not have meant."""
        if self.percent and not reading.percent:
            yield "5% is read as 5. For 0.05, give --percent fraction."
        thousands, example = (",", self.unsure_comma) if mark == "." else (".", self.unsure_point)
        if example and not (reading.decimal or self.marks):
            yield f"1{thousands}234 is read as 1234. If those are decimals, give --decimal '{thousands}'."
        if len(self.marks) > 1:
            yield f"both {self.only_point!r} and {self.only_comma!r} are read as numbers, each by its own decimal mark."


def bare_marks(heads: Mapping[str, Set[str]], given: str | None, usual: str) -> dict[str, str]:
    """The columns whose first values are bare numbers, each with its decimal mark, or "" for digits alone."""
    texts = {
        name: "\n".join(cell for raw in head if (cell := raw.strip(" ")) and cell.lower() not in MISSING_WORDS)
        for name, head in heads.items()
    }
    shown = {name: next((mark for mark in ",." if _shows(mark, text)), None) for name, text in texts.items()}
    fallback = "" if "," in shown.values() else usual
    marks = {name: given or mark or fallback for name, mark in shown.items()}
    return {name: mark for name, mark in marks.items() if _is_bare(texts[name], mark)}


def _shows(mark: str, text: str) -> bool:
    """Whether a line of the text is a number in which the mark cannot be grouping thousands."""
    sure = rf"^-?(?:[\d.,]+[{mark}](?:\d\d?|\d{{4,}})|(?:0|\d{{4,}})[{mark}]\d+) ?[%€]?$"
    return mark in text and bool(re.search(sure, text, re.MULTILINE))


def _is_bare(text: str, mark: str) -> bool:
    fraction = rf"(?:[{mark}]\d+)?(?:[eE][-+]?\d+)?" if mark else ""
    return bool(re.fullmatch(rf"(?:-?(?:0|[1-9]\d{{0,14}}){fraction}(?:\n|\Z))*+", text, re.ASCII))
