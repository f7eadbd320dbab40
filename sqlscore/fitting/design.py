"""A regression's terms over a fit's samples, and the sums that a solver asks for.

A warehouse computes each sum in SQL. DuckDB streams one-byte bin numbers into NumPy, which is faster.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, reduce
from itertools import combinations_with_replacement, islice
from operator import add
from typing import Any

import numpy as np

from sqlscore.fitting.counting import count_scores
from sqlscore.fitting.sample import Sample
from sqlscore.model.bins import Variable
from sqlscore.model.records import Record
from sqlscore.stats.logit import Sums, residuals, row_sums
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.render import render

BLOCK_ROWS = 16_384


class Term(Record, frozen=True, eq=False):
    """One column of a regression: a value for each bin of a variable, with a curve in place of the ranges' values."""

    name: str
    variable: Variable
    values: np.ndarray
    curve: tuple[tuple[float, float], ...] = ()
    freedom: int = 1  # how many figures of the training rows its values rest on; the ridge grows with it


class Design:
    def __init__(self, samples: Sequence[Sample], terms: Sequence[Term]) -> None:
        self.parts = [
            (InMemory if isinstance(sample.source.engine, Duck) else InSql)(sample, terms) for sample in samples
        ]
        bins = terms[0].variable.bins
        self.rows = sum(one.rows for one in bins)
        self.row_weight = sum(one.count for one in bins) / self.rows

    def sums(self, terms: Sequence[Term], beta: np.ndarray | None = None) -> Sums:
        """One pass over the training rows, with weights scaled to add up to their number."""
        return reduce(add, (part.sums(terms, beta) for part in self.parts)) / self.row_weight

    def bin_sums(self, terms: Sequence[Term], intercept: float) -> Sums:
        """The same for the intercept and each bin, where the terms add up to the log-odds; curvature is a diagonal."""
        return reduce(add, (part.bin_sums(terms, intercept) for part in self.parts)) / self.row_weight


class InSql:
    def __init__(self, sample: Sample, terms: Sequence[Term]) -> None:
        self.sample = sample

    def sums(self, terms: Sequence[Term], beta: np.ndarray | None) -> Sums:
        size = len(terms) + 1
        wanted = [(), *((i,) for i in range(size)), *combinations_with_replacement(range(size), 2)]
        most = self.sample.source.engine.dialect["most_sums"]
        values = {"variables": variables_of(terms), "terms": terms, "beta": None if beta is None else beta.tolist()}
        batches = (wanted[start : start + most] for start in range(0, len(wanted), most))
        found = np.array(
            [one or 0 for batch in batches for one in self.sample.ask("fit/sums", wanted=batch, **values)[0]], float
        )
        curvature = np.zeros((size, size))
        curvature[np.triu_indices(size)] = found[size + 1 :]
        return Sums(found[0], found[1 : size + 1], curvature + np.triu(curvature, 1).T)

    def bin_sums(self, terms: Sequence[Term], intercept: float) -> Sums:
        tables = [np.zeros((len(term.values), 3)) for term in terms]
        found = self.sample.ask("fit/bin_sums", variables=variables_of(terms), terms=terms, intercept=intercept)
        for index, number, *sums in found:
            tables[int(index)][int(number)] = sums
        likelihood, gradient, curvature = np.vstack([tables[0].sum(axis=0), *tables]).T
        return Sums(likelihood[0], gradient, curvature)

    def count_scores(self, variables: Sequence[Variable], bounds: tuple[int, int] | None) -> np.ndarray:
        return count_scores(self.sample, variables, bounds)


class Block(Record, frozen=True):
    """Some rows, all on one side of the split."""

    held: bool
    bad: np.ndarray
    weight: np.ndarray
    codes: dict[str, np.ndarray]  # by variable
    curves: dict[Term, np.ndarray]


class InMemory(InSql):
    """Keeps its blocks if they fit the engine's allowance, and otherwise streams them again for each pass."""

    def __init__(self, sample: Sample, terms: Sequence[Term]) -> None:
        assert isinstance(sample.source.engine, Duck)
        self.sample, self.engine = sample, sample.source.engine
        self.variables, self.curves = variables_of(terms), [term for term in terms if term.curve]
        row_bytes = len(self.variables) + 8 * len(self.curves) + (9 if sample.weight else 2)
        self.kept = list(self._stream()) if row_bytes * sample.rows <= self.engine.row_memory else None

    def each(self, work: Callable[[Block], Any], held_too: bool = False) -> Iterator[Any]:
        """`work` on every training block, on all threads, in a fixed order."""
        blocks = (block for block in self.kept or self._stream() if held_too or not block.held)
        if self.sample.rows <= BLOCK_ROWS:
            yield from map(work, blocks)
            return
        with _thread_pools().limit(limits=1, user_api="blas"), ThreadPoolExecutor(self.engine.threads) as pool:
            while some := list(islice(blocks, 32 * self.engine.threads)):
                yield from pool.map(work, some)

    def sums(self, terms: Sequence[Term], beta: np.ndarray | None) -> Sums:
        def block_sums(block: Block) -> Sums:
            x = np.empty((len(terms) + 1, len(block.bad)))
            x[0] = 1
            for row, term in zip(x[1:], terms, strict=True):
                if term.curve:
                    row[:] = block.curves[term]
                else:
                    term.values.take(block.codes[term.variable.name], out=row, mode="wrap")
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

    def count_scores(self, variables: Sequence[Variable], bounds: tuple[int, int] | None) -> np.ndarray:
        if bounds or any(variable.curve for variable in variables):
            return super().count_scores(variables, bounds)
        points = {variable.name: np.array(variable.points) for variable in variables}

        def block_counts(block: Block) -> np.ndarray:
            totals = sum(own.take(block.codes[name], mode="wrap") for name, own in points.items())
            found, places = np.unique(totals, return_inverse=True)
            counts = [
                np.bincount(places, part) for part in (None, block.weight * (1 - block.bad), block.weight * block.bad)
            ]
            return np.column_stack([np.full(len(found), block.held), found, *counts])

        return np.concatenate([np.empty((0, 5)), *self.each(block_counts, held_too=True)])

    def _stream(self) -> Iterator[Block]:
        query = render(
            self.engine.dialect, "fit/codes", sample=self.sample, variables=self.variables, curves=self.curves
        )
        names = [variable.name for variable in self.variables]
        for bad, weight, held, *rest in self.engine.arrays(query, self.sample.rows):
            sides: list[Any] = [np.flatnonzero(held == side) for side in (0, 1)] if self.sample.held else [slice(None)]
            for side, rows in enumerate(sides):
                columns = [column[rows] for column in (bad, weight, *rest)]
                for start in range(0, len(columns[0]), BLOCK_ROWS):
                    y, w, *own = (column[start : start + BLOCK_ROWS] for column in columns)
                    codes, curves = zip(names, own, strict=False), zip(self.curves, own[len(names) :], strict=True)
                    yield Block(bool(side), y, w, dict(codes), dict(curves))


def variables_of(terms: Sequence[Term]) -> list[Variable]:
    return list({term.variable.name: term.variable for term in terms}.values())


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
