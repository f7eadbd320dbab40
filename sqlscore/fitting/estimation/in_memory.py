"""The sums of InSql from rows in NumPy, which saves a scan a pass."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import islice
from operator import add
from typing import Any

import numpy as np

from sqlscore.fitting.estimation.blocks import Block, Blocks
from sqlscore.model.bins import Variable
from sqlscore.model.records import Record
from sqlscore.samples.terms import Term
from sqlscore.stats.logit import Sums, residuals, row_sums
from sqlscore.threads import mapped

BLOCKS_AT_ONCE = 64


class InMemory(Record, frozen=True):
    blocks: Blocks
    threads: int

    def each(self, work: Callable[[Block], Any], held_too: bool = False) -> Iterator[Any]:
        """`work` on every training block, on all threads, in a fixed order."""
        blocks = (block for block in self.blocks() if held_too or not block.held)
        while some := list(islice(blocks, max(BLOCKS_AT_ONCE, 4 * self.threads))):
            yield from mapped(work, some, self.threads)

    def sums(self, terms: Sequence[Term], beta: np.ndarray | None) -> Sums:
        def block_sums(block: Block) -> Sums:
            x = np.empty((size, len(block.bad)))
            x[0] = 1
            for row, term in zip(x[1:], terms, strict=True):
                block.read(term, row)
            return row_sums(x, block.bad.astype(float), block.weight.astype(float), beta)

        size = len(terms) + 1
        return reduce(add, self.each(block_sums), Sums(0, np.zeros(size), np.zeros((size, size))))

    def bin_sums(self, terms: Sequence[Term], intercept: float) -> Sums:
        def block_sums(block: Block) -> Sums:
            codes = [(block.codes[term.variable.name].astype(np.intp), term.values) for term in terms]
            log_odds = sum((values.take(own, mode="wrap") for own, values in codes), np.full(len(block.bad), intercept))
            likelihood, *parts = residuals(log_odds, block.bad.astype(float), block.weight.astype(float))
            gradient, hessian = (
                np.concatenate([[part.sum()], *(np.bincount(own, part, len(values)) for own, values in codes)])
                for part in parts
            )
            return Sums(likelihood, gradient, hessian)

        nothing = np.zeros(1 + sum(len(term.values) for term in terms))
        return reduce(add, self.each(block_sums), Sums(0, nothing, nothing))

    def count_bins(self, variables: Sequence[Variable]) -> list[np.ndarray]:
        ends = np.cumsum([len(one.bins) for one in variables])
        tables = self.each(lambda block: np.vstack([*map(block.counts, variables)]))
        return np.split(sum(tables, np.zeros((ends[-1], 3))), ends[:-1])
