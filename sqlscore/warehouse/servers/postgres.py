"""PostgreSQL, through psycopg or psycopg2."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from sqlscore.warehouse.dialects import Sql, scratch_name
from sqlscore.warehouse.servers.dbapi import DbApi
from sqlscore.warehouse.servers.server import Field

IDLE = 0  # libpq's status of a connection outside a transaction


class Postgres(DbApi):
    def new_cursor(self) -> Any:
        """A cursor that returns tuples, whatever row factory the caller's connection has."""
        if hasattr(self.connection, "row_factory"):
            import psycopg

            # psycopg's other cursors prepare repeated statements, and our rollback would then discard the caller's
            # prepared statements too.
            return psycopg.ClientCursor(self.connection, row_factory=psycopg.rows.tuple_row)
        import psycopg2.extensions

        return self.connection.cursor(cursor_factory=psycopg2.extensions.cursor)

    @contextmanager
    def begun(self, writes: bool) -> Iterator[None]:
        """Our own transaction, or a savepoint in the caller's."""
        ours, autocommit = self.connection.info.transaction_status == IDLE, self.connection.autocommit
        try:
            if ours:
                self.connection.autocommit = True  # so that the driver does not begin a transaction itself
            with self.transaction(self.statements.postgres_begin(ours, writes), ours=ours, keep=writes):
                yield
        finally:
            if ours and not self.connection.closed:
                self.connection.autocommit = autocommit

    def prepare(self, session: ExitStack) -> None:
        session.enter_context(self.begun(writes=False))

    def recover(self) -> None:
        self.tidy(self.statements.postgres_recover())

    def typed(self, cursor: Any, relation: Sql) -> list[Field]:
        description = cursor.description
        names = dict(self.run(self.statements.postgres_types(sorted({column.type_code for column in description}))))
        return [(column.name, _sized(names[column.type_code], column)) for column in description]

    def chunks(self, sql: Sql, size: int, stream: ExitStack) -> Iterator[list[Any]]:
        name = scratch_name()  # the cursor is closed when the transaction ends
        self.run(self.statements.postgres_declare(name, sql))
        while rows := self.run(self.statements.postgres_fetch(name, size)):
            yield rows

    def features(self, name: Sql) -> list[str]:
        return [feature for (feature,) in self.run(self.replacing.postgres_features(name))]

    def refill(self, name: Sql, query: Sql, features: list[str]) -> None:
        staged = self.sibling(name)
        with self.begun(writes=True):
            self.run(self.statements.create_table(staged, query))
            self.run(self.replacing.postgres_lock(name))
            self.move_rows(staged, name, features)
            self.run(self.statements.drop_table(staged))

    def store(self, name: Sql, query: Sql, exists: bool) -> None:
        new = self.sibling(name)  # readers keep the old table until the new one is full
        with self.begun(writes=True):
            self.run(self.statements.create_table(new, query))
            if exists:
                self.run(self.statements.drop_table(name))
            self.run(self.renaming(new, name))


def _sized(type_: str, column: Any) -> str:
    fixed = type_ == "numeric" and column.precision and 0 <= column.scale <= column.precision <= 1000
    return f"numeric({column.precision},{column.scale})" if fixed else type_
