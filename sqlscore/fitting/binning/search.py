"""From a column's histogram to its bins, with the modeller's edits kept exactly."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from sqlscore.errors import SpecError, listed, suggest
from sqlscore.errors import counted as counted_rows
from sqlscore.fitting.binning.woe import with_counts, with_evidence
from sqlscore.fitting.decisions import Decisions
from sqlscore.fitting.histograms.counting import Plan
from sqlscore.fitting.histograms.profile import Profile, typed_value
from sqlscore.model.bins import Bin, Variable, value_text
from sqlscore.model.records import Record
from sqlscore.model.spec import ColumnSpec, Spec
from sqlscore.model.values import LETTERS, MISSING_WORDS
from sqlscore.stats import cuts as cutting
from sqlscore.stats.histogram import BADS, GOODS, ROWS, Histogram, total, weight
from sqlscore.stats.merge import TURN_PENALTY, best_merge
from sqlscore.stats.woe import shrunk_rate
from sqlscore.warehouse.render import UNPARSEABLE

Counted = list[tuple[Bin, np.ndarray]]
RARE_ROWS, RARE_SHARE = 15, 0.005  # a category with fewer rows has too little evidence of its own, and is pooled
MIN_ROWS = 30
MIN_RARE = 6  # a smaller bin stands if it holds this many of the rarer class, which is usually the bads
MIN_SORTED = 3  # of the rarer class, expected in a category that is sorted by its own bad rate
SEARCHED_TURN = 5.0  # log-likelihood that a peak or a valley must add, since its place was searched for too


class Binner(Record, frozen=True):
    plan: Plan
    histogram: Histogram
    spec: Spec
    decisions: Decisions

    @property
    def wanted(self) -> ColumnSpec:
        return self.spec.column(self.plan.name)

    @property
    def is_raw(self) -> bool:
        """Whether the method takes the values as they are, so that bins serve only to count rows."""
        return self.spec.method in ("logit", "fisher") and self.wanted.cuts is None

    @property
    def prior(self) -> tuple[float, float]:
        goods, bads = self.histogram.total[1:] / weight(self.histogram.total) * self.spec.setting("shrinkage")
        return goods, bads

    @property
    def _named(self) -> list[Any]:
        return [level for level in self.histogram.levels if level != self.plan.unseen_level]

    def variable(self) -> Variable:
        """Bins with counts and WOE: ranges or groups, specials, missing, unseen."""
        levels = dict(self.histogram.levels)
        unlisted = levels.pop(self.plan.unseen_level, np.zeros(3))
        specials = self._listed("special", self._special_groups(), levels)
        absent = tuple(value for bin_, counts in specials if not counts[ROWS] for value in bin_.values)
        hand_groups = self._listed("group", self.wanted.groups or (), levels)
        missing = self._missing(levels)
        if self.wanted.closed:
            unlisted = unlisted + total(levels.pop(level) for level in list(levels))
        main, trend = self._groups(levels, hand_groups) if self.plan.categorical else self._ranges()
        counted = self._with_missing(main, [pair for pair in specials if pair[1][ROWS]], missing)
        unseen = Bin(kind="unseen", values=absent, missing=not any(bin_.missing for bin_, _ in counted))
        bins, counts = zip(*counted, (unseen, unlisted), strict=True)

        hand_set = self.wanted.cuts is not None or self.wanted.groups is not None
        kind: Any = self.plan.kind
        variable = Variable(
            name=self.plan.name,
            kind=kind,
            bins=bins,
            trend=trend,
            hand_set=hand_set,
            reason=self.wanted.reason,
            notation=self.plan.notation,
        )
        if unlisted[ROWS] and self.plan.categorical and not self.wanted.closed:
            self._note(f"categories too rare to name score as unseen, in {counted_rows(int(unlisted[ROWS]), 'row')}")
        unused = ["trend", "max_bins", "min_share"] if self.is_raw and not self.plan.categorical else []
        unused += ["indicator", "ideal", "scores"] if self.spec.method != "fisher" else []
        if unused := [key for key in unused if getattr(self.wanted, key) not in (None, "auto")]:
            self._note(f"method {self.spec.method} makes no use of its {' or '.join(unused)}")
        if empty := [bin_.label for bin_, counts in main if not counts[ROWS]]:
            self._note(f"no training row is in {listed(empty)}, whose points so rest on no evidence")
        return with_evidence(with_counts(variable, np.array(counts)), self.spec)

    def _rate(self, counts: np.ndarray) -> float:
        """A bad rate, shrunk as WOE is."""
        goods, bads = counts[1:] / self.histogram.row_weight
        return round(float(shrunk_rate(goods, bads, self.prior)), 10)

    def _note(self, text: str) -> None:
        self.decisions.add_finding(
            "binning", f"{self.plan.name}: {text}{'' if text.endswith('?') else '.'}", self.plan.name
        )

    def _special_groups(self) -> Iterable[Sequence[Any]]:
        """The spec's groups, then each other code alone."""
        groups = self.wanted.special or ()
        grouped = {typed_value(value, self.plan) for group in groups for value in group}
        return [*groups, *([code] for code in self.plan.codes if code != UNPARSEABLE and code not in grouped)]

    def _listed(self, kind: Any, groups: Iterable[Sequence[Any]], levels: dict[Any, np.ndarray]) -> Counted:
        """A bin for each group of values in the spec, which it takes out of `levels`."""
        counted: Counted = []
        taken: set[Any] = set()
        for group in groups:
            values = tuple(typed_value(value, self.plan) for value in group)
            if "" in values or len(taken | set(values)) < len(taken) + len(values):
                raise SpecError(f"Column {self.plan.name!r} lists a blank, or one value twice, in {listed(group)}.")
            taken |= set(values)
            for value in values:
                if kind == "group" and value not in levels:
                    hint = suggest(value_text(value), map(value_text, self._named)).rstrip(".")
                    self._note(f"groups list {value_text(value)!r}, which no training row holds. {hint}")
            counted.append(
                (
                    Bin(kind=kind, values=tuple(LETTERS.get(value, value) for value in values)),
                    total(levels.pop(value, np.zeros(3)) for value in values),
                )
            )
        return counted

    def _missing(self, levels: dict[Any, np.ndarray]) -> tuple[Bin, np.ndarray]:
        """The missing bin, with the words that stand for no value, which it takes out of `levels`."""
        words = [level for level in levels if isinstance(level, str) and level.casefold() in MISSING_WORDS]
        others = [level for level in self._named if level not in words]
        if words and others and all(len(level) == 2 for level in others):  # among country codes, NA is Namibia
            words = [word for word in words if word != "NA"]
        counts = total(levels.pop(word) for word in words)
        if words:
            self._note(f"{listed(words)} in {counts[ROWS]:,.0f} rows counts as missing, unless groups list it")
        return Bin(kind="missing", values=tuple(words), missing=True), counts + self.histogram.missing

    def _with_missing(self, main: Counted, specials: Counted, missing: tuple[Bin, np.ndarray]) -> Counted:
        rule, (missing_bin, counts) = self.wanted.missing, missing
        if rule == "own" or not main or (rule == "nearest" and not counts[ROWS]):
            return main + specials + ([missing] if counts[ROWS] else [])
        counted = main + specials
        rates = np.array([self._rate(sums) for _, sums in main])
        if rule == "riskiest":
            place = int(rates.argmax())
        elif rule == "nearest":
            place = int(np.abs(rates - self._rate(counts)).argmin())
        else:
            value = typed_value(rule, self.plan)
            holders = [index for index, (bin_, _) in enumerate(counted) if value in bin_.values]
            holders += [
                i
                for i, (bin_, _) in enumerate(main)
                if bin_.kind == "range" and (bin_.high is None or value < bin_.high)
            ]
            if not holders:
                raise SpecError(
                    f"Column {self.plan.name!r} has no bin for missing = {rule!r}. "
                    "Give own, riskiest, nearest or a value."
                )
            place = holders[0]
        host, held = counted[place]
        if self.is_raw and host.kind == "range":
            raise SpecError(
                f"Column {self.plan.name!r} is raw under this method, so missing cannot join a range. Give it cuts."
            )
        counted[place] = (host.replace(missing=True, values=host.values + missing_bin.values), held + counts)
        return counted

    def _ranges(self) -> tuple[Counted, Any]:
        histogram, cuts = self.histogram, self.wanted.cuts
        trend = "none"
        if cuts is None:
            if not len(histogram.low):
                return [], trend
            if self.is_raw:
                starts = np.union1d([0], histogram.quantiles(np.arange(1, 10) / 10) + 1)
                starts = (
                    starts[starts < len(histogram.low)] if len(histogram.low) > 10 else np.arange(len(histogram.low))
                )
            else:
                starts, trend = self._merge(histogram.counts, cutting.roundness(histogram), self.wanted.trend)
            cuts = tuple(cutting.cut_before(histogram, start) for start in starts[1:])
        counts = np.zeros((len(cuts) + 1, 3))
        np.add.at(counts, np.searchsorted(cuts, histogram.low, side="right"), histogram.counts)
        if self.wanted.cuts is not None:
            trend = self._hand_trend(counts)
        bins = [Bin(kind="range", low=low, high=high) for low, high in pairwise([None, *cuts, None])]
        return list(zip(bins, counts, strict=True)), trend

    def _groups(self, levels: dict[Any, np.ndarray], hand_groups: Counted) -> tuple[Counted, Any]:
        """The spec's groups, then the best grouping of the other levels."""
        if self.wanted.trend not in ("auto", "none"):
            raise SpecError(f"Column {self.plan.name!r} holds categories, which have no order. Remove its trend.")
        if self.spec.goes_by_evidence:
            frequent = sorted_categories(self.histogram)
        else:
            min_rows = max(RARE_ROWS, RARE_SHARE * self.histogram.total[ROWS])
            frequent = {level for level, counts in levels.items() if counts[ROWS] >= min_rows}
        keeps_all = self.wanted.scores is not None or (self.is_raw and self.wanted.force) or self.wanted.min_share == 0
        rare = [] if keeps_all else [level for level in levels if level not in frequent]
        pools = [[level] for level in sorted(levels.keys() - rare)] + ([rare] if rare else [])
        pooled = [(pool, total(levels[level] for level in pool)) for pool in pools]
        if pooled and not (self.is_raw and (keeps_all or len(pooled) <= self._max_bins)):
            pooled.sort(key=lambda pair: self._rate(pair[1]))
            counts = np.array([sums for _, sums in pooled])
            starts, _ = self._merge(counts, np.zeros(len(counts)), "ascending", len(hand_groups))
            merged = (pooled[start:end] for start, end in pairwise([*starts, len(pooled)]))
            pooled = [([v for pool, _ in run for v in pool], total(sums for _, sums in run)) for run in merged]
        return hand_groups + [(Bin(kind="group", values=tuple(sorted(pool))), sums) for pool, sums in pooled], "none"

    @property
    def _max_bins(self) -> int:
        return self.wanted.max_bins or self.spec.setting("max_bins")

    def _merge(self, counts: np.ndarray, roundness: np.ndarray, trend: str, taken: int = 0) -> tuple[Any, str]:
        """The buckets that start a bin, and the trend that they follow."""
        if taken >= (self.wanted.max_bins or np.inf):
            raise SpecError(
                f"Column {self.plan.name!r} has values outside its groups, and max_bins leaves them no bin."
            )
        if not weight(counts).any():
            return [0], "none"
        rows = self.histogram.total[ROWS]
        asked = self.wanted.min_share if self.wanted.min_share is not None else self.spec.min_share
        min_rows = (
            asked * rows if asked is not None else max(self.spec.setting("min_share") * rows, min(MIN_ROWS, rows / 20))
        )
        prebins = cutting.prebin_starts(counts, roundness, max(cutting.PREBINS, min(self._max_bins, 100)))
        merged = np.add.reduceat(counts, prebins) / self.histogram.row_weight
        max_bins = max(self._max_bins - taken, 1)
        starts, shape = best_merge(
            merged[:, GOODS],
            merged[:, BADS],
            trend=trend,
            min_count=min_rows,
            sizes=None if asked is None else rows * self.histogram.shares(np.add.reduceat(counts, prebins)),
            turn_penalty=SEARCHED_TURN if self.spec.goes_by_evidence else TURN_PENALTY,
            min_rare=MIN_RARE if self.spec.goes_by_evidence and asked is None else np.inf,
            max_bins=max_bins,
            min_gain=self.spec.setting("min_gain"),
            prior=self.prior,
        )
        if len(starts) == 1 and len(prebins) > 1 and not self.plan.categorical and trend not in ("auto", "none"):
            self._note(f"the demanded {trend} trend leaves one bin, since the bad rate does not follow it")
        return prebins[starts], shape

    def _hand_trend(self, counts: np.ndarray) -> str:
        """The trend of hand-set ranges. Cuts overrule a trend or a least share that they break, with a note."""
        filled = counts[weight(counts) > 0]
        signs = np.sign(np.diff(filled[:, BADS] / weight(filled)))
        signs = signs[signs != 0]
        turns = tuple(signs[np.r_[True, np.diff(signs) != 0][: len(signs)]])
        shape = {(1,): "ascending", (-1,): "descending", (1, -1): "peak", (-1, 1): "valley"}.get(turns, "none")
        wanted = self.wanted.trend
        if wanted not in ("auto", "none", shape) and turns and not (len(turns) == 1 and wanted in ("peak", "valley")):
            self._note(f"its cuts are kept, though their bad rates do not follow the {wanted} trend")
        if (weight(counts) < (self.wanted.min_share or 0) * weight(self.histogram.total)).any():
            self._note("its cuts are kept, though a bin is under min_share")
        return shape if wanted == "auto" else wanted


def sorted_categories(histogram: Histogram) -> set[Any]:
    """The categories with enough evidence to be sorted by their own bad rates. The others are pooled."""
    rarer = GOODS if histogram.total[GOODS] < histogram.total[BADS] else BADS
    rate = histogram.total[rarer] / weight(histogram.total)

    def has_evidence(counts: np.ndarray) -> bool:
        held, expected = counts[rarer] / histogram.row_weight, counts[ROWS] * rate
        return held >= max(MIN_RARE, 3 * expected) or (counts[ROWS] >= RARE_ROWS and expected >= MIN_SORTED)

    return {level for level, counts in histogram.levels.items() if has_evidence(counts)}


def binned(counted: Profile, spec: Spec) -> list[Variable]:
    """Every usable column as a variable. Notes go to the profile's decisions."""
    histograms, decisions = counted.histograms, counted.decisions
    return [Binner(plan, histograms[name], spec, decisions).variable() for name, plan in counted.plans.items()]
