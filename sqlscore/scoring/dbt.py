"""The scoring query as a dbt model."""

import re

from sqlscore.errors import SpecError
from sqlscore.model.card import Card
from sqlscore.model.options import Output
from sqlscore.scoring.query import table_query
from sqlscore.warehouse.dialects import Dialect, Sql
from sqlscore.warehouse.render import render

GAP = Sql("\0")  # holds the table's place while the rest is escaped; no SQL can contain it
NAME = r"[\w -]+"
CALL = re.compile(rf"""[{{\s]*(ref|source)\(\s*['"]({NAME})['"]\s*(?:,\s*['"]({NAME})['"]\s*)?\)[}}\s]*""")


def dbt_model(card: Card, dialect: Dialect, output: Output, table: str, alias: str | None, owner_rights: bool) -> str:
    if alias and not re.fullmatch(NAME, alias):
        raise SpecError(f"A dbt model takes its schema from the project. Give --name a bare name, not {alias!r}.")
    call = _call(table)
    query = table_query(card, dialect, GAP, output)
    sql = render(dialect, "score/dbt", card=card, query=query, owner_rights=owner_rights)
    # Jinja would read these braces as the start of a tag, and a carriage return as a plain line end.
    escaped = re.sub(r"\{(?=[{%#])|\r", lambda match: _tag(repr(match[0])), str(sql))
    settings = [f"alias={alias!r}"] if alias else []
    if dialect["dbt_invoker"] and not owner_rights:
        settings.append(dialect["dbt_invoker"])
    config = _tag(f"config({', '.join(settings)})") + "\n" if settings else ""
    return f"{config}{escaped.replace(GAP, _tag(call))}"


def _call(table: str) -> str:
    """`loans` is a model or seed, `raw.loans` a source; ref(...) and source(...) may also be written out."""
    if called := CALL.fullmatch(table):
        function, *names = filter(None, called.groups())
    elif re.fullmatch(r"[\w-]+(\.[\w-]+)?", table):
        function, names = "source" if "." in table else "ref", table.split(".")
    else:
        raise SpecError("A dbt model reads a ref or a source. Give --table MODEL or --table SOURCE.TABLE.")
    return f"{function}({', '.join(map(repr, names))})"


def _tag(expression: str) -> str:
    return f"{{{{ {expression} }}}}"
