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
    goods: Ranked, bads: Ranked, new: Ranked, sizes: Sequence[int], forced: Sequence[int], random: np.random.Generator
) -> list[np.ndarray]:
    """Each variable's votes by rank, as log-odds of bad. The variables in `forced` get one round each at the start.

    A stump predicts bad for the ranks up to its cut. In each round, every variable's cut is chosen on the real rows
    and a fresh draw of new bads. Of these stumps, the one with the least error on the real rows alone gets the vote.
    """
    votes = [np.zeros(size) for size in sizes]
    groups, new_share = (goods, bads, new), new.weight.sum() / (new.weight.sum() + bads.weight.sum())
    weights, bundles = [group.weight.astype(float) for group in groups], _bundles(sizes)
    cells = [[np.ravel_multi_index(group.ranks[bundle], sizes[bundle]) for bundle in bundles] for group in groups]
    shapes = [sizes[bundle] for bundle in bundles]
    for round_number in range(ROUNDS + len(forced)):
        drawn = random.integers(len(new.weight), size=min(len(new.weight), NEW_ROWS_PER_ROUND))
        good_shares = _cumulative_shares(cells[0], weights[0], shapes)
        bad_shares = _cumulative_shares(cells[1], weights[1], shapes)
        new_shares = _cumulative_shares([of_bundle[drawn] for of_bundle in cells[2]], weights[2][drawn], shapes)
        stumps = []
        for index in forced[round_number : round_number + 1] or range(len(sizes)):
            good, bad = good_shares[index], bad_shares[index]
            cut = int((bad + new_share * (new_shares[index] - bad) - good).argmax())
            stumps.append(((1 - bad[cut] + good[cut]) / 2, index, cut))  # the classes weigh the same in every round
        error, index, cut = min(stumps)
        if error < 0.5:
            floor = 0.5 / len(bads.weight)  # a stump that never errs still gets a finite vote
            vote = math.log((1 - error + floor) / (error + floor)) * np.where(np.arange(sizes[index]) <= cut, 1, -1)
            votes[index] += vote
            for group, weight, sign in zip(groups, weights, (1, -1, -1), strict=True):
                weight *= (np.exp(sign * vote / 2) / weight.mean())[group.ranks[index]]
            if error <= 0:
                break
    return votes


def _bundles(sizes: Sequence[int]) -> list[slice]:
    """Runs of variables whose cross-table has at most MAX_CELLS cells, so that one pass over the rows counts a run."""
    starts = [0]
    for end in range(1, len(sizes)):
        if math.prod(sizes[starts[-1] : end + 1]) > MAX_CELLS:
            starts.append(end)
    return [slice(*ends) for ends in pairwise([*starts, len(sizes)])]


def _cumulative_shares(
    cells: Sequence[np.ndarray], weights: np.ndarray, shapes: Sequence[Sequence[int]]
) -> list[np.ndarray]:
    """For each variable, the share of the weight up to each rank. `cells` holds each row's cell in each bundle."""
    sums = []
    for row_cells, shape in zip(cells, shapes, strict=True):
        table = np.bincount(row_cells, weights, math.prod(shape)).reshape(shape)
        sums += [np.einsum(table, range(table.ndim), [axis]).cumsum() for axis in range(table.ndim)]
    return [cumulative / cumulative[-1] for cumulative in sums]
