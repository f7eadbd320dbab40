"""Goods and bads per value, bin or score, summed over a fit's samples."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sqlscore.fitting.sample import Sample
from sqlscore.model.bins import Variable, value_text
from sqlscore.model.card import ScoreCounts
from sqlscore.model.records import Record
from sqlscore.stats.histogram import BADS, GOODS, ROWS, Histogram, as_counts, weight
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.render import STRAY

MOST_LEVELS = 10_000
COLUMNS_A_QUERY = 100
SCANS_A_QUERY = 5  # they run side by side, even on a file of one row group
ROWS_TO_PLAN_A_COLUMN = 1000
HEAVY_SHARE = 0.05  # a bucket with more of the rows, and several values, is counted again more finely
REFINEMENTS = 3


class Plan(Record, frozen=True):
    """How to count one column."""

    name: str
    kind: str
    categorical: bool
    integer: bool = False
    codes: tuple[float, ...] = ()  # each counted apart
    cuts: tuple[float, ...] = ()  # no bucket crosses one
    windows: tuple[tuple[float, float, float, float], ...] = ()  # low, high, origin and step of finer buckets

    @property
    def is_zoned(self) -> bool:
        return bool(self.codes or self.cuts or self.windows)


def count_values(samples: Sequence[Sample], plans: Sequence[Plan]) -> dict[str, Histogram]:
    """A histogram a column, from the training rows: one scan for numbers and one for text, and rarely a finer one."""
    histograms: dict[str, Histogram] = {}
    for numeric in (False, True):
        group = [plan for plan in plans if plan.categorical and (plan.kind == "number") == numeric]
        found = _ask(samples, "fit/count_levels", group, most=MOST_LEVELS + 1)
        histograms |= {plan.name: _levels(found[plan.name]) for plan in group}
    strays = {name for sample in samples for name, column in sample.columns.items() if column.stray}
    group = [
        plan.replace(codes=plan.codes + (STRAY,) * (plan.name in strays)) for plan in plans if not plan.categorical
    ]
    for _ in range(REFINEMENTS + 1):
        found = _ask(samples, "fit/count_numbers", group)
        histograms |= {plan.name: _buckets(plan, found[plan.name]) for plan in group}
        finer = ((plan, _windows(histograms[plan.name])) for plan in group if not plan.cuts)
        group = [plan.replace(windows=windows + plan.windows) for plan, windows in finer if windows]
    return {plan.name: histograms[plan.name] for plan in plans}


def count_bins(sample: Sample, variables: Sequence[Variable], by: Sql | None = None) -> dict[Any, list[np.ndarray]]:
    """For each value of `by` (else under the key 0), each variable's counts by bin, from the training rows."""
    groups: dict[Any, list[np.ndarray]] = defaultdict(lambda: [np.zeros((len(one.bins), 3)) for one in variables])
    for start in range(0, len(variables), COLUMNS_A_QUERY):
        found = sample.ask("fit/count_bins", variables=variables[start : start + COLUMNS_A_QUERY], by=by)
        for (index, group, number, *_), counts in zip(found, as_counts([row[3:] for row in found]), strict=True):
            groups[group][start + int(index)][int(number)] = counts
    return dict(groups)


def with_counts(variable: Variable, counts: np.ndarray) -> Variable:
    rows, goods, bads = counts.T.tolist()
    return variable.with_bins(rows=map(round, rows), goods=goods, bads=bads)


def recount(samples: Sequence[Sample], variables: Sequence[Variable]) -> list[Variable]:
    """The variables with these samples' counts in their bins."""
    counted = [counts for sample in samples for counts in count_bins(sample, variables).values()]
    return [
        with_counts(one, np.sum([counts[index] for counts in counted], axis=0)) for index, one in enumerate(variables)
    ]


def count_scores(sample: Sample, variables: Sequence[Variable], bounds: tuple[int, int] | None) -> np.ndarray:
    """Rows of: held out, total, rows, goods, bads."""
    found = np.array(sample.ask("fit/count_scores", variables=variables, bounds=bounds), dtype=float).reshape(-1, 5)
    return np.c_[found[:, :2], as_counts(found[:, 2:])]


def score_counts(tables: Iterable[np.ndarray], held: bool) -> ScoreCounts | None:
    """One side of count_scores' tables, or None if it has no weight."""
    table = np.concatenate(list(tables))
    table = table[table[:, 0] == held]
    totals, places = np.unique(table[:, 1], return_inverse=True)
    rows, goods, bads = (np.bincount(places, table[:, 2 + column]) for column in (ROWS, GOODS, BADS))
    if not goods.sum() + bads.sum():
        return None
    return ScoreCounts(
        rows=int(rows.sum()), totals=tuple(map(int, totals)), goods=tuple(goods.tolist()), bads=tuple(bads.tolist())
    )


def _ask(samples: Sequence[Sample], template: str, plans: Sequence[Plan], **values: Any) -> dict[str, list[Any]]:
    found = defaultdict(list)
    plans = sorted(plans, key=lambda plan: (plan.integer, plan.is_zoned))  # a scan of like columns is simpler
    for sample in samples:
        columnar = sample.source.engine.dialect["columnar"]
        # A scan of its own is quickest for a long column, but planning it takes longer the wider the table is.
        apart = columnar and sample.rows > ROWS_TO_PLAN_A_COLUMN * len(sample.source.columns)
        width = 1 if apart else 20 if columnar else COLUMNS_A_QUERY
        for batch in _runs(plans, width * (SCANS_A_QUERY if columnar else 1)):
            for row in sample.ask(template, scans=_runs(batch, width), **values):
                found[batch[int(row[0])].name].append(row[1:])
    return found


def _runs(plans: Sequence[Plan], size: int) -> list[Sequence[Plan]]:
    return [plans[start : start + size] for start in range(0, len(plans), size)]


def _levels(rows: list[Any]) -> Histogram:
    levels: dict[Any, np.ndarray] = defaultdict(lambda: np.zeros(3))
    for row, counts in zip(rows, as_counts([row[2:] for row in rows]), strict=True):
        levels[float(row[1]) + 0.0 if isinstance(row[1], int | float) else value_text(row[1] or "")] += counts
    missing = levels.pop("", np.zeros(3))
    most = max((int(row[0]) for row in rows), default=0)
    too_many = most if most > MOST_LEVELS + 1 else len(levels) * (len(levels) > MOST_LEVELS)
    return Histogram(np.empty(0), np.empty(0), np.empty((0, 3)), dict(sorted(levels.items())), missing, too_many)


def _buckets(plan: Plan, rows: list[Any]) -> Histogram:
    table = np.array(rows, dtype=float).reshape(-1, 5)
    table = table[np.argsort(table[:, 0], kind="stable")]
    low, high, counts = table[:, 0] + 0.0, table[:, 1] + 0.0, as_counts(table[:, 2:])
    levels = {code: counts[low == code].sum(axis=0) for code in plan.codes if (low == code).any()}
    missing = counts[~np.isfinite(low)].sum(axis=0)
    plain = np.isfinite(low) & ~np.isin(low, plan.codes)
    low, high, counts = low[plain], high[plain], counts[plain]
    if not len(low):
        return Histogram(low, high, counts, levels, missing)
    # Buckets of different samples may overlap, and then become one.
    starts = np.flatnonzero(np.r_[True, low[1:] > np.maximum.accumulate(high)[:-1]])
    return Histogram(low[starts], np.maximum.reduceat(high, starts), np.add.reduceat(counts, starts), levels, missing)


def _windows(histogram: Histogram) -> tuple[tuple[float, float, float, float], ...]:
    """Finer buckets for the heavy ones: 10 to 100 each, with round edges."""
    heavy = weight(histogram.counts) > HEAVY_SHARE * weight(histogram.total)
    wide = histogram.high - histogram.low > 1e-12 * np.abs(histogram.low) + 1e-200
    windows = []
    for low, high in zip(histogram.low[heavy & wide].tolist(), histogram.high[heavy & wide].tolist(), strict=True):
        exponent = math.floor(math.log10(high - low) + 1e-6) - 1
        origin = float(f"{math.floor(low / 10.0**exponent)}e{exponent}")
        windows.append((low, high, origin, float(f"1e{exponent}")))
    return tuple(windows)
