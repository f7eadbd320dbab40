"""Keys, row counters and numeric codes, told from quantities on the server before any of their values is fetched."""

import math
from collections.abc import Iterator
from math import nan

from sqlscore.fitting.counting import COLUMNS_A_QUERY, runs
from sqlscore.fitting.sample import Sample
from sqlscore.model import names
from sqlscore.model.findings import finding
from sqlscore.model.records import Record
from sqlscore.model.spec import Spec
from sqlscore.warehouse.engine import Column

FIRST_ROWS = 4000  # enough to clear most columns without a scan
MIN_VALUES, MIN_KEY_VALUES, MANY_VALUES = 20, 150, 1000
LONG_DIGITS = 8
MAX_ROWS_A_KEY = 100
MIN_CLUSTERING = 0.3  # an ordinary predictor explains far less of the outcome than this
KEY_NAMES = (names.KEY, names.MAYBE_KEY, names.PARTY_KEY, names.PERSONAL, names.CODE)


class Shape(Record, frozen=True):
    """What can be said of a column without giving any of its values."""

    rows: float  # that have a value
    bads: float
    distinct: float
    pairs: float  # of rows that share a value
    split_pairs: float  # those with one good and one bad
    # The rest are of a numeric column's distinct values.
    fractions: float = nan
    hundreds: float = nan  # multiples of 100
    span: float = nan
    variance: float = nan
    min_digits: float = nan
    max_digits: float = nan

    @property
    def is_crowded(self) -> bool:
        """Whether amounts within so short a span would have repeated by chance."""
        return self.distinct**2 / 40 > self.span + 1

    @property
    def is_evenly_spaced(self) -> bool:
        return _is_even(self.variance / self.span**2, self.distinct)

    @property
    def has_code_form(self) -> bool:
        """Whole numbers of one length, and not round, as amounts tend to be."""
        return not self.fractions and self.min_digits == self.max_digits and self.hundreds < self.distinct / 2

    @property
    def clustering(self) -> float:
        """From 0 where rows that share a value have independent outcomes, to 1 where they always agree."""
        rate = self.bads / self.rows
        return 1 - self.split_pairs / max(self.pairs * 2 * rate * (1 - rate), 1e-300)

    def is_identifier(self, name: str) -> bool:
        if not self.distinct >= MIN_VALUES:
            return False
        is_unique, is_varied = self.distinct == self.rows, self.distinct >= min(self.rows / 4, MANY_VALUES)
        if self.fractions:
            return is_unique and self.is_evenly_spaced
        if names.suggests(names.KEY, name) or (names.suggests(names.PERSONAL, name) and self.max_digits >= 6):
            return is_varied
        if self.has_code_form and self.min_digits >= LONG_DIGITS:  # such as accounts and telephones
            return self.distinct > 0.9 * self.rows or (is_varied and self.span > 200 * self.distinct)
        is_named = names.suggests(names.MAYBE_KEY, name) and self.rows >= 500
        is_hash = self.max_digits > 15
        return is_unique and (is_named or is_hash or (self.is_counter and not names.suggests(names.AMOUNT, name)))

    @property
    def is_counter(self) -> bool:
        return self.is_crowded or self.is_evenly_spaced

    def is_code(self, name: str) -> bool:
        if self.fractions or not self.distinct > 2 or names.suggests(names.AMOUNT, name):
            return False
        is_scattered = self.span > 5 * self.distinct and self.distinct <= min(500, self.rows / 15)
        return names.suggests(names.CODE, name) or (self.has_code_form and 5 <= self.min_digits <= 7 and is_scattered)

    def is_repeating_key(self, name: str) -> bool:
        """Whether the rows that share a value are one customer's or one account's."""
        if self.fractions > 0 or not (self.pairs and self.rows / MAX_ROWS_A_KEY <= self.distinct):
            return False
        if names.suggests(names.PARTY_KEY, name):
            return self.distinct >= MIN_VALUES
        has_key_form = math.isnan(self.span) or self.distinct > self.span / 2 or names.suggests(names.KEY, name)
        is_clustered = self.pairs >= 100 and self.clustering >= MIN_CLUSTERING
        return has_key_form and is_clustered and self.distinct >= MIN_KEY_VALUES


def with_keys(sample: Sample, spec: Spec) -> tuple[Sample, Spec]:
    """The sample with its numeric identifiers and codes named, and the spec with any key that repeats."""
    needs_key = spec.holdout > 0 and not (spec.id or spec.holdout_from or spec.holdout_column)
    roles = (spec.target, spec.weight, spec.id, spec.date, spec.holdout_column)
    columns = [
        column
        for name, column in sample.columns.items()
        if name not in roles
        and not (spec.column(name).type or spec.column(name).is_category or spec.column(name).cuts is not None)
        and (column.kind == "number" or (column.kind == "text" and needs_key))
        and (needs_key or not spec.is_excluded(name))
    ]
    shapes = {
        column.name: Shape(*sample.numbers("fit/key_shape", column=column)[0].tolist())
        for column in _suspects(sample, columns)
    }
    numbers = {name: shape for name, shape in shapes.items() if sample.columns[name].kind == "number"}
    sample = sample.replace(
        identifiers={name: int(shape.distinct) for name, shape in numbers.items() if shape.is_identifier(name)},
        codes=frozenset(name for name, shape in numbers.items() if shape.is_code(name)),
    )
    keys = [
        name
        for name, shape in shapes.items()
        if needs_key and shape.is_repeating_key(name) and not spec.column(name).force
    ]
    if not keys:
        return sample, spec
    # A customer may have several accounts, so among named keys the one with the fewest values holds the others.
    key = min(keys, key=lambda name: (not names.suggests(names.PARTY_KEY, name), shapes[name].distinct, name))
    message = (
        f"Rows that share a value of {key} stay on one side of the split: it has {shapes[key].distinct:,.0f} values in "
        f"{shapes[key].rows:,.0f} rows. p-values still count rows, so they are optimistic."
    )
    found = finding("repeating-key", message, key, "--id names another key; a type in the spec makes it a variable.")
    return sample.replace(notes=(*sample.notes, found)), spec.replace(id=key)


def _suspects(sample: Sample, columns: list[Column]) -> Iterator[Column]:
    """The columns that their names and the first rows do not rule out."""
    for some in runs(columns, COLUMNS_A_QUERY):
        counts = sample.numbers("fit/key_suspects", relation=sample.source.relation, columns=some, rows=FIRST_ROWS)
        for column, (rows, distinct, whole, long, spread) in zip(some, counts.reshape(-1, 5), strict=True):
            is_named = any(names.suggests(pattern, column.name) for pattern in KEY_NAMES)
            is_varied = distinct >= min(MIN_KEY_VALUES, max(rows, MIN_VALUES))
            if column.kind == "text":
                is_suspect = is_varied
            else:
                is_suspect = (is_varied or long == rows) if whole == rows else _is_even(spread, rows)
            if is_named or is_suspect:
                yield column


def _is_even(spread: float, values: float) -> bool:
    """Whether a variance over the square of the range is that of so many evenly spaced values."""
    return values > 1 and math.isclose(spread, (values + 1) / (values - 1) / 12, rel_tol=1e-6)
