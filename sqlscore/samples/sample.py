"""A source's rows with their outcome and weight."""

from typing import Any

import numpy as np
from msgspec import field

from sqlscore.model.card import Outcome
from sqlscore.model.findings import Finding
from sqlscore.model.records import Record
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.render import render
from sqlscore.warehouse.source import Source


class Sample(Record, frozen=True):
    """Expressions over a source's relation. Aggregates add up over several samples: accepts, and rejects."""

    source: Source
    bad: Sql  # 1 or 0
    rows: int  # of the source, labelled or not
    columns: dict[str, Column] = field(default_factory=dict)  # the column that feeds each variable
    weight: Sql | None = None
    labelled: Sql | None = None  # a condition, where some rows are left out
    held: Sql | None = None  # 1 for the hold-out, else 0
    key: Sql | None = None  # an integer that is hashed to put a row in or out of a sample
    key_columns: tuple[str, ...] = ()  # those hashed for the key, where there is no id and no position
    draw_digest: str = ""  # with no id, this changes when other rows are held out, as after a shuffle
    notes: tuple[Finding, ...] = ()
    identifiers: dict[str, int] = field(default_factory=dict)  # numeric ones, with their numbers of distinct values
    codes: frozenset[str] = frozenset()  # numeric columns that hold categories
    outcomes: tuple[Outcome, ...] = ()

    def ask(self, template: str, **values: Any) -> list[tuple[Any, ...]]:
        return self.source.engine.ask(template, sample=self, **values)

    def numbers(self, template: str, **values: Any) -> np.ndarray:
        """`ask`, for a result that holds only numbers."""
        engine = self.source.engine
        return engine.numbers(render(engine.dialect, template, sample=self, **values))

    def with_decimals(self) -> "Sample":
        """The sample with each 32-bit float read as the decimal that was stored, so that it gives a double's cuts."""
        dialect = self.source.engine.dialect
        spelling = "float32" if dialect["float32"] else "string"
        narrow = {name: column for name, column in self.columns.items() if self.source.is_float32(column)}
        decimals = {name: one.replace(sql=dialect.spell(spelling, one.sql)) for name, one in narrow.items()}
        return self.replace(columns=self.columns | decimals)

    @property
    def sql(self) -> Any:
        """The macros that label rows and hash their keys, in this sample's dialect."""
        return self.source.engine.macros("macros/split")
