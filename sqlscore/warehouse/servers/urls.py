"""Opening a URL. It may hold a password, so no message repeats it."""

import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from sqlscore.errors import DatabaseError, DataError, SpecError
from sqlscore.warehouse.dialects import find_dialect

# A URL that names no driver gets the one that its extra installs.
EXTRA_DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mariadb+pymysql",
}
EXTRAS = {"postgresql+psycopg": "postgres", "mysql+pymysql": "mysql", "mariadb+pymysql": "mysql", "trino": "trino"}
PACKAGES = {
    "bigquery": "sqlalchemy-bigquery",
    "clickhouse": "clickhouse-sqlalchemy",
    "clickhousedb": "clickhouse-connect",
    "databricks": "databricks-sqlalchemy",
    "redshift": "sqlalchemy-redshift",
    "snowflake": "snowflake-sqlalchemy",
}
# The option by which each driver tells its server who is connecting, so that a DBA can see it.
APPLICATION_NAMES = {
    "psycopg": "fallback_application_name",
    "psycopg2": "fallback_application_name",
    "pymysql": "program_name",
}


def open_url(url: Any, writes: bool, opened: ExitStack) -> tuple[Any, str]:
    """A driver's connection, and the name of its dialect."""
    scheme, _, rest = str(url).partition("://")
    if not scheme.replace("+", "_").isidentifier():
        raise SpecError("The database URL is malformed. Write it like postgresql://user@host/db.")
    backend = scheme.partition("+")[0]
    if backend == "sqlite":
        return opened.enter_context(closing(_open_sqlite(unquote(rest.partition("?")[0][1:]), writes))), backend
    if backend == "spark":
        raise SpecError("Spark has no URL. From Python, pass a SparkSession as db.")
    dialect = find_dialect("clickhouse" if backend == "clickhousedb" else backend).name
    scheme = EXTRA_DRIVERS.get(scheme, scheme)
    try:
        import sqlalchemy

        engine = sqlalchemy.create_engine(_named(_parsed(url).set(drivername=scheme)), poolclass=sqlalchemy.NullPool)
    except ImportError as error:
        raise _no_driver(scheme, error.name) from None
    except sqlalchemy.exc.NoSuchModuleError:
        raise _no_driver(scheme, None) from None
    return borrow(engine, opened).connection.dbapi_connection, dialect


def borrow(engine: Any, opened: ExitStack) -> Any:
    """A connection from a SQLAlchemy Engine. It returns to the pool when `opened` closes."""
    connection = opened.enter_context(engine.connect())

    @opened.callback
    def discard_if_lost() -> None:
        try:
            connection.dialect.do_rollback(connection.connection)
        except Exception:  # the pool would try the same, and log a traceback
            connection.invalidate()

    return connection


def _named(url: Any) -> Any:
    option = APPLICATION_NAMES.get(url.drivername.partition("+")[2])
    return url.update_query_dict({option: "sqlscore"}) if option and option not in url.query else url


def _parsed(text: Any) -> Any:
    import sqlalchemy

    try:
        url = sqlalchemy.make_url(text)
        # If a password holds an unescaped @, the rest of it is parsed into these parts, which drivers quote in errors.
        if "@" not in f"{url.host}{url.database}{list(url.query)}":
            return url
    except (sqlalchemy.exc.ArgumentError, ValueError):
        pass
    raise SpecError(
        "The database URL is malformed. Write it like postgresql://user@host/db, and a password's @ as %40."
    )


def _no_driver(scheme: str, module: str | None) -> DatabaseError:
    package = PACKAGES.get(scheme.partition("+")[0]) or module or "sqlalchemy"
    command = (
        f'`pip install ".[{EXTRAS[scheme]}]"` in sqlscore\'s folder' if scheme in EXTRAS else f"`pip install {package}`"
    )
    return DatabaseError(f"The driver for {scheme}:// is not installed. Run {command}.")


def _open_sqlite(path: str, writes: bool) -> sqlite3.Connection:
    if path in ("", ":memory:"):
        return sqlite3.connect(":memory:", check_same_thread=False)
    if not Path(path).is_file():
        raise DataError(f"No SQLite file {path} exists. Write sqlite:///relative.db or sqlite:////absolute/path.db.")
    address = f"{Path(path).resolve().as_uri()}?mode={'rw' if writes else 'ro'}"
    return sqlite3.connect(address, uri=True, check_same_thread=False)
