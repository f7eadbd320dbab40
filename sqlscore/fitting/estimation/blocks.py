"""Rows in NumPy, as a byte a bin, in blocks that threads can share."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from sqlscore.model.bins import Variable
from sqlscore.model.records import Record
from sqlscore.samples.terms import Term
from sqlscore.stats.ranges import rise

BLOCK_ROWS = 16_384


class Block(Record, frozen=True):
    """Some rows, all on one side of the split."""

    held: bool
    bad: np.ndarray
    weight: np.ndarray  # bytes where every row weighs 1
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
        cells, size = 2 * self.codes[variable.name].astype(np.intp) + self.bad, 2 * len(variable.bins)
        rows = np.bincount(cells, minlength=size).reshape(-1, 2)
        sides = rows if self.weight.dtype == np.uint8 else np.bincount(cells, self.weight, size).reshape(-1, 2)
        return np.column_stack([rows.sum(axis=1), sides])


Blocks = Callable[[], Iterable[Block]]  # called once a pass


def blocks(
    sides: Sequence[np.ndarray],
    codes: Mapping[str, np.ndarray],
    values: Mapping[str, np.ndarray],
    terms: Sequence[Term],
) -> Iterator[Block]:
    """From each row's class, weight and side: 0 for training, 1 for held out, and any other for left out."""
    (bad, weight, side), curved = sides, [term.variable for term in terms if term.curve]
    for held in (False, True):
        places = np.flatnonzero(side == held)
        for rows in np.array_split(places, math.ceil(len(places) / BLOCK_ROWS)) if len(places) else ():
            own = {name: _picked(column, rows) for name, column in codes.items()}
            ranged = {one.name: _picked(values[one.name], rows) for one in curved}
            for one in curved:
                np.putmask(ranged[one.name], own[one.name] > len(one.cuts), -np.inf)
            yield Block(held, _picked(bad, rows), _picked(weight, rows), own, ranged)


def _picked(column: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Always a copy, since a view would keep its whole batch in memory."""
    is_run = rows[-1] - rows[0] == len(rows) - 1
    return column[rows[0] : rows[-1] + 1].copy() if is_run else column.take(rows, mode="wrap")
