"""The proof run on the user's own engine, writing nothing."""

from collections.abc import Iterator
from typing import Any

from sqlscore.errors import DataError
from sqlscore.model.card import Card
from sqlscore.model.disk import refuse_overwriting
from sqlscore.model.options import Access, Output, Proof, Reading
from sqlscore.model.parsing import parse_options
from sqlscore.model.storage import Model, load
from sqlscore.progress import step
from sqlscore.scoring.proof.deployed import check_batch, check_deployed, check_export
from sqlscore.scoring.proof.findings import Check, Scored, Verification
from sqlscore.scoring.proof.probes import NUMBER, inline, input_kinds, probe_rows
from sqlscore.scoring.proof.queries import full_output, output_columns, scored_beside
from sqlscore.scoring.query import hidden_columns, output_names, table_query
from sqlscore.warehouse.engine import Engine
from sqlscore.warehouse.names import nested, table_name
from sqlscore.warehouse.opening import database_for, open_engine, read_source
from sqlscore.warehouse.source import Source


def verify(model: Model, data: Any = None, *, view: str | None = None, **options: Any) -> Verification:
    """Check that the scoring SQL gives the card's answers on a database, without writing anything there.

    It always scores made-up rows that reach every bin and cut, and compares them with answers worked out in Python.
    `db` names the database; by default it is DuckDB.

    Args:
        model: A card, or the path of a saved one.
        data: Real rows to check too: a file's path, a frame, or with `db` a table's name or a SELECT.
        view: A deployed view or table in `db`. All its rows are checked, and so is a view's SQL.

    Returns:
        A Verification, which is true if nothing differs. Its `checks` and `mismatches` are DataFrames.

    Raises:
        DataError: If nothing differs, but part of `view` or `data` could not be checked.
    """
    card = load(model)
    proof, access, reading = parse_options(options | {"view": view}, Proof, Access, Reading)
    db = database_for(data, access)
    if proof.view and db is None:
        raise DataError("A view lives in a database. Name that with --db.")
    refuse_overwriting(access.log_sql, model, data, db)
    with open_engine(db, access) as engine:
        with step("Scoring probe rows"):
            checks = list(_check_probes(card, engine))
        source = None if data is None else read_source(engine, data, reading, local=db is None)
        if proof.view:
            checks += check_deployed(card, engine, table_name(proof.view, engine.dialect), source, proof)
        if source and not any(check.mismatches for check in checks):
            with step("Checking real rows"):
                checks += _check_data(card, source, proof, exports=db is not None and not proof.view)
    notes = ["The view's SQL was not checked, so an edit that no row meets yet would go unseen."]
    return Verification(engine.dialect.name, checks, notes if proof.rows_only else [])


def _check_probes(card: Card, engine: Engine) -> Iterator[Check]:
    """The query takes one shape for a bare score and another for points and reasons, so both are run."""
    dialect, rows = engine.dialect, probe_rows(card, engine.dialect)
    probes = inline(dialect, rows, input_kinds(card))
    plain = Output(keep=(NUMBER,) if hidden_columns(card, Output()) else None)
    for shape, output in {"score": plain, "score in detail": full_output(card)}.items():
        query = nested(table_query(card, dialect, probes, output))
        scored = Scored(card, engine, query, output_columns(dialect, output_names(card, output)))
        yield scored.against_probes(f"{shape}, on probe rows", rows, NUMBER)


def _check_data(card: Card, source: Source, proof: Proof, exports: bool) -> Iterator[Check]:
    dialect, output, inputs = source.engine.dialect, full_output(card), source.inputs(card.variables)
    query, held = scored_beside(card, dialect, source.relation, inputs, output, proof.sample)
    scored = Scored(card, source.engine, query, output_columns(dialect, output_names(card, output)))
    check = scored.against_inputs("column types, and real rows of the data", held)
    if not check.rows:
        raise DataError("The data has no rows to check. Check the file, table or query.")
    yield check
    if exports:
        yield check_export(card, source, inputs)
    if not proof.accept_shift:
        yield check_batch(card, source, inputs, "the data")
