"""ClickHouse in this process, through chdb's session or either of its connections."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import Any

from sqlscore.lazy import pa
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.names import nested
from sqlscore.warehouse.servers.server import Field, Server


class Chdb(Server):
    @property
    def client(self) -> Any:
        """chdb's underlying connection. Its DB-API wrapper cannot stream, and changes the session's settings."""
        return self.connection if hasattr(self.connection, "send_query") else self.connection._conn

    def fetch(self, sql: str) -> list[Any]:
        return _rows(self.client.query(sql, "ArrowTable"))

    def cancel(self) -> None:
        self.client.interrupt()

    def fields(self, relation: Sql) -> list[Field]:
        return [row[:2] for row in self.run(self.statements.describe(relation))]

    def batches(self, sql: str) -> Iterator["pa.RecordBatch"]:
        """Stream a query's rows. Times, enums and very wide integers are cast first, or they would arrive undecoded."""
        query = nested(sql)
        columns = self.describe(query)
        times = [column.sql for column in columns if column.kind == "date" and "DateTime" in column.type]
        texts = [
            column.sql for column in columns if column.kind != "other" and re.search(r"Enum|Int(128|256)", column.type)
        ]
        return super().batches(self.statements.clickhouse_readable(query, times, texts) if times or texts else sql)

    def chunks(self, sql: Sql, size: int, stream: ExitStack) -> Iterator[list[Any]]:
        result = stream.enter_context(closing(self.run(sql, lambda sql: self.client.send_query(sql, "Arrow"))))
        while (block := self.attempt(result.fetch)) is not None:
            yield from map(_rows, pa.ipc.open_file(block.bytes()).read_all().to_batches(size))


def _rows(table: "pa.Table | pa.RecordBatch") -> list[Any]:
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))
