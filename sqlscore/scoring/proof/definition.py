"""A deployed view's own SQL, read back from the catalog so that it can be run over other rows."""

import re
from itertools import pairwise

import sqlglot
from sqlglot.tokens import Token, TokenType

from sqlscore.errors import DatabaseError
from sqlscore.model.records import Record
from sqlscore.warehouse.dialects import Dialect, Sql
from sqlscore.warehouse.engine import Engine
from sqlscore.warehouse.names import nested

ALIAS = "t"  # what the scoring query calls the table that it reads
IS_TABLE = re.compile(r"is not (a |of type .)?VIEW|is a table", re.IGNORECASE)  # how engines refuse SHOW CREATE VIEW
TOTAL = "sqlscore_total"
OPENINGS = ((TokenType.ALIAS, TokenType.SELECT), (TokenType.ALIAS, TokenType.WITH))
TEXTS = (TokenType.STRING, TokenType.NATIONAL_STRING, TokenType.BYTE_STRING)


class Definition(Record, frozen=True):
    """A view's query, cut in two where it names its table. The text is spliced, never rewritten."""

    before: str
    table: Sql  # the table or subquery that it reads
    after: str
    columns: list[str]  # of that table, where the engine has written * out
    aliases: set[str]  # the names that the query itself gives, in lower case
    literals: set[float | str]

    def over(self, relation: Sql) -> Sql:
        return nested(f"{self.before}{relation} {self.after}")


def read_definition(engine: Engine, view: Sql) -> Definition | None:
    """None for a table. Raises DatabaseError, with the reason, where a view's definition is not to be had."""
    dialect = engine.dialect
    if not dialect["view_definition"]:
        raise DatabaseError(f"sqlscore cannot read a view's definition on {dialect.name}.")
    parts = [token.text for token in _tokens(view, dialect) if token.token_type != TokenType.DOT]
    try:
        rows = engine.rows(dialect.spell("view_definition", view, str(view), ".".join(parts)))
    except DatabaseError as error:
        if IS_TABLE.search(str(error)):
            return None
        raise
    text = max((cell for row in rows for cell in row if isinstance(cell, str)), key=len, default="")
    if not text or re.match(r"\s*CREATE TABLE", text):
        return None
    tokens = [token for token in _tokens(text, dialect) if token.token_type != TokenType.SEMICOLON]
    kinds = pairwise([TokenType.ALIAS, *(token.token_type for token in tokens)])  # some catalogs give no CREATE ... AS
    start = next((at for at, pair in enumerate(kinds) if pair in OPENINGS), None)
    if len(rows) != 1 or start is None:
        raise DatabaseError("The catalog does not show its definition.")
    tokens = tokens[start:]
    spans = [span for at in range(len(tokens)) if (span := _aliased_table(tokens, at))]
    if not spans or not any(token.text.lower() == TOTAL for token in tokens):
        raise DatabaseError("Its definition is not the query that sqlscore exports.")
    first, alias = min(spans)
    outside = tokens[:first] + tokens[alias:]
    triples = list(zip(outside, outside[1:], outside[2:], strict=False))
    columns = [c.text for a, b, c in triples if _is_alias(a) and b.text == "." and c.token_type != TokenType.STAR]
    before, after = text[tokens[0].start : tokens[first].start], text[tokens[alias].start : tokens[-1].end + 1]
    aliases = {b.text.casefold() for a, b, c in triples if _names_a_column(a, c)}
    last = alias - 1 - (tokens[alias - 1].token_type == TokenType.ALIAS)
    return Definition(
        before, Sql(text[tokens[first].start : tokens[last].end + 1]), after, columns, aliases, _literals(outside)
    )


def literals(sql: str, dialect: Dialect) -> set[float | str]:
    """The texts and numbers in some SQL, the numbers with both signs."""
    return _literals(_tokens(sql, dialect))


def _literals(tokens: list[Token]) -> set[float | str]:
    values: set[float | str] = set()
    for at, token in enumerate(tokens):
        # PostgreSQL writes a negative number back as text with a cast.
        cast = [after.token_type for after in tokens[at + 1 : at + 3]] == [TokenType.DCOLON, TokenType.DECIMAL]
        if token.token_type in TEXTS and token.text.isprintable() and not cast:
            values.add(token.text)
        if token.token_type in (TokenType.NUMBER, *TEXTS) and re.fullmatch(r"-?\d+\.?\d*([eE][-+]?\d+)?", token.text):
            values |= {sign * float(token.text) for sign in (1, -1) if abs(float(token.text)) <= 1e300}
    return values


def _tokens(sql: str, dialect: Dialect) -> list[Token]:
    try:
        return sqlglot.tokenize(str(sql), read=dialect.name)
    except sqlglot.errors.SqlglotError:
        raise DatabaseError("Its definition cannot be split into words.") from None


def _names_a_column(before: Token, after: Token) -> bool:
    """Whether the word between these is an alias: after AS or, as Trino writes it back, straight after a value."""
    ends = (TokenType.R_PAREN, TokenType.END, TokenType.VAR, TokenType.IDENTIFIER, TokenType.STRING)
    bare = before.token_type in ends and after.token_type in (TokenType.COMMA, TokenType.FROM)
    return bare or before.token_type == TokenType.ALIAS


def _is_alias(token: Token) -> bool:
    return token.text.lower() == ALIAS and token.token_type not in TEXTS


def _aliased_table(tokens: list[Token], at: int) -> tuple[int, int] | None:
    """If the token at `at` is the alias in `FROM ... t`, the positions of the table's first token and of the alias."""
    if at < 3 or not _is_alias(tokens[at]):
        return None
    first = at - 1 - (tokens[at - 1].token_type == TokenType.ALIAS)
    depth = 0
    while first > 1:
        depth += (tokens[first].token_type == TokenType.R_PAREN) - (tokens[first].token_type == TokenType.L_PAREN)
        if not depth and TokenType.DOT not in (tokens[first].token_type, tokens[first - 1].token_type):
            break
        first -= 1
    earlier = (token for token in tokens[first - 1 :: -1] if token.token_type != TokenType.L_PAREN)
    return (first, at) if next(earlier, tokens[at]).token_type == TokenType.FROM else None
