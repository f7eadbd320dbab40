"""SMOTEBoost (Chawla et al. 2003) with stumps on bins. With two classes, AdaBoost.M2's pseudo-loss is the error."""

import math
from collections.abc import Sequence

import numpy as np

from sqlscore.model.records import Record

ROUNDS = 200
NEW_ROWS_A_ROUND = 5000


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
    weights = [group.weight.astype(float) for group in groups]
    for turn in range(ROUNDS + len(first)):
        drawn = random.integers(len(new.weight), size=min(len(new.weight), NEW_ROWS_A_ROUND))
        offers = []
        for index in first[turn : turn + 1] or range(len(sizes)):
            good = _reached(goods.ranks[index], weights[0], sizes[index])
            bad = _reached(bads.ranks[index], weights[1], sizes[index])
            made = _reached(new.ranks[index][drawn], weights[2][drawn], sizes[index])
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


def _reached(ranks: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    reached = np.bincount(ranks, weights, size).cumsum()
    return reached / reached[-1]
