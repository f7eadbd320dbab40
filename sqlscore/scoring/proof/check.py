"""The proof as one query that a DBA can run anywhere: no rows means correct."""

from sqlscore.errors import SpecError, listed
from sqlscore.model.card import Card
from sqlscore.model.options import Output
from sqlscore.scoring.proof.findings import PD_TOLERANCE, SCORE_TOLERANCE
from sqlscore.scoring.proof.probes import NUMBER, inline, input_kinds, probe_rows
from sqlscore.scoring.proof.queries import full_output, held_inputs, output_columns, scored_beside
from sqlscore.scoring.query import named_inputs, output_names, table_query
from sqlscore.scoring.reader import read_row
from sqlscore.warehouse.dialects import Dialect, Sql
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.render import render


def check_query(card: Card, dialect: Dialect, deployed: Output, view: Sql | None) -> Sql:
    output = full_output(card, deployed.reasons)
    rows = probe_rows(card, dialect)
    names = output_names(card, output)
    kinds = {name: "number" if name in ("score", "pd") or name.startswith("points_") else "text" for name in names}
    rescored, view_outputs = _rescored(card, dialect, deployed, view) if view else (None, {})
    return render(
        dialect,
        "score/check",
        card=card,
        count=len(rows),
        number=dialect.ident(NUMBER),
        kinds=kinds,
        outputs=output_columns(dialect, names),
        tolerances=(PD_TOLERANCE, SCORE_TOLERANCE),
        expected=inline(dialect, [read_row(card, row, output.reasons) for row in rows], kinds),
        scored=table_query(card, dialect, inline(dialect, rows, input_kinds(card)), output),
        view=view,
        rescored=rescored,
        view_outputs=view_outputs,
    )


def _rescored(card: Card, dialect: Dialect, deployed: Output, view: Sql) -> tuple[Sql, dict[str, Column]]:
    """A view's inputs scored again, and the columns there that hold the view's own outputs."""
    if absent := [
        variable.name for variable in card.variables if deployed.keep is not None and variable.name not in deployed.keep
    ]:
        raise SpecError(f"{view} cannot be rechecked without its inputs {listed(absent)}. Keep them, or drop --name.")
    outputs = output_columns(dialect, output_names(card, deployed))
    inputs = named_inputs(card, dialect, held_inputs(card, outputs))
    rescored, held = scored_beside(card, dialect, view, [*inputs, *outputs.values()], deployed)
    return rescored, dict(zip(outputs, held[len(inputs) :], strict=True))
