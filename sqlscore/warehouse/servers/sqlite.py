"""SQLite, where a type belongs to a value and not to its column."""

import hashlib
import re
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from sqlscore.lazy import sqlglot
from sqlscore.warehouse.catalog import name_parts
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.servers.dbapi import DbApi
from sqlscore.warehouse.servers.failures import translating
from sqlscore.warehouse.servers.server import Field, T

DIGEST = "sqlscore_digest"


class Sqlite(DbApi):
    rounds = False

    def new_cursor(self) -> Any:
        cursor = self.connection.cursor()
        cursor.row_factory = None
        return cursor

    def attempt(self, work: Callable[[], T]) -> T:
        if isinstance(self.db, str):
            return super().attempt(work)
        with translating(self.dialect.name, self.db):  # a caller's connection may be tied to this thread
            return work()

    def cancel(self) -> None:
        self.connection.interrupt()

    def prepare(self, session: ExitStack) -> None:
        self.connection.create_function(DIGEST, 1, _digest, deterministic=True)
        session.callback(self.connection.create_function, DIGEST, 1, None)
        session.callback(setattr, self.connection, "text_factory", self.connection.text_factory)
        self.connection.text_factory = str
        if not self.connection.in_transaction:  # one snapshot for every pass
            session.enter_context(self.transaction(self.statements.savepoint(), ours=False, keep=True))

    def typed(self, cursor: Any, relation: Sql) -> list[Field]:
        """Each column's type, from one scan of the types of its values."""
        names = [column[0] for column in cursor.description]
        [value_types] = self.run(self.statements.sqlite_types(relation, names))
        declared = self.declared(relation)
        return [
            (name, _type(types or "", declared.get(name, ""))) for name, types in zip(names, value_types, strict=True)
        ]

    def declared(self, relation: Sql) -> dict[str, str]:
        """The declared type of each column of the tables that a relation names."""
        types: dict[str, str] = {}
        with suppress(sqlglot.errors.SqlglotError):
            query = sqlglot.parse_one(str(self.statements.no_rows(relation)), read="sqlite")
            for table in query.find_all(sqlglot.exp.Table):
                types.update(self.run(self.statements.sqlite_declared(table.name, table.db or None)))
        return types

    def features(self, name: Sql) -> list[str]:
        return [feature for (feature,) in self.run(self.replacing.sqlite_features(name_parts(name, self.dialect)))]

    def refill(self, name: Sql, query: Sql, features: list[str]) -> None:
        staged = self.sibling(name)
        with self.transaction(self.statements.savepoint(), ours=False, keep=True):
            self.run(self.statements.create_table(staged, query))
            self.move_rows(staged, name, features)
            self.run(self.statements.drop_table(staged))

    def store(self, name: Sql, query: Sql, exists: bool) -> None:
        """Drop and create the table under its own name, since views would follow a table that is renamed."""
        with self.transaction(self.statements.savepoint(), ours=False, keep=True):
            if exists:
                self.run(self.statements.drop_table(name))
            self.run(self.statements.create_table(name, query))


def _type(value_types: str, declared: str) -> str:
    """A column's type, from the types of its values. `declared` decides only for an empty or a boolean column."""
    held = set(value_types.split(",")) - {"", "null", "blank"}
    if not held:
        return "text" if re.search("char|clob|text|date|time", declared, re.I) else "real" if declared else "null"
    if held == {"integer"} and declared.lower().startswith("bool") and "blank" not in value_types:
        return "boolean"
    if len(held) == 1:
        return held.pop()
    return "real" if held == {"integer", "real"} else f"mixed ({', '.join(sorted(held))})"


def _digest(text: Any) -> int | None:
    return None if text is None else int.from_bytes(hashlib.sha256(str(text).encode()).digest()[:4])
