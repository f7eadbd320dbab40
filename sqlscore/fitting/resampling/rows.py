"""Training rows in memory, for the methods that need them: fetched, placed in space, and made a sample again."""

import os
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from sqlscore.errors import DataError, log
from sqlscore.fitting.counting import Plan
from sqlscore.fitting.profile import Profile
from sqlscore.fitting.sample import Sample
from sqlscore.model.options import Access
from sqlscore.model.records import Record
from sqlscore.stats.histogram import BADS, GOODS, Histogram, weight
from sqlscore.stats.synthesis import value_positions
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.duck import DEFAULT_ROW_MEMORY, Duck
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.render import render
from sqlscore.warehouse.source import Source

MOST_VALUES = 60_000_000  # rows times columns
TAIL = 0.01  # in distances, values beyond this share at each end count as that quantile
TYPES = {"number": pa.float64(), "text": pa.string(), "boolean": pa.bool_()}


class Rows(Record, frozen=True):
    """A number is itself, or NaN. A category is its place among the profile's levels, or -1 for missing."""

    real: Profile
    bad: np.ndarray
    weight: np.ndarray
    values: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(self.bad)

    def __getitem__(self, chosen: np.ndarray) -> "Rows":
        values = {name: column[chosen] for name, column in self.values.items()}
        return Rows(self.real, self.bad[chosen], self.weight[chosen], values)

    def __add__(self, other: "Rows") -> "Rows":
        values = {name: np.r_[column, other.values[name]] for name, column in self.values.items()}
        return Rows(self.real, np.r_[self.bad, other.bad], np.r_[self.weight, other.weight], values)

    @property
    def threads(self) -> int:
        engine = self.real.samples[0].source.engine
        return engine.threads if isinstance(engine, Duck) else os.cpu_count() or 1

    def points(self) -> np.ndarray:
        """One point a row, so that Euclidean distance is the mixed distance of numbers and categories."""
        axes = [axis.astype(np.float32) for name in self.values for axis in self._axes(name)]
        return np.stack(axes, axis=1)

    def is_apart(self, name: str, values: np.ndarray) -> np.ndarray:
        """Which of a number's values are missing or special, and so no quantity."""
        return np.isnan(values) | np.isin(values, [*self.real.histograms[name].levels, *self.real.plans[name].codes])

    def sample(self) -> Sample:
        """The rows on a DuckDB connection of their own, which goes when the sample does."""
        first = self.real.samples[0]
        real = first.source.engine  # joining our own database is quicker than starting another
        engine = Duck(
            real.connection.cursor() if isinstance(real, Duck) and real.owned else None, Access(threads=self.threads)
        )
        engine.log = real.log
        own = {"sq_bad": self.bad.astype(np.int8), "sq_weight": self.weight, "sq_key": np.arange(len(self))}
        arrays, columns = {name: pa.array(values) for name, values in own.items()}, {}
        for place, (name, values) in enumerate(self.values.items()):
            plan, stored = self.real.plans[name], f"sq_in{place}"
            arrays[stored] = pa.array(values)
            if plan.categorical:
                levels = pa.array([*self.real.histograms[name].levels, None], _level_type(plan))
                arrays[stored] = levels.take(values % len(levels)).cast(TYPES[plan.kind])
            kind, stray = first.columns[name].kind, any(one.columns[name].stray for one in self.real.samples)
            columns[name] = Column(name, kind, str(arrays[stored].type), Sql(stored), plan.integer, stray)
        source = Source(engine, engine.register(pa.table(arrays)), columns)
        weighted = Sql("sq_weight") if (self.weight != 1).any() else None
        return Sample(source, Sql("sq_bad"), len(self), columns, weighted, key=Sql("sq_key"))

    def _axes(self, name: str) -> Iterator[np.ndarray]:
        """A category's value difference; or a standardised number, and a 0/1 axis for missing and each special code."""
        values, histogram = self.values[name], self.real.histograms[name]
        if self.real.plans[name].categorical:
            counts = np.array([*histogram.levels.values(), histogram.missing])
            yield value_positions(counts[:, GOODS], counts[:, BADS])[values]
            return
        yield np.where(self.is_apart(name, values), 0, _standardised(values, histogram))
        yield from (values == code for code in histogram.levels)
        if histogram.missing.any():
            yield np.isnan(values)


def fetch(
    real: Profile, purpose: str, rows: int, seed: int, bads_only: bool = False, samples: Sequence[Sample] = ()
) -> Rows:
    """The `rows` training rows of `samples`, by default the real ones, in an order set by their values and the seed."""
    plans, engine = list(real.plans.values()), real.samples[0].source.engine
    check_size(real, purpose, rows)
    if not isinstance(engine, Duck):
        log.warning(
            f"{purpose} now fetches {rows:,} {'bad ' * bads_only}rows of {len(plans):,} columns from the database."
        )

    parts: list[list[np.ndarray]] = [[] for _ in range(2 + len(plans))]
    for sample in samples or real.samples:
        own = sample.source.engine
        for batch in own.batches(
            render(own.dialect, "resample/fetch", sample=sample, plans=plans, bads_only=bads_only)
        ):
            for part, column, plan in zip(parts, batch.columns, [None, None, *plans], strict=True):
                part.append(_codes(column, plan, real) if plan and plan.categorical else _numbers(column))
    columns = [np.concatenate(parts.pop(0)) for _ in range(len(parts))]
    order = np.argsort(_hashes(columns, seed), kind="stable")
    bad, weights, *values = (columns.pop(0)[order] for _ in range(len(columns)))
    return Rows(real, bad > 0, weights, dict(zip(real.plans, values, strict=True)))


def check_size(real: Profile, purpose: str, rows: int) -> None:
    engine = real.samples[0].source.engine
    most = min(MOST_VALUES, (engine.row_memory if isinstance(engine, Duck) else DEFAULT_ROW_MEMORY) // 8)
    if rows * len(real.plans) > most:
        raise DataError(
            f"{purpose} needs {rows:,} rows of {len(real.plans):,} columns in memory; the limit is {most:,} values. "
            "Use fewer rows or columns; over, under and both have no limit."
        )


def _standardised(values: np.ndarray, histogram: Histogram) -> np.ndarray:
    """By the mean and spread of all training rows, which the histogram gives without fetching them."""
    if not weight(histogram.counts).any():
        return np.zeros(len(values))
    first, last = histogram.quantiles(np.array([TAIL, 1 - TAIL]))
    low, high = (histogram.low[first], histogram.high[last]) if first < last else (histogram.low[0], histogram.high[-1])

    def scaled(numbers: np.ndarray) -> np.ndarray:
        return (numbers.clip(low, high) - low) / ((high - low) or 1)

    middles, weights = scaled(histogram.low / 2 + histogram.high / 2), weight(histogram.counts)
    mean = np.average(middles, weights=weights)
    spread = np.sqrt(np.average((middles - mean) ** 2, weights=weights))
    return (scaled(values) - round(mean, 9)) / (round(spread, 9) or 1)


def _hashes(columns: Sequence[np.ndarray], seed: int) -> np.ndarray:
    hashes = np.full(len(columns[0]), seed, dtype=np.uint64)
    for column in columns:
        hashes ^= column.astype(float, copy=False).view(np.uint64)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    return hashes


def _numbers(column: pa.Array) -> np.ndarray:
    values = column.to_numpy(zero_copy_only=False).astype(float) + 0.0
    values[np.isnan(values)] = np.nan  # one spelling of NaN, and of zero, for the hash
    return values


def _codes(column: pa.Array, plan: Plan, real: Profile) -> np.ndarray:
    places = {level: place for place, level in enumerate(real.histograms[plan.name].levels)}
    encoded = column.cast(_level_type(plan)).dictionary_encode(null_encoding="encode")
    found = np.array([places.get(level, -1) for level in encoded.dictionary.to_pylist()], dtype=np.int32)
    return found[encoded.indices.to_numpy()]


def _level_type(plan: Plan) -> pa.DataType:
    return pa.float64() if plan.kind == "number" else pa.string()
