"""DuckDB: embedded for files and frames, or opened on a user's database."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import duckdb
import numpy as np

from sqlscore.errors import DatabaseError, SpecError
from sqlscore.lazy import pa
from sqlscore.model.options import Access
from sqlscore.model.scratch import SCRATCH_REMEDY, scratch_folder
from sqlscore.threads import awaited
from sqlscore.warehouse.catalog import name_parts
from sqlscore.warehouse.dialects import Sql, find_dialect, scratch_name
from sqlscore.warehouse.engine import BATCH_ROWS, DEFAULT_ROW_MEMORY, Column, Engine
from sqlscore.warehouse.render import macros
from sqlscore.warehouse.replacing import check_columns, check_features, replace_rows

KINDS: dict[str, Any] = {
    r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\)|BIGNUM": "number",
    r"VARCHAR( COLLATE .*)?|ENUM\(.*\)|UUID": "text",
    r"BOOLEAN": "boolean",
    r"DATE|TIMESTAMP[\w ]*": "date",
}
TYPES = {"number": "DOUBLE", "text": "VARCHAR", "boolean": "BOOLEAN"}  # the type that holds each kind
UNITS = {"kb": 10**3, "mb": 10**6, "gb": 10**9, "tb": 10**12, "kib": 2**10, "mib": 2**20, "gib": 2**30, "tib": 2**40}
# Of a memory limit, DuckDB and the rows that a fit keeps in NumPy each get this share, and a file held in Arrow
# is sized by DuckDB's. Libraries need the rest.
LIMIT_SHARE = 0.35


class Duck(Engine):
    """`database` is a file, a caller's connection, or None for an empty database in memory."""

    dialect = find_dialect("duckdb")
    is_local = True

    def __init__(self, database: Any, access: Access, writes: bool = False) -> None:
        limit = access.memory_limit and int(_bytes(access.memory_limit) * LIMIT_SHARE)
        self.row_memory = limit or DEFAULT_ROW_MEMORY
        self.threads = access.threads or self.threads
        self.owned = not isinstance(database, duckdb.DuckDBPyConnection)
        self.scratch = scratch_folder()  # made when first needed
        self.temporaries: dict[Sql, Sql] = {}  # by their queries
        self._worker = ThreadPoolExecutor(1)  # runs each query, so that Ctrl-C can interrupt it
        config: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": str(self.scratch)}
        config |= {"threads": access.threads} if access.threads else {}
        config |= {"memory_limit": f"{limit}B"} if limit else {}
        if not self.owned:
            self.connection: duckdb.DuckDBPyConnection = database
        else:
            with self.translating():
                self.connection = _start(config, database and os.fspath(database), writes)

    @property
    def statements(self) -> Any:
        return self.macros("macros/duckdb")

    @cached_property
    def memory(self) -> int:
        """The bytes that DuckDB may use."""
        return self.rows(self.statements.memory())[0][0]

    @contextmanager
    def translating(self) -> Iterator[None]:
        try:
            yield
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except duckdb.Error as error:
            cause = " ".join(str(error).split("\n\n")[0].split()).rstrip(".")
            if isinstance(error, duckdb.IOException) and self.scratch.name in cause:
                cause += f". This work needs scratch space in {self.scratch.parent}. {SCRATCH_REMEDY}".rstrip(".")
            raise DatabaseError(f"DuckDB: {cause}.") from None
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # how DuckDB reports Ctrl-C
                self.connection.interrupt()  # else its other threads run the query to its end
                raise KeyboardInterrupt from None
            raise

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with self.translating():
            self.record(sql)
            return self._interruptibly(lambda: self.connection.execute(str(sql)).fetchall())

    def numbers(self, sql: str) -> np.ndarray:
        return np.column_stack([np.ma.filled(column.astype(float), np.nan) for column in self.arrays(sql)])

    def arrays(self, sql: str) -> list[np.ndarray]:
        with self.translating():
            self.record(sql)
            return list(self._interruptibly(lambda: self.connection.execute(str(sql)).fetchnumpy()).values())

    def _interruptibly(self, work: Callable[[], Any]) -> Any:
        """DuckDB may not look for Ctrl-C until a long query ends, so a second thread, where allowed, runs it."""
        if self.threads == 1:
            return work()
        running = self._worker.submit(work)
        try:
            return awaited(running)
        finally:
            while not running.done():
                self.connection.interrupt()
                wait([running], 0.05)

    def batches(self, sql: str) -> Iterator["pa.RecordBatch"]:
        with self.translating():
            try:
                self.record(sql)
                reader = self.connection.sql(str(sql)).to_arrow_reader(BATCH_ROWS)
                first = next(reader, None)  # an empty batch is made only if needed, since that imports pandas
                yield pa.RecordBatch.from_pylist([], schema=reader.schema) if first is None else first
                yield from reader
            except OSError as error:  # how Arrow reports a query that fails midway
                raise duckdb.Error(error) from None

    def table(self, sql: str) -> "pa.Table":
        with self.translating():
            self.record(sql)
            return self._interruptibly(lambda: self.connection.sql(str(sql)).to_arrow_table())

    def describe(self, relation: Sql) -> list[Column]:
        columns = []
        for name, type_, *_ in self.rows(self.statements.describe(relation)):
            kind: Any = next(
                (kind for pattern, kind in KINDS.items() if re.fullmatch(pattern, type_, re.DOTALL)), "other"
            )
            columns.append(Column(name, kind, type_, self.dialect.ident(name), kind == "number" and "INT" in type_))
        return columns

    def create_table(self, name: Sql, query: Sql, replace: bool) -> None:
        catalog = self.macros("macros/replace")
        rows = self.rows(catalog.duckdb_features(name_parts(name, self.dialect))) if replace else []
        if not (features := [feature for (feature,) in rows]):
            self.rows(self.statements.create_table(name, query, replace))
            return
        check_features(name, features)
        staged = self.reusable(query)
        old, new = self.describe(name), self.describe(staged)
        check_columns(name, features, old, new)
        with self._transaction():
            replace_rows(self.rows, self.dialect, name, staged, old, new)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        """Our own, unless the caller has one open. A failure aborts theirs, since DuckDB has no savepoints."""
        statements, endings = self.macros("macros/replace"), self.macros("macros/server")
        if self.rows(statements.duckdb_transaction()) == self.rows(statements.duckdb_transaction()):
            yield
            return
        try:
            self.rows(statements.begin())
            yield
            self.rows(endings.commit(ours=True))
        except BaseException:
            with suppress(DatabaseError):
                self.rows(endings.rollback(ours=True))
            raise

    def register(self, table: "pa.Table") -> Sql:
        """The name under which queries can read an Arrow table."""
        name = scratch_name()
        with self.translating():
            self.connection.register(name, table)
        return Sql(name)

    def reusable(self, query: Sql) -> Sql:
        """The name of a query's result, stored until the engine closes."""
        if query not in self.temporaries:
            self.rows(self.statements.create_temporary(name := scratch_name(), query))
            self.temporaries[query] = name
        return self.temporaries[query]

    def close(self) -> None:
        with suppress(DatabaseError):
            for name in () if self.owned else self.temporaries.values():
                self.rows(self.statements.drop(name))
        if self.owned:
            with suppress(duckdb.Error, DatabaseError):
                self.connection.close()
        self._worker.shutdown()
        shutil.rmtree(self.scratch, ignore_errors=True)


def _start(config: dict[str, Any], file: str | None, writes: bool) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config=config).execute(macros(Duck.dialect, "macros/duckdb").prepare(file, writes))


def _bytes(limit: str) -> float:
    size = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*([kmgt]i?b)\s*", limit.lower())
    if not size or float(size[1]) * UNITS[size[2]] < 500 * 10**6:
        raise SpecError(f"Memory limit {limit!r} is not a size of 500MB or more. Write it like 2GB.")
    return float(size[1]) * UNITS[size[2]]
