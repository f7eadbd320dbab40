"""MySQL and MariaDB, through PyMySQL."""

import copy
from contextlib import ExitStack, closing, suppress
from typing import Any

from sqlscore.errors import DatabaseError
from sqlscore.warehouse.catalog import name_parts
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.servers.dbapi import DbApi
from sqlscore.warehouse.servers.server import Field

# The protocol's type codes. Any other is text, or bytes if its character set is BINARY.
TYPES = {
    1: "tinyint", 2: "smallint", 3: "int", 4: "float", 5: "double", 6: "null", 7: "timestamp", 8: "bigint",
    9: "mediumint", 10: "date", 11: "time", 12: "datetime", 13: "year", 245: "json", 246: "decimal",
}  # fmt: skip
BINARY, UNSIGNED, IN_TRANSACTION = 63, 32, 1


class MySql(DbApi):
    def new_cursor(self) -> Any:
        from pymysql.cursors import SSCursor

        return self.connection.cursor(SSCursor)

    def cancel(self) -> None:
        """Kill the running statement from a second connection, since the first is busy waiting for it."""
        second = copy.copy(self.connection)
        second._sock = second._rfile = second._result = None
        second.connect()
        statement = self.statements.mysql_kill(self.connection.thread_id())
        self.record(statement)
        with closing(second):
            second.query(str(statement))

    def discard(self, cursor: Any) -> None:
        if cursor._result and cursor._result.unbuffered_active:  # closing would first read every remaining row
            with suppress(Exception):
                self.cancel()
        super().discard(cursor)

    def in_transaction(self) -> bool:
        self.attempt(lambda: self.connection.ping(reconnect=False))  # refreshes the status
        return bool(self.connection.server_status & IN_TRANSACTION)

    def prepare(self, session: ExitStack) -> None:
        if not self.in_transaction():
            session.enter_context(self.transaction(self.statements.mysql_begin(), ours=True, keep=False))

    def typed(self, cursor: Any, relation: Sql) -> list[Field]:
        """The fields, from PyMySQL's private result, since `cursor.description` does not tell text from bytes."""
        return [(field.name, _type(field)) for field in cursor._result.fields]

    def features(self, name: Sql) -> list[str]:
        table = name_parts(name, self.dialect)
        features = [feature for (feature,) in self.run(self.replacing.mysql_features(table))]
        if features and not self.run(self.replacing.mysql_has_transactions(table)):
            features.append("no transactions")
        return features

    def refill(self, name: Sql, query: Sql, features: list[str]) -> None:
        self.refuse_open_transaction()
        staged = self.sibling(name)
        with ExitStack() as cleanup:
            cleanup.callback(self.tidy, self.statements.drop_table(staged))
            self.run(self.statements.create_table(staged, query))
            [(mode,)] = self.run(self.replacing.mysql_mode())
            cleanup.callback(self.tidy, self.replacing.mysql_set_mode(mode))
            # Without strict mode, MySQL truncates a value that does not fit its column, and only warns.
            self.run(self.replacing.mysql_set_mode(f"{mode},STRICT_ALL_TABLES".lstrip(",")))
            with self.transaction(self.replacing.begin(), ours=True, keep=True):
                self.move_rows(staged, name, features)

    def store(self, name: Sql, query: Sql, exists: bool) -> None:
        self.refuse_open_transaction()
        super().store(name, query, exists)

    def refuse_open_transaction(self) -> None:
        if self.in_transaction():
            raise DatabaseError("Creating a table would commit this connection's open transaction. End that first.")


def _type(field: Any) -> str:
    name = TYPES.get(field.type_code, "binary" if field.charsetnr == BINARY else "text")
    unsigned = bool(field.flags & UNSIGNED)
    if name == "decimal":  # its length counts the sign and the point
        return f"decimal({field.length - (not unsigned) - (field.scale > 0)},{field.scale})"
    return f"{name} unsigned" if unsigned and "int" in name else name
