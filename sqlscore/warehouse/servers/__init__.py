"""Warehouses: from a URL or a caller's connection to an engine."""

from contextlib import ExitStack
from typing import Any

from sqlscore.errors import SpecError, log
from sqlscore.warehouse.dialects import find_dialect
from sqlscore.warehouse.engine import Engine
from sqlscore.warehouse.servers.clickhouse import Chdb
from sqlscore.warehouse.servers.dbapi import DbApi
from sqlscore.warehouse.servers.mysql import MySql
from sqlscore.warehouse.servers.postgres import Postgres
from sqlscore.warehouse.servers.server import Server, translating
from sqlscore.warehouse.servers.spark import Spark
from sqlscore.warehouse.servers.sqlite import Sqlite
from sqlscore.warehouse.servers.urls import borrow, open_url

# The module of a connection's class: its dialect, and its adapter where the tests run that driver.
DRIVERS: dict[str, tuple[str, type[Server] | None]] = {
    "sqlite3": ("sqlite", Sqlite),
    "psycopg": ("postgres", Postgres),
    "psycopg2": ("postgres", Postgres),
    "pymysql": ("mysql", MySql),
    "trino": ("trino", DbApi),
    "chdb": ("clickhouse", Chdb),
    "pyspark": ("spark", Spark),
    "clickhouse_connect": ("clickhouse", None),
    "clickhouse_driver": ("clickhouse", None),
    "databricks.sql": ("spark", None),
    "google.cloud.bigquery": ("bigquery", None),
    "MySQLdb": ("mysql", None),
    "mysql.connector": ("mysql", None),
    "oracledb": ("oracle", None),
    "pymssql": ("tsql", None),
    "redshift_connector": ("redshift", None),
    "snowflake.connector": ("snowflake", None),
}
CONNECTION_CLASSES = ("connection", "session", "sparksession", "snowflakeconnection", "mysqlconnectionabstract")


def connect(db: Any, writes: bool = False) -> Engine:
    """An engine on a URL, a SQLAlchemy Engine or Connection, a DB-API connection or a SparkSession."""
    with ExitStack() as opened, translating("Cannot connect", db):
        connection, name = _connection(db, writes, opened)
        known = _driver(connection)
        if name is None and known is None:
            raise SpecError(
                f"Cannot tell which database a {type(db).__module__}.{type(db).__name__} talks to. "
                "Give db a URL, a SQLAlchemy Engine, a SparkSession or a connection of a driver in docs/dialects.md."
            )
        dialect = find_dialect(name or known[0])  # type: ignore[index]
        adapter = known[1] if known and known[0] == dialect.name else None
        if adapter is None:
            log.warning(
                "sqlscore is untested on %s through this driver. Run `sqlscore verify` here before you rely on it.",
                dialect.name,
            )
        return (adapter or DbApi)(connection, dialect, db, opened.pop_all())


def _connection(db: Any, writes: bool, opened: ExitStack) -> tuple[Any, str | None]:
    """The driver's own connection, and its dialect if a URL tells it. `opened` gains whatever we must close."""
    if isinstance(db, str) or _is(db, "sqlalchemy", "URL"):
        return open_url(db, writes, opened)
    if _is(db, "sqlalchemy", "Engine"):
        db = borrow(db, opened)
    if _is(db, "sqlalchemy", "Connection"):
        return db.connection.dbapi_connection, db.dialect.name
    return db, None


def _driver(connection: Any) -> tuple[str, type[Server] | None] | None:
    return next((row for module, row in DRIVERS.items() if _is(connection, module, *CONNECTION_CLASSES)), None)


def _is(thing: Any, module: str, *names: str) -> bool:
    """isinstance, without importing the driver."""
    return any(
        f"{kind.__module__}.".startswith(f"{module}.") and kind.__name__.lower() in map(str.lower, names)
        for kind in type(thing).__mro__
    )
