"""Logistic regression from sums over rows, wherever those are computed. Index 0 is the intercept."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from sqlscore.model.records import Record

MAX_STEPS = 40
FARTHEST = 30  # log-odds are held within this, so that no probability is exactly 0 or 1


class Sums(Record, frozen=True):
    likelihood: float  # the log-likelihood
    gradient: np.ndarray
    hessian: np.ndarray

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(self.likelihood + other.likelihood, self.gradient + other.gradient, self.hessian + other.hessian)

    def __truediv__(self, divisor: float) -> "Sums":
        return Sums(self.likelihood / divisor, self.gradient / divisor, self.hessian / divisor)

    def of(self, kept: Sequence[int]) -> "Sums":
        return Sums(self.likelihood, self.gradient[kept], self.hessian[np.ix_(kept, kept)])


class Logit(Record, frozen=True, dict=True):
    """Coefficients, with their Fisher information matrix."""

    beta: np.ndarray
    information: np.ndarray
    converged: bool = True

    @cached_property
    def covariance(self) -> np.ndarray:
        return np.linalg.inv(self.information)

    @property
    def std_errors(self) -> np.ndarray:
        return np.sqrt(np.abs(self.covariance.diagonal()))

    @property
    def wald(self) -> np.ndarray:
        return (self.beta / self.std_errors) ** 2

    def of(self, kept: Sequence[int]) -> "Logit":
        """The fit on fewer terms, from the quadratic approximation of the likelihood. No row is read."""
        information = self.information[np.ix_(kept, kept)]
        return Logit(np.linalg.solve(information, self.information[kept] @ self.beta), information)


def p_value(wald: float) -> float:
    return math.erfc(math.sqrt(wald / 2))


def probability(log_odds: np.ndarray, farthest: float = FARTHEST) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds.clip(-farthest, farthest)))


def residuals(log_odds: np.ndarray, bad: np.ndarray, weight: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The log-likelihood, and what each row adds to the gradient and to the Hessian."""
    p = probability(log_odds)
    return float(weight.dot(np.log(np.abs(1 - bad - p)))), weight * (bad - p), weight * p * (1 - p)


def row_sums(x: np.ndarray, bad: np.ndarray, weight: np.ndarray, beta: np.ndarray | None) -> Sums:
    """The log-likelihood, gradient and Hessian at `beta`. x has a row for each term, and is overwritten.

    Without `beta` it gives moments instead: the sums of x over the bads as the gradient, and the cross-products of x as
    the Hessian.
    """
    # Unlike @ with a small result, dot lets other threads run meanwhile.
    if beta is None:
        likelihood, residual, variance = 0.0, weight * bad, weight
    else:
        likelihood, residual, variance = residuals(beta.dot(x), bad, weight)
    gradient = x.dot(residual)
    x *= np.sqrt(variance)
    return Sums(likelihood, gradient, x.dot(x.T))


def first_guess(moments: Sums, penalty: np.ndarray) -> Logit:
    """Starting coefficients from moments alone, with an information matrix for their Wald statistics.

    It takes Newton's first step from the overall bad rate, and lengthens it, since that step falls short.
    """
    means = moments.hessian[0] / moments.hessian[0, 0]
    rate = moments.gradient[0] / moments.hessian[0, 0]
    information = moments.hessian * rate * (1 - rate) + np.diag(penalty)
    beta = np.linalg.solve(information, moments.gradient - rate * moments.hessian[0])
    variance = beta @ moments.hessian @ beta / moments.hessian[0, 0] - (beta @ means) ** 2
    # Where the classes are about even, the discriminant is a better guess: the same step over 1 - R².
    evenness = (4 * rate * (1 - rate)) ** 4
    stretch = 1 / (1 - min(evenness * rate * (1 - rate) * variance, 0.5))
    beta *= stretch
    # Variance in the log-odds pulls the mean probability toward one half; the intercept makes up for it.
    beta[0] += math.log(rate / (1 - rate)) - (0.5 - rate) * min(variance * stretch**2, 4)
    return Logit(beta, information / stretch**2)


def newton(
    sums: Callable[[np.ndarray], Sums], beta: np.ndarray, penalty: np.ndarray, tolerance: np.ndarray | float
) -> Logit:
    """Maximise the log-likelihood minus penalty * beta² / 2. It ends by taking a step that is within `tolerance`."""
    best_objective, before = -np.inf, np.zeros_like(beta)
    information = np.eye(len(beta))
    for _ in range(MAX_STEPS):
        current = sums(beta)
        objective = current.likelihood - penalty @ beta**2 / 2
        if objective < best_objective - 1e-9 * abs(best_objective):
            beta = (beta + before) / 2
            continue
        information = current.hessian + np.diag(penalty + 1e-12)
        step = np.linalg.solve(information, current.gradient - penalty * beta)
        longest = np.abs(step).max()
        if (np.abs(step) <= tolerance).all():
            return Logit(beta + step, information)
        best_objective, before, beta = objective, beta, beta + step * min(1, 5 / longest)
    return Logit(before, information, converged=False)


def fit_line(scores: np.ndarray, goods: np.ndarray, bads: np.ndarray) -> tuple[float, float]:
    """The intercept and slope of the log-odds of bad on a score, from counts at each score."""
    counts = goods + bads
    centre = np.average(scores, weights=counts)
    std_dev = np.sqrt(np.average((scores - centre) ** 2, weights=counts)) or 1.0
    shares = np.array([goods, bads]) / counts.sum()
    bad, places = shares.nonzero()
    x, weight = np.array([np.ones(len(places)), (scores[places] - centre) / std_dev]), shares[bad, places]
    # The slight penalty keeps the slope finite where the score separates the classes perfectly.
    beta = newton(lambda beta: row_sums(x.copy(), bad, weight, beta), np.zeros(2), np.array([0, 1e-7]), 1e-9).beta
    return float(beta[0] - beta[1] * centre / std_dev), float(beta[1] / std_dev)


def shift_to_mean(log_odds: np.ndarray, weights: np.ndarray, mean: float) -> float:
    """What to add to all log-odds so that their probabilities average `mean`."""
    low, high = -FARTHEST - log_odds.max(), FARTHEST - log_odds.min()
    for _ in range(70):
        middle = (low + high) / 2
        low, high = (
            (middle, high) if np.average(probability(log_odds + middle), weights=weights) < mean else (low, middle)
        )
    return float(middle)
