"""The sums of a Newton pass, computed by the database, so that no row leaves it."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np

from sqlscore.samples.batching import in_batches
from sqlscore.samples.sample import Sample
from sqlscore.samples.terms import Term, variables_of
from sqlscore.stats.logit import Sums


class InSql:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample

    def sums(self, terms: Sequence[Term], beta: np.ndarray | None) -> Sums:
        size = len(terms) + 1
        wanted = [(), *((i,) for i in range(size)), *combinations_with_replacement(range(size), 2)]
        values = {"variables": variables_of(terms), "terms": terms, "beta": None if beta is None else beta.tolist()}
        batches = in_batches(wanted, self.sample.source.engine.dialect["most_sums"])
        found = np.array(
            [one or 0 for batch in batches for one in self.sample.ask("fit/sums", wanted=batch, **values)[0]], float
        )
        hessian = np.zeros((size, size))
        hessian[np.triu_indices(size)] = found[size + 1 :]
        return Sums(found[0], found[1 : size + 1], hessian + np.triu(hessian, 1).T)

    def bin_sums(self, terms: Sequence[Term], intercept: float) -> Sums:
        tables = [np.zeros((len(term.values), 3)) for term in terms]
        found = self.sample.ask("fit/bin_sums", variables=variables_of(terms), terms=terms, intercept=intercept)
        for index, number, *sums in found:
            tables[int(index)][int(number)] = sums
        likelihood, gradient, hessian = np.vstack([tables[0].sum(axis=0), *tables]).T
        return Sums(likelihood[0], gradient, hessian)
