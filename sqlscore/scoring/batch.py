"""The check that a batch can be right: the same units, no column gone empty, the same categories.

Each value is put in a class, and a class may hold only so much of a batch. The limits lie far beyond ordinary drift.
"""

import math
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum

from sqlscore.errors import DataError, log
from sqlscore.model.bins import SIZE_QUANTILES, Distribution, Variable, value_text
from sqlscore.model.card import Card
from sqlscore.model.records import Record
from sqlscore.model.values import MISSING_WORDS
from sqlscore.progress import step
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.source import Source

MIN_ROWS = 10  # fewer unusual rows than this are no evidence of a broken feed
# A sample is counted first. The whole batch is counted only if the sample is small, or comes near a limit.
SAMPLE_SHARE, MIN_SAMPLE = 0.02, 1500
NEAR = 0.75  # the fraction of a limit that counts as near it
MIN_SURPRISE = math.log(1e6)  # a shift must arise by chance in fewer than one batch in a million
VARIABLES_PER_QUERY = 100


class Class(IntEnum):
    ORDINARY, MISSING, UNSEEN, SPECIAL, ZERO, NEGATIVE, LARGE, HUGE, SMALL, TINY = range(10)


SIZED = (Class.ORDINARY, Class.LARGE, Class.HUGE, Class.SMALL, Class.TINY)


class Limit(Record, frozen=True):
    """The share of a batch that may fall in some classes, with words that describe those classes."""

    classes: tuple[Class, ...]
    expected: float  # their share of the training rows, at most
    allowed: float
    description: str
    bound: float = 0.0  # for a class of sizes, the size beyond which a value is in it

    def is_broken(self, counts: Counter[int], slack: float = 1.0) -> bool:
        rows, share = self.rows(counts), self.share(counts)
        if rows < MIN_ROWS * slack or share <= self.allowed * slack:
            return False
        # Chernoff's bound on the binomial tail.
        expected = min(max(self.expected, 0.001), 0.999)
        pairs = (share, expected), (1 - share, 1 - expected)
        return rows / share * sum(p * math.log(p / q) for p, q in pairs if p) > MIN_SURPRISE * slack

    def rows(self, counts: Counter[int]) -> int:
        return sum(counts[class_] for class_ in self.classes)

    def share(self, counts: Counter[int]) -> float:
        """A limit on size looks only at non-zero values, so that zeros and NULLs cannot hide a change of units."""
        return self.rows(counts) / max(sum(counts[class_] for class_ in SIZED) if self.bound else counts.total(), 1)


class Shift(Record, frozen=True):
    column: str
    limit: Limit
    rows: int
    share: float

    @property
    def expected(self) -> str:
        return f"{'at most ' if self.limit.bound else ''}{self.limit.expected:.1%} {self.limit.description}"

    def __str__(self) -> str:
        return f"Column {self.column!r} should have {self.expected}, as in training, but has {self.share:.1%}."


def refuse_shifts(card: Card, source: Source, inputs: Sequence[Column]) -> None:
    _, shifts = find_shifts(card, source, inputs, sampled=True)
    if shifts:
        others = f" So too {', '.join(repr(shift.column) for shift in shifts[5:])}." if shifts[5:] else ""
        raise DataError(
            f"This batch cannot be right, so nothing was scored. {' '.join(map(str, shifts[:5]))}{others} "
            "Check the units, the feed and the codes. If they are right, --accept-shift goes on."
        )


@step("Checking the batch")
def find_shifts(card: Card, source: Source, inputs: Sequence[Column], sampled: bool = False) -> tuple[int, list[Shift]]:
    """The rows that were counted, and at most one shift for each variable. `inputs` feed the card's variables."""
    limits = [_limits(variable) for variable in card.variables]
    if sampled:
        sample = _count_classes(card, source, inputs, limits, SAMPLE_SHARE)
        is_near = any(
            limit.is_broken(sampled_counts, NEAR)
            for variable_limits, sampled_counts in zip(limits, sample, strict=True)
            for limit in variable_limits
        )
        if sample[0].total() >= MIN_SAMPLE and not is_near:
            return sample[0].total(), []
    counts = _count_classes(card, source, inputs, limits, None)
    shifts = []
    for column, variable_limits, counted in zip(inputs, limits, counts, strict=True):
        if limit := next((limit for limit in variable_limits if limit.is_broken(counted)), None):
            shifts.append(Shift(column.name, limit, limit.rows(counted), limit.share(counted)))

    broken = {shift.column for shift in shifts if shift.limit.classes in ((Class.HUGE,), (Class.TINY,))}
    return counts[0].total(), [
        shift for shift in shifts if shift.column in broken or not _is_segment(card, source, shift, broken)
    ]


def _limits(variable: Variable) -> list[Limit]:
    rows = sum(bin_.rows for bin_ in variable.bins)
    shares = [bin_.rows / max(rows, 1) for bin_ in variable.bins]
    training = variable.distribution or Distribution(
        missing=shares[variable.missing_index],
        special=sum(share for share, bin_ in zip(shares, variable.bins, strict=True) if bin_.kind == "special"),
    )

    def limit(class_: Class, expected: float, description: str) -> Limit:
        return Limit((class_,), expected, min(0.5 + 3 * expected, 0.9 + 0.1 * expected), description)

    limits = [limit(Class.UNSEEN, shares[-1], "of its values unseen")]
    # A card without counts may list a bin for missing values because most values are.
    if rows or variable.bins[-1].missing:
        limits.append(limit(Class.MISSING, training.missing, "of its values missing"))
    if rows and variable.kind == "number":
        limits.append(limit(Class.SPECIAL, training.special, "of its values special codes"))
    if not training.sizes:
        return limits + _limits_from_cuts(variable, shares)
    if training.zero < 0.1:  # where zeros are common, a batch may be all zeros, such as accounts with no arrears
        limits.append(limit(Class.ZERO, training.zero, "of its values 0"))
    if not training.negative:
        # Some systems store true as -1. A rare flag then has few negative values, so its limit is low.
        limits.append(Limit((Class.NEGATIVE,), 0.0, 0.01 if variable.is_flag else 0.5, "of its values negative"))
    return limits + _size_limits(dict(zip(SIZE_QUANTILES, training.sizes, strict=True)))


def _size_limits(sizes: dict[float, float]) -> list[Limit]:
    """Limits on absolute values, from their quantiles in training.

    HUGE and TINY lie beyond almost every training value. LARGE and SMALL lie far from the median, which reveals a
    change of units in a column whose tail is too long for the first two to do so.
    """
    median, huge, tiny = sizes[0.5], 2 * sizes[0.999], sizes[0.001] / 2
    large = min(30 * median, max(8 * median, sizes[0.99]), huge)
    small = max(median / 30, min(median / 8, sizes[0.01]), tiny)
    above = 1 - max(quantile for quantile, size in sizes.items() if size <= large)
    below = min(quantile for quantile, size in sizes.items() if size >= small)
    return [
        _size_limit((Class.HUGE,), 0.001, huge),
        _size_limit((Class.TINY,), 0.001, tiny),
        _size_limit((Class.LARGE, Class.HUGE), above, large),
        _size_limit((Class.SMALL, Class.TINY), below, small),
    ]


def _limits_from_cuts(variable: Variable, shares: list[float]) -> list[Limit]:
    """Limits on size for a card that has no quantiles, from its cuts.

    The first range may hold mostly zeros, which no limit on size counts, so the share of large values leaves it out.
    """
    cuts = variable.cuts
    ranges = sum(shares[: len(cuts) + 1])
    if len(cuts) < 2 or cuts[0] <= 0 or ranges <= shares[0]:
        return []
    return [
        _size_limit((Class.LARGE,), shares[len(cuts)] / (ranges - shares[0]), 10 * cuts[-1]),
        _size_limit((Class.SMALL,), shares[0] / ranges, cuts[0] / 10),
    ]


def _size_limit(classes: tuple[Class, ...], expected: float, bound: float) -> Limit:
    side = "above" if classes[0] in (Class.LARGE, Class.HUGE) else "below"
    bound = min(max(float(f"{bound:.3g}"), 1e-307), 1.7e308)
    description = f"of its non-zero values {side} {bound:,.10g} in size"
    return Limit(classes, expected, max(0.5, expected + 0.25), description, bound)


def _count_classes(
    card: Card, source: Source, inputs: Sequence[Column], limits: list[list[Limit]], share: float | None
) -> list[Counter[int]]:
    """For each variable, its rows in each class. `share` counts only that share of the rows."""
    columns = list(zip(card.variables, inputs, strict=True))
    counts: list[Counter[int]] = [Counter() for _ in columns]
    for start in range(0, len(columns), VARIABLES_PER_QUERY):
        chunk = columns[start : start + VARIABLES_PER_QUERY]
        classes = [
            _class_sql(source, variable, column, place, limits[start + place])
            for place, (variable, column) in enumerate(chunk)
        ]
        result = source.engine.ask("score/batch", source=source, columns=chunk, classes=classes, share=share)
        for place, class_, rows in result:
            counts[start + int(place)][int(class_)] = int(rows)
    return counts


def _class_sql(source: Source, variable: Variable, column: Column, place: int, limits: list[Limit]) -> Sql:
    """The class of the value that a query holds at `place` among its variables."""
    classes, value = source.engine.macros("score/classes"), source.engine.macros("macros/sample").x(place)
    if variable.kind != "number":
        return classes.text_class(variable, value, Class)
    bounds = {limit.classes[0]: limit.bound for limit in limits}
    return classes.number_class(variable, value, column.unparseable, bounds, Class)


def _is_segment(card: Card, source: Source, shift: Shift, broken: set[str]) -> bool:
    """Whether the shift is explained by the batch being one segment, such as one product or region.

    A segment may rightly lack a column, or have far larger amounts, if it did so in training too. So some column must
    hold a single value throughout the batch, and that value must have been as rare in training as the shifted values
    were.
    """
    max_share, training_rows = (
        1.25 * shift.limit.expected / shift.share,
        sum(bin_.rows for bin_ in card.variables[0].bins),
    )
    if shift.limit.expected < 0.01 and shift.rows > 2 * shift.limit.expected * training_rows:
        return False
    keys = [
        (column, [value for value, share in common if share > max_share])
        for name, common in card.common_values.items()
        if (column := source.get(name)) and column.kind in ("number", "text", "boolean") and column.name not in broken
    ]
    for start in range(0, len(keys), VARIABLES_PER_QUERY):
        chunk = keys[start : start + VARIABLES_PER_QUERY]
        texts = [(column, [value_text(value) for value in common]) for column, common in chunk]
        [is_key] = source.engine.ask(
            "score/segment", relation=source.relation, keys=texts, missing=("", *MISSING_WORDS)
        )
        if 1 in is_key:
            log.warning("%s That is taken to be because all rows have one %r.", shift, chunk[is_key.index(1)][0].name)
            return True
    return False
