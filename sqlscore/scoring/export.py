"""A card as a file to deploy."""

import re
from typing import Any

from sqlscore.errors import SpecError, log
from sqlscore.model.card import Card
from sqlscore.model.options import Export, Output, Stability
from sqlscore.model.parsing import parse_options
from sqlscore.model.storage import Model, load
from sqlscore.scoring.bin_numbers import bin_numbers
from sqlscore.scoring.dbt import dbt_model
from sqlscore.scoring.development import development_query
from sqlscore.scoring.pmml import pmml_document
from sqlscore.scoring.proof.check import check_query
from sqlscore.scoring.query import named_inputs, table_query
from sqlscore.warehouse.catalog import name_parts
from sqlscore.warehouse.dialects import Dialect, Sql, find_dialect
from sqlscore.warehouse.names import QUERY, may_read, relation, table_name
from sqlscore.warehouse.render import render


def export(model: Model, **options: Any) -> str:
    """Write the SQL that scores a table, ready to deploy. It connects to no database.

    `as_` chooses the form: a view, a SELECT, a table, a dbt model, a query that checks the SQL, a view that monitors
    stability, a PMML document, or a development table: woe, correlation or ratings.
    `dialect` names the engine, and `table` the table that the SQL reads.

    Args:
        model: A card, or the path of a saved one.

    Returns:
        The text of the file.
    """
    wanted, output = parse_options(options, Export, Output)
    if wanted.as_ != "monitor" and (unused := [name for name in Stability.__struct_fields__ if name in options]):
        raise SpecError(f"{unused[0]} is an option of --as monitor alone. Leave it out.")
    if wanted.owner_rights and wanted.as_ not in ("view", "monitor", "dbt"):
        raise SpecError(f"--owner-rights is for a view, which --as {wanted.as_} does not make. Leave it out.")
    card, dialect = load(model), find_dialect(wanted.dialect)
    match wanted.as_:
        case "pmml":
            text = pmml_document(card, output)
        case "dbt":
            text = dbt_model(card, dialect, output, wanted.table or "", wanted.name, wanted.owner_rights)
        case "check":
            if wanted.table and not wanted.name:
                log.warning(
                    "The check reads made-up rows only, not --table. To check what you deployed, give its --name."
                )
            text = check_query(card, dialect, output, table_name(wanted.name, dialect) if wanted.name else None)
        case "monitor":
            text = _monitoring_view(card, dialect, wanted)
        case "woe" | "correlation" | "ratings":
            text = development_query(card, dialect, _source(wanted, dialect), wanted.as_)
        case form:
            query = table_query(card, dialect, _source(wanted, dialect), output)
            name = None if form == "select" else _name(wanted, dialect, "scored")
            text = render(
                dialect, "score/export", card=card, query=query, form=form, name=name, owner_rights=wanted.owner_rights
            )
    return f"{text}\n"


def _monitoring_view(card: Card, dialect: Dialect, wanted: Export) -> Sql:
    """A view that gives monitor's PSI and status for each period and variable, in plain SQL."""
    from sqlscore.stats.stability import chance_each, required_baselines

    bases, source = required_baselines(card), _source(wanted, dialect)
    columns = {column.name: column for column in named_inputs(card, dialect)}
    return render(
        dialect,
        "validate/view",
        card=card,
        options=wanted,
        relation=source,
        table=name_parts(source, dialect) if dialect["instant_type"] and not QUERY.match(source) else None,
        name=_name(wanted, dialect, "monitor"),
        columns=columns,
        bins=bin_numbers(dialect, card.variables, columns),
        bases=bases,
        chance=chance_each(wanted.psi_chance, len(bases)),
    )


def _source(wanted: Export, dialect: Dialect) -> Sql:
    if not wanted.table:
        raise SpecError(f"A {wanted.as_} needs the table that it reads. Name it with --table.")
    return relation(wanted.table, dialect)


def _name(wanted: Export, dialect: Dialect, suffix: str) -> Sql:
    """The view or table to create: --name, or else the table's name with a suffix."""
    source = _source(wanted, dialect)
    if wanted.name:
        name = table_name(wanted.name, dialect)
        if may_read(source, name, dialect):
            raise SpecError(f"{name} may replace a table that it reads. Choose another --name, or give both schemas.")
        return name
    if QUERY.match(source):
        raise SpecError("A query gives the result no name. Give one with --name.")
    return Sql(re.sub(r'(["`\]]?)$', rf"_{suffix}\1", str(source), count=1))
