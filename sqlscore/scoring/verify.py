"""The proof: SQL run on the user's own engine, writing nothing, against the card read by hand."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlscore.errors import DatabaseError, DataError, listed, log
from sqlscore.model.card import Card
from sqlscore.model.disk import refuse_overwriting
from sqlscore.model.options import Access, Output, Proof, Reading
from sqlscore.model.parsing import parse_options
from sqlscore.model.storage import Model, load
from sqlscore.scoring.deployed import Definition, literals, read_definition
from sqlscore.scoring.findings import Check, Pair, Verification, compare, paired
from sqlscore.scoring.outputs import full_output, held_inputs, nested, output_column
from sqlscore.scoring.probes import NUMBER, Row, inline, input_kinds, probe_rows
from sqlscore.scoring.query import output_names, scoring_query, table_query
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.engine import Column, Engine
from sqlscore.warehouse.names import table_name
from sqlscore.warehouse.opening import database_for, open_engine, read_source
from sqlscore.warehouse.render import STRAY, render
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
    rows = probe_rows(card, engine.dialect)
    relation = inline(engine.dialect, rows, input_kinds(card))
    bare = {name.casefold() for name in output_names(card, Output())}
    hidden = bare & {name.casefold() for name in [*input_kinds(card), *(one.variable for one in card.screening)]}
    shapes = {"score": Output(keep=(NUMBER,) if hidden else None), "score in detail": full_output(card)}
    for shape, output in shapes.items():
        query = nested(table_query(card, engine.dialect, relation, output))
        scored = _fetch(engine, query, _named(engine, [NUMBER, *output_names(card, output)]))
        yield compare(f"{shape}, on probe rows", card, paired(card, rows, scored, NUMBER))


def _check_data(card: Card, source: Source, most: int) -> Check:
    engine, output = source.engine, full_output(card)
    dialect = engine.dialect
    inputs = {f"sqlscore_input_{place}": column for place, column in enumerate(source.inputs(card.variables))}
    columns = [(column, name) for name, column in inputs.items()]
    sample = render(dialect, "score/fetch", relation=source.relation, columns=columns, most=most, typed=False)
    sampled = [column.replace(name=name, sql=dialect.ident(name)) for name, column in inputs.items()]
    query = scoring_query(card, dialect, nested(sample), sampled, [(one.sql, one.name) for one in sampled], output)
    pairs = _real_rows(card, engine, nested(query), sampled, _named(engine, output_names(card, output)))
    return compare("column types, and real rows of the data", card, pairs)


def _check_deployed(card: Card, engine: Engine, view: Sql, most: int) -> tuple[list[Check], list[str]]:
    source = Source(engine, view, {column.name: column for column in engine.describe(view)})
    held = {name.casefold(): name for name in source.columns}
    if "score" not in held:
        raise DataError(f"{view} has no column 'score'. Give --view the view or table that the exported SQL made.")
    possible = output_names(card, Output(points=True, reasons=20 * bool(full_output(card).reasons)))
    found = {name: source.columns[held[name.casefold()]] for name in possible if name.casefold() in held}
    outputs = {name: column.replace(kind="other") for name, column in found.items()}  # fetched as they are
    wanted = held_inputs(card, outputs)
    absent = [name for name in wanted if name.casefold() not in held]
    made, gaps = [], []
    if absent:
        gaps.append(f"Its own rows were not checked, since it lacks the inputs {listed(absent)}.")
    else:
        inputs = source.inputs(one.replace(name=name) for one, name in zip(card.variables, wanted, strict=True))
        pairs = _real_rows(card, engine, view, inputs, outputs, most)
        made += [compare(f"real rows of {view}", card, pairs)] if pairs else []
        gaps += [] if pairs else ["It has no rows."]
    definition = None
    try:
        definition = read_definition(engine, view)
        made.append(_check_definition(card, source, definition, outputs))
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


def _check_definition(card: Card, view: Source, definition: Definition, outputs: dict[str, Column]) -> Check:
    engine, dialect = view.engine, view.engine.dialect
    # A literal that the card does not explain may be an added branch, which only that very value would reach.
    output = Output(keep=(), reasons=sum(name.startswith("reason_") for name in outputs))
    suspects = definition.literals - literals(table_query(card, dialect, view.relation, output), dialect)
    rows = probe_rows(card, dialect, sorted(suspects, key=repr)[:MOST_SUSPECTS])
    # The view will not pass a new column through, so every column that is no input carries the probe's number.
    made = definition.aliases - {name.casefold() for name in definition.columns}
    passed = [name for name in view.columns if name.casefold() not in made]
    hidden = [name.removeprefix("input_") for name in view.columns if name.startswith("input_") and name not in passed]
    others = {name.casefold(): name for name in [*passed, *hidden, *definition.columns]}
    for name in [*input_kinds(card), NUMBER]:
        others.pop(name.casefold(), None)
    ours = [column.name for column in outputs.values()]
    carrier = next((name for name in passed if name.casefold() in others and name not in ours), None)
    query = definition.over(inline(dialect, rows, input_kinds(card), others.values()))
    scored = _fetch(engine, query, outputs | _named(engine, [carrier] if carrier else []))
    return compare(f"the SQL of {view.relation}, on probe rows", card, paired(card, rows, scored, carrier))


def _real_rows(
    card: Card,
    engine: Engine,
    relation: Sql,
    inputs: Sequence[Column],
    outputs: dict[str, Column],
    most: int | None = None,
) -> list[Pair]:
    keyed = {f"input {variable.name}": column for variable, column in zip(card.variables, inputs, strict=True)}
    rows = _fetch(engine, relation, keyed | outputs, most)
    pairs = [({one.name: row.pop(f"input {one.name}") for one in card.variables}, row) for row in rows]
    # Stray text in a file's numeric column is the reader's affair, and no value that the card could be read at.
    return [(values, scored) for values, scored in pairs if STRAY not in values.values()]


def _fetch(engine: Engine, relation: Sql, columns: dict[str, Column], most: int | None = None) -> list[Row]:
    aliased = [(column, f"sqlscore_column_{place}") for place, column in enumerate(columns.values())]
    rows = engine.ask("score/fetch", relation=relation, columns=aliased, most=most, typed=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _named(engine: Engine, names: Iterable[str]) -> dict[str, Column]:
    return {name: output_column(engine.dialect, name) for name in names}
