"""The logit on raw variables."""

import numpy as np

from sqlscore.fitting.estimation.regression import Regression, estimates
from sqlscore.fitting.estimation.training import Fitted, Training
from sqlscore.fitting.methods import raw
from sqlscore.fitting.scaling.points import scaled_points
from sqlscore.model.bins import Variable
from sqlscore.samples.terms import Term
from sqlscore.stats.histogram import Histogram
from sqlscore.stats.logit import Logit

# An unclipped line runs on for this many training ranges at each end, which keeps its points within 32 bits.
UNCLIPPED_REACH = 20


def fit(training: Training) -> Fitted:
    spec = training.spec
    terms = [term for v in training.variables for term in _terms(v, training.histograms[v.name], spec.clip)]
    regression = Regression(training, terms)
    regression.screen(spec.setting("max_correlation"), spec.max_vif)
    regression.select(signed=False)
    kept, logit = regression.terms, regression.logit
    raw.explain_drops(terms, kept, training.decisions)
    variables = scaled_points(kept, logit.beta, spec, raw.DECIMALS)
    return Fitted(variables, estimates(kept, _in_own_units(kept, logit)), raw.DECIMALS)


def _terms(variable: Variable, histogram: Histogram, clip: float) -> list[Term]:
    """A number is a line from 0 to 1 over its range. A category is an indicator for each level but the first."""
    if not raw.has_curve(variable, histogram):
        filled = [place for place, bin_ in enumerate(variable.bins[:-1]) if bin_.count]
        return raw.indicator_terms(variable, filled[1:]) or [
            Term(variable.name, variable, np.zeros(len(variable.bins)))
        ]
    low, high = raw.clipped_range(histogram, clip)
    reach = 0 if clip else UNCLIPPED_REACH
    knots = [(low - reach * (high - low), -reach), (high + reach * (high - low), 1 + reach)]
    return [raw.curve_term(variable, histogram, knots), *raw.indicator_terms(variable, raw.special_bins(variable))]


def _in_own_units(terms: list[Term], logit: Logit) -> Logit:
    """The same fit, with each line's coefficient per unit of its variable."""
    change = np.eye(len(terms) + 1)
    for place, term in enumerate(terms, 1):
        if term.curve:
            (x0, y0), (x1, y1) = term.curve
            change[place, place] = (y1 - y0) / (x1 - x0)
            change[0, place] = y0 - x0 * change[place, place]
    # Only the variances are carried over: far from 0, the whole matrix is too ill-conditioned to invert again.
    return Logit(change @ logit.beta, np.diag(1 / (change @ logit.covariance @ change.T).diagonal()))
