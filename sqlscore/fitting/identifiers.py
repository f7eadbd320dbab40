"""Numbers that are keys and not amounts, told apart on the server before any of their values is fetched."""

import re
from collections.abc import Iterator, Sequence

from sqlscore.fitting.counting import COLUMNS_A_QUERY, runs
from sqlscore.fitting.sample import Sample
from sqlscore.model.findings import words
from sqlscore.model.records import Record
from sqlscore.warehouse.engine import Column

FIRST_ROWS = 1000  # enough to clear most columns without a scan
MIN_VALUES, MANY_VALUES = 20, 1000
LONG_DIGITS = 8
KEY_NAME = re.compile(r"(^| )(id|key|uuid|guid) ?$|^ ?id ")
PERSONAL_NAME = re.compile(r"\b(e ?mail|phone|mobile|(sur|first|last)?name|address|ssn|iban|passport)\b")
ROW_NUMBER_NAME = re.compile(r"(?i)index|row|column\d+|unnamed: \d+")  # also any column of a file without a header


class Shape(Record, frozen=True):
    """What can be said of a numeric column without giving any of its values."""

    rows: float
    distinct: float
    fractions: float
    hundreds: float
    half_range: float
    min_digits: float
    max_digits: float

    def is_identifier(self, name: str) -> bool:
        if self.fractions or not self.distinct >= MIN_VALUES:
            return False
        is_varied = self.distinct >= min(self.rows / 4, MANY_VALUES)
        if KEY_NAME.search(words(name)):
            return is_varied
        # Long numbers of one length, such as accounts and telephones, are seldom amounts, which tend to be round.
        if self.max_digits == self.min_digits >= LONG_DIGITS and self.hundreds < self.rows / 2:
            return self.distinct == self.rows or (is_varied and self.half_range > 100 * self.distinct)
        # Amounts this crowded would repeat by chance.
        is_crowded = self.rows**2 / 40 > 2 * self.half_range + 1
        is_named = bool(ROW_NUMBER_NAME.fullmatch(name)) and self.rows >= 500
        return self.distinct == self.rows and (is_crowded or is_named)


def is_named_as_identifier(name: str) -> bool:
    return bool(KEY_NAME.search(words(name)) or PERSONAL_NAME.search(words(name)))


def numeric_identifiers(sample: Sample, columns: Sequence[Column]) -> dict[str, int]:
    """Those of the columns that are identifiers, each with its number of distinct values."""
    everything = sample.replace(held=None)
    suspects = _suspects(sample, columns)
    shapes = {one.name: Shape(*everything.numbers("fit/key_shape", column=one)[0].tolist()) for one in suspects}
    return {name: int(shape.distinct) for name, shape in shapes.items() if shape.is_identifier(name)}


def _suspects(sample: Sample, columns: Sequence[Column]) -> Iterator[Column]:
    """The columns that the first rows do not rule out."""
    for some in runs(columns, COLUMNS_A_QUERY):
        counts = sample.numbers(
            "fit/key_suspects",
            relation=sample.source.relation,
            columns=some,
            rows=FIRST_ROWS,
            long=10 ** (LONG_DIGITS - 1),
        )
        for column, (rows, distinct, fractions, long) in zip(some, counts.reshape(-1, 4), strict=True):
            if not fractions and (rows in (distinct, long) or KEY_NAME.search(words(column.name))):
                yield column
