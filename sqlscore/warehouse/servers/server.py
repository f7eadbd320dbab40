"""What all warehouses share: Ctrl-C, transactions, Python's own types, and replacing a table safely."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from decimal import Decimal
from typing import Any, TypeVar

from sqlscore.errors import DatabaseError, DataError, log
from sqlscore.lazy import pa, sqlglot
from sqlscore.progress import current_step
from sqlscore.threads import awaited
from sqlscore.warehouse.dialects import Dialect, Sql, scratch_name
from sqlscore.warehouse.engine import BATCH_ROWS, Column, Engine
from sqlscore.warehouse.names import nested
from sqlscore.warehouse.replacing import check_columns, check_features, replace_rows
from sqlscore.warehouse.servers.columns import arrow_batch, arrow_type, is_integer, kind_of
from sqlscore.warehouse.servers.failures import translating

T = TypeVar("T")
Field = tuple[str, str]  # a column's name and type
BATCH_CELLS = 500_000  # limits a batch of a wide table, since each value is a Python object
CANCEL_TRIES = 10  # a cancel is lost if it reaches the server before the statement does


class Server(Engine):
    """An engine on a database server. `db` is what the user gave, and `opened` closes whatever we opened from it."""

    rounds = True  # whether a numeric column rounds stored values to its declared type

    def __init__(self, connection: Any, dialect: Dialect, db: Any, opened: ExitStack) -> None:
        self.connection, self.dialect, self.db, self.opened = connection, dialect, db, opened
        self.statements = self.macros("macros/server")
        self.replacing = self.macros("macros/replace")
        self.worker = ThreadPoolExecutor(1, "sqlscore")
        self.session: ExitStack | None = None

    @abstractmethod
    def fetch(self, sql: str) -> list[Any]:
        """A statement's rows, as the driver gives them."""

    @abstractmethod
    def fields(self, relation: Sql) -> list[Field]: ...

    @abstractmethod
    def chunks(self, sql: Sql, size: int, stream: ExitStack) -> Iterator[list[Any]]:
        """A query's rows, about `size` at a time. The callback that ends the query is added to `stream`."""

    @abstractmethod
    def cancel(self) -> None:
        """Stop the statement that the worker is waiting for."""

    def prepare(self, session: ExitStack) -> None:
        """Set the connection up for reading, and add to `session` the callbacks that restore it."""

    def recover(self) -> None:
        """Make the connection usable again after a failed statement."""

    def attempt(self, work: Callable[[], T]) -> T:
        """Call the driver on a worker thread, so that this thread can catch Ctrl-C and cancel the statement."""
        with translating(self.dialect.name, self.db):
            future = self.worker.submit(work)
            try:
                return awaited(future)
            except KeyboardInterrupt:
                for _ in range(CANCEL_TRIES):
                    with suppress(Exception):
                        self.cancel()
                    if wait([future], timeout=1).done:
                        break
                raise

    def run(self, sql: str, call: Callable[[str], Any] | None = None) -> Any:
        """Log and run a statement. `call` passes it to the driver; the default returns its rows."""
        self.record(sql)
        try:
            return self.attempt(lambda: (call or self.fetch)(str(sql)))
        except DatabaseError as error:
            if re.search(r"time[d -]*out|execution time|max_statement_time", str(error), re.IGNORECASE):
                raise DatabaseError(f"{error} It happened in the step: {current_step.get()}.") from None
            raise

    def tidy(self, sql: str) -> None:
        """Run a statement that cleans up. If that fails too, the first error is the one to report."""
        with suppress(DatabaseError):
            self.run(sql)

    @contextmanager
    def transaction(self, begin: Sql, *, ours: bool, keep: bool) -> Iterator[None]:
        """A transaction if `ours`, or else a savepoint. Rolled back unless `keep` is set and the block succeeds."""
        with ExitStack() as undo:
            if not ours:
                undo.callback(self.tidy, self.statements.commit(ours))  # a rollback does not release the savepoint
            undo.callback(self.tidy, self.statements.rollback(ours))
            self.run(begin)
            yield
            if keep:
                self.run(self.statements.commit(ours))
                undo.pop_all()

    @contextmanager
    def reading(self) -> Iterator[ExitStack]:
        """The session that all reads share. The first read opens it."""
        if self.session is None:
            with ExitStack() as session, translating(self.dialect.name, self.db):
                self.prepare(session)
                self.session = session.pop_all()
        try:
            with translating(self.dialect.name, self.db):
                yield self.session
        except DatabaseError:
            self.recover()
            raise

    def end_reading(self) -> None:
        session, self.session = self.session, None
        if session:
            with suppress(Exception):  # the connection may be gone, and its transaction with it
                session.close()

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with self.reading():
            return [tuple(map(_plain, row)) for row in self.run(sql)]

    def batches(self, sql: str) -> Iterator["pa.RecordBatch"]:
        columns = self.describe(nested(sql))
        schema = pa.schema([(column.name, arrow_type(column.type)) for column in columns])
        with self.reading() as session, ExitStack() as stream:
            session.callback(stream.close)  # in case the caller stops reading early
            chunks = self.chunks(Sql(sql), min(BATCH_ROWS, BATCH_CELLS // len(schema)), stream)
            yield arrow_batch(next(chunks, []), schema)
            yield from (arrow_batch(rows, schema) for rows in chunks)

    def describe(self, relation: Sql) -> list[Column]:
        with self.reading():
            return self.columns(relation)

    def columns(self, relation: Sql) -> list[Column]:
        fields = self.fields(relation)
        for name, count in Counter(name for name, _ in fields).items():
            if count > 1:
                raise DataError(f"The result has {count} columns named {name!r}. Rename one, or shorten a long name.")
        return [Column(name, kind_of(of), of, self._value(name, of), is_integer(of)) for name, of in fields]

    def _value(self, name: str, type_: str) -> Sql:
        column = self.dialect.ident(name)
        return self.dialect.spell("money", column) if type_ == "money" else column

    def create_table(self, name: Sql, query: Sql, replace: bool) -> None:
        exists = False
        with suppress(DatabaseError), self.reading():
            self.run(self.statements.no_rows(name))
            exists = True
        if exists and not replace:
            raise DataError(f"The table {name} already exists. Add --replace, or choose another name.")
        with self.reading():
            features = self.features(name) if exists else []
        self.end_reading()
        if features:
            check_features(name, features)
            self.refill(name, query, features)
        else:
            self.store(name, query, exists)

    def features(self, name: Sql) -> list[str]:
        """What a table would lose if it were dropped, such as grants, indexes or triggers."""
        log.warning("%s is replaced by a new plain table. Set its grants, partitions or other settings again.", name)
        return []

    def refill(self, name: Sql, query: Sql, features: list[str]) -> None:
        """Keep the table and replace its rows, in one transaction. An engine that reports `features` must have this."""
        raise NotImplementedError

    def move_rows(self, staged: Sql, name: Sql, features: list[str]) -> None:
        """The part of `refill` that all engines share."""
        with translating(self.dialect.name, self.db):
            old, new = self.columns(name), self.columns(staged)
        check_columns(name, features, old, new, rounds=self.rounds)
        replace_rows(self.run, self.dialect, name, staged, old, new)

    def store(self, name: Sql, query: Sql, exists: bool) -> None:
        """Without transactions: fill a new table beside the old, swap their names, and undo each step on failure."""
        new, old = self.sibling(name), self.sibling(name)
        with ExitStack() as undo:
            undo.callback(self.tidy, self.statements.drop_table(new))
            self.run(self.statements.create_table(new, query))
            renames = [(name, old), (new, name)] if exists else [(new, name)]
            for before, after in renames:
                self.run(self.renaming(before, after))
                undo.callback(self.tidy, self.renaming(after, before))
            if exists:
                self.run(self.statements.drop_table(old))
            undo.pop_all()

    def sibling(self, name: Sql) -> Sql:
        """An unused name in the same schema."""
        return Sql(f"{self.split(name)[0]}{scratch_name()}")

    def renaming(self, before: Sql, after: Sql) -> Sql:
        unqualified = self.split(after)[1]
        return self.dialect.spell(
            "rename_table", before, after, unqualified, "".join(before), "".join(unqualified).strip("[]")
        )

    def split(self, name: Sql) -> tuple[Sql, Sql]:
        """A table's schema with its dot, if any, and its unqualified name."""
        table = sqlglot.parse_one(str(name), read=self.dialect.name, into=sqlglot.exp.Table)
        *schema, unqualified = [part.sql(dialect=self.dialect.name) for part in table.parts]
        return Sql("".join(f"{part}." for part in schema)), Sql(unqualified)

    def close(self) -> None:
        self.end_reading()
        with suppress(Exception):
            self.opened.close()
        self.worker.shutdown(wait=False)


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):  # servers widen sums of integers to decimals, and those must stay exact
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    return bytes(value).decode(errors="replace") if isinstance(value, bytes | bytearray | memoryview) else value
