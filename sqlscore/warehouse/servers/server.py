"""What all warehouses share: plain errors, Ctrl-C, Python's own types, and replacing a table safely."""

import re
import secrets
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from decimal import Decimal
from typing import Any, TypeVar
from urllib.parse import unquote

from sqlscore.errors import DatabaseError, DataError, SqlscoreError
from sqlscore.lazy import pa, sqlglot
from sqlscore.warehouse.dialects import Dialect, Sql
from sqlscore.warehouse.engine import BATCH_ROWS, Column, Engine, awaited
from sqlscore.warehouse.render import macros
from sqlscore.warehouse.servers.columns import arrow_batch, arrow_type, is_integer, kind_of

T = TypeVar("T")
Field = tuple[str, str]  # a column's name and type
BATCH_CELLS = 500_000  # as Python objects, a wide table's values outweigh everything else in the client
LONGEST_CAUSE = 300
CANCEL_TRIES = 10  # a cancel that overtakes its statement is lost
REMEDIES = {
    r"authenticat|access denied for user.*using password|role .* does not exist": "Check the user and the password.",
    r"denied|permission|privilege|read.?only": "Ask the database's owner for the right.",
    r"already exists": "Choose another name: --replace drops only a table that you may read.",
    r"connection.*(lost|closed|fail|refused)|(lost|closed|terminating).* connection|can't connect|gone away": (
        "Check that the server is up, and try again."
    ),
    r"does ?n.t exist|no such|not.found|cannot be found|unknown.(table|database)": "Check the name.",
}


@contextmanager
def translating(context: str, db: Any) -> Iterator[None]:
    """Turn a driver's error into one line without the password that `db` may hold."""
    try:
        yield
    except SqlscoreError:
        raise
    except Exception as error:  # drivers share no base class, and let socket and Java errors through
        cause = _cause(getattr(error, "orig", None) or error)
        for password in _passwords(db):
            cause = re.sub(rf"(?<!\w){re.escape(password)}(?!\w)", "***", cause)
        cause = " ".join(cause.split())[:LONGEST_CAUSE].rstrip(". ")
        remedy = next((text for sign, text in REMEDIES.items() if re.search(sign, cause, re.IGNORECASE)), "")
        raise DatabaseError(f"{context}: {cause}. {remedy}".rstrip()) from None


def _cause(error: BaseException) -> str:
    """A driver's message, without its code, its quotation of our SQL, or a stack trace."""
    numbered = len(error.args) == 2 and isinstance(error.args[0], int)
    text = str(error.args[1] if numbered else getattr(error, "message", None) or error)
    text = re.sub(r"^An error occurred while calling \S+\n: ", "", text.strip())
    return text.partition("\n")[0] or "the connection is closed"


def _passwords(db: Any) -> list[str]:
    url = getattr(getattr(db, "engine", db), "url", db)
    text = url.render_as_string(hide_password=False) if hasattr(url, "render_as_string") else url
    found = re.findall(r"://[^:/]*:([^@]+)@|(?:pass\w*|pwd|token)=([^&]+)", text, re.I) if isinstance(text, str) else []
    return [form for pair in found for secret in pair if secret for form in (secret, unquote(secret))]


class Server(Engine):
    """`db` is what the user gave; `opened` closes what we opened on the way from that to `connection`."""

    def __init__(self, connection: Any, dialect: Dialect, db: Any, opened: ExitStack) -> None:
        self.connection, self.dialect, self.db, self.opened = connection, dialect, db, opened
        self.opened_here = isinstance(db, str) or hasattr(db, "drivername") or hasattr(db, "raw_connection")
        self.statements = macros(dialect, "macros/server")
        self.worker = ThreadPoolExecutor(1, "sqlscore")
        self.session: ExitStack | None = None

    @abstractmethod
    def fetch(self, sql: str) -> list[Any]:
        """A statement's rows, as the driver gives them."""

    @abstractmethod
    def fields(self, relation: Sql) -> list[Field]: ...

    @abstractmethod
    def chunks(self, sql: Sql, size: int, stream: ExitStack) -> Iterator[list[Any]]:
        """A query's rows, about `size` at a time. `stream` gains whatever ends the query."""

    @abstractmethod
    def cancel(self) -> None:
        """Stop the statement that the worker is waiting for."""

    def prepare(self, session: ExitStack) -> None:
        """Set the connection up for reading, and tell `session` how to put it back."""

    def recover(self) -> None:
        """Make the connection usable again after a failed statement."""

    def attempt(self, work: Callable[[], T]) -> T:
        """Call the driver on another thread, so that this one stays free to hear Ctrl-C and stop the server."""
        with translating(self.dialect.name, self.db):
            future = self.worker.submit(work)
            try:
                return awaited(future)
            except KeyboardInterrupt:
                for _ in range(CANCEL_TRIES):
                    with suppress(Exception):
                        self.cancel()
                    if wait([future], timeout=1).done:
                        break
                raise

    def run(self, sql: str, call: Callable[[str], Any] | None = None) -> Any:
        """Every statement passes here. `call` hands it to the driver; by default its rows come back."""
        self.record(sql)
        return self.attempt(lambda: (call or self.fetch)(str(sql)))

    def tidy(self, sql: str) -> None:
        """Run a statement that cleans up. If that fails too, the first error is the one to report."""
        with suppress(DatabaseError):
            self.run(sql)

    @contextmanager
    def reading(self) -> Iterator[None]:
        if self.session is None:
            with ExitStack() as session, translating(self.dialect.name, self.db):
                self.prepare(session)
                self.session = session.pop_all()
        try:
            with translating(self.dialect.name, self.db):
                yield
        except DatabaseError:
            self.recover()
            raise

    def end_reading(self) -> None:
        session, self.session = self.session, None
        if session:
            with suppress(Exception):  # the connection may be gone, and its transaction with it
                session.close()

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with self.reading():
            return [tuple(map(_plain, row)) for row in self.run(sql)]

    def batches(self, sql: str) -> Iterator["pa.RecordBatch"]:

        with self.reading():
            columns = self.describe(self.statements.subquery(Sql(sql)))
            schema = pa.schema([(column.name, arrow_type(column.type)) for column in columns])
            size = min(BATCH_ROWS, BATCH_CELLS // len(schema))
            with ExitStack() as stream:
                self.session.callback(stream.close)  # type: ignore[union-attr]  # a reader may stop halfway
                chunks = self.chunks(Sql(sql), size, stream)
                yield arrow_batch(next(chunks, []), schema)
                yield from (arrow_batch(rows, schema) for rows in chunks)

    def describe(self, relation: Sql) -> list[Column]:
        with self.reading():
            fields = self.fields(relation)
        for name, count in Counter(name for name, _ in fields).items():
            if count > 1:
                raise DataError(f"The result has {count} columns named {name!r}. Rename one, or shorten a long name.")
        return [Column(name, kind_of(of), of, self.dialect.ident(name), is_integer(of)) for name, of in fields]

    def create_table(self, name: Sql, query: Sql, replace: bool) -> None:
        exists = False
        with suppress(DatabaseError), self.reading():
            self.run(self.statements.no_rows(name))
            exists = True
        if exists and not replace:
            raise DataError(f"The table {name} already exists. Add --replace, or choose another name.")
        self.end_reading()
        self.store(name, query, exists)

    def store(self, name: Sql, query: Sql, exists: bool) -> None:
        """Without transactions: fill a new table beside the old, swap their names, and undo each step on failure."""
        new, old = self.sibling(name), self.sibling(name)
        with ExitStack() as undo:
            undo.callback(self.tidy, self.statements.drop_table(new))
            self.run(self.statements.create_table(new, query))
            for before, after in [(name, old)] * exists + [(new, name)]:
                self.run(self.renaming(before, after))
                undo.callback(self.tidy, self.renaming(after, before))
            if exists:
                self.run(self.statements.drop_table(old))
            undo.pop_all()

    def sibling(self, name: Sql) -> Sql:
        """An unused name in the same schema."""
        return Sql(f"{self.split(name)[0]}sqlscore_{secrets.token_hex(6)}")

    def renaming(self, before: Sql, after: Sql) -> Sql:
        bare = self.split(after)[1]
        return self.dialect.spell("rename_table", before, after, bare, "".join(before), "".join(bare).strip("[]"))

    def split(self, name: Sql) -> tuple[Sql, Sql]:
        """A table's schema with its dot, if any, and its bare name."""

        table = sqlglot.parse_one(str(name), read=self.dialect.name, into=sqlglot.exp.Table)
        *schema, bare = [part.sql(dialect=self.dialect.name) for part in table.parts]
        return Sql("".join(f"{part}." for part in schema)), Sql(bare)

    def close(self) -> None:
        self.end_reading()
        with suppress(Exception):
            self.opened.close()
        self.worker.shutdown(wait=False)


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):  # servers widen sums of integers to decimals, and those must stay exact
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    return bytes(value).decode(errors="replace") if isinstance(value, bytes | bytearray | memoryview) else value
