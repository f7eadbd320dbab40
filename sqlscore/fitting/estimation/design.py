"""The training rows under fixed bins, and the sums over them that Newton's method asks for."""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np

from sqlscore.fitting.estimation.in_memory import InMemory
from sqlscore.fitting.estimation.in_sql import InSql
from sqlscore.model.records import Record
from sqlscore.samples.sample import Sample
from sqlscore.samples.terms import Term
from sqlscore.stats.logit import Sums


class Design(Record, frozen=True):
    """A regression's design matrix, which is only ever seen through its sums."""

    parts: list[InSql | InMemory]  # one for each sample
    rows: int
    mean_weight: float

    @classmethod
    def of(cls, samples: Sequence[Sample], terms: Sequence[Term]) -> "Design":
        """It can give sums for any of these terms, and for other values on the same bins."""
        parts = [InMemory(sample, terms) if InMemory.can_hold(sample, terms) else InSql(sample) for sample in samples]
        bins = terms[0].variable.bins
        rows = sum(bin_.rows for bin_ in bins)
        return cls(parts, rows, sum(bin_.count for bin_ in bins) / rows)

    def sums(self, terms: Sequence[Term], beta: np.ndarray | None = None) -> Sums:
        """The log-likelihood, gradient and Hessian at `beta`, or plain moments without it. Weights average 1."""
        return reduce(add, (part.sums(terms, beta) for part in self.parts)) / self.mean_weight

    def bin_sums(self, terms: Sequence[Term], intercept: float) -> Sums:
        """The same for the intercept and each bin, with a diagonal Hessian. The terms add up to the log-odds."""
        return reduce(add, (part.bin_sums(terms, intercept) for part in self.parts)) / self.mean_weight
