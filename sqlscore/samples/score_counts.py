"""Goods and bads by score, from the scoring SQL."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from sqlscore.model.bins import Variable
from sqlscore.model.card import ScoreCounts
from sqlscore.samples.sample import Sample
from sqlscore.samples.terms import Bounds, Scorer
from sqlscore.stats.histogram import as_counts
from sqlscore.stats.ranking import summed
from sqlscore.warehouse.engine import Column


def count_scores(
    samples: Sequence[Sample], variables: Sequence[Variable], bounds: Bounds = None
) -> dict[str, ScoreCounts]:
    """The counts of each side of the split that has any weight. Samples after the first hold inferred rejects."""
    tables = [_count(sample, [(variables, bounds)]) for sample in samples]
    sides = {"train": _side(tables, held=False), "hold-out": _side(tables, held=True)}
    if len(tables) > 1:
        sides["train, accepts only"] = _side(tables[:1], held=False)
    return {name: counts for name, counts in sides.items() if counts}


def count_pairs(sample: Sample, scorers: Sequence[Scorer], inputs: Sequence[Column]) -> np.ndarray:
    """Rows of: each scorer's total, rows, goods, bads. `inputs` holds their variables' columns, in order."""
    # Two cards may read one column in different ways, so their variables are renamed by position.
    positions = map(str, count())
    scorers = [([variable.replace(name=next(positions)) for variable in card], bounds) for card, bounds in scorers]
    names = [variable.name for card, _ in scorers for variable in card]
    return _count(sample.replace(columns=dict(zip(names, inputs, strict=True))), scorers)[:, 1:]


def _count(sample: Sample, scorers: Sequence[Scorer]) -> np.ndarray:
    """Rows of: held out, each scorer's total, rows, goods, bads."""
    variables = [variable for card, _ in scorers for variable in card]
    table = sample.numbers("fit/count_scores", variables=variables, scorers=scorers).reshape(-1, len(scorers) + 4)
    return np.c_[table[:, :-3], as_counts(table[:, -3:])]


def _side(tables: Sequence[np.ndarray], held: bool) -> ScoreCounts | None:
    table = np.concatenate(tables)
    _, totals, *counts = table[table[:, 0] == held].T
    if not np.any(counts[1:]):
        return None
    totals, rows, goods, bads = summed([totals], counts).T
    whole = tuple(totals.astype(np.int64).tolist())
    return ScoreCounts(rows=int(rows.sum()), totals=whole, goods=tuple(goods.tolist()), bads=tuple(bads.tolist()))
