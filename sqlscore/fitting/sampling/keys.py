"""Keys, row counters and numeric codes, told from quantities on the server before any of their values is fetched."""

import math
from collections.abc import Iterator
from math import nan

from sqlscore.model import names
from sqlscore.model.findings import Finding, finding
from sqlscore.model.records import Record
from sqlscore.model.spec import Spec
from sqlscore.progress import step
from sqlscore.samples.batching import COLUMNS_PER_QUERY, in_batches
from sqlscore.samples.sample import Sample
from sqlscore.warehouse.engine import Column

FIRST_ROWS = 4000  # enough to clear most columns without a scan
MIN_VALUES, MIN_KEY_VALUES, MANY_VALUES = 20, 150, 1000
LONG_DIGITS = 8
MAX_ROWS_PER_KEY = 100
MIN_FILLED = 0.7  # the share of the rows that a key must cover
NEIGHBOURHOODS = 20
MIN_CLUSTERING = 0.5  # an ordinary predictor explains far less of the outcome than this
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
        """Whether the values are packed so densely that real amounts would have had duplicates."""
        return self.distinct**2 / 40 > self.span + 1

    @property
    def is_evenly_spaced(self) -> bool:
        even = self.span**2 / 12 * (self.distinct + 1) / (self.distinct - 1)
        return math.isclose(self.variance, even, rel_tol=1e-6)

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
        if self.fractions or not self.distinct >= MIN_VALUES:
            return False
        is_unique, is_varied = self.distinct == self.rows, self.distinct >= min(self.rows / 4, MANY_VALUES)
        if names.suggests(names.QUANTITY, name):
            return is_unique and self.span < 1.01 * self.distinct and self.rows >= 500
        if names.suggests(names.KEY, name) or (names.suggests(names.PERSONAL, name) and self.max_digits >= 6):
            return is_varied
        if self.has_code_form and self.min_digits >= LONG_DIGITS:  # such as accounts and telephones
            return self.distinct > 0.9 * self.rows or (is_varied and self.span > 200 * self.distinct)
        is_named = names.suggests(names.MAYBE_KEY, name) and self.rows >= 500
        is_hash = self.max_digits > 15
        return self.distinct >= 0.999 * self.rows and (is_named or is_hash or self.is_counter)

    @property
    def is_counter(self) -> bool:
        return self.is_crowded or self.is_evenly_spaced

    def is_code(self, name: str) -> bool:
        if self.fractions or not self.distinct > 2 or names.suggests(names.QUANTITY, name):
            return False
        is_scattered = self.span > 5 * self.distinct and self.distinct <= min(500, self.rows / 15)
        return names.suggests(names.CODE, name) or (self.has_code_form and 5 <= self.min_digits <= 7 and is_scattered)

    @property
    def is_clustered(self) -> bool:
        return self.pairs >= 100 and self.clustering >= MIN_CLUSTERING


@step("Looking for keys and codes")
def with_keys(sample: Sample, spec: Spec) -> tuple[Sample, Spec]:
    """The sample with its numeric identifiers and codes named, and the spec with any key that repeats."""
    needs_key = spec.holdout > 0 and not (spec.id or spec.holdout_from or spec.holdout_column)
    columns = [column for column in sample.columns.values() if _is_undecided(column, spec, needs_key)]
    shapes = {column.name: _shape(sample, column) for column in _suspects(sample, columns)}
    numbers = {name: shape for name, shape in shapes.items() if sample.columns[name].kind == "number"}
    # A forced column with under five rows for each value is too fine for categories, so it is taken as a number.
    quantities = {name for name, one in numbers.items() if spec.column(name).force and one.distinct > one.rows / 5}
    sample = sample.replace(
        identifiers={name: int(shape.distinct) for name, shape in numbers.items() if shape.is_identifier(name)},
        codes=frozenset(name for name, shape in numbers.items() if shape.is_code(name) and name not in quantities),
    )
    keys = [name for name, shape in shapes.items() if _is_repeating_key(sample, name, shape, spec)]
    if not keys:
        return sample, spec
    # The best key keeps together the most pairs of rows that share an outcome: a customer's, more than an account's.
    key = max(keys, key=lambda name: (shapes[name].is_clustered, shapes[name].pairs, name))
    if needs_key:
        return sample.replace(notes=(*sample.notes, _kept_together(key, shapes[key]))), spec.replace(id=key)
    if shapes[key].is_clustered and (spec.holdout or spec.holdout_from or spec.holdout_column):
        message = (
            f"Rows that share a value of {key} mostly share their outcome. They may lie on both sides of the split, "
            "which would flatter the hold-out."
        )
        sample = sample.replace(notes=(*sample.notes, finding("shared-key", message, key, f"Split by --id {key}.")))
    return sample, spec


def _is_undecided(column: Column, spec: Spec, needs_key: bool) -> bool:
    wanted = spec.column(column.name)
    if column.name in (spec.target, spec.weight, spec.id, spec.date, spec.holdout_column):
        return False
    if column.kind not in ("number", "text") or wanted.type or wanted.is_category or wanted.cuts is not None:
        return False
    may_be_key = needs_key or names.suggests(names.PARTY_KEY, column.name)
    return may_be_key or (column.kind == "number" and not spec.is_excluded(column.name))


def _shape(sample: Sample, column: Column, width: float | None = None) -> Shape:
    return Shape(*sample.numbers("fit/key_shape", column=column, width=width)[0].tolist())


def _is_repeating_key(sample: Sample, name: str, shape: Shape, spec: Spec) -> bool:
    """Whether the rows that share a value are one customer's or one account's."""
    if spec.column(name).force or shape.fractions > 0 or names.suggests(names.QUANTITY, name):
        return False
    if not shape.pairs or shape.rows < MIN_FILLED * sum(one.rows for one in sample.outcomes):
        return False
    if names.suggests(names.PARTY_KEY, name):
        return shape.distinct >= MIN_VALUES and (shape.is_clustered or shape.rows <= MAX_ROWS_PER_KEY * shape.distinct)
    # A key has few rows for each value. A column such as the loan's term has a few very common values.
    if not (
        shape.is_clustered and shape.distinct >= MIN_KEY_VALUES and 2 * shape.pairs <= MAX_ROWS_PER_KEY * shape.rows
    ):
        return False
    if sample.columns[name].kind == "text":
        return True
    # A strong score clusters the outcomes too, but then so do its neighbouring values.
    return _shape(sample, sample.columns[name], shape.span / NEIGHBOURHOODS).clustering < shape.clustering / 2


def _kept_together(key: str, shape: Shape) -> Finding:
    message = (
        f"{key} is taken as a key, not a variable. Rows that share a value of {key} stay on one side of the split: "
        f"it has {shape.distinct:,.0f} values in {shape.rows:,.0f} rows. "
        "p-values still count rows, so they are optimistic."
    )
    return finding("repeating-key", message, key, "--id names another key; a type in the spec makes it a variable.")


def _suspects(sample: Sample, columns: list[Column]) -> Iterator[Column]:
    """The columns that their names and the first rows do not rule out."""
    numbers, texts = ([column for column in columns if column.kind == kind] for kind in ("number", "text"))
    for batch in in_batches(numbers, COLUMNS_PER_QUERY) + in_batches(texts, COLUMNS_PER_QUERY):
        counts = sample.numbers("fit/key_suspects", relation=sample.source.relation, columns=batch, rows=FIRST_ROWS)
        for place, rows, distinct, whole, long in sorted(counts.tolist()):
            column = batch[int(place)]
            is_varied = distinct >= min(MIN_KEY_VALUES, max(rows, MIN_VALUES))
            is_suspect = is_varied if column.kind == "text" else whole == rows and (is_varied or long == rows)
            if is_suspect or any(names.suggests(pattern, column.name) for pattern in KEY_NAMES):
                yield column
