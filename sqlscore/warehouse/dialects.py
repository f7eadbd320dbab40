"""A dialect is a row of templates/dialects.toml, and the few ways in which names and values enter SQL."""

import math
import re
import secrets
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from markupsafe import Markup as Sql  # its +, join and format HTML-escape plain text: combine SQL in templates

from sqlscore.errors import DataError, SpecError, suggest
from sqlscore.model.bins import printable
from sqlscore.model.records import Record

_PACKAGE = Path(__file__).resolve().parent.parent
# Inside the package in a wheel; beside it in a checkout.
TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"
ALIASES = {"mariadb": "mysql", "databricks": "spark", "postgresql": "postgres", "mssql": "tsql"}


class Dialect(Record, frozen=True, eq=False):
    name: str
    table: dict[str, Any]

    def __getitem__(self, field: str) -> Any:
        """A field of the table; its spellings are SQL already."""
        value = self.table[field]
        return Sql(value) if isinstance(value, str) else value

    def spell(self, field: str, *arguments: object) -> Sql:
        return Sql(self.table[field].format(*map(self.literal, arguments)))

    def ident(self, name: str) -> Sql:
        if "\0" in name:
            raise DataError(f"The name {name!r} holds a NUL character, which SQL cannot carry. Remove it.")
        opening, closing = self.table["quote"]
        return Sql(opening + name.translate(str.maketrans(self.table["name_escapes"])) + closing)

    def literal(self, value: object) -> Sql:
        """Any value as SQL. Only what is marked as Sql passes unquoted."""
        if isinstance(value, Sql):
            return value
        if value is None:
            return Sql("NULL")
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, list | tuple | range):
            return Sql(", ".join(map(self.literal, value)))
        return self._number(float(value))  # type: ignore[arg-type]

    def _text(self, value: str) -> Sql:
        if "\0" in value:
            raise DataError(f"The text {value!r} holds a NUL character, which SQL cannot carry. Remove it.")
        awkward = self.table["awkward_text"] and re.search(r"[^ -~]|\\", value)
        escaped = value.translate(str.maketrans(self.table["text_escapes"]))
        return Sql(self.table["awkward_text" if awkward else "text"].format(escaped, value.encode().hex()))

    def _number(self, value: float) -> Sql:
        if not math.isfinite(value):
            raise DataError(f"{value} cannot be written in SQL. Rescale the column that holds such huge numbers.")
        if value.is_integer() and abs(value) < 2**53:
            return Sql(int(value))
        # The exponent makes it a double; a bare 0.1 is a decimal on several engines.
        digits, _, exponent = repr(value).partition("e")
        form = self.table["fraction"].replace("e0", f"e{int(exponent or 0)}")
        return Sql(form.format(digits, f"{value:.16e}"))


def scratch_name() -> Sql:
    """A name for something of ours, which no user has."""
    return Sql(f"sqlscore_{secrets.token_hex(6)}")


def comment(text: object) -> Sql:
    """Text that stays on its `--` line, and that no client takes for a variable or a template."""
    flat = printable(str(text))
    return Sql(flat.translate(str.maketrans("{}\\;", "()/,")))


@cache
def _tables() -> dict[str, dict[str, Any]]:
    tables = tomllib.loads((TEMPLATES / "dialects.toml").read_text(encoding="utf-8"))
    default = tables.pop("default")
    return {name: default | table for name, table in tables.items()}


def dialect_names() -> list[str]:
    return list(_tables())


@cache
def find_dialect(name: str) -> Dialect:
    key = ALIASES.get(str(name).lower(), str(name).lower())
    if key not in _tables():
        raise SpecError(f"Unknown dialect {name!r}. {suggest(key, [*_tables(), *ALIASES])}")
    return Dialect(key, _tables()[key])
