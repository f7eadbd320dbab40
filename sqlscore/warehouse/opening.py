"""From DATA and --db to a source."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from glob import iglob
from pathlib import Path
from typing import Any

import duckdb

from sqlscore.errors import DataError
from sqlscore.model.disk import refuse_overwriting
from sqlscore.model.options import Access, Reading
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.engine import Engine
from sqlscore.warehouse.names import relation
from sqlscore.warehouse.source import Source


@contextmanager
def open_source(data: Any, access: Access, reading: Reading, writes: bool = False) -> Iterator[Source]:
    """A file, a frame, or a table or query in a database. `writes` allows creating a table there."""
    db = database_for(data, access)
    refuse_overwriting(access.log_sql, data, db)
    with open_engine(db, access, writes) as engine:
        yield read_source(engine, data, reading, local=db is None)


def database_for(data: Any, access: Access) -> Any:
    """The database that holds DATA, or None where DATA is a file or a frame."""
    if access.db is not None:
        return access.db
    if data is not None and (not isinstance(data, str) or next(iglob(data), None) or os.path.exists(data)):
        return None
    return os.environ.get("SQLSCORE_DB") or None


def read_source(engine: Engine, data: Any, reading: Reading, local: bool) -> Source:
    if local and isinstance(engine, Duck):
        from sqlscore.warehouse.files import read_local

        return read_local(engine, data, reading)
    if not isinstance(data, str):
        raise DataError("With db, the data must be a table name or a SELECT. Leave db out to use a file or a frame.")
    table = relation(data, engine.dialect)
    return Source(engine, table, {column.name: column for column in engine.describe(table)})


@contextmanager
def open_engine(db: Any, access: Access, writes: bool = False) -> Iterator[Engine]:
    # The log closes after the engine, whose last statement belongs in it.
    with ExitStack() as stack, closing(_connect(db, access, writes)) as engine:
        if access.log_sql:
            try:
                engine.log = stack.enter_context(Path(access.log_sql).open("a", encoding="utf-8"))
            except OSError as error:
                raise DataError(f"Cannot write {access.log_sql}: {error.strerror}. Check the folder.") from None
        yield engine


def _connect(db: Any, access: Access, writes: bool) -> Engine:
    if db is None or isinstance(db, duckdb.DuckDBPyConnection):
        return Duck(db, access)
    if isinstance(db, os.PathLike) or (isinstance(db, str) and ("://" not in db or db.startswith("duckdb://"))):
        path = os.fspath(db).removeprefix("duckdb:///")
        if path == ":memory:":
            return Duck(None, access)
        if not os.path.isfile(path):
            # A mistyped URL may hold a password, so only what looks like a path is repeated.
            shown = "" if set(path) & set("@=:") else f" {path}"
            raise DataError(f"No DuckDB file{shown} exists. Give its path, or a URL like postgresql://user@host/db.")
        return Duck(path, access, writes)
    from sqlscore.warehouse.servers import connect

    return connect(db, writes)
