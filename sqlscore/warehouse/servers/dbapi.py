"""DB-API connections: the cursor handling that all drivers share, and the adapter for Trino and untested drivers."""

import sys
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from typing import Any

from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.servers.server import Field, Server

TYPE_GROUPS = {"NUMBER": "number", "DECIMAL": "decimal", "STRING": "text", "DATETIME": "timestamp", "BINARY": "binary"}


class DbApi(Server):
    cursor: Any = None  # the cursor of the running statement

    @abstractmethod
    def typed(self, cursor: Any, relation: Sql) -> list[Field]:
        """The fields of a relation, from a cursor that has selected none of its rows."""

    def new_cursor(self) -> Any:
        return self.connection.cursor()

    def start(self, sql: str) -> Any:
        self.cursor = self.new_cursor()
        self.cursor.execute(sql)  # without parameters, so that % and : in the SQL are only text
        return self.cursor

    def fetch(self, sql: str) -> list[Any]:
        with closing(self.start(sql)) as cursor:
            return cursor.fetchall() if cursor.description else []

    def cancel(self) -> None:
        (getattr(self.cursor, "cancel", None) or self.connection.cancel)()

    def fields(self, relation: Sql) -> list[Field]:
        with closing(self.run(self.statements.no_rows(relation), self.start)) as cursor:
            return self.typed(cursor, relation)

    def chunks(self, sql: Sql, size: int, stream: ExitStack) -> Iterator[list[Any]]:
        cursor = self.run(sql, self.start)
        stream.callback(self.discard, cursor)
        while rows := self.attempt(lambda: cursor.fetchmany(size)):
            yield rows

    def discard(self, cursor: Any) -> None:
        with suppress(Exception):
            cursor.close()


class Generic(DbApi):
    """Any other driver. We commit or roll back only a connection that we opened, from a URL or a SQLAlchemy Engine."""

    @property
    def opened_here(self) -> bool:
        return isinstance(self.db, str) or hasattr(self.db, "drivername") or hasattr(self.db, "raw_connection")

    def recover(self) -> None:
        if self.opened_here:
            with suppress(Exception):  # some engines have no transactions
                self.connection.rollback()

    def store(self, name: Sql, query: Sql, exists: bool) -> None:
        super().store(name, query, exists)
        if self.opened_here:
            self.attempt(self.connection.commit)

    def typed(self, cursor: Any, relation: Sql) -> list[Field]:
        return [(column[0], self.type_name(column[1])) for column in cursor.description]

    def type_name(self, code: Any) -> str:
        """Drivers give a type as a name, a Python class, or a code that equals one of their module's type groups."""
        if isinstance(code, str):
            return code
        if isinstance(code, type):
            return code.__name__
        path = type(self.connection).__module__.split(".")
        modules = [sys.modules.get(".".join(path[:depth])) for depth in range(len(path), 0, -1)]
        groups = ((getattr(module, group, ...), name) for module in modules for group, name in TYPE_GROUPS.items())
        return next((name for group, name in groups if group == code), str(code))
