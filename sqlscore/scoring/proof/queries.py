"""What `verify` and the check query both ask of scored rows."""

import re
from collections.abc import Iterable, Sequence

from sqlscore.model.card import Card
from sqlscore.model.options import Output
from sqlscore.scoring.proof.probes import NUMBER
from sqlscore.scoring.query import can_explain, scoring_query
from sqlscore.warehouse.dialects import Dialect, Sql
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.names import nested
from sqlscore.warehouse.render import render

UNQUOTED = re.compile(r"score|pd|rating|flags|reason_\d+")  # so Oracle and Snowflake fold them to upper case


def full_output(card: Card, reasons: int = 0) -> Output:
    """Every kind of column that the card can give, beside the probe's number."""
    return Output(keep=(NUMBER,), points=True, reasons=reasons or 4 * can_explain(card))


def output_columns(dialect: Dialect, names: Iterable[str]) -> dict[str, Column]:
    """Columns of the scoring query's result, by name."""
    return {
        name: Column(name, "other", "", Sql(name) if UNQUOTED.fullmatch(name) else dialect.ident(name))
        for name in names
    }


def held_inputs(card: Card, outputs: Iterable[str]) -> list[str]:
    """The names of the card's inputs in a scored result. One that an output also has gains the prefix input_."""
    output_names = {name.casefold() for name in outputs}
    return [
        f"input_{variable.name}" if variable.name.casefold() in output_names else variable.name
        for variable in card.variables
    ]


def scored_beside(
    card: Card, dialect: Dialect, relation: Sql, columns: Sequence[Column], output: Output, max_rows: int | None = None
) -> tuple[Sql, list[Column]]:
    """A relation that holds `columns` beside their scores, and those columns as it names them.

    The first of `columns` are the inputs, one for each of the card's variables.
    """
    aliased = [(column, f"sqlscore_held_{place}") for place, column in enumerate(columns)]
    rows = render(dialect, "score/fetch", relation=relation, columns=aliased, most=max_rows, typed=False)
    held = [column.replace(name=name, sql=dialect.ident(name)) for column, name in aliased]
    passed = [(column.sql, column.name) for column in held]
    return nested(scoring_query(card, dialect, nested(rows), held[: len(card.variables)], passed, output)), held
