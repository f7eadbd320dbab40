"""What the rest of sqlscore may ask of a database."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Literal, TextIO

from sqlscore.lazy import np, pa
from sqlscore.model.bins import Notation
from sqlscore.model.records import Record
from sqlscore.progress import current_step
from sqlscore.warehouse.dialects import Dialect, Sql
from sqlscore.warehouse.render import macros, render

BATCH_ROWS = 32_768
DEFAULT_ROW_MEMORY = 500 * 10**6


class Column(Record, frozen=True):
    name: str
    kind: Literal["number", "text", "boolean", "date", "other"]
    type: str  # as the engine names it
    sql: Sql  # its value, in a query on its source
    integer: bool = False  # likely to repeat few values, so counting groups by value first
    unparseable: bool = False  # may hold UNPARSEABLE
    letters: tuple[str, ...] = ()  # the special missing values that it may hold, each as its number in LETTER_CODES
    notation: Notation = Notation()  # how a file wrote its numbers


class Engine(ABC):
    """A connection. Its methods raise only sqlscore's errors, and no message holds a password."""

    dialect: Dialect
    log: TextIO | None = None
    threads = os.cpu_count() or 1
    is_local = False  # whether it runs in this process, so that rows may be read without leaving a server
    row_memory = DEFAULT_ROW_MEMORY  # the bytes of rows that a fit may hold in NumPy

    def ask(self, template: str, **values: Any) -> list[tuple[Any, ...]]:
        return self.rows(render(self.dialect, template, **values))

    def macros(self, template: str) -> Any:
        return macros(self.dialect, template)

    def table(self, sql: str) -> "pa.Table":
        """A query's whole result."""
        return pa.Table.from_batches(self.batches(sql))

    def numbers(self, sql: str) -> "np.ndarray":
        """A query's whole result as rows of floats, with NaN for NULL."""
        return np.array(self.rows(sql), dtype=float)

    def arrays(self, sql: str) -> list["np.ndarray"]:
        """A query's whole result, as an array for each column."""
        return [column.to_numpy() for column in self.table(sql).columns]

    def reusable(self, query: Sql) -> Sql:
        """A query as a relation that many statements will read. A server gets no write, so it is a subquery there."""
        return Sql(f"({query})")

    def record(self, sql: str) -> None:
        if self.log:
            print(f"-- Step: {current_step.get()}\n{sql};\n", file=self.log, flush=True)

    @abstractmethod
    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        """A statement's whole result, in Python's own types: text as str, decimals as float."""

    @abstractmethod
    def batches(self, sql: str) -> Iterator["pa.RecordBatch"]:
        """A query's result as a stream of at least one batch."""

    @abstractmethod
    def describe(self, relation: Sql) -> list[Column]:
        """The columns of a table or a parenthesised query, without reading its rows."""

    @abstractmethod
    def create_table(self, name: Sql, query: Sql, replace: bool) -> None:
        """Store a query's result. A failure leaves any old table whole."""

    @abstractmethod
    def close(self) -> None:
        """End what sqlscore opened, and leave a caller's connection as it was found."""
