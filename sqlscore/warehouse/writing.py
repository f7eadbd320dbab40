"""A query's rows streamed to a file. DuckDB writes every format; a server's rows pass through it in batches."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path

from sqlscore.errors import DatabaseError, SqlscoreError
from sqlscore.lazy import pa
from sqlscore.model.options import Access
from sqlscore.warehouse.dialects import Sql, scratch_name
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.engine import Engine
from sqlscore.warehouse.names import nested


def use_one_thread(engine: Engine) -> None:
    """Limit a DuckDB that sqlscore opened to one thread, so that writing a file takes constant memory.

    Several threads read rows faster than a file can take them in order, and the backlog grows with the input.
    """
    if isinstance(engine, Duck) and engine.owned:
        engine.rows(engine.macros("files/write").one_thread())


def write_rows(engine: Engine, query: Sql, path: Path, ending: str, *, escaped: Sequence[str], counted: str) -> int:
    """Write a query's rows in the format `ending`, and return in how many the text column `counted` is not blank.

    In a text file, the columns named in `escaped` are written so that no spreadsheet runs them as formulas.
    """
    form, _, zipped = ending.partition(".")
    with _in_duckdb(engine, query) as (duck, relation):
        statements, counter = duck.macros("files/write"), scratch_name()
        duck.rows(statements.create_counter(counter))
        try:
            duck.rows(statements.copy(relation, escaped, counted, counter, str(path), form, zipped))
            return duck.rows(statements.read_counter(counter))[0][0]
        finally:
            with suppress(DatabaseError):
                duck.rows(statements.drop_counter(counter))


@contextmanager
def _in_duckdb(engine: Engine, query: Sql) -> Iterator[tuple[Duck, Sql]]:
    """A DuckDB connection, and the query's rows as a relation in it."""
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

    # DuckDB must read the batches on the calling thread, since some drivers tie a connection to its thread.
    with closing(Duck(None, Access(threads=1))) as duck:
        try:
            yield duck, duck.register(pa.RecordBatchReader.from_batches(first.schema, chain([first], rest())))
        except DatabaseError as error:
            raise next(iter(failures), error) from None
