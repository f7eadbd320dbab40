"""The logit on each variable's weight of evidence."""

from collections.abc import Sequence

import numpy as np

from sqlscore.fitting.methods import Fitted, Training
from sqlscore.fitting.points import scaled_points
from sqlscore.fitting.regression import Regression, estimates
from sqlscore.fitting.terms import Term
from sqlscore.model.bins import Variable
from sqlscore.model.findings import WRONG_SIGN

MOST_COUNTED = 6  # a larger group is mostly rare categories, pooled unsorted


def fit(training: Training) -> Fitted:
    spec, regression = training.spec, woe_regression(training, signed=True)
    terms, logit = regression.terms, regression.logit
    for term, beta in zip(terms, logit.beta[1:], strict=True):
        if beta > 0:
            training.screening.note(f"{term.name}: forced in with {WRONG_SIGN}, so its riskier bins earn more points.")
    return Fitted(scaled_points(terms, logit.beta, spec), estimates(terms, logit), regression.design)


def woe_regression(training: Training, signed: bool) -> Regression:
    spec, terms = training.spec, woe_terms(training.variables)
    regression = Regression(training, terms)
    regression.screen(spec.setting("max_correlation"), spec.max_vif)
    regression.select(signed)
    return regression


def woe_terms(variables: Sequence[Variable]) -> list[Term]:
    return [Term(v.name, v, np.array([one.woe for one in v.bins]), freedom=_freedom(v)) for v in variables]


def _freedom(variable: Variable) -> int:
    """WOE flatters a variable on its own training rows: more so with many bins, or categories sorted into them."""
    counts = [min(len(one.values), MOST_COUNTED) if one.kind == "group" else 1 for one in variable.bins if one.rows]
    return max(sum(counts) - 1, 1)
