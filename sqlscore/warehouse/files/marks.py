"""Choosing a column's decimal mark. It matters only for ambiguous numbers, such as 1.234 and 1,234."""

from collections.abc import Iterable
from typing import Literal

from sqlscore.model.records import Record
from sqlscore.warehouse.files.numbers import Survey


class Marks(Record, frozen=True):
    """A file's evidence on its decimal mark. A mark of None means that the user must give --decimal."""

    given: str | None  # by --decimal
    sep: str | None
    shown: frozenset[str] = frozenset()  # the marks that unambiguous numbers show, in any numeric column

    def seeing(self, surveys: Iterable[Survey]) -> "Marks":
        return self.replace(shown=self.shown.union(*(survey.marks for survey in surveys)))

    def for_fit(self, survey: Survey) -> str | None:
        """The mark that this column's numbers show, else that of the other columns, else the separator's usual one."""
        if self.given:
            return self.given
        shown = set(survey.marks) or self.shown
        if not survey.ambiguous:
            return "," if shown == {","} else "."
        return _only(shown or self._alone(survey, None))

    def for_scoring(self, survey: Survey, card_mark: str | None) -> str | None:
        """As `for_fit`, but a row must parse the same alone as in a large file.

        So the result is None if the file's other rows imply another mark than this row would get by itself.
        """
        if self.given or not survey.ambiguous:
            return self.for_fit(survey)
        alone = self._alone(survey, card_mark)
        if None not in alone:
            return _only(alone | (set(survey.marks) or self.shown))
        # A row scored by itself would take its mark from its other cells, so all columns must show the same mark.
        return _only((alone - {None}) | self.shown) if self.shown else None

    def needs_other_columns(self, survey: Survey, card_mark: str | None) -> bool:
        """Whether columns that the card does not use could change the decision."""
        return bool(survey.ambiguous) and not self.given and (not self.shown or None in self._alone(survey, card_mark))

    def to_keep(self, survey: Survey, mark: str) -> Literal[".", ","] | None:
        """The mark to save in the card. A point is saved only if the user gave it, or if it made 1,234 mean 1234."""
        if mark == ",":
            return ","
        return "." if self.given or "," in survey.ambiguous else None

    def _alone(self, survey: Survey, card_mark: str | None) -> set[str | None]:
        return {self._without_evidence(written, card_mark) for written in survey.ambiguous}

    def _without_evidence(self, written: str, card_mark: str | None) -> str | None:
        """The decimal mark of 1.234 or 1,234 in a file whose other numbers show none."""
        if (self.sep, written, card_mark) == (",", ".", ","):
            return None  # a CSV means 1.234 as a decimal, but in the card's training file it meant 1234
        if card_mark:
            return card_mark
        return "." if self.sep == "," or (self.sep != ";" and written == ".") else None


def _only(marks: Iterable[str | None]) -> str | None:
    first, *others = marks
    return None if others else first
