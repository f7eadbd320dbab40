"""The logit on each variable's weight of evidence."""

from collections.abc import Sequence

import numpy as np

from sqlscore.fitting.binning.search import sorted_categories
from sqlscore.fitting.binning.woe import bin_counts
from sqlscore.fitting.estimation.regression import Regression, estimates
from sqlscore.fitting.estimation.training import Fitted, Training
from sqlscore.fitting.scaling.points import scaled_points
from sqlscore.model.bins import Variable
from sqlscore.model.card import Estimate
from sqlscore.samples.terms import Term
from sqlscore.stats.histogram import BADS, ROWS, weight

MAX_COUNTED = 6  # categories of one bin that count toward the ridge; more are usually rare ones, pooled


def fit(training: Training) -> Fitted:
    spec, regression = training.spec, woe_regression(training, signed=True)
    flat = _drop_wrong_signs(regression) if spec.keep_signs else []
    terms, logit = regression.terms, regression.logit
    for term, beta in zip(terms, logit.beta[1:], strict=True):
        if beta > 0:
            message = f"{term.name} is forced in with the wrong sign, so its riskier bins earn more points."
            training.decisions.add_finding(
                "wrong-sign", message, term.name, "--keep-signs gives it flat points instead."
            )
    beta = training.with_weighted_intercept(terms, logit.beta)
    fitted = (
        *estimates(terms, logit.replace(beta=beta)),
        *(Estimate(term=t.name, variable=t.name, coefficient=0) for t in flat),
    )
    return Fitted(scaled_points([*terms, *flat], np.r_[beta, np.zeros(len(flat))], spec), fitted)


def woe_regression(training: Training, signed: bool) -> Regression:
    spec, terms = training.spec, woe_terms(training.variables, training)
    regression = Regression(training, terms)
    regression.screen(spec.setting("max_correlation"), spec.max_vif)
    regression.select(signed)
    return regression


def woe_terms(variables: Sequence[Variable], training: Training) -> list[Term]:
    return [
        Term(
            variable.name,
            variable,
            np.array([bin_.woe for bin_ in variable.bins]),
            penalty=_penalty(variable, training),
        )
        for variable in variables
    ]


def _drop_wrong_signs(regression: Regression) -> list[Term]:
    """Take out the forced terms whose points would run against their bins' risk, the worst first."""
    dropped = []
    while (slopes := regression.logit.beta[1:]).max() > 0:
        dropped.append(term := regression.terms[slopes.argmax()])
        message = f"{term.name} has flat points: beside the other variables, its riskier bins would earn more."
        regression.decisions.add_finding("flat-points", message, term.name)
        regression.keep([place for place in range(len(slopes)) if place != slopes.argmax()])
        regression.estimate()
    return dropped


def _penalty(variable: Variable, training: Training) -> float:
    """The ridge grows with the bins and sorted categories, since each lets WOE overfit the training rows.

    A variable that may be noise is shrunk further, so that its coefficient is scaled by its chance of being real.
    """
    if not training.spec.goes_by_evidence:
        sizes = [
            min(len(bin_.values), MAX_COUNTED) if bin_.kind == "group" else 1 for bin_ in variable.bins if bin_.rows
        ]
        return max(sum(sizes) - 1, 1)
    categories = sorted_categories(training.histograms[variable.name])
    sizes = [
        max(len(categories.intersection(bin_.values)), 1) if bin_.kind == "group" else 1
        for bin_ in variable.bins
        if bin_.rows
    ]
    degrees = max(sum(sizes) - 1, 1)
    counts, woe = bin_counts(variable), np.array([bin_.woe for bin_ in variable.bins])
    rate = counts[:, BADS].sum() / weight(counts).sum()
    information = counts[:, ROWS].sum() * rate * (1 - rate) * np.cov(woe, aweights=weight(counts), bias=True)
    noise = min(training.noise.chances[variable.name], 0.9)
    return float(degrees + (information + degrees) * noise / (1 - noise))
