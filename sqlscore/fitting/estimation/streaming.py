"""A sample's rows from DuckDB, as blocks."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from sqlscore.fitting.estimation.blocks import Block, Blocks, blocks
from sqlscore.model.bins import Variable
from sqlscore.samples.batching import in_batches
from sqlscore.samples.sample import Sample
from sqlscore.samples.terms import Term, variables_of
from sqlscore.stats.ranges import bin_numbers
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.render import UNPARSEABLE, render

LONG_FILE, COLUMNS_PER_STREAM = 200_000, 12
MEMO_BYTES = 24  # for a value, and for its bin in each of many fits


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
        for some in (in_batches(names, COLUMNS_PER_STREAM) if narrow else [names])
    )
    kept = list(first)
    for stream in others:
        for block, more in zip(kept, stream, strict=True):
            assert np.array_equal(block.bad, more.bad)
            block.codes.update(more.codes)
            block.values.update(more.values)
    return lambda: kept


def remembering(sample: Sample) -> Sample:
    """The sample, for several fits. If its rows keep their order and there is room, they read each column once."""
    engine, size = sample.source.engine, MEMO_BYTES * len(sample.columns) * sample.rows
    has_room = isinstance(engine, Duck) and size <= engine.row_memory / 2
    return sample.replace(memo={}) if has_room and sample.source.position else sample


def _stream(sample: Sample, terms: Sequence[Term]) -> Iterator[Block]:
    variables = variables_of(terms)
    for run in _query(sample, variables) if sample.memo is None else [_recall(sample, sample.memo, variables)]:
        columns = {one.name: column for one, column in zip(variables, run[3:], strict=True)}
        codes = {one.name: _bin_numbers(sample, one, columns[one.name]) for one in variables}
        yield from blocks(run[:3], codes, columns, terms)


def _query(sample: Sample, variables: Sequence[Variable]) -> Iterator[list[np.ndarray]]:
    engine = _engine(sample)
    return engine.arrays(render(engine.dialect, "fit/codes", sample=sample, variables=variables), sample.rows)


def _recall(sample: Sample, memo: dict[Hashable, np.ndarray], variables: Sequence[Variable]) -> list[np.ndarray]:
    """What `_query` gives, in one run. Only what no earlier fit has read comes from DuckDB."""
    sides = [("bad", sample.bad), ("weight", sample.weight), ("side", sample.labelled, sample.held)]
    keys = [sample.columns[one.name].sql if one.has_ranges else _bins_key(sample, one) for one in variables]
    with sample.source.engine.turn:
        unread = {key: variable for key, variable in zip(keys, variables, strict=True) if key not in memo}
        if unread or not memo.keys() >= set(sides):
            parts = zip(*_query(sample, list(unread.values())), strict=True)
            memo.update(zip([*sides, *unread], map(np.concatenate, parts), strict=True))
    return [memo[key] for key in [*sides, *keys]]


def _bin_numbers(sample: Sample, variable: Variable, column: np.ndarray) -> np.ndarray:
    """Categories come as bin numbers. To compare a number with each cut, DuckDB is several times slower than NumPy."""
    if not variable.has_ranges:
        return column
    memo, key = ({}, None) if sample.memo is None else (sample.memo, _bins_key(sample, variable))
    if key not in memo:
        memo[key] = bin_numbers(variable, column, [UNPARSEABLE] * sample.columns[variable.name].unparseable)
    return memo[key]


def _bins_key(sample: Sample, variable: Variable) -> Hashable:
    return sample.columns[variable.name].sql, *((one.kind, one.low, one.values, one.missing) for one in variable.bins)


def _engine(sample: Sample) -> Duck:
    assert isinstance(sample.source.engine, Duck)
    return sample.source.engine
