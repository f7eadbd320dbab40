"""Users' table names and queries, checked before they enter SQL."""

import re
from itertools import pairwise

from sqlscore.errors import SpecError
from sqlscore.lazy import sqlglot
from sqlscore.warehouse.dialects import Dialect, Sql

PLAIN_NAME = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*){0,2}", re.ASCII)
QUERY = re.compile(r"(\s|\(|--[^\n]*\n|/\*.*?\*/)*(select|with|from)[\s(*]", re.IGNORECASE | re.DOTALL)


def table_name(text: str, dialect: Dialect) -> Sql:
    """A table's name as its user wrote it, so that the engine folds its case as it does for them."""
    if PLAIN_NAME.fullmatch(text):  # spares most runs the import of a parser
        return Sql(text)

    try:
        table = sqlglot.parse_one(text, read=dialect.name, into=sqlglot.exp.Table)
        named = all(isinstance(part, sqlglot.exp.Identifier) for part in table.parts) and table.parts
        if named and ";" not in re.sub(r'"[^"]*"|`[^`]*`|\[[^]]*]', "", text):
            extras = [key for key, value in table.args.items() if value and key not in ("this", "db", "catalog")]
            if not extras:
                return Sql(table.sql(dialect=dialect.name, comments=False))
    except (sqlglot.errors.SqlglotError, AttributeError):
        pass
    raise SpecError(f"{text!r} is not a table name in {dialect.name}. Quote it as {dialect.ident(text)}.")


def may_read(source: Sql, name: Sql, dialect: Dialect) -> bool:
    """Whether a relation names that table, with more, fewer or the same qualifiers."""

    def dotted(text: str) -> list[list[str]]:
        names: list[list[str]] = []
        for before, word in pairwise(["", *(token.text for token in sqlglot.tokenize(text, read=dialect.name))]):
            if "." not in (before, word):
                names.append([])
            if word != ".":
                names[-1].insert(0, word.casefold())
        return names

    table = dotted(str(name))[0]
    return any(all(a == b for a, b in zip(table, other, strict=False)) for other in dotted(str(source)))


def relation(text: str, dialect: Dialect) -> Sql:
    """A table name, or one SELECT, as it can follow FROM."""
    if not QUERY.match(text):
        return table_name(text, dialect)

    try:
        tokens = sqlglot.tokenize(text, read=dialect.name)
    except sqlglot.errors.SqlglotError:
        raise SpecError("The query has an unclosed quote or comment. Close it.") from None
    while tokens[-1].token_type == sqlglot.TokenType.SEMICOLON:
        tokens.pop()
    depth = 0
    for token in tokens:
        depth += (token.token_type == sqlglot.TokenType.L_PAREN) - (token.token_type == sqlglot.TokenType.R_PAREN)
        if depth < 0 or token.token_type == sqlglot.TokenType.SEMICOLON:
            raise SpecError("The query must be one SELECT, with balanced parentheses. Remove the rest.")
    return nested(text[: tokens[-1].end + 1])


def nested(query: str) -> Sql:
    """A query as it can follow FROM. The line break ends any comment."""
    return Sql(f"(\n{query}\n)")
