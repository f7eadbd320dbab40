"""A fit's samples under fixed bins, and the sums over them that a solver or a card asks for."""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np

from sqlscore.fitting.binning.woe import with_counts
from sqlscore.fitting.estimation.in_memory import InMemory
from sqlscore.fitting.estimation.streaming import read_blocks
from sqlscore.fitting.resampling.rows import Rows
from sqlscore.model.bins import Variable
from sqlscore.model.records import Record
from sqlscore.samples.in_sql import InSql
from sqlscore.samples.sample import Sample
from sqlscore.samples.terms import Term, variables_of
from sqlscore.stats.logit import Sums
from sqlscore.warehouse.duck import Duck


class Design(Record, frozen=True):
    samples: Sequence[Sample]
    parts: list[InSql | InMemory]  # one a sample, then any of synthetic rows
    variables: Sequence[Variable]

    @classmethod
    def of(cls, samples: Sequence[Sample], terms: Sequence[Term], synthetic: Rows | None = None) -> "Design":
        """Ready for any of these terms, and for any others on the same bins and curves."""
        parts = [_part(sample, terms) for sample in samples]
        if synthetic:
            made = synthetic.blocks(terms)
            parts.append(InMemory(lambda: made, synthetic.threads))
        return cls(samples, parts, variables_of(terms))

    @property
    def rows(self) -> int:
        return sum(one.rows for one in self.variables[0].bins)

    def sums(self, terms: Sequence[Term], beta: np.ndarray | None = None) -> Sums:
        """One pass over the training rows, with weights scaled to add up to their number."""
        return self._scaled([part.sums(terms, beta) for part in self.parts])

    def bin_sums(self, terms: Sequence[Term], intercept: float) -> Sums:
        """The same for the intercept and each bin, where the terms add up to the log-odds; hessian is a diagonal."""
        return self._scaled([part.bin_sums(terms, intercept) for part in self.parts])

    def recount(self, variables: Sequence[Variable]) -> list[Variable]:
        """The variables with the counts of these training rows in their bins."""
        counted = zip(variables, *(part.count_bins(variables) for part in self.parts), strict=True)
        return [with_counts(variable, np.sum(counts, axis=0)) for variable, *counts in counted]

    def _scaled(self, sums: list[Sums]) -> Sums:
        return reduce(add, sums) / (sum(one.count for one in self.variables[0].bins) / self.rows)


def _part(sample: Sample, terms: Sequence[Term]) -> InSql | InMemory:
    engine = sample.source.engine
    return InMemory(read_blocks(sample, terms), engine.threads) if isinstance(engine, Duck) else InSql(sample)
