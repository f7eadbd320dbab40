"""From real-valued terms to integer points."""

import math
from collections.abc import Sequence

import numpy as np

from sqlscore.model.bins import Variable
from sqlscore.model.card import Calibration
from sqlscore.model.spec import Spec
from sqlscore.samples.terms import Term, variables_of


def scaled_points(terms: Sequence[Term], beta: np.ndarray, spec: Spec, decimals: int = 0) -> list[Variable]:
    """Points on the spec's scale, from coefficients of the log-odds of bad, the intercept first."""
    line = Calibration.of(spec.scale)
    units = 10**decimals / line.slope
    return allot(terms, beta[1:] * units, (beta[0] - line.intercept) * units, spec)


def allot(terms: Sequence[Term], factors: np.ndarray, base: float, spec: Spec) -> list[Variable]:
    """Variables whose points add up to base + the sum of factor * term, with the base shared out among them."""
    variables, carried = [], 0.0
    share = base / len(variables_of(terms))
    for variable in variables_of(terms):
        scaled = [(term, factor) for term, factor in zip(terms, factors, strict=True) if term.variable is variable]
        exact = sum(term.values * factor for term, factor in scaled) + share + carried
        knots = [(x, y * factor + share + carried) for term, factor in scaled for x, y in term.curve]
        points = np.floor(exact + 0.5)
        # Carry the mean rounding error into the next variable, so that the mean score stays unbiased.
        carried = float(np.average(exact - points, weights=[bin_.count for bin_ in variable.bins]))
        curve = tuple((float(x), math.floor(y + 0.5)) for x, y in knots)
        variable = variable.with_bins(points=map(int, points)).replace(curve=curve)
        variables.append(with_unseen_rule(variable, spec))
    return variables


def with_unseen_rule(variable: Variable, spec: Spec) -> Variable:
    """Replace the unseen bin's neutral points by those that the spec's `unseen` rule asks for."""
    neutral = variable.points[-1]
    seen = variable.points[:-1] + [points for _, points in variable.curve if spec.clip]
    rules = {"neutral": neutral, "worst": min(neutral, *seen), "missing": variable.points[variable.missing_index]}
    return variable.with_bins(points=[*variable.points[:-1], rules[spec.column(variable.name).unseen]])
