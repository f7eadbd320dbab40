"""Statistics from the sums that `row_sums` gives without coefficients: correlation, VIF, Fisher's direction."""

import numpy as np

from sqlscore.stats.logit import Sums


def means(moments: Sums) -> np.ndarray:
    return moments.hessian[0, 1:] / moments.hessian[0, 0]


def scatter(moments: Sums) -> np.ndarray:
    return moments.hessian[1:, 1:] - np.outer(moments.hessian[0, 1:], means(moments))


def is_constant(moments: Sums) -> np.ndarray:
    return scatter(moments).diagonal() <= 1e-10 * moments.hessian.diagonal()[1:]


def correlation(moments: Sums) -> np.ndarray:
    spread = np.sqrt(np.where(is_constant(moments), np.inf, scatter(moments).diagonal()))
    # Rounded, so that the order in which an engine added rows cannot break a tie.
    return np.round(scatter(moments) / np.outer(spread, spread), 10).clip(-1, 1)


def variance_inflation(correlations: np.ndarray) -> np.ndarray:
    """Each term's VIF. It is huge, but finite, for a term that is collinear with others."""
    return np.linalg.inv(correlations + 1e-8 * np.eye(len(correlations))).diagonal()


def fisher_direction(moments: Sums) -> np.ndarray:
    """The pooled within-class scatter's inverse, times the goods' means minus the bads'."""
    total, bads = moments.hessian[0, 0], moments.gradient[0]
    gap = (moments.hessian[0, 1:] - moments.gradient[1:]) / (total - bads) - moments.gradient[1:] / bads
    # Total scatter gives the same direction as the within-class one, and stays invertible under separation.
    return np.linalg.solve(scatter(moments), gap)
