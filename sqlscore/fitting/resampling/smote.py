"""The SMOTE family: each new bad lies between a real bad, its origin, and a partner."""

import numpy as np

from sqlscore.errors import SpecError, counted
from sqlscore.fitting.decisions import Decisions
from sqlscore.fitting.histograms.profile import Profile, typed_value
from sqlscore.fitting.resampling.balance import Classes
from sqlscore.fitting.resampling.rows import Rows
from sqlscore.fitting.resampling.space import as_points
from sqlscore.fitting.resampling.transfer import MAX_VALUES, as_sample, fetch
from sqlscore.model.spec import Spec
from sqlscore.model.values import MISSING_WORDS
from sqlscore.samples.sample import Sample
from sqlscore.stats import synthesis
from sqlscore.stats.duplicates import among_duplicates
from sqlscore.stats.neighbours import nearest

MAX_NEIGHBOURS = 100
MAX_NEW_ROWS = 250_000  # where more are wanted, each weighs more


def resample(real: Profile, classes: Classes, spec: Spec) -> list[Sample]:
    """The real samples, and one more that holds the new bads."""
    bads_only = spec.resample == "smote"
    row_count = classes.bad_rows if bads_only else classes.bad_rows + classes.good_rows
    rows = fetch(real, str(spec.resample), row_count, spec.seed, bads_only)
    return [*real.samples, as_sample(synthetic(rows, classes, spec, real.decisions))]


def synthetic(rows: Rows, classes: Classes, spec: Spec, decisions: Decisions) -> Rows:
    """Enough new bads to reach the spec's ratio."""
    if spec.neighbours > MAX_NEIGHBOURS:
        raise SpecError(f"{spec.neighbours:,} neighbours are asked for; the limit is {MAX_NEIGHBOURS}. Lower it.")
    bads = int(rows.bad.sum())
    if bads <= spec.neighbours:
        used = counted(bads - 1, "neighbour")
        decisions.add_finding(
            "resampling", f"With {counted(bads, 'bad')}, {spec.resample} used {used}, not {spec.neighbours}."
        )
    wanted = max(1, round((classes.ratio / spec.ratio - 1) * bads))
    count = min(wanted, MAX_NEW_ROWS, MAX_VALUES // len(rows.values))

    if spec.resample in ("borderline-1", "borderline-2"):
        from sqlscore.fitting.resampling.imbalanced_learn import borderline

        new = borderline(rows, count, spec)
    else:
        new = _mwmote(rows, count, spec) if spec.resample == "mwmote" else _smote(rows, count, spec)
    if new is None:
        decisions.add_finding(
            "resampling",
            f"Judged by {counted(spec.neighbours, 'neighbour')}, no bad is on the border with goods, "
            f"so {spec.resample} drew as smote does.",
        )
        new = _smote(rows, count, spec)
    mean_weight = rows.weight[rows.bad].mean() * wanted / count
    return new.replace(weight=new.weight / new.weight.mean() * mean_weight)


def _smote(rows: Rows, count: int, spec: Spec) -> Rows:
    """Chawla et al.'s SMOTE: every bad is an origin, and its partner is one of its nearest bads."""
    bads, random = rows[rows.bad], np.random.default_rng(spec.seed)
    neighbours = _with_neighbours(as_points(bads), spec.neighbours)
    origins, size = _systematic_sample(bads.weight, count, random), neighbours.shape[1]
    partners = neighbours[origins, random.integers(min(1, size - 1), size, count)]  # a lone bad is its own partner
    return _new_bads(bads, origins, partners, neighbours, spec, random)


def _mwmote(rows: Rows, count: int, spec: Spec) -> Rows | None:
    """Barua et al.'s MWMOTE: bads close to many goods are origins most often, and a partner is from the same cluster.

    A bad with only goods for neighbours is noise. If every bad is, the result is None.
    """
    points, random = as_points(rows), np.random.default_rng(spec.seed)
    bads, goods = np.flatnonzero(rows.bad), np.flatnonzero(~rows.bad)
    of_either_class = nearest(points, bads, np.arange(len(rows)), min(spec.neighbours, len(rows) - 1))
    not_noise = bads[rows.bad[among_duplicates(points, bads, of_either_class, random)].any(axis=1)]
    if not len(not_noise):
        return None
    chances = synthesis.border_weights(points, not_noise, goods, spec.neighbours)
    origins = _systematic_sample((rows.weight * chances)[bads], count, random)
    partners = synthesis.cluster_members(synthesis.clusters(points[bads]), origins, random)
    return _new_bads(rows[bads], origins, partners, _with_neighbours(points[bads], spec.neighbours), spec, random)


def _with_neighbours(points: np.ndarray, k: int) -> np.ndarray:
    """For each point, its own row number and then those of its k nearest."""
    numbers = np.arange(len(points))
    return np.c_[numbers, nearest(points, numbers, numbers, min(k, len(points) - 1))]


def _systematic_sample(weights: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """`count` row numbers, in which each row appears in proportion to its weight, to within one."""
    cumulative = weights.cumsum()
    return np.searchsorted(cumulative / cumulative[-1], (np.arange(count) + random.random()) / count, side="right")


def _new_bads(
    bads: Rows,
    origins: np.ndarray,
    partners: np.ndarray,
    neighbours: np.ndarray,
    spec: Spec,
    random: np.random.Generator,
) -> Rows:
    """Numbers lie a random step from origin to partner. The origin and its neighbours vote on categories."""
    steps, values = random.random(len(origins)), {}
    for name, column in bads.values.items():
        if bads.real.plans[name].categorical:
            values[name] = _voted(
                bads, name, spec, column[origins], synthesis.vote(column[neighbours], origins, random)
            )
        else:
            values[name] = _interpolated(bads, name, origins, partners, steps)
    return Rows(bads.real, np.ones(len(origins), bool), np.ones(len(origins)), values)


def _voted(rows: Rows, name: str, spec: Spec, of_origins: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """The vote, unless it or the origin's category is missing or special.

    Such a category is usually outvoted, so it would have too few new bads and look safer than it is.
    """
    plan, levels = rows.real.plans[name], rows.real.histograms[name].levels
    special = [typed_value(value, plan) for group in spec.column(name).special or () for value in group]
    is_exempt = np.array([*(level in special or str(level).casefold() in MISSING_WORDS for level in levels), True])
    return np.where(is_exempt[of_origins] | is_exempt[votes], of_origins, votes)


def _interpolated(rows: Rows, name: str, origins: np.ndarray, partners: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Whole numbers stay whole. The origin's value is kept where either end, or the result, is missing or special."""
    column = rows.values[name]
    quantities = np.where(rows.is_missing_or_special(name, column), np.nan, column)
    with np.errstate(over="ignore"):
        values = quantities[origins] + steps * (quantities[partners] - quantities[origins])
    if rows.is_integer(name):
        values = values.round()
    return np.where(rows.is_missing_or_special(name, values), column[origins], values)
