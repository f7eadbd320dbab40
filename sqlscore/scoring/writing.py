"""Scored rows streamed to a file. DuckDB writes every format; a server's rows pass through it in batches."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path

from sqlscore.errors import DatabaseError, SpecError, SqlscoreError
from sqlscore.lazy import pa
from sqlscore.model.disk import PathLike, replacing
from sqlscore.model.options import Access
from sqlscore.warehouse.dialects import Sql, scratch_name
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.engine import Engine
from sqlscore.warehouse.names import nested

FORMATS = ("csv", "tsv", "parquet", "csv.gz", "tsv.gz")


def output_format(output: PathLike) -> str:
    name = Path(output).name.lower()
    ending = next((form for form in FORMATS if name.endswith(f".{form}")), "csv" if "." not in name else None)
    if ending is None:
        raise SpecError(f"Cannot tell the format of {output}. End its name with one of .{', .'.join(FORMATS)}.")
    return ending


def write_in_order(engine: Engine) -> None:
    """Several threads read faster than a file takes rows in order, and the backlog grows with the input."""
    if isinstance(engine, Duck) and engine.owned:
        engine.rows(engine.macros("score/duckdb").one_thread())


def write_scores(engine: Engine, query: Sql, reasons: int, output: PathLike, ending: str) -> int:
    """Returns how many rows have flags."""
    form, _, zipped = ending.partition(".")
    with replacing(output) as scratch, _in_duckdb(engine, query) as (duck, scored):
        statements, counter = duck.macros("score/duckdb"), scratch_name()
        duck.rows(statements.create_counter(counter))
        try:
            duck.rows(statements.copy(scored, reasons, counter, str(scratch), form, zipped))
            return duck.rows(statements.read_counter(counter))[0][0]
        finally:
            with suppress(DatabaseError):
                duck.rows(statements.drop_counter(counter))


@contextmanager
def _in_duckdb(engine: Engine, query: Sql) -> Iterator[tuple[Duck, Sql]]:
    """A DuckDB, and the query's rows as a relation there."""
    if isinstance(engine, Duck):
        yield engine, nested(query)
        return
    batches, failures = engine.batches(query), []
    first = next(batches)

    def rest() -> Iterator["pa.RecordBatch"]:
        try:
            yield from batches
        except (SqlscoreError, KeyboardInterrupt) as failure:
            failures.append(failure)  # DuckDB would pass it on only as the text of a traceback
            raise

    # One thread, the caller's: a driver's connection may not be read from another.
    with closing(Duck(None, Access(threads=1))) as duck:
        try:
            yield duck, duck.register(pa.RecordBatchReader.from_batches(first.schema, chain([first], rest())))
        except DatabaseError as error:
            raise next(iter(failures), error) from None
