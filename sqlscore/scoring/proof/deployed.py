"""The proof of a deployed view or table: every row, on the server, and a view's own SQL."""

from collections.abc import Iterator, Sequence

from sqlscore.errors import DatabaseError, DataError, listed
from sqlscore.model.card import Card
from sqlscore.model.options import Output, Proof
from sqlscore.progress import step
from sqlscore.scoring.batch import find_shifts
from sqlscore.scoring.proof.definition import Definition, literals, read_definition
from sqlscore.scoring.proof.findings import PD_TOLERANCE, SCORE_TOLERANCE, Check, Scored
from sqlscore.scoring.proof.probes import NUMBER, inline, input_kinds, probe_rows
from sqlscore.scoring.proof.queries import held_inputs, output_columns, scored_beside
from sqlscore.scoring.query import can_explain, output_names, table_query
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.engine import Column, Engine
from sqlscore.warehouse.names import nested
from sqlscore.warehouse.source import Source

MAX_SUSPECTS = 60  # how many literals that a deployed view has, and the export lacks, are tried as inputs
TOLERANCES = (PD_TOLERANCE, SCORE_TOLERANCE)


@step("Checking what is deployed")
def check_deployed(card: Card, engine: Engine, name: Sql, data: Source | None, proof: Proof) -> list[Check]:
    """Check a deployed view or table. `data` is the table that it was scored from, if the user gave it.

    Raises DataError if no check fails, but some check could not be made.
    """
    source = _source(engine, name)
    held = {name.casefold(): column.replace(kind="other") for name, column in source.columns.items()}  # no casts
    if "score" not in held:
        raise DataError(f"{name} has no column 'score'. Give --view the view or table that the exported SQL made.")
    possible = output_names(card, Output(points=True, reasons=20 * can_explain(card)))
    deployed = Scored(
        card, engine, name, {output: held[output.casefold()] for output in possible if output.casefold() in held}
    )

    checks: list[Check] = []
    gaps, definition = [], None
    try:
        definition = None if proof.rows_only else read_definition(engine, name)
    except DatabaseError as error:
        gaps.append(f"Its SQL could not be checked. {error} --rows-only checks its rows alone.")

    absent = [input_ for input_ in held_inputs(card, deployed.outputs) if not source.get(input_)]
    table = data or _table_behind(engine, definition, is_needed=bool(absent))
    if not absent:
        checks += _check_rows(deployed, source, None, proof)
    elif not table:
        gaps.append(f"It lacks the inputs {listed(absent)}. Give the table that it was scored from as DATA.")
    if table and not any(check.mismatches for check in checks):
        checks += _check_rows(deployed, source, table, proof.replace(accept_shift=proof.accept_shift or not absent))
        if _kept(deployed, source) and not _keys(deployed, source, table):
            gaps.append("None of its own columns is in its table by name and type, so its rows could not be matched.")
    if checks and not any(check.rows for check in checks):
        gaps.append("It has no rows to check. Run verify again once it has.")

    try:
        checks += [_check_definition(deployed, list(source.columns), definition)] if definition else []
    except DatabaseError as error:
        gaps.append(
            "Its SQL fails on probe rows, as it does if a rule on another column was added. "
            f"Compare it with the export. {error}"
        )
    if gaps and not any(check.mismatches for check in checks):
        raise DataError(f"{name} is not verified. {' '.join(gaps)}")
    return checks


def check_batch(card: Card, source: Source, inputs: Sequence[Column], name: str) -> Check:
    rows, shifts = find_shifts(card, source, inputs)
    faults = ((shift.column, shift.expected, f"{shift.share:.1%}") for shift in shifts)
    return Check.of(f"the inputs of {name}, against training (--accept-shift skips this)", rows, faults)


def _source(engine: Engine, relation: Sql) -> Source:
    return Source(engine, relation, {column.name: column for column in engine.describe(relation)})


def _table_behind(engine: Engine, definition: Definition | None, is_needed: bool) -> Source | None:
    try:
        return _source(engine, definition.table) if definition else None
    except DatabaseError:
        if is_needed:
            raise
        return None  # a reader may have rights on the view alone


def check_export(card: Card, table: Source, inputs: list[Column]) -> Check:
    """Compare the exported SQL, which cannot know the table's types, with a query that does know them."""
    dialect = table.engine.dialect
    exported = nested(table_query(card, dialect, table.relation, Output(keep=())))
    scored = Scored(card, table.engine, exported, output_columns(dialect, output_names(card, Output())))
    try:
        return _against_table(scored, [], table, inputs).replace(name="the exported SQL, on every row of the data")
    except DatabaseError as error:
        raise DataError(
            "The exported SQL does not run on this table. Export it with a SELECT as --table that casts each input to "
            f"the type in the file's header, and verify that SELECT. {error}"
        ) from None


def _kept(deployed: Scored, source: Source) -> list[Column]:
    outputs = {column.name for column in deployed.outputs.values()}
    return [column for column in source.columns.values() if column.name not in outputs and column.kind != "other"]


def _keys(deployed: Scored, source: Source, table: Source) -> list[Column]:
    """The deployed columns that its table has too, by name and kind. Rows are matched on them."""
    return [key for key in _kept(deployed, source) if (same := table.get(key.name)) and same.kind == key.kind]


def _check_rows(deployed: Scored, source: Source, table: Source | None, proof: Proof) -> Iterator[Check]:
    """The deployed rows against their own inputs, or else against those of `table`."""
    card, name, origin = deployed.card, str(deployed.relation), table or source
    names = [variable.name for variable in card.variables] if table else held_inputs(card, deployed.outputs)
    inputs, faults = [], []
    for variable, held_name in zip(card.variables, names, strict=True):
        try:
            inputs += origin.inputs([variable.replace(name=held_name)])
        except DataError:
            faults.append(
                (variable.name, variable.kind, column.type if (column := origin.get(held_name)) else "absent")
            )
    if faults:
        yield Check.of(f"the column types behind {name}", 0, faults)
        return
    every_row = (
        _against_table(deployed, _keys(deployed, source, table), table, inputs)
        if table
        else _against_own_inputs(deployed, inputs)
    )
    yield every_row
    if not table and not every_row.mismatches:
        yield deployed.against_inputs(f"a sample of {name}, in Python", inputs, proof.sample)
    if not proof.accept_shift:
        yield check_batch(card, origin, inputs, name)


def _rescored(
    deployed: Scored, relation: Sql, columns: Sequence[Column]
) -> tuple[Sql, list[Column], dict[str, Column]]:
    """Score a relation again from `columns`, of which the first are the card's inputs.

    Returns the scored relation, the rest of `columns` as it names them, and its output columns.
    """
    card, dialect = deployed.card, deployed.engine.dialect
    output = Output(points=any(name.startswith("points_") for name in deployed.outputs), reasons=deployed.reasons)
    rescored, held = scored_beside(card, dialect, relation, columns, output)
    return rescored, held[len(card.variables) :], output_columns(dialect, deployed.outputs)


def _against_own_inputs(deployed: Scored, inputs: list[Column]) -> Check:
    rescored, held, right = _rescored(deployed, deployed.relation, [*inputs, *deployed.outputs.values()])
    pairs = [(name, column.sql, right[name].sql) for name, column in zip(right, held, strict=True)]
    [(rows, *wrong)] = deployed.engine.ask("score/wrong_rows", rescored=rescored, pairs=pairs, tolerances=TOLERANCES)
    faults = [(name, "the card's", f"another in {n:,} rows") for name, n in zip(right, wrong, strict=True) if n]
    return Check.of(f"every row of {deployed.relation}", rows, faults)


def _against_table(deployed: Scored, keys: list[Column], table: Source, inputs: list[Column]) -> Check:
    rescored, held, right = _rescored(deployed, table.relation, [*inputs, *(table.find(key.name) for key in keys)])
    sides = [(deployed.relation, keys, deployed.outputs), (rescored, held, right)]
    [counts] = deployed.engine.ask("score/unmatched_rows", sides=sides, tolerances=TOLERANCES)
    rows, wrong, lacking = (int(count or 0) for count in counts)
    fault = ("(rows)", "the scores of its table", f"{wrong:,} other rows, and {lacking:,} of those absent")
    return Check.of(f"every row of {deployed.relation}, against its table", rows, [fault] if wrong or lacking else [])


def _check_definition(view: Scored, columns: list[str], definition: Definition) -> Check:
    """Run a view's own SQL over probe rows in place of its table."""
    card, dialect = view.card, view.engine.dialect
    # A literal that the card does not explain may be an added branch, which only that very value would reach.
    exported = table_query(card, dialect, view.relation, Output(keep=(), reasons=view.reasons))
    suspects = definition.literals - literals(exported, dialect)
    rows = probe_rows(card, dialect, sorted(suspects, key=repr)[:MAX_SUSPECTS])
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
