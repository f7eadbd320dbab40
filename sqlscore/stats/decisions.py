"""What a cut-off does: whom it approves, and how often it is wrong."""

from math import nan, sqrt

import numpy as np


def confusion(
    goods_declined: float, bads_declined: float, goods_approved: float, bads_approved: float, beta: float = 1.0
) -> dict[str, float]:
    """The rates of a confusion matrix. A positive is a declined row, and is true if the row is bad.

    `beta` says how many times more recall counts than precision in `f_beta`. A rate of no rows is NaN.
    """
    goods, bads = goods_declined + goods_approved, bads_declined + bads_approved
    tpr, tnr = share(bads_declined, bads), share(goods_approved, goods)

    def f_score(beta: float) -> float:
        true_positives = (1 + beta**2) * bads_declined
        return share(true_positives, true_positives + beta**2 * bads_approved + goods_declined)

    return {
        "tpr": tpr,
        "fnr": share(bads_approved, bads),
        "fpr": share(goods_declined, goods),
        "tnr": tnr,
        "precision": share(bads_declined, bads_declined + goods_declined),
        "recall": tpr,
        "f1": f_score(1),
        "f_beta": f_score(beta),
        "accuracy": share(bads_declined + goods_approved, goods + bads),
        "balanced_accuracy": (tpr + tnr) / 2,
    }


def approval_ratio(approved: float, count: float, best_approved: float, best_count: float) -> tuple[float, float]:
    """A group's approval rate over the reference group's, and the standard error of its logarithm. Counts are rows."""
    ratio = share(share(approved, count), share(best_approved, best_count))
    variance = share(1, approved) - share(1, count) + share(1, best_approved) - share(1, best_count)
    return ratio, sqrt(abs(variance))


def share(part: float, whole: float) -> float:
    return float(part / whole) if whole else nan


def shares(parts: np.ndarray, wholes: np.ndarray | float) -> np.ndarray:
    return parts / np.where(wholes, wholes, nan)


def from_each_up(counts: np.ndarray) -> np.ndarray:
    """For each rising score, the count at or above it; then 0, for a cut-off above them all."""
    return np.r_[counts[::-1].cumsum()[::-1], 0]
