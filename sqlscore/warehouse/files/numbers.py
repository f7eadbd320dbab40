"""Numbers written as text: the accepted spellings, and the counts of what a text column holds."""

import re
from collections.abc import Sequence

from sqlscore.model.records import Record

# These patterns are used in both Python and DuckDB, so they keep to the syntax that the two share.
GAP = "[ \u00a0\u202f]"
MINUS = "\u2212"
APOSTROPHE = "['\u2019]"
CURRENCY = "[$€£¥₹₽₩]"


def _with_sign_and_unit(digits: str) -> str:
    """Digits with their sign and unit: -$5, 5 €, 5%, and the accountant's (5) and 5-."""
    amount = f"(?:{CURRENCY}{GAP}*{digits}|{digits}(?:{GAP}?(?:%|{CURRENCY}))?)"
    return rf"[-+{MINUS}]?{amount}|{CURRENCY}{GAP}*(?:-{digits}|\({digits}\))|\({amount}\)|{amount}-"


def _spelling(mark: str, thousands: str) -> str:
    groups = rf"[1-9][0-9]{{0,2}}(?:(?:{thousands}|{GAP}|{APOSTROPHE})[0-9]{{3}})+|[1-9][0-9]?(?:{thousands}[0-9]{{2}})+{thousands}[0-9]{{3}}"  # noqa: E501
    ungrouped = f"(?:[0-9]+(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?"
    digits = f"(?:(?:{groups})(?:{mark}[0-9]*)?|{ungrouped})"
    return _with_sign_and_unit(digits) + "|[-+]?(?i:inf|infinity)"


SPELLINGS = {".": _spelling(r"\.", ","), ",": _spelling(",", r"\.")}
ERROR_CODES = ("#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")  # of spreadsheets
MAX_UNPARSEABLE_SHARE = 0.02


def shows_mark(text: str, mark: str) -> bool:
    """Whether the text parses as a number with this decimal mark, and not with the other."""
    return [sign for sign, pattern in SPELLINGS.items() if re.fullmatch(pattern, text.strip(" "))] == [mark]


class Survey(Record, frozen=True):
    """What one text column holds, in rows. For a column of plain numbers, only the missing words are counted."""

    numbers: int = 0
    unparseable: int = 0  # any text but numbers, blanks, missing words and special letters
    missing_words: int = 0
    distinct_numbers: int = 0
    distinct_unparseable: int = 0
    booleans: int = 0  # true and false
    boolean_words: int = 0  # those, and yes, f, 1 and the like
    dates: int = 0
    long_digits: int = 0
    leading_zero: bool = False
    mixed_currencies: bool = False
    percent: bool = False
    error_code: str | None = None
    letters: Sequence[str] = ()  # special missing values, like .A
    marks: str = ""  # the decimal marks that its numbers show: 1.5 and 1,234,567 both show a point
    ambiguous: str = ""  # the marks in its numbers like 1.234 and 1,234, which may hold decimals or thousands
    plain_mark: str | None = None  # set if a plain cast parses the whole column with this decimal mark

    def holds_only(self, count: int) -> bool:
        """Whether `count` rows are all of the column's non-missing rows."""
        return count == self.numbers + self.unparseable and not self.letters

    def is_cast_by(self, mark: str | None) -> bool:
        """Whether a plain cast parses the column correctly, given this decimal mark."""
        return self.plain_mark is not None and (mark == self.plain_mark or not self.ambiguous)

    def is_taken_as_number(self, wanted: str | None) -> bool:
        """Whether to read the column as numbers: it holds amounts rather than codes, and hardly any other text."""
        if wanted == "number":
            return True
        if (wanted == "category" and self.unparseable) or (self.letters and not self.numbers):
            return False
        few = max(2, MAX_UNPARSEABLE_SHARE * (self.numbers + self.unparseable))
        is_whole = not (self.marks or self.ambiguous)
        codes = is_whole and (self.leading_zero or self.long_digits > min(few, self.numbers / 2))
        rare = self.unparseable <= min(few, self.numbers / 4)
        placeholders = self.distinct_unparseable <= 3 and self.distinct_numbers > 30 and self.numbers > self.unparseable
        return (rare or placeholders) and not codes and not self.mixed_currencies
