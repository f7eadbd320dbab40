"""SMOTEBoost (Chawla et al. 2003) with stumps on bins. With two classes, AdaBoost.M2's pseudo-loss is the error."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from sqlscore.model.records import Record

ROUNDS = 200
NEW_ROWS_PER_ROUND = 5000
MAX_CELLS = 4096


class Ranked(Record, frozen=True):
    """Rows whose bins, in each variable, are numbered from the riskiest up."""

    ranks: Sequence[np.ndarray]
    weight: np.ndarray


def boost(
    goods: Ranked, bads: Ranked, new: Ranked, sizes: Sequence[int], first: Sequence[int], random: np.random.Generator
) -> list[np.ndarray]:
    """Each variable's votes by rank, as log-odds of bad. The variables in `first` have the first rounds to themselves.

    A stump calls the ranks up to its cut bad. In each round every variable offers the cut that does best with a fresh
    draw of new bads among the real ones, and the offer that errs least on the real rows alone is taken.
    """
    votes = [np.zeros(size) for size in sizes]
    groups, new_share = (goods, bads, new), new.weight.sum() / (new.weight.sum() + bads.weight.sum())
    weights, bundles = [group.weight.astype(float) for group in groups], _bundles(sizes)
    cells = [[np.ravel_multi_index(group.ranks[own], sizes[own]) for own in bundles] for group in groups]
    shapes = [sizes[own] for own in bundles]
    for turn in range(ROUNDS + len(first)):
        drawn = random.integers(len(new.weight), size=min(len(new.weight), NEW_ROWS_PER_ROUND))
        reached = [_reached(own, weight, shapes) for own, weight in zip(cells[:2], weights, strict=False)]
        reached.append(_reached([own[drawn] for own in cells[2]], weights[2][drawn], shapes))
        offers = []
        for index in first[turn : turn + 1] or range(len(sizes)):
            good, bad, made = (own[index] for own in reached)
            cut = int((bad + new_share * (made - bad) - good).argmax())
            offers.append(((1 - bad[cut] + good[cut]) / 2, index, cut))  # the classes weigh the same in every round
        error, index, cut = min(offers)
        if error < 0.5:
            floor = 0.5 / len(bads.weight)  # a stump that never errs still gets a finite vote
            vote = math.log((1 - error + floor) / (error + floor)) * np.where(np.arange(sizes[index]) <= cut, 1, -1)
            votes[index] += vote
            for group, own, sign in zip(groups, weights, (1, -1, -1), strict=True):
                own *= (np.exp(sign * vote / 2) / own.mean())[group.ranks[index]]
            if error <= 0:
                break
    return votes


def _bundles(sizes: Sequence[int]) -> list[slice]:
    """Runs of variables with few cells between them, so that one pass over the rows counts several."""
    starts = [0]
    for end in range(1, len(sizes)):
        if math.prod(sizes[starts[-1] : end + 1]) > MAX_CELLS:
            starts.append(end)
    return [slice(*ends) for ends in pairwise([*starts, len(sizes)])]


def _reached(cells: Sequence[np.ndarray], weights: np.ndarray, shapes: Sequence[Sequence[int]]) -> list[np.ndarray]:
    """For each variable, the share of the weight up to each rank."""
    sums = []
    for own, shape in zip(cells, shapes, strict=True):
        table = np.bincount(own, weights, math.prod(shape)).reshape(shape)
        sums += [np.einsum(table, range(table.ndim), [axis]).cumsum() for axis in range(table.ndim)]
    return [one / one[-1] for one in sums]
