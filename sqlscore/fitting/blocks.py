"""A sample's rows in NumPy, as a byte a bin: read from DuckDB, and cut into blocks that threads can share."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from sqlscore.fitting.counting import runs
from sqlscore.fitting.sample import Sample
from sqlscore.fitting.terms import Term, variables_of
from sqlscore.model.bins import Variable
from sqlscore.model.records import Record
from sqlscore.stats.ranges import bin_numbers, rise
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.render import STRAY, render

BLOCK_ROWS = 16_384
LONG_FILE, COLUMNS_A_STREAM = 200_000, 12
MEMO_SHARE = 0.4  # of the memory for rows


class Block(Record, frozen=True):
    """Some rows, all on one side of the split."""

    held: bool
    bad: np.ndarray
    weight: np.ndarray
    codes: dict[str, np.ndarray]  # each variable's bin numbers
    values: dict[str, np.ndarray]  # of the variables that have a curve; -inf where a row is in no range

    def split(self) -> Iterator["Block"]:
        """Equal parts, each small enough to stay in a core's cache."""
        count = math.ceil(len(self.bad) / BLOCK_ROWS)
        for start, end in pairwise(len(self.bad) * np.arange(count + 1) // count):
            own = ({name: column[start:end] for name, column in part.items()} for part in (self.codes, self.values))
            yield Block(self.held, self.bad[start:end], self.weight[start:end], *own)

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


Blocks = Callable[[], Iterable[Block]]  # called once a pass


def blocks(
    sides: Sequence[np.ndarray], columns: Mapping[str, np.ndarray], terms: Sequence[Term], strays: Collection[str]
) -> Iterator[Block]:
    """From each row's class, weight and side, and each variable's bin numbers or, if it has ranges, values."""
    (bad, weight, side), curved = sides, {term.variable.name for term in terms if term.curve}
    for held in (False, True):
        if not len(places := np.flatnonzero(side == held)):
            continue
        rows = places if len(places) < len(side) else slice(None)
        codes, values = {}, {}
        for variable in variables_of(terms):
            name, own = variable.name, columns[variable.name][rows]
            # DuckDB takes several times as long as NumPy to compare a number with each cut.
            codes[name] = bin_numbers(variable, own, [STRAY] * (name in strays)) if variable.has_ranges else own.copy()
            if name in curved:
                values[name] = np.where(codes[name] <= len(variable.cuts), own, -np.inf)
        # What is kept is copied, since a view would hold its whole batch in memory.
        yield from Block(held, bad[rows].copy(), weight[rows].copy(), codes, values).split()


def read_blocks(sample: Sample, terms: Sequence[Term]) -> Blocks:
    """Kept if they fit the engine's allowance, and otherwise streamed again for each pass."""
    names = [variable.name for variable in variables_of(terms)]
    row_bytes = len(names) + 8 * sum(bool(term.curve) for term in terms) + (9 if sample.weight else 2)
    if row_bytes * sample.rows > _engine(sample).row_memory:
        return lambda: _stream(sample, terms)

    # A long file's rows keep their order, so they can come a few columns at a time, in little memory.
    narrow = names and sample.source.position and sample.rows > LONG_FILE
    first, *others = (
        _stream(sample, [term for term in terms if term.variable.name in some])
        for some in (runs(names, COLUMNS_A_STREAM) if narrow else [names])
    )
    kept = list(first)
    for stream in others:
        for block, more in zip(kept, stream, strict=True):
            assert np.array_equal(block.bad, more.bad)
            block.codes.update(more.codes)
            block.values.update(more.values)
    return lambda: kept


def remembering(sample: Sample) -> Sample:
    """The sample, for several fits: they read each column once, if it has fixed positions and there is room."""
    engine, size = sample.source.engine, 8 * len(sample.columns) * sample.rows
    has_room = isinstance(engine, Duck) and size < MEMO_SHARE * engine.row_memory
    return sample.replace(memo={}) if has_room and sample.source.position else sample


def _stream(sample: Sample, terms: Sequence[Term]) -> Iterator[Block]:
    variables = variables_of(terms)
    names = [variable.name for variable in variables]
    strays = {name for name in names if sample.columns[name].stray}
    for run in _query(sample, variables) if sample.memo is None else [_recall(sample, sample.memo, variables)]:
        yield from blocks(run[:3], dict(zip(names, run[3:], strict=True)), terms, strays)


def _query(sample: Sample, variables: Sequence[Variable]) -> Iterator[list[np.ndarray]]:
    engine = _engine(sample)
    return engine.arrays(render(engine.dialect, "fit/codes", sample=sample, variables=variables), sample.rows)


def _recall(sample: Sample, memo: dict[Any, np.ndarray], variables: Sequence[Variable]) -> list[np.ndarray]:
    """What `_query` gives, in one run. Only what no earlier fit has read comes from DuckDB."""
    sides = [("bad", sample.bad), ("weight", sample.weight), ("side", sample.labelled, sample.held)]
    keys = [
        (sample.columns[one.name].sql, one.has_ranges or tuple((own.values, own.missing) for own in one.bins))
        for one in variables
    ]
    unread = {key: variable for key, variable in zip(keys, variables, strict=True) if key not in memo}
    if unread or not memo.keys() >= set(sides):
        parts = zip(*_query(sample, list(unread.values())), strict=True)
        memo.update(zip([*sides, *unread], map(np.concatenate, parts), strict=True))
    return [memo[key] for key in sides + keys]


def _engine(sample: Sample) -> Duck:
    assert isinstance(sample.source.engine, Duck)
    return sample.source.engine
