"""Rows made in Python, as a table that SQL can read."""

from sqlscore.lazy import pa
from sqlscore.model.options import Access
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.engine import Engine


def local_table(table: "pa.Table", beside: Engine) -> tuple[Engine, Sql]:
    """A new DuckDB connection, and the name under which it reads `table`.

    It has the threads and the SQL log of `beside`, and is freed with the last reference to it. Where sqlscore opened
    `beside` as DuckDB, the two share a database, and so a memory limit. A caller's database is never touched.
    """
    shared = beside.connection.cursor() if isinstance(beside, Duck) and beside.owned else None
    engine = Duck(shared, Access(threads=beside.threads))
    engine.log = beside.log
    return engine, engine.register(table)
