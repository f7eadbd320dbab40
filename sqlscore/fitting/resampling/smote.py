"""The SMOTE family: new bads between real ones. Its members differ in which bads seed them, and toward whom."""

import numpy as np

from sqlscore.errors import SpecError, counted
from sqlscore.fitting.decisions import Decisions
from sqlscore.fitting.histograms.profile import Profile, typed_value
from sqlscore.fitting.resampling.balance import Classes
from sqlscore.fitting.resampling.rows import Rows
from sqlscore.fitting.resampling.space import as_points
from sqlscore.fitting.resampling.transfer import MAX_VALUES, fetch
from sqlscore.model.records import Record
from sqlscore.model.spec import Spec
from sqlscore.model.values import MISSING_WORDS
from sqlscore.stats import synthesis
from sqlscore.stats.cuts import round_edges
from sqlscore.stats.histogram import Histogram
from sqlscore.stats.neighbours import nearest
from sqlscore.stats.twins import among_twins
from sqlscore.threads import mapped

MAX_NEIGHBOURS = 100
MAX_NEW_ROWS = 250_000  # where more are wanted, each weighs more


def resample(real: Profile, classes: Classes, spec: Spec) -> Profile:
    bads_only = spec.resample == "smote"
    rows = fetch(real, spec.resample, classes.bad_rows + classes.good_rows * (not bads_only), spec.seed, bads_only)
    new = synthetic(rows, classes, spec, real.decisions)
    histograms = mapped(lambda name: real.histograms[name] + _counted(new, name), list(real.plans), rows.threads)
    return real.replace(histograms=dict(zip(real.plans, histograms, strict=True)), synthetic=new)


def synthetic(rows: Rows, classes: Classes, spec: Spec, decisions: Decisions) -> Rows:
    """Enough new bads to reach the spec's ratio."""
    if spec.neighbours > MAX_NEIGHBOURS:
        raise SpecError(f"{spec.neighbours:,} neighbours are asked for; the limit is {MAX_NEIGHBOURS}. Lower it.")
    bads = np.flatnonzero(rows.bad)
    if len(bads) <= spec.neighbours:
        used = counted(len(bads) - 1, "neighbour")
        decisions.find(
            "resampling", f"With {counted(len(bads), 'bad')}, {spec.resample} used {used}, not {spec.neighbours}."
        )
    wanted = max(1, round((classes.ratio / spec.ratio - 1) * len(bads)))
    count = min(wanted, MAX_NEW_ROWS, MAX_VALUES // len(rows.values))
    maker = Maker(rows, as_points(rows), bads, spec.neighbours, np.random.default_rng(spec.seed))
    k = min(spec.neighbours, len(bads) - 1)
    circles = np.c_[bads, nearest(maker.points, bads, bads, k, rows.threads)]  # each bad, then its nearest bads

    drawn = None
    if spec.resample in ("borderline-1", "borderline-2", "mwmote"):
        drawn = maker.weighted(count) if spec.resample == "mwmote" else maker.borderline(circles, count, spec.resample)
        if drawn is None:
            decisions.find(
                "resampling",
                f"Judged by {counted(spec.neighbours, 'neighbour')}, no bad is on the border with goods, "
                f"so {spec.resample} drew as smote does.",
            )
    seeds, partners, steps = drawn or maker.plain(circles, count)
    origins = bads[seeds]
    numbers = [name for name, plan in rows.real.plans.items() if not plan.categorical]
    between = mapped(lambda name: _between(rows, name, origins, partners, steps), numbers, rows.threads)
    made = dict(zip(numbers, between, strict=True))
    values = {
        name: made[name]
        if name in made
        else _voted(rows, name, spec, column[origins], synthesis.vote(column[circles], seeds, maker.random))
        for name, column in rows.values.items()
    }
    return Rows(rows.real, np.ones(count, bool), np.full(count, rows.weight[bads].mean() * wanted / count), values)


# Each new row's seed, as a place among the bads; its partner's row; and how far it lies from one toward the other.
Draw = tuple[np.ndarray, np.ndarray, np.ndarray]


class Maker(Record, frozen=True):
    rows: Rows
    points: np.ndarray
    bads: np.ndarray
    neighbours: int
    random: np.random.Generator

    def plain(self, circles: np.ndarray, count: int) -> Draw:
        seeds, size = self._pick(self.rows.weight[self.bads], count), circles.shape[1]
        return seeds, circles[seeds, self.random.integers(min(1, size - 1), size, count)], self.random.random(count)

    def borderline(self, circles: np.ndarray, count: int, kind: str) -> Draw | None:
        from sqlscore.stats.borderline import draw

        seed = int(self.random.integers(2**32))
        seeds, partners, steps = draw(kind, self.rows.bad, circles, self._around(), count, seed)
        if not len(seeds):
            return None
        kept = self._pick(self.rows.weight[self.bads[seeds]], count)  # imbalanced-learn knows no weights
        # Toward a good it multiplies two draws, where Han et al. take one.
        steps = np.where(self.rows.bad[partners], steps, self.random.random(count) / 2)
        return seeds[kept], partners[kept], steps[kept]

    def weighted(self, count: int) -> Draw | None:
        """MWMOTE: the bads that are hardest to learn seed the most, and each stays within its own cluster."""
        sound = self.bads[self.rows.bad[self._around()].any(axis=1)]
        if not len(sound):
            return None
        goods = np.flatnonzero(~self.rows.bad)
        chances = synthesis.border_weights(self.points, sound, goods, self.neighbours, self.rows.threads)
        seeds = self._pick((self.rows.weight * chances)[self.bads], count)
        fellows = synthesis.fellows(synthesis.clusters(self.points[self.bads]), seeds, self.random)
        return seeds, self.bads[fellows], self.random.random(count)

    def _around(self) -> np.ndarray:
        """Each bad's nearest rows of either class."""
        k = min(self.neighbours, len(self.rows) - 1)
        found = nearest(self.points, self.bads, np.arange(len(self.rows)), k, self.rows.threads)
        return among_twins(self.points, self.bads, found, self.random)

    def _pick(self, weights: np.ndarray, count: int) -> np.ndarray:
        """Each place as often as its weight deserves, to within one."""
        reached = weights.cumsum()
        return np.searchsorted(reached / reached[-1], (np.arange(count) + self.random.random()) / count, side="right")


def _voted(rows: Rows, name: str, spec: Spec, own: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """The seed's category stands where it, or the vote, is missing or special. Outvoted, it would seem too safe."""
    special = [typed_value(one, rows.real.plans[name]) for group in spec.column(name).special or () for one in group]
    levels = rows.real.histograms[name].levels
    is_apart = np.array([*(one in special or str(one).casefold() in MISSING_WORDS for one in levels), True])
    return np.where(is_apart[own] | is_apart[votes], own, votes)


def _between(rows: Rows, name: str, seeds: np.ndarray, partners: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Whole numbers stay whole. The seed's value stands where either end, or the result, is missing or special."""
    column, histogram = rows.values[name], rows.real.histograms[name]
    quantities = np.where(rows.is_apart(name, column), np.nan, column)
    start, values = quantities[seeds], quantities[partners]
    with np.errstate(over="ignore"):
        values -= start
        values *= steps
        values += start
    known = np.r_[histogram.low, histogram.high, quantities]
    if not (known > np.floor(known)).any():
        values.round(out=values)
    unchanged = np.flatnonzero(rows.is_apart(name, values))
    values[unchanged] = column[seeds[unchanged]]
    return values


def _counted(new: Rows, name: str) -> Histogram:
    """New bads, in the buckets of the real rows. Those in a gap stay apart, on either side of a round number."""
    real, plan, values = new.real.histograms[name], new.real.plans[name], new.values[name]
    each = np.array([1, 0, new.weight[0]])
    if plan.categorical:
        missing, *counts = np.outer(np.bincount(values + 1, minlength=len(real.levels) + 1), each)
        return real.replace(levels=dict(zip(real.levels, counts, strict=True)), missing=missing)
    levels = {code: (values == code).sum() * each for code in real.levels}
    plain = np.sort(values[~new.is_apart(name, values)])
    edges = np.r_[real.low, np.nextafter(real.high, np.inf), round_edges(real), plan.cuts]
    ends = np.unique(np.r_[0, np.searchsorted(plain, edges), len(plain)])
    low, high = plain[ends[:-1]], plain[ends[1:] - 1]
    return Histogram(low, high, np.outer(np.diff(ends), each), levels, np.isnan(values).sum() * each)
