"""Training rows from a database into NumPy, and into DuckDB again."""

from collections.abc import Sequence

import numpy as np

from sqlscore.errors import DataError, log
from sqlscore.fitting.histograms.counting import Plan, canonical_level, decimals
from sqlscore.fitting.histograms.profile import Profile
from sqlscore.fitting.resampling.rows import Rows
from sqlscore.lazy import pa
from sqlscore.model.options import Access
from sqlscore.samples.sample import Sample
from sqlscore.stats.twins import row_hashes
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.duck import DEFAULT_ROW_MEMORY, Duck
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.render import render
from sqlscore.warehouse.source import Source

MAX_VALUES = 60_000_000  # rows times columns
ABSENT = 1.5e308  # above any value: not every engine has NaN, and Arrow imports pandas to convert a NULL
ARROW_TYPES = {"number": "double", "text": "string", "boolean": "bool"}


def fetch(
    real: Profile, purpose: str, rows: int, seed: int, bads_only: bool = False, samples: Sequence[Sample] = ()
) -> Rows:
    """The `rows` training rows of `samples`, by default the real ones, in an order set by their values and the seed."""
    plans, engine = list(real.plans.values()), real.samples[0].source.engine
    check_size(real, purpose, rows)
    if not isinstance(engine, Duck):
        log.warning(
            f"{purpose} now fetches {rows:,} {'bad ' * bads_only}rows of {len(plans):,} columns from the database."
        )

    parts: list[list[np.ndarray]] = [[] for _ in range(2 + len(plans))]
    for sample in samples or real.samples:
        own = sample.source.engine
        query = render(
            own.dialect,
            "resample/fetch",
            sample=sample.with_decimals(),
            plans=plans,
            bads_only=bads_only,
            absent=ABSENT,
        )
        with own.turn:
            for batch in own.batches(query):
                for part, column, plan in zip(parts, batch.columns, [None, None, *plans], strict=True):
                    part.append(_values(column, plan, real) if plan else _numbers(column))
    columns = [np.concatenate(parts.pop(0)) for _ in range(len(parts))]
    shares = np.round(columns[1] / columns[1].max(), 9)  # the weights' unit must not change the order
    order = np.argsort(row_hashes([columns[0], shares, *columns[2:]], seed), kind="stable")
    bad, weights, *values = (columns.pop(0)[order] for _ in range(len(columns)))
    return Rows(real, bad > 0, weights, dict(zip(real.plans, values, strict=True)))


def check_size(real: Profile, purpose: str, rows: int) -> None:
    engine = real.samples[0].source.engine
    most = min(MAX_VALUES, (engine.row_memory if isinstance(engine, Duck) else DEFAULT_ROW_MEMORY) // 8)
    if rows * len(real.plans) > most:
        raise DataError(
            f"{purpose} needs {rows:,} rows of {len(real.plans):,} columns in memory; the limit is {most:,} values. "
            "Use fewer rows or columns; over, under and both have no limit."
        )


def as_sample(rows: Rows) -> Sample:
    """The rows on a DuckDB connection of their own, which goes when the sample does."""
    first = rows.real.samples[0]
    real = first.source.engine  # joining our own database is quicker than starting another
    engine = Duck(
        real.connection.cursor() if isinstance(real, Duck) and real.owned else None, Access(threads=rows.threads)
    )
    engine.log = real.log
    own = {"sq_bad": rows.bad.astype(np.int8), "sq_weight": rows.weight, "sq_key": np.arange(len(rows))}
    arrays, columns = {name: pa.array(values) for name, values in own.items()}, {}
    for place, (name, values) in enumerate(rows.values.items()):
        plan, stored = rows.real.plans[name], f"sq_in{place}"
        arrays[stored] = pa.array(values)
        if plan.categorical:
            levels = pa.array([*rows.real.histograms[name].levels, None], _level_type(plan))
            arrays[stored] = levels.take(values % len(levels)).cast(ARROW_TYPES[plan.kind])
        kind, unparseable = first.columns[name].kind, any(one.columns[name].unparseable for one in rows.real.samples)
        columns[name] = Column(name, kind, str(arrays[stored].type), Sql(stored), plan.integer, unparseable)
    source = Source(engine, engine.register(pa.table(arrays)), columns)
    weighted = Sql("sq_weight") if (rows.weight != 1).any() else None
    return Sample(source, Sql("sq_bad"), len(rows), columns, weighted, key=Sql("sq_key"))


def _numbers(column: "pa.Array") -> np.ndarray:
    if column.type != pa.float64():  # as when SQLite has no row to tell a type by; a cast is slow to import
        column = column.cast(pa.float64())
    values = np.asarray(np.from_dlpack(column), float)
    return np.where(values > 1e308, np.nan, values + 0.0)  # one spelling of zero, for the hash


def _values(column: "pa.Array", plan: Plan, real: Profile) -> np.ndarray:
    return _codes(column, plan, real) if plan.categorical else decimals(_numbers(column), plan)


def _codes(column: "pa.Array", plan: Plan, real: Profile) -> np.ndarray:
    places = {level: place for place, level in enumerate(real.histograms[plan.name].levels)}
    encoded = column.cast(_level_type(plan)).dictionary_encode(null_encoding="encode")
    levels = [canonical_level(level, plan) for level in encoded.dictionary.to_pylist()]
    unnamed = places.get(plan.unseen_level, -1)
    found = np.array([-1 if level == "" else places.get(level, unnamed) for level in levels], dtype=np.int32)
    return found[np.from_dlpack(encoded.indices).astype(np.intp)]


def _level_type(plan: Plan) -> "pa.DataType":
    return pa.float64() if plan.kind == "number" else pa.string()
