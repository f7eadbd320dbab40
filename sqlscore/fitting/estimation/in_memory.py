"""The sums of `InSql`, from rows that a local engine hands to NumPy once. That saves a scan in each Newton pass."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from operator import add

import numpy as np

from sqlscore.samples.sample import Sample
from sqlscore.samples.terms import Term, variables_of
from sqlscore.stats.logit import Sums, residuals, row_sums
from sqlscore.warehouse.render import render

BLOCK_ROWS = 16_384  # few enough for a block's terms to stay in the processor's cache


class InMemory:
    """Holds each training row's bin numbers, and its value of each term that has a curve. SQL computes both."""

    def __init__(self, sample: Sample, terms: Sequence[Term]) -> None:
        engine, curved = sample.source.engine, [term for term in terms if term.curve]
        binned = variables_of([term for term in terms if not term.curve])
        query = render(
            engine.dialect,
            "fit/bin_numbers",
            sample=sample,
            variables=variables_of(terms),
            binned=binned,
            curved=curved,
        )
        self.bad, self.weight, *columns = engine.arrays(query)
        self.bin_numbers = dict(zip((variable.name for variable in binned), columns, strict=False))
        self.curves = dict(zip((term.name for term in curved), columns[len(binned) :], strict=True))
        self.threads = engine.threads

    @staticmethod
    def can_hold(sample: Sample, terms: Sequence[Term]) -> bool:
        engine = sample.source.engine
        row_bytes = 9 + len(variables_of(terms)) + 8 * sum(bool(term.curve) for term in terms)
        return engine.is_local and row_bytes * sample.rows <= engine.row_memory

    def sums(self, terms: Sequence[Term], beta: np.ndarray | None) -> Sums:
        def block_sums(rows: slice) -> Sums:
            bad = self.bad[rows].astype(float)
            design = np.ones((len(terms) + 1, len(bad)))
            for place, term in enumerate(terms, start=1):
                design[place] = self._values(term, rows)
            return row_sums(design, bad, self.weight[rows].astype(float), beta)

        return self._summed(block_sums)

    def bin_sums(self, terms: Sequence[Term], intercept: float) -> Sums:
        def block_sums(rows: slice) -> Sums:
            bins = [self.bin_numbers[term.variable.name][rows].astype(np.intp) for term in terms]
            log_odds = intercept + reduce(
                add, (term.values[numbers] for term, numbers in zip(terms, bins, strict=True))
            )
            likelihood, gradient, hessian = residuals(
                log_odds, self.bad[rows].astype(float), self.weight[rows].astype(float)
            )

            def by_bin(values: np.ndarray) -> np.ndarray:
                sums = (
                    np.bincount(numbers, values, len(term.values)) for term, numbers in zip(terms, bins, strict=True)
                )
                return np.concatenate([[values.sum()], *sums])

            return Sums(likelihood, by_bin(gradient), by_bin(hessian))

        return self._summed(block_sums)

    def _values(self, term: Term, rows: slice) -> np.ndarray:
        if term.curve:
            return self.curves[term.name][rows]
        return term.values.take(self.bin_numbers[term.variable.name][rows])

    def _summed(self, block_sums: Callable[[slice], Sums]) -> Sums:
        """The blocks are added in a fixed order, so the number of threads does not change the result."""
        blocks = [slice(start, start + BLOCK_ROWS) for start in range(0, max(len(self.bad), 1), BLOCK_ROWS)]
        if self.threads == 1 or len(blocks) == 1:
            return reduce(add, map(block_sums, blocks))
        with ThreadPoolExecutor(self.threads) as pool:
            return reduce(add, pool.map(block_sums, blocks))
