"""The proof run on the user's own engine, writing nothing."""

from collections.abc import Iterator
from typing import Any

from sqlscore.errors import DatabaseError, DataError, listed, log
from sqlscore.model.card import Card
from sqlscore.model.disk import refuse_overwriting
from sqlscore.model.options import Access, Output, Proof, Reading
from sqlscore.model.parsing import parse_options
from sqlscore.model.storage import Model, load
from sqlscore.scoring.proof.definition import Definition, literals, read_definition
from sqlscore.scoring.proof.findings import Check, Scored, Verification
from sqlscore.scoring.proof.probes import NUMBER, inline, input_kinds, probe_rows
from sqlscore.scoring.proof.queries import full_output, held_inputs, output_columns, scored_beside
from sqlscore.scoring.query import can_explain, hidden_columns, output_names, table_query
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.engine import Engine
from sqlscore.warehouse.names import nested, table_name
from sqlscore.warehouse.opening import database_for, open_engine, read_source
from sqlscore.warehouse.source import Source

MOST_SUSPECTS = 60  # unexplained literals of a deployed view that become probes


def verify(model: Model, data: Any = None, *, view: str | None = None, **options: Any) -> Verification:
    """Prove on `db` that the SQL scores as the card says: on probe rows, on `data`, and as deployed in `view`."""
    card = load(model)
    proof, access, reading = parse_options(options | {"view": view}, Proof, Access, Reading)
    db = database_for(data, access)
    if proof.view and db is None:
        raise DataError("A view lives in a database. Name that with --db.")
    refuse_overwriting(access.log_sql, model, data, db)
    notes: list[str] = []
    with open_engine(db, access) as engine:
        made = list(_check_probes(card, engine))
        if data is not None:
            made.append(_check_data(card, read_source(engine, data, reading, local=db is None), proof.sample))
        if proof.view:
            checks, notes = _check_deployed(card, engine, table_name(proof.view, engine.dialect), proof.sample)
            made += checks
    for note in notes:
        log.warning(note)
    return Verification(engine.dialect.name, made, notes)


def _check_probes(card: Card, engine: Engine) -> Iterator[Check]:
    """The query takes one shape for a bare score and another for points and reasons, so both are run."""
    dialect, rows = engine.dialect, probe_rows(card, engine.dialect)
    probes = inline(dialect, rows, input_kinds(card))
    bare = Output(keep=(NUMBER,) if hidden_columns(card, Output()) else None)
    for shape, output in {"score": bare, "score in detail": full_output(card)}.items():
        query = nested(table_query(card, dialect, probes, output))
        scored = Scored(card, engine, query, output_columns(dialect, output_names(card, output)))
        yield scored.against_probes(f"{shape}, on probe rows", rows, NUMBER)


def _check_data(card: Card, source: Source, most: int) -> Check:
    dialect, output = source.engine.dialect, full_output(card)
    query, inputs = scored_beside(card, dialect, source.relation, source.inputs(card.variables), output, most)
    scored = Scored(card, source.engine, query, output_columns(dialect, output_names(card, output)))
    return scored.against_inputs("column types, and real rows of the data", inputs)


def _check_deployed(card: Card, engine: Engine, view: Sql, most: int) -> tuple[list[Check], list[str]]:
    """The checks that a view or table allows, and notes on those that it does not."""
    source = Source(engine, view, {column.name: column for column in engine.describe(view)})
    held = {name.casefold(): column.replace(kind="other") for name, column in source.columns.items()}  # never cast
    if "score" not in held:
        raise DataError(f"{view} has no column 'score'. Give --view the view or table that the exported SQL made.")
    possible = output_names(card, Output(points=True, reasons=20 * can_explain(card)))
    scored = Scored(card, engine, view, {name: held[name.casefold()] for name in possible if name.casefold() in held})
    names = held_inputs(card, scored.outputs)
    made, gaps = [], []
    if absent := [name for name in names if name.casefold() not in held]:
        gaps.append(f"Its own rows were not checked, since it lacks the inputs {listed(absent)}.")
    else:
        inputs = source.inputs(one.replace(name=name) for one, name in zip(card.variables, names, strict=True))
        if (check := scored.against_inputs(f"real rows of {view}", inputs, most)).rows:
            made.append(check)
        else:
            gaps.append("It has no rows.")
    definition = None
    try:
        definition = read_definition(engine, view)
        made.append(_check_definition(scored, list(source.columns), definition))
    except DatabaseError as error:
        # The exported query runs on any rows, so one that fails on the probes must not pass.
        if definition and not any(check.mismatches for check in made):
            raise DatabaseError(
                f"The SQL of {view} fails on probe rows, as it does if a rule on another column was added. "
                f"Compare it with the export. {error}"
            ) from None
        gaps.append(f"Its SQL was not run on probe rows, so an edit that no real row meets would go unseen. {error}")
    if not made:
        raise DataError(f"Nothing can be proven of {view}. {' '.join(gaps)} Deploy it with rows and their inputs.")
    return made, [f"{view}: {gap}" for gap in gaps]


def _check_definition(view: Scored, columns: list[str], definition: Definition) -> Check:
    card, dialect = view.card, view.engine.dialect
    # A literal that the card does not explain may be an added branch, which only that very value would reach.
    exported = table_query(card, dialect, view.relation, Output(keep=(), reasons=view.reasons))
    suspects = definition.literals - literals(exported, dialect)
    rows = probe_rows(card, dialect, sorted(suspects, key=repr)[:MOST_SUSPECTS])
    # The view will not pass a new column through, so every column that is no input carries the probe's number.
    made = definition.aliases - {name.casefold() for name in definition.columns}
    passed = [name for name in columns if name.casefold() not in made]
    hidden = [name.removeprefix("input_") for name in columns if name.startswith("input_") and name not in passed]
    others = {name.casefold(): name for name in [*passed, *hidden, *definition.columns]}
    for name in [*input_kinds(card), NUMBER]:
        others.pop(name.casefold(), None)
    ours = [column.name for column in view.outputs.values()]
    carrier = next((name for name in passed if name.casefold() in others and name not in ours), None)
    probed = view.replace(relation=definition.over(inline(dialect, rows, input_kinds(card), others.values())))
    return probed.against_probes(f"the SQL of {view.relation}, on probe rows", rows, carrier)
