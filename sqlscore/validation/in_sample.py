"""Whether labelled rows are those that shaped the card, as far as its counts by score and outcome can tell.

Two independent samples differ in each score's goods and bads by sampling error. The same rows do not, so counts that
agree far better than chance allows give them away.
"""

from collections.abc import Mapping, Sequence
from math import inf, log, sqrt

import numpy as np
from scipy.special import gammaln, logsumexp

from sqlscore.model.card import Card
from sqlscore.stats.decisions import shares
from sqlscore.stats.scores import Scores, stored_scores

WHY_NO_STATUS = "they come from rows that the card was fitted on, which flatter it, so they get no status."
MAX_SIZE_RATIO = 1.5
MAX_MISMATCH = 0.25  # mean chi-square per score: about 1 for independent samples, and 0 for the same rows
MAX_CHANCE = 1e-6  # the chance that an independent sample agrees this well must be lower
EXPONENTS = np.geomspace(0.1, 1e6, 30)  # those tried in Chernoff's bound


def in_sample_groups(card: Card, groups: Mapping[str, Scores]) -> list[str]:
    """The leading groups that together make up the development rows, if any do. Later periods may follow them."""
    stored = {name: stored_scores(card, name) for name in card.samples}
    train = stored.get("train, accepts only") or stored.get("train")
    if not train:
        return []
    held = [stored["hold-out"]] if "hold-out" in stored else []
    binned_on = [stored["in-sample"]] if "in-sample" in stored else []
    candidates = [[train], [train, *held, *binned_on], binned_on]
    best, length = inf, 0
    for end in range(1, len(groups) + 1):
        leading = list(groups.values())[:end]
        mismatch = min(_mismatch(leading, candidate) for candidate in candidates)
        # A large hold-out resembles the whole table too, so the match must beat that with the hold-out alone.
        if mismatch <= best and mismatch < _mismatch(leading, held):
            best, length = mismatch, end
    return list(groups)[:length]


def _mismatch(now: Sequence[Scores], before: Sequence[Scores]) -> float:
    """The mean chi-square per score, in the class that agrees less. Infinite unless the rows are much the same."""
    rows, old_rows = (sum(part.labelled_rows for part in parts) for parts in (now, before))
    if max(rows, old_rows) > MAX_SIZE_RATIO * min(rows, old_rows):
        return inf
    totals = np.unique(np.concatenate([part.totals for part in (*now, *before)]))
    sums, old_sums = _summed(now, totals), _summed(before, totals)
    if not (sums.any(axis=1).all() and old_sums.any(axis=1).all()):
        return inf
    if rows == old_rows and np.allclose(sums[:2], old_sums[:2], rtol=1e-9, atol=0):
        return 0.0
    classes = [_as_rows(sums[side], sums[side + 2], old_sums[side]) for side in range(2)]
    statistics = [(counts - old) ** 2 / (counts + old) for counts, old in classes]
    mismatch = max(float(values.mean()) for values in statistics)
    if mismatch > MAX_MISMATCH:
        return inf
    sizes = np.concatenate([counts + old for counts, old in classes])
    return mismatch if _log_chance(np.concatenate(statistics).sum(), sizes) < log(MAX_CHANCE) else inf


def _summed(parts: Sequence[Scores], totals: np.ndarray) -> np.ndarray:
    """At each total: goods, bads, and the squared weights of each."""
    sums = np.zeros((4, len(totals)))
    for part in parts:
        sums[:, np.searchsorted(totals, part.totals)] += [part.goods, part.bads, *part.squares[:2]]
    return sums


def _as_rows(weights: np.ndarray, squares: np.ndarray, old_weights: np.ndarray) -> np.ndarray:
    """One class's effective rows at each score, now and before, scaled to the same total and rounded."""
    row_weights = np.nan_to_num(shares(squares, weights), nan=squares.sum() / weights.sum())
    counts = np.array([weights, old_weights * weights.sum() / old_weights.sum()]) / row_weights
    counts = np.where(counts > 0, np.maximum(counts.round(), 1), 0)
    return counts[:, counts.any(axis=0)]


def _log_chance(statistic: float, sizes: np.ndarray) -> float:
    """Chernoff's bound on the chance of so low a chi-square, if each score's rows fell to either sample at random.

    The chi-square distribution will not do: small counts often agree exactly.
    """
    bounds = EXPONENTS * statistic
    for size, scores in zip(*np.unique(sizes, return_counts=True), strict=True):
        reach = min(size / 2, 3 * sqrt(size))  # six standard deviations
        splits = np.arange(np.ceil(size / 2 - reach), np.floor(size / 2 + reach) + 1)
        log_chances = gammaln(size + 1) - gammaln(splits + 1) - gammaln(size - splits + 1) - size * log(2)
        bounds += scores * logsumexp(log_chances - np.outer(EXPONENTS, (2 * splits - size) ** 2 / size), axis=1)
    return float(bounds.min())
