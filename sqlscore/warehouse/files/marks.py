"""Which decimal mark reads a column. It matters only for ambiguous numbers, such as 1.234 and 1,234."""

from collections.abc import Iterable
from typing import Literal

from sqlscore.model.records import Record
from sqlscore.warehouse.files.numbers import Survey


class Marks(Record, frozen=True):
    """What a file says about decimal marks. Each decision gives a mark, or None where the user must be asked."""

    given: str | None  # by --decimal
    sep: str | None
    shown: frozenset[str] = frozenset()  # by any of its numeric columns

    def seeing(self, surveys: Iterable[Survey]) -> "Marks":
        return self.replace(shown=self.shown.union(*(survey.marks for survey in surveys)))

    def for_fit(self, survey: Survey) -> str | None:
        """The mark that the column shows, or else the other columns, or else the customary one."""
        if self.given:
            return self.given
        shown = set(survey.marks) or self.shown
        if not survey.ambiguous:
            return "," if shown == {","} else "."
        return _only(shown or self._alone(survey, None))

    def for_scoring(self, survey: Survey, card_mark: str | None) -> str | None:
        """As for a fit, but a row must read the same alone as among others, so a contradiction is never settled."""
        if self.given or not survey.ambiguous:
            return self.for_fit(survey)
        alone = self._alone(survey, card_mark)
        if None not in alone:
            return _only(alone | (set(survey.marks) or self.shown))
        # Alone, a row is read by its other cells. So every column must agree, and not only this one.
        return _only((alone - {None}) | self.shown) if self.shown else None

    def needs_other_columns(self, survey: Survey, card_mark: str | None) -> bool:
        """Whether columns that the card does not use could change the decision."""
        return bool(survey.ambiguous) and not self.given and (not self.shown or None in self._alone(survey, card_mark))

    def to_keep(self, survey: Survey, mark: str) -> Literal[".", ","] | None:
        """The mark that a card keeps. An ordinary decimal point says nothing about later files."""
        if mark == ",":
            return ","
        return "." if self.given or "," in survey.ambiguous else None

    def _alone(self, survey: Survey, card_mark: str | None) -> set[str | None]:
        return {self._without_evidence(written, card_mark) for written in survey.ambiguous}

    def _without_evidence(self, written: str, card_mark: str | None) -> str | None:
        """The decimal mark of 1.234 or 1,234 in a file whose other numbers show none."""
        if (self.sep, written, card_mark) == (",", ".", ","):
            return None  # an ordinary CSV means a decimal, and the card's training file meant thousands
        if card_mark:
            return card_mark
        return "." if self.sep == "," or (self.sep != ";" and written == ".") else None


def _only(marks: Iterable[str | None]) -> str | None:
    first, *others = marks
    return None if others else first
