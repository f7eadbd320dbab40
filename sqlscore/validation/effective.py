"""The effective rows behind a weighted bad rate or approval rate, so that a binomial test has the right variance."""

import numpy as np

from sqlscore.stats.calibration import row_weight
from sqlscore.stats.decisions import share, shares
from sqlscore.stats.scores import Scores
from sqlscore.stats.stability import banded

MIN_VARIANCE = 1e-100  # so that a band whose PD rounds to 0 or 1 still has rows


def class_weights(scores: Scores, cuts: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The weight of one effective good, and of one effective bad, in each band from the lowest up."""
    sums = (scores.goods, scores.bads, *scores.squares[:2])
    goods, bads, good_squares, bad_squares = (banded(scores.totals, values, cuts) for values in sums)
    good, bad = shares(good_squares, goods), shares(bad_squares, bads)
    # A band's few bads say little about what a bad there weighs. So a bad is taken to weigh at least what the band's
    # goods do, times the ratio between the two classes over all bands.
    mixed = (goods > 0) & (bads > 0)
    ratio = bad_squares[mixed].sum() / (bads[mixed] @ good[mixed]) if mixed.any() else 1.0
    return np.where(goods > 0, good, bad / ratio), np.fmax(bad, good * ratio)


def rows_per_weight(scores: Scores, cuts: tuple[int, ...]) -> np.ndarray:
    """Each band's effective rows per unit of weight, at its PD or else its bad rate. An empty band has 0."""
    labelled = scores.goods + scores.bads
    if np.isnan(scores.pds).any():
        rates = shares(banded(scores.totals, scores.bads, cuts), banded(scores.totals, labelled, cuts))
    else:  # each score's PD counts by what it adds to the band's variance
        variances = labelled * np.maximum(scores.pds * (1 - scores.pds), MIN_VARIANCE)
        rates = shares(banded(scores.totals, variances * scores.pds, cuts), banded(scores.totals, variances, cuts))
    return np.nan_to_num(1 / row_weight(*class_weights(scores, cuts), rates))


def approval_rows(scores: Scores, approved: np.ndarray) -> float:
    """The effective rows behind an approval rate. `approved` marks the totals that pass."""
    squares = scores.squares.sum(axis=0)
    declined_weight, approved_weight = (
        share(squares[side].sum(), scores.weights[side].sum()) for side in (~approved, approved)
    )
    rate = scores.weights[approved].sum() / scores.weight
    rows = scores.weight / row_weight(declined_weight, approved_weight, rate)
    return scores.effective_rows if np.isnan(rows) else float(rows)
