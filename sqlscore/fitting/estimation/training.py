"""What a method is given, and what it gives back."""

from collections.abc import Sequence

import numpy as np

from sqlscore.fitting.estimation.design import Design
from sqlscore.fitting.histograms.noise import Noise
from sqlscore.fitting.histograms.profile import Profile
from sqlscore.model.bins import Variable
from sqlscore.model.card import Accuracy, Estimate, Indicator
from sqlscore.model.records import Record
from sqlscore.model.spec import Spec
from sqlscore.samples.terms import Term
from sqlscore.stats.logit import Sums, newton


class Training(Profile, frozen=True, kw_only=True):
    """What a method starts from: the rows, resampled if asked, and the variables that passed the first screens."""

    real: Profile  # before resampling
    variables: list[Variable]
    spec: Spec
    noise: Noise

    def with_weighted_intercept(self, terms: Sequence[Term], beta: np.ndarray) -> np.ndarray:
        """Coefficients whose pd averages the bad rate under the user's weights, where the fit had others."""
        if not self.is_reweighted:
            return beta
        design = Design.of(self.real.samples, terms)

        def sums(intercept: np.ndarray) -> Sums:
            return design.sums(terms, np.r_[intercept, beta[1:]]).of([0])

        name = terms[0].variable.name
        (_, goods, bads), (_, used_goods, used_bads) = self.real.histograms[name].total, self.histograms[name].total
        start = beta[:1] + np.log(bads / goods * used_goods / used_bads)
        return np.r_[newton(sums, start, np.zeros(1), 1e-6).beta, beta[1:]]


class Fitted(Record, frozen=True):
    """Variables with points. A method records in the decisions why it dropped each of the others."""

    variables: list[Variable]
    estimates: tuple[Estimate, ...]
    decimals: int = 0
    bounds: tuple[int, int] | None = None
    indicators: tuple[Indicator, ...] = ()
    accuracy: tuple[Accuracy, ...] = ()
