"""A SparkSession, classic or Connect."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from typing import Any

from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.servers.server import Field, Server

TAG = f"sqlscore-{secrets.token_hex(4)}"


class Spark(Server):
    def frame(self, sql: str) -> Any:
        self.connection.addTag(f"{TAG}-{id(self)}")  # tags only this thread's jobs, so that cancel stops no others
        return self.connection.sql(sql)

    def fetch(self, sql: str) -> list[Any]:
        return self.frame(sql).collect()

    def cancel(self) -> None:
        self.connection.interruptTag(f"{TAG}-{id(self)}")

    def fields(self, relation: Sql) -> list[Field]:
        types = self.run(self.statements.no_rows(relation), lambda sql: self.frame(sql).dtypes)
        # PySpark returns a timestamp in the client's time zone, but with no zone attached.
        return [(name, "timestamp with time zone" if type_ == "timestamp" else type_) for name, type_ in types]

    def chunks(self, sql: Sql, size: int, stream: ExitStack) -> Iterator[list[Any]]:
        """Stream the rows. The client holds one partition at a time."""
        rows = self.run(sql, lambda sql: self.frame(sql).toLocalIterator())
        stream.callback(rows.close)
        while chunk := self.attempt(lambda: list(islice(rows, size))):
            yield chunk
