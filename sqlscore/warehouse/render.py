"""Templates to SQL. Every value is quoted unless it is marked as Sql, so forgetting a filter is safe."""

from contextlib import suppress
from functools import cache
from typing import Any

import jinja2
from jinja2.bccache import Bucket

from sqlscore.warehouse.dialects import TEMPLATES, Dialect, Sql, comment

# How a file reader marks text that it found in a numeric column. Such a value scores as unseen.
UNPARSEABLE = -9.87654321e307


def render(dialect: Dialect, template: str, **values: Any) -> Sql:
    return Sql(_environment(dialect).get_template(f"{template}.sql.j2").render(values).strip())


def macros(dialect: Dialect, template: str) -> Any:
    """A template's macros, to call from Python."""
    return _environment(dialect).get_template(f"{template}.sql.j2").module


class _OptionalCache(jinja2.FileSystemBytecodeCache):
    """Compiled templates save a fit about a sixth of a second, which is no reason to fail on a full disk."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def _bytecode_cache() -> _OptionalCache | None:
    try:
        return _OptionalCache(pattern="sqlscore-%s.cache")
    except (OSError, RuntimeError):  # how Jinja reports that it has no safe folder
        return None


@cache
def _environment(dialect: Dialect) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        autoescape=True,  # so that what a macro returns counts as Sql
        # Taking the context keeps constants out of the compiled template, which all dialects share.
        finalize=jinja2.pass_context(lambda _, value: dialect.literal(value)),
        bytecode_cache=_bytecode_cache(),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        dialect=dialect,
        spell=dialect.spell,
        ident=dialect.ident,
        comment=comment,
        sql=Sql,
        zip=zip,
        UNPARSEABLE=UNPARSEABLE,
    )
    environment.globals["each"] = lambda macro, *lists: list(map(macro, *lists))  # a macro's result for each item
    environment.filters["plain"] = "".join  # Sql as ordinary text again
    return environment
