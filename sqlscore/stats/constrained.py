"""A penalised likelihood maximised under sign constraints, from its gradients and a first guess at its Hessian."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls

from sqlscore.errors import log

MAX_PASSES = 200
LONGEST_STEP = 1.5


def maximise(
    evaluate: Callable[[np.ndarray], tuple[float, np.ndarray]],
    start: np.ndarray,
    hessian: np.ndarray,
    penalty: np.ndarray,
    signs: np.ndarray,
    tolerance: float,
) -> np.ndarray:
    """BFGS, where each step solves the constrained quadratic. `evaluate` gives the log-likelihood and its gradient.

    x * signs stays at 0 or above, as it is at the start. It stops when a step's predicted gain is below `tolerance`.
    """
    x, (likelihood, gradient) = start, evaluate(start)
    for _ in range(MAX_PASSES):
        step = best_within_signs(hessian + penalty, gradient + hessian @ x, signs) - x
        if step @ (gradient - penalty @ x) - step @ (hessian + penalty) @ step / 2 < tolerance:
            return x + step
        step *= min(1, LONGEST_STEP / np.abs(step).max())
        new_likelihood, new_gradient = evaluate(x + step)
        # Update the Hessian even if the step is then rejected, so that the next step from here is shorter.
        observed, predicted = gradient - new_gradient, hessian @ step
        if step @ observed > 1e-12 and step @ predicted > 1e-12:
            hessian = (
                hessian
                + np.outer(observed, observed) / (step @ observed)
                - np.outer(predicted, predicted) / (step @ predicted)
            )
        if new_likelihood - likelihood > step @ penalty @ (x + step / 2):
            x, likelihood, gradient = x + step, new_likelihood, new_gradient
    log.warning("The points were still improving after %d passes.", MAX_PASSES)
    return x


def best_within_signs(hessian: np.ndarray, slope: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """The x that maximises slope·x - x·hessian·x / 2 with x * signs >= 0. A sign of 0 leaves its x free."""
    order, free = np.argsort(signs != 0, kind="stable"), int((signs == 0).sum())
    flips = np.where(signs == 0, 1, signs)[order]
    root = cholesky(hessian[np.ix_(order, order)] * np.outer(flips, flips) + 1e-6 * np.eye(len(signs)))
    goal = solve_triangular(root, slope[order] * flips, trans="T")
    bound = nnls(root[free:, free:], goal[free:], maxiter=30 * len(signs))[0] if free < len(signs) else np.empty(0)
    x = np.empty(len(signs))
    x[order] = np.r_[solve_triangular(root[:free, :free], goal[:free] - root[:free, free:] @ bound), bound] * flips
    return x
