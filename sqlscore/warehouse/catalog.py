"""A table's name as a catalog spells it."""

from sqlscore.lazy import sqlglot
from sqlscore.model.records import Record
from sqlscore.warehouse.dialects import Dialect, Sql


class NameParts(Record, frozen=True):
    """Without quotes. A part that the name leaves out is None."""

    database: str | None
    schema: str | None
    name: str


def name_parts(name: Sql, dialect: Dialect) -> NameParts:
    table = sqlglot.parse_one(str(name), read=dialect.name, into=sqlglot.exp.Table)
    return NameParts(table.catalog or None, table.db or None, table.name)
