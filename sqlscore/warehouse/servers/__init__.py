"""Warehouses: from a URL or a caller's connection to an engine."""

from contextlib import ExitStack
from typing import Any

from sqlscore.errors import SpecError, log
from sqlscore.warehouse.dialects import find_dialect
from sqlscore.warehouse.engine import Engine
from sqlscore.warehouse.servers.clickhouse import Chdb
from sqlscore.warehouse.servers.dbapi import Generic
from sqlscore.warehouse.servers.failures import translating
from sqlscore.warehouse.servers.mysql import MySql
from sqlscore.warehouse.servers.postgres import Postgres
from sqlscore.warehouse.servers.server import Server
from sqlscore.warehouse.servers.spark import Spark
from sqlscore.warehouse.servers.sqlite import Sqlite
from sqlscore.warehouse.servers.urls import borrow, open_url

# By the module of a connection's class: its dialect, and its adapter if the driver is one that the tests run.
DRIVERS: dict[str, tuple[str, type[Server] | None]] = {
    "sqlite3": ("sqlite", Sqlite),
    "psycopg": ("postgres", Postgres),
    "psycopg2": ("postgres", Postgres),
    "pymysql": ("mysql", MySql),
    "trino": ("trino", Generic),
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
        drivers = (row for module, row in DRIVERS.items() if _is(connection, module, *CONNECTION_CLASSES))
        usual, adapter = next(drivers, ("", None))
        if not (name or usual):
            raise SpecError(
                f"Cannot tell which database a {type(db).__module__}.{type(db).__name__} talks to. "
                "Give db a URL, a SQLAlchemy Engine, a SparkSession or a connection of a driver in docs/dialects.md."
            )
        dialect = find_dialect(name or usual)
        if adapter is None or dialect.name != usual:
            adapter = Generic
            log.warning(
                "sqlscore is untested on %s through this driver. Run `sqlscore verify` here before you rely on it.",
                dialect.name,
            )
        return adapter(connection, dialect, db, opened.pop_all())


def _connection(db: Any, writes: bool, opened: ExitStack) -> tuple[Any, str | None]:
    """The driver's connection, and its dialect if a URL names it. Anything opened here is closed with `opened`."""
    if isinstance(db, str) or _is(db, "sqlalchemy", "URL"):
        return open_url(db, writes, opened)
    if _is(db, "sqlalchemy", "Engine"):
        db = borrow(db, opened)
    if _is(db, "sqlalchemy", "Connection"):
        return db.connection.dbapi_connection, db.dialect.name
    return db, None


def _is(thing: Any, module: str, *names: str) -> bool:
    """isinstance, without importing the driver."""
    return any(
        f"{kind.__module__}.".startswith(f"{module}.") and kind.__name__.lower() in map(str.lower, names)
        for kind in type(thing).__mro__
    )
