"""A card's development tables as plain SQL, so that a validator can reproduce them on the training rows."""

from itertools import combinations
from typing import Any

from sqlscore.errors import ModelError
from sqlscore.model.card import Card
from sqlscore.scoring.query import named_inputs
from sqlscore.warehouse.dialects import Dialect, Sql
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.render import macros, render


def development_query(card: Card, dialect: Dialect, relation: Sql, table: str) -> Sql:
    """One SELECT over `relation` that gives the table `woe`, `correlation` or `ratings`."""
    if not card.outcomes or card.spec.target is None:
        raise ModelError(
            "This card does not record its target's labels. Refit it, or import it with --data and --target."
        )
    inputs: dict[str, Any] = {"card": card, "variables": card.variables, "sample": _sample(card, dialect, relation)}
    if table == "correlation":
        inputs["pairs"] = _pairs(card, dialect)
    elif table == "ratings" and not (card.ratings and card.calibration):
        raise ModelError("This card has no ratings or no pd. Import it again with a scale and ratings.")
    elif table == "woe":
        bins = card.variables[0].bins
        inputs["half"] = 0.5 * min(1, sum(bin_.count for bin_ in bins) / max(sum(bin_.rows for bin_ in bins), 1))
    return render(dialect, f"development/{table}", **inputs)


def _sample(card: Card, dialect: Dialect, relation: Sql) -> dict[str, Any]:
    """What macros/sample.sql.j2 needs to know of the rows. With no database to ask, the card gives the types."""
    sql = macros(dialect, "macros/split")
    target, labels = _target(card, dialect)
    bad = [label for label, outcome in zip(labels, card.outcomes, strict=True) if outcome.meaning == "bad"]
    known = [label for label, outcome in zip(labels, card.outcomes, strict=True) if outcome.meaning != "indeterminate"]
    return {
        "source": {"relation": relation},
        "columns": {column.name: column for column in named_inputs(card, dialect)},
        "bad": sql.indicator(sql.has_label(target, bad)),
        "labelled": sql.has_label(target, known),
        "weight": dialect.spell("double", dialect.ident(card.spec.weight)) if card.spec.weight else None,
        "held": None,
    }


def _target(card: Card, dialect: Dialect) -> tuple[Column, list[Any]]:
    """The target's column, in the type that it had in the fit, and the labels in that type."""
    name, kind = card.spec.target or "", card.outcomes[0].kind
    labels = [float(outcome.label) if kind == "number" else outcome.label for outcome in card.outcomes]
    return Column(name, kind, kind, dialect.ident(name)), labels


def _pairs(card: Card, dialect: Dialect) -> list[tuple[int, int]]:
    if card.spec.method in ("logit", "fisher") or len(card.variables) < 2:
        raise ModelError("Correlations are exported for a card of two or more variables on WOE, which this is not.")
    pairs = list(combinations(range(len(card.variables)), 2))
    if len(pairs) + 2 * len(card.variables) >= dialect["most_sums"]:
        raise ModelError(
            f"{len(card.variables)} variables have more pairs than one {dialect.name} query can sum. "
            "Use `show --part correlation`."
        )
    return pairs
