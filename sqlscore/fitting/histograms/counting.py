"""Each column's histogram: goods and bads by value, summed over a fit's samples."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sqlscore.model.bins import Notation, value_text
from sqlscore.model.records import Record
from sqlscore.model.values import MISSING_WORDS, accent_forms, as_float32, as_written
from sqlscore.samples.batching import COLUMNS_PER_QUERY, in_batches
from sqlscore.samples.sample import Sample
from sqlscore.stats.histogram import Histogram, Withheld, as_counts, weight
from sqlscore.warehouse.render import UNPARSEABLE

MAX_LEVELS = 10_000
LIMITS = {
    "rare_rows": 5,  # a level with so few rows could point to a customer, so its name stays on the server
    "many_levels": 20,  # from here up, a column with too few rows a level is an identifier or free text
    "very_many_levels": 100,
    "thin_rows": 15,
}
UNNAMED_TEXT = "\0"  # the level that stands for all the rare ones, which no SQL literal can hold
# In DuckDB, a query's scans run side by side, even on a file of one row group.
COLUMNS_PER_SCAN, COLUMNS_AT_ONCE = 5, 20
BYTES_PER_GROUP = 100
HEAVY_SHARE = 0.05  # a bucket with more of the rows, and several values, is counted again more finely
REFINEMENTS = 3

Window = tuple[float, float, float, float]  # low, high, and the origin and step of its finer buckets


class Plan(Record, frozen=True):
    """How to count one column."""

    name: str
    kind: str
    categorical: bool
    integer: bool = False
    codes: tuple[float, ...] = ()  # each counted apart
    cuts: tuple[float, ...] = ()  # no bucket crosses one
    windows: tuple[Window, ...] = ()  # the finest first
    notation: Notation = Notation()
    named: tuple[float | str, ...] = ()  # levels that are fetched however rare they are
    max_levels: int = MAX_LEVELS
    min_level_rows: int = 0  # on average, or the column is an identifier; 0 if the user set its type

    @property
    def unseen_level(self) -> float | str:
        """The level of the values that go to the unseen bin."""
        return UNPARSEABLE if self.kind == "number" else UNNAMED_TEXT

    def naming(self, histogram: Histogram) -> "Plan":
        """The plan with this histogram's levels named, so that they are fetched from other rows where they are rare."""
        levels = (level for level in histogram.levels if self.categorical and level != self.unseen_level)
        return self.replace(named=tuple(dict.fromkeys([*self.named, *levels])))

    @property
    def zone_codes(self) -> list[float]:
        """The codes, and what a 32-bit column holds for each code and cut."""
        stored = {as_float32(edge) for edge in (*self.codes, *self.cuts)} - {*self.codes, *self.cuts}
        return [*self.codes, *sorted(number for number in stored if number % 1)]

    @property
    def is_zoned(self) -> bool:
        return bool(self.codes or self.cuts or self.windows)


class Scan(NamedTuple):
    """Some of a query's columns, which a columnar engine reads together."""

    first: int  # the column number of the first
    plans: list[Plan]


def count_values(samples: Sequence[Sample], plans: Sequence[Plan]) -> dict[str, Histogram]:
    """A histogram a column, from the training rows: one scan for numbers and one for text."""
    samples, counted = [sample.with_decimals() for sample in samples], dict[str, Histogram]()
    for numeric in (False, True):
        group = [plan for plan in plans if plan.categorical and (plan.kind == "number") == numeric]
        counted |= _count_levels(samples, group)
        if len(samples) > 1:  # a level may be rare in one sample, and named in another
            partial = [
                plan.naming(counted[plan.name]) for plan in group if plan.unseen_level in counted[plan.name].levels
            ]
            counted |= _count_levels(samples, partial)
    counted |= _count_numbers(samples, [plan for plan in plans if not plan.categorical], finer=False)
    return {plan.name: counted[plan.name] for plan in plans}


def refined(
    samples: Sequence[Sample], plans: Mapping[str, Plan], histograms: Mapping[str, Histogram]
) -> tuple[dict[str, Plan], dict[str, Histogram]]:
    """Heavy buckets, counted again more finely. Their plans gain the windows, which other rows can then start from."""
    samples, plans, histograms = [sample.with_decimals() for sample in samples], dict(plans), dict(histograms)
    for _ in range(REFINEMENTS):
        heavy = {name: _is_heavy(histograms[name]) for name, plan in plans.items() if not plan.cuts}
        finer = [
            plans[n].replace(windows=_windows(histograms[n], is_heavy))
            for n, is_heavy in heavy.items()
            if is_heavy.any()
        ]
        counted = _count_numbers(samples, finer, finer=True)
        for plan in finer:
            histograms[plan.name] = histograms[plan.name].without(heavy[plan.name]) + counted[plan.name]
            plans[plan.name] = plan.replace(windows=plan.windows + plans[plan.name].windows)
    return plans, histograms


def _count_levels(samples: Sequence[Sample], plans: Sequence[Plan]) -> dict[str, Histogram]:
    rows: dict[str, list[Any]] = {plan.name: [] for plan in plans}
    for sample in samples:
        for batch in _batches(sample, plans):
            inputs = {"plans": batch, "scans": _scans(batch), "limits": LIMITS, "words": ("", *MISSING_WORDS)}
            for column, *row in sample.ask("fit/count_levels", **inputs):
                rows[batch[int(column)].name].append(row)
    return {plan.name: _levels(plan, rows[plan.name]) for plan in plans}


def _count_numbers(samples: Sequence[Sample], plans: Sequence[Plan], finer: bool) -> dict[str, Histogram]:
    tables: dict[str, list[np.ndarray]] = {plan.name: [] for plan in plans}
    for sample in samples:
        for batch in _batches(sample, plans):
            table = _ask_for_buckets(sample, batch, finer).reshape(-1, 6)
            for column, plan in enumerate(batch):
                tables[plan.name].append(table[table[:, 0] == column, 1:])
    return {plan.name: _buckets(plan, np.concatenate(tables[plan.name])) for plan in plans}


def _ask_for_buckets(sample: Sample, plans: list[Plan], finer: bool) -> np.ndarray:
    if sample.source.engine.dialect["columnar"]:
        return sample.numbers("fit/count_numbers_by_column", scans=_scans(plans), finer=finer)
    fractional, zoned = sum(not plan.integer for plan in plans), any(plan.is_zoned for plan in plans)
    return sample.numbers("fit/count_numbers", plans=plans, fractional=fractional, zoned=zoned, finer=finer)


def _batches(sample: Sample, plans: Sequence[Plan]) -> list[list[Plan]]:
    """The plans of each query, with integers last."""
    engine, plans = sample.source.engine, sorted(plans, key=lambda plan: plan.integer)
    if not engine.is_local:
        return in_batches(plans, COLUMNS_PER_QUERY)
    # A column that is grouped by value may have a group for every row, so only as many go together as memory allows.
    room = max(1, engine.row_memory // (BYTES_PER_GROUP * max(sample.rows, 1)))
    risky = [plan for plan in plans if (plan.integer or plan.categorical) and room < COLUMNS_AT_ONCE]
    return in_batches([plan for plan in plans if plan not in risky], COLUMNS_AT_ONCE) + in_batches(risky, room)


def _scans(plans: list[Plan]) -> list[Scan]:
    return [Scan(first, plans[first : first + COLUMNS_PER_SCAN]) for first in range(0, len(plans), COLUMNS_PER_SCAN)]


def _levels(plan: Plan, rows: list[Any]) -> Histogram:
    levels: dict[Any, np.ndarray] = defaultdict(lambda: np.zeros(3))
    withheld = None
    for is_named, level, distinct, is_identifier, *sums, numbers, dates in rows:
        levels[canonical_level(level, plan) if is_named else plan.unseen_level] += as_counts(sums)[0]
        if is_identifier and not is_named:
            form: Any = "text" if numbers < 0.9 * distinct else "dates" if dates > 0.9 * distinct else "numbers"
            withheld = Withheld(int(distinct), form)
    missing = levels.pop("", np.zeros(3))
    return Histogram(np.empty(0), np.empty(0), np.empty((0, 3)), dict(sorted(levels.items())), missing, withheld)


def canonical_level(level: Any, plan: Plan) -> float | str:
    """One key for the forms in which a level may be stored. Missing is the empty text."""
    if isinstance(level, int | float):
        return level + 0.0 if level in plan.named else as_written(level + 0.0)
    text = value_text(level or "")
    composed, decomposed = accent_forms(text)
    return composed if text == decomposed else text


def _buckets(plan: Plan, table: np.ndarray) -> Histogram:
    low, high, counts = decimals(table[:, 0], plan), decimals(table[:, 1], plan), as_counts(table[:, 2:])
    levels = {code: counts[low == code].sum(axis=0) for code in plan.codes if (low == code).any()}
    plain = np.isfinite(low) & ~np.isin(low, plan.codes)
    return Histogram.merged(low[plain], high[plain], counts[plain], levels, counts[~np.isfinite(low)].sum(axis=0))


def decimals(numbers: np.ndarray, plan: Plan) -> np.ndarray:
    """`as_written` for many numbers, since doubles may hold what were once 32-bit floats."""
    numbers = numbers + 0.0
    with np.errstate(over="ignore", invalid="ignore"):
        suspects = (numbers.astype(np.float32) == numbers) & (numbers % 1 > 0)
    suspects &= ~np.isin(numbers, plan.codes + plan.cuts)
    numbers[suspects] = numbers[suspects].astype(np.float32).astype(str).astype(float)
    return numbers


def _is_heavy(histogram: Histogram) -> np.ndarray:
    wide = histogram.high - histogram.low > 1e-12 * np.abs(histogram.low) + 1e-200
    return wide & (weight(histogram.counts) > HEAVY_SHARE * weight(histogram.total))


def _windows(histogram: Histogram, heavy: np.ndarray) -> tuple[Window, ...]:
    """Finer buckets for the heavy ones: 10 to 100 each, with round edges."""
    windows = []
    for low, high in zip(histogram.low[heavy].tolist(), histogram.high[heavy].tolist(), strict=True):
        exponent = math.floor(math.log10(high - low) + 1e-6) - 1
        origin = float(f"{math.floor(low / 10.0**exponent)}e{exponent}")
        windows.append((low, high, origin, float(f"1e{exponent}")))
    return tuple(windows)
