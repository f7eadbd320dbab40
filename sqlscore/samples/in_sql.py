"""Sums over a sample's rows by their bins, each computed by the database."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from sqlscore.model.bins import Variable
from sqlscore.samples.batching import COLUMNS_PER_QUERY, in_batches
from sqlscore.samples.sample import Sample
from sqlscore.samples.terms import Term, variables_of
from sqlscore.stats.histogram import as_counts
from sqlscore.stats.logit import Sums
from sqlscore.warehouse.dialects import Sql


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

    def count_bins(self, variables: Sequence[Variable]) -> list[np.ndarray]:
        return self.count_bins_by(variables, None)[0]

    def count_bins_by(self, variables: Sequence[Variable], by: Sql | None) -> dict[Any, list[np.ndarray]]:
        """For each value of `by`, each variable's counts by bin."""
        groups: dict[Any, list[np.ndarray]] = defaultdict(lambda: [np.zeros((len(one.bins), 3)) for one in variables])
        for start in range(0, len(variables), COLUMNS_PER_QUERY):
            found = self.sample.ask("fit/count_bins", variables=variables[start : start + COLUMNS_PER_QUERY], by=by)
            for (index, group, number, *_), counts in zip(found, as_counts([row[3:] for row in found]), strict=True):
                groups[group][start + int(index)][int(number)] = counts
        return groups
