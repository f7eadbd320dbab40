"""Training rows from a database into NumPy, and into DuckDB again."""

from collections.abc import Sequence

import numpy as np

from sqlscore.errors import DataError, log
from sqlscore.fitting.histograms.counting import Plan, canonical_level, decimals
from sqlscore.fitting.histograms.profile import Profile
from sqlscore.fitting.resampling.rows import Rows
from sqlscore.lazy import pa
from sqlscore.samples.sample import Sample
from sqlscore.stats.duplicates import row_hashes
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.local_table import local_table
from sqlscore.warehouse.render import render
from sqlscore.warehouse.source import Source

MAX_VALUES = 60_000_000  # rows times columns
ABSENT = 1.5e308  # stands for a missing number in a fetched row, since not every engine has NaN
ARROW_TYPES = {"number": "double", "text": "string", "boolean": "bool"}


def fetch(
    real: Profile, purpose: str, rows: int, seed: int, bads_only: bool = False, samples: Sequence[Sample] = ()
) -> Rows:
    """The training rows of `samples`, by default the real ones, shuffled by their values and the seed.

    `purpose` names what needs them, and `rows` is how many are expected, for the size check and the notice.
    """
    plans, engine = list(real.plans.values()), real.samples[0].source.engine
    check_size(real, purpose, rows)
    if not engine.is_local:
        log.warning(
            f"{purpose} now fetches {rows:,} {'bad ' * bads_only}rows of {len(plans):,} columns from the database."
        )

    parts: list[list[np.ndarray]] = [[] for _ in range(2 + len(plans))]
    for sample in samples or real.samples:
        query = render(
            sample.source.engine.dialect,
            "resample/fetch",
            sample=sample.with_decimals(),
            plans=plans,
            bads_only=bads_only,
            absent=ABSENT,
        )
        for batch in sample.source.engine.batches(query):
            for part, column, plan in zip(parts, batch.columns, [None, None, *plans], strict=True):
                part.append(_values(column, plan, real) if plan else _numbers(column))
    columns = [np.concatenate(parts.pop(0)) for _ in range(len(parts))]
    shares = np.round(columns[1] / columns[1].max(), 9)  # the weights' unit must not change the order
    order = np.argsort(row_hashes([columns[0], shares, *columns[2:]], seed), kind="stable")
    bad, weights, *values = (columns.pop(0)[order] for _ in range(len(columns)))
    return Rows(real, bad > 0, weights, dict(zip(real.plans, values, strict=True)))


def max_values(real: Profile) -> int:
    """How many numbers a resampler may hold in memory."""
    return min(MAX_VALUES, real.samples[0].source.engine.row_memory // 8)


def check_size(real: Profile, purpose: str, rows: int) -> None:
    if rows * len(real.plans) > (limit := max_values(real)):
        raise DataError(
            f"{purpose} needs {rows:,} rows of {len(real.plans):,} columns in memory; the limit is {limit:,} values. "
            "Use fewer rows or columns; over, under and both have no limit."
        )


def as_sample(rows: Rows) -> Sample:
    """The rows as a sample in DuckDB, whose key is the row number. Its connection is freed with the sample."""
    samples = rows.real.samples
    roles = {"sq_bad": rows.bad.astype(np.int8), "sq_weight": rows.weight, "sq_key": np.arange(len(rows))}
    arrays, columns = {name: pa.array(values) for name, values in roles.items()}, {}
    for place, (name, values) in enumerate(rows.values.items()):
        plan, stored = rows.real.plans[name], f"sq_in{place}"
        arrays[stored] = pa.array(values)
        if plan.categorical:
            levels = pa.array([*rows.real.histograms[name].levels, None], _level_type(plan))
            arrays[stored] = levels.take(values % len(levels)).cast(ARROW_TYPES[plan.kind])
        kind, unparseable = samples[0].columns[name].kind, any(sample.columns[name].unparseable for sample in samples)
        columns[name] = Column(name, kind, str(arrays[stored].type), Sql(stored), plan.integer, unparseable)
    engine, relation = local_table(pa.table(arrays), beside=samples[0].source.engine)
    weight = Sql("sq_weight") if (rows.weight != 1).any() else None
    return Sample(Source(engine, relation, columns), Sql("sq_bad"), len(rows), columns, weight, key=Sql("sq_key"))


def _numbers(column: "pa.Array") -> np.ndarray:
    if column.type != pa.float64():  # SQLite gives no type to the columns of an empty result
        column = column.cast(pa.float64())
    values = np.asarray(np.from_dlpack(column), float)
    return np.where(values > 1e308, np.nan, values + 0.0)  # adding 0 turns -0.0 into 0.0, so both hash alike


def _values(column: "pa.Array", plan: Plan, real: Profile) -> np.ndarray:
    return _codes(column, plan, real) if plan.categorical else decimals(_numbers(column), plan)


def _codes(column: "pa.Array", plan: Plan, real: Profile) -> np.ndarray:
    places = {level: place for place, level in enumerate(real.histograms[plan.name].levels)}
    encoded = column.cast(_level_type(plan)).dictionary_encode(null_encoding="encode")
    levels = [canonical_level(level, plan) for level in encoded.dictionary.to_pylist()]
    unnamed = places.get(plan.unseen_level, -1)
    codes = np.array([-1 if level == "" else places.get(level, unnamed) for level in levels], dtype=np.int32)
    return codes[np.from_dlpack(encoded.indices).astype(np.intp)]


def _level_type(plan: Plan) -> "pa.DataType":
    return pa.float64() if plan.kind == "number" else pa.string()
