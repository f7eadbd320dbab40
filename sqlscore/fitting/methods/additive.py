"""Every bin's points fitted jointly: smoothed, and held to each variable's trend.

The logit on WOE chooses the variables. The unknowns are then the intercept and an effect for each bin, written for
ranges as steps from the bin before, so that a trend is a sign on each step.
"""

import numpy as np
from scipy.linalg import block_diag

from sqlscore.errors import log
from sqlscore.fitting.estimation.regression import Regression
from sqlscore.fitting.estimation.training import Fitted, Training
from sqlscore.fitting.methods.woe import woe_regression
from sqlscore.fitting.scaling.points import scaled_points
from sqlscore.model.bins import Variable
from sqlscore.model.card import INTERCEPT, Estimate
from sqlscore.model.spec import Spec
from sqlscore.samples.terms import Term
from sqlscore.stats.constrained import maximise
from sqlscore.stats.logit import Sums
from sqlscore.stats.moments import correlation

GROUP_RIDGE = 10  # times the ridge: a group has no neighbour to be smoothed toward
WOE_RIDGE = 5  # times the ridge and the term's penalty: caps the penalty on effects proportional to the WOE
FLAT = 0.01  # an effect whose standard deviation, in log-odds, is under this


def fit(training: Training) -> Fitted:
    spec, regression = training.spec, woe_regression(training, signed=False)
    log.info("Fitting each bin's points")
    intercept, effects = _joint_fit(regression, spec)
    terms, estimates = [], []
    for woe, effect in zip(regression.terms, effects, strict=True):
        goods, counts = np.array([(bin_.goods, bin_.count) for bin_ in woe.variable.bins]).T
        mean = np.average(effect, weights=counts)
        is_flat = np.average((effect - mean) ** 2, weights=counts) < FLAT**2
        if is_flat and regression.is_forced(woe):
            message = f"{woe.name} has flat points: under its trend it adds nothing to the other variables."
            training.decisions.add_finding("flat-points", message, woe.name)
        elif is_flat:
            training.decisions.drop(woe.name, "flat points: under its trend it adds nothing to the other variables")
            intercept += mean
            continue
        # The effect at the average odds, which is what a WOE of 0 means. Empty and unseen bins get it.
        neutral = np.log(np.average(np.exp(effect), weights=goods))
        known = [bin_.kind == "range" or (bin_.count > 0 and bin_.kind != "unseen") for bin_ in woe.variable.bins]
        intercept += neutral
        terms.append(Term(woe.name, woe.variable, np.where(known, effect - neutral, 0)))
        spread = np.cov(woe.values, effect, aweights=counts, bias=True)
        estimates.append(Estimate(term=woe.name, variable=woe.name, coefficient=float(spread[0, 1] / spread[0, 0])))
    if not terms:
        raise training.decisions.nothing_left()
    beta = training.with_weighted_intercept(terms, np.r_[intercept, np.ones(len(terms))])
    fitted = (Estimate(term=INTERCEPT, coefficient=float(beta[0])), *estimates)
    return Fitted(scaled_points(terms, beta, spec), fitted)


def _joint_fit(regression: Regression, spec: Spec) -> tuple[float, list[np.ndarray]]:
    terms, design = regression.terms, regression.design
    ends = np.cumsum([1, *(len(term.values) for term in terms)])
    summing = block_diag(1, *(_summing(term.variable) for term in terms))
    signs = np.concatenate([[0], *(_signs(term.variable) for term in terms)])
    penalty = block_diag(0, *(_penalty(term, spec) for term in terms))

    def split(steps: np.ndarray) -> tuple[float, list[np.ndarray]]:
        intercept, *effects = np.split(summing @ steps, ends[:-1])
        return float(intercept[0]), effects

    def sums(steps: np.ndarray) -> Sums:
        intercept, effects = split(steps)
        return design.bin_sums(
            [Term(t.name, t.variable, effect) for t, effect in zip(terms, effects, strict=True)], intercept
        )

    def evaluate(steps: np.ndarray) -> tuple[float, np.ndarray]:
        at = first if steps is start else sums(steps)
        return at.likelihood, summing.T @ at.gradient

    beta = regression.logit.beta
    start = np.linalg.solve(
        summing, np.concatenate([beta[:1], *(t.values * b for t, b in zip(terms, beta[1:], strict=True))])
    )
    start[start * signs < 0] = 0
    first = sums(start)
    hessian = summing.T @ _hessian(regression, np.split(first.hessian, ends[:-1])[1:]) @ summing
    return split(maximise(evaluate, start, hessian, summing.T @ penalty @ summing, signs, 0.01 + 1e-6 * design.rows))


def _ranges(variable: Variable) -> int:
    return len(variable.cuts) + 1 if variable.has_ranges else 0


def _summing(variable: Variable) -> np.ndarray:
    """The matrix that turns a variable's steps into its effects."""
    ranges = _ranges(variable)
    return block_diag(np.tri(ranges), np.eye(len(variable.bins) - ranges))


def _signs(variable: Variable) -> np.ndarray:
    """The way in which risk may move into each range from the one before; 0 for either."""
    ranges, signs = _ranges(variable), np.zeros(len(variable.bins))
    if ranges and variable.trend != "none":
        first = 1 if variable.trend in ("ascending", "peak") else -1
        risks = [-first * bin_.woe for bin_ in variable.bins[:ranges]]
        turn = int(np.argmax(risks)) if variable.trend in ("peak", "valley") else ranges
        signs[1:ranges] = np.where(np.arange(1, ranges) <= turn, first, -first)
    return signs


def _penalty(term: Term, spec: Spec) -> np.ndarray:
    """A ridge on each effect and a penalty on each step, both eased along the variable's own WOE."""
    ranges, ridge, size = _ranges(term.variable), max(spec.setting("ridge"), 1e-3), len(term.values)
    steps = np.diff(np.eye(size)[:ranges], axis=0)
    penalty = ridge * (1 if ranges else GROUP_RIDGE) * np.eye(size) + spec.smoothing * steps.T @ steps
    along = penalty @ term.values
    return penalty - np.outer(along, along) / (term.values @ along + WOE_RIDGE * ridge * term.penalty)


def _hessian(regression: Regression, masses: list[np.ndarray]) -> np.ndarray:
    """A guess that needs no counts by pairs of bins: exact within a variable, and through their WOE between two."""
    total = masses[0].sum()
    shapes, within = [], []
    for term, mass in zip(regression.terms, masses, strict=True):
        centred = term.values - mass @ term.values / total
        shapes.append(mass * centred / np.sqrt(mass @ centred**2 + 1e-300))
        within.append(np.diag(mass) - np.outer(mass, mass) / total - np.outer(shapes[-1], shapes[-1]))
    between, level = block_diag(*shapes), np.concatenate([[total], *masses])
    linked = between.T @ correlation(regression.moments) @ between
    return np.outer(level, level) / total + block_diag(0, block_diag(*within) + linked)
