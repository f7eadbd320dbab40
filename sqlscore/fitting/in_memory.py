"""The sums of InSql from DuckDB's rows, streamed once into NumPy as a byte a bin, which saves a scan a pass."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import islice
from operator import add
from typing import Any

import numpy as np

from sqlscore.fitting.counting import runs
from sqlscore.fitting.in_sql import InSql
from sqlscore.fitting.sample import Sample
from sqlscore.fitting.terms import Scorer, Term, point_terms, variables_of
from sqlscore.model.bins import Variable
from sqlscore.model.records import Record
from sqlscore.stats.logit import Sums, residuals, row_sums
from sqlscore.stats.ranges import bin_numbers, rise
from sqlscore.stats.ranking import summed
from sqlscore.stats.threads import workers
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.render import STRAY, render

BLOCK_ROWS = 16_384
BLOCKS_AT_ONCE = 64
LONG_FILE, COLUMNS_A_STREAM = 200_000, 12


class Block(Record, frozen=True):
    """Some rows, all on one side of the split."""

    held: bool
    bad: np.ndarray
    weight: np.ndarray
    codes: dict[str, np.ndarray]  # each variable's bin numbers
    values: dict[str, np.ndarray]  # of the variables that have a curve; -inf where a row is in no range

    def read(self, term: Term, out: np.ndarray | None = None, whole: bool = False) -> np.ndarray:
        """The term's value in each row; `whole` rounds its curve as points are."""
        name, by_bin = term.variable.name, term.values
        if not term.curve:
            return by_bin.take(self.codes[name], out=out, mode="wrap")
        by_bin = np.where(np.arange(len(by_bin)) <= len(term.variable.cuts), term.curve[0][1], by_bin)
        found = by_bin.take(self.codes[name], out=out, mode="wrap")
        found += rise(term.curve, self.values[name], whole)
        return found

    def counts(self, variable: Variable) -> np.ndarray:
        """Rows, goods and bads in each bin."""
        codes, size = self.codes[variable.name].astype(np.intp), len(variable.bins)
        sides = np.bincount(2 * codes + self.bad, self.weight, 2 * size).reshape(-1, 2)
        return np.column_stack([np.bincount(codes, minlength=size), sides])


class InMemory(InSql):
    """Keeps its blocks if they fit the engine's allowance, and otherwise streams them again for each pass."""

    def __init__(self, sample: Sample, terms: Sequence[Term]) -> None:
        assert isinstance(sample.source.engine, Duck)
        super().__init__(sample)
        self.engine, self.variables = sample.source.engine, variables_of(terms)
        self.curved = {term.variable.name for term in terms if term.curve}
        row_bytes = len(self.variables) + 8 * len(self.curved) + (9 if sample.weight else 2)
        self.kept = self._load() if row_bytes * sample.rows <= self.engine.row_memory else None

    def each(self, work: Callable[[Block], Any], held_too: bool = False) -> Iterator[Any]:
        """`work` on every training block, on all threads, in a fixed order."""
        blocks = (block for block in self.kept or self._stream(self.variables) if held_too or not block.held)
        if self.sample.rows <= BLOCK_ROWS:
            yield from map(work, blocks)
            return
        with workers(self.engine.threads) as pool:
            while some := list(islice(blocks, max(BLOCKS_AT_ONCE, 4 * self.engine.threads))):
                yield from pool.map(work, some)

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
            gradient, curvature = (
                np.concatenate([[part.sum()], *(np.bincount(own, part, len(values)) for own, values in codes)])
                for part in parts
            )
            return Sums(likelihood, gradient, curvature)

        nothing = np.zeros(1 + sum(len(term.values) for term in terms))
        return reduce(add, self.each(block_sums), Sums(0, nothing, nothing))

    def count_bins(self, variables: Sequence[Variable]) -> list[np.ndarray]:
        ends = np.cumsum([len(one.bins) for one in variables])
        tables = self.each(lambda block: np.vstack([*map(block.counts, variables)]))
        return np.split(sum(tables, np.zeros((ends[-1], 3))), ends[:-1])

    def count_scores(self, *scorers: Scorer) -> np.ndarray:
        terms = [point_terms(variables) for variables, _ in scorers]

        def block_counts(block: Block) -> np.ndarray:
            totals = [sum((block.read(one, whole=True) for one in own), np.zeros(len(block.bad))) for own in terms]
            totals = [
                total.clip(*bounds) if bounds else total for total, (_, bounds) in zip(totals, scorers, strict=True)
            ]
            bads = block.weight * block.bad
            table = summed(totals, (np.ones(len(bads)), block.weight - bads, bads))
            return np.column_stack([np.full(len(table), block.held), table])

        table, tables = np.empty((0, len(scorers) + 4)), self.each(block_counts, held_too=True)
        while some := list(islice(tables, BLOCKS_AT_ONCE)):
            *keys, rows, goods, bads = np.concatenate([table, *some]).T
            table = summed(keys, (rows, goods, bads))
        return table

    def _load(self) -> list[Block]:
        """A long file's rows keep their order, so they can come a few columns at a time, in little memory."""
        narrow = self.variables and self.sample.source.position and self.sample.rows > LONG_FILE
        first, *others = runs(self.variables, COLUMNS_A_STREAM) if narrow else [self.variables]
        blocks = list(self._stream(first))
        for variables in others:
            for block, more in zip(blocks, self._stream(variables), strict=True):
                assert np.array_equal(block.bad, more.bad)
                block.codes.update(more.codes)
                block.values.update(more.values)
        return blocks

    def _stream(self, variables: Sequence[Variable]) -> Iterator[Block]:
        query = render(self.engine.dialect, "fit/codes", sample=self.sample, variables=variables)
        for bad, weight, held, *columns in self.engine.arrays(query, self.sample.rows):
            codes, values = {}, {}
            for variable, column in zip(variables, columns, strict=True):
                # DuckDB takes several times as long as NumPy to compare a number with each cut.
                strays = [STRAY] * self.sample.columns[variable.name].stray
                codes[variable.name] = bin_numbers(variable, column, strays) if variable.has_ranges else column
                if variable.name in self.curved:
                    values[variable.name] = np.where(codes[variable.name] <= len(variable.cuts), column, -np.inf)
            for side in (False, True):
                for places in runs(np.flatnonzero(held == side), BLOCK_ROWS):
                    rows = places if self.sample.held else slice(places[0], places[-1] + 1)
                    # Copied, since a view would keep its whole batch in memory.
                    own = ({name: column[rows].copy() for name, column in part.items()} for part in (codes, values))
                    yield Block(side, bad[rows].copy(), weight[rows].copy(), *own)
