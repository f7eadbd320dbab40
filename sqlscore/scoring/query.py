"""The one scoring query. Everything that scores a row runs it."""

import re
from collections.abc import Iterable, Sequence

from sqlscore.errors import DataError, ModelError, SpecError, log
from sqlscore.model.bins import Kind, Variable
from sqlscore.model.card import Card
from sqlscore.model.options import Output
from sqlscore.warehouse.dialects import Dialect, Sql
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.render import render
from sqlscore.warehouse.source import Source


def output_names(card: Card, output: Output) -> list[str]:
    points = [f"points_{variable.name}" for variable in card.variables if output.points]
    return ["score", "pd", "rating", "flags", *points, *(f"reason_{rank + 1}" for rank in range(output.reasons))]


def passed_names(card: Card, output: Output, names: Sequence[str]) -> list[str]:
    """The names under which input columns come out. One that an output would hide gains the prefix input_."""
    ours = {name.casefold() for name in output_names(card, output)}
    taken = ours | {name.casefold() for name in names}
    passed = []
    for name in names:
        new = name
        if name.casefold() in ours:
            while new.casefold() in taken:
                new = f"input_{new}"
            log.warning("The input column %r comes out as %r, since scoring adds a column of that name.", name, new)
        passed.append(new)
    return passed


def kept_columns(source: Source, output: Output) -> list[Column]:
    return list(source.columns.values()) if output.keep is None else [*map(source.find, dict.fromkeys(output.keep))]


def source_query(card: Card, source: Source, inputs: Sequence[Column], output: Output) -> Sql:
    """The query that scores a source whose columns are known. `inputs` feed the card's variables."""
    _refuse_working_names(card, source.columns)
    kept = kept_columns(source, output)
    names = passed_names(card, output, [column.name for column in kept])
    values = source.engine.macros("macros/values")
    passed = [
        (values.without_letters(column) if column.letters else column.sql, name)
        for column, name in zip(kept, names, strict=True)
    ]
    return scoring_query(card, source.engine.dialect, source.relation, inputs, passed, output)


def table_query(card: Card, dialect: Dialect, relation: Sql, output: Output) -> Sql:
    """The query that scores a table known only by name, trusting it to have the card's columns and types."""
    _refuse_working_names(card, _known_columns(card))
    passed = None
    if output.keep is not None:
        kept = list(dict.fromkeys(output.keep))
        passed = list(zip(map(dialect.ident, kept), passed_names(card, output, kept), strict=True))
    elif hidden := hidden_columns(card, output):
        raise SpecError(
            f"The table has a column {hidden[0]!r}, as the output does. Name the columns to pass through with --keep."
        )
    return scoring_query(card, dialect, relation, named_inputs(card, dialect), passed, output)


def named_inputs(card: Card, dialect: Dialect, names: Sequence[str] = ()) -> list[Column]:
    """The card's inputs as columns of the types that it takes, under its own names or else `names`."""
    pairs = zip(card.variables, names or [one.name for one in card.variables], strict=True)

    def column(variable: Variable, name: str) -> Sql:
        is_flag = variable.kind == "number" and variable.distribution and variable.is_flag
        return dialect.spell("flag", dialect.ident(name)) if is_flag else dialect.ident(name)

    # Read as text, a flag matches whether the table holds it as a boolean, as 0 and 1, or as t and f.
    kinds: dict[str, Kind] = {"boolean": "text"} if dialect["boolean_as_text"] else {}
    return [Column(name, kinds.get(one.kind, one.kind), one.kind, column(one, name)) for one, name in pairs]


def hidden_columns(card: Card, output: Output) -> list[str]:
    """The columns of the card's table that have the name of an output."""
    ours = {name.casefold() for name in output_names(card, output)}
    return [name for name in _known_columns(card) if name.casefold() in ours]


def can_explain(card: Card, wanted: int = 0) -> bool:
    """Whether the card can give reasons. It is an error if it cannot and some are `wanted`."""
    explained = all(variable.reference is not None for variable in card.variables)
    if wanted and not explained:
        raise ModelError("Reasons need the mean points of applicants, which this card lacks. Import it with --data.")
    return explained


def scoring_query(
    card: Card,
    dialect: Dialect,
    relation: Sql,
    inputs: Sequence[Column],
    passed: Sequence[tuple[Sql, str]] | None,
    output: Output,
) -> Sql:
    """`passed` holds (SQL, name) pairs to put before the score; None passes every column of the relation."""
    can_explain(card, output.reasons)
    _refuse_clashes([column.name for column in inputs], dialect)
    _refuse_clashes([name for _, name in passed or ()] + output_names(card, output), dialect)
    return render(
        dialect,
        "score/query",
        card=card,
        relation=relation,
        inputs=inputs,
        passed=passed,
        points=output.points,
        reasons=output.reasons,
        names=output_names(card, output),
        tags=_tags(card),
    )


def _known_columns(card: Card) -> list[str]:
    return [one.variable for one in card.screening] + [one.name for one in card.variables]


def _tags(card: Card) -> list[str]:
    """A short name for each variable, from which the query names its working columns."""
    words = (re.sub("[^a-z0-9]+", "_", one.name.lower())[:20] for one in card.variables)
    return [f"{number}_{word}".rstrip("_") for number, word in enumerate(words, 1)]


def _refuse_working_names(card: Card, names: Iterable[str]) -> None:
    """An engine may read such a column in place of the query's own, and so give a wrong score without a word."""
    working = re.compile(rf"(?i)sqlscore_(total|worst_\d+)|(in|pts|key)({'|'.join(_tags(card))})")
    for name in filter(working.fullmatch, names):
        raise DataError(f"Column {name!r} has a name that scoring works with. Rename it, or leave it out.")


def _refuse_clashes(names: Sequence[str], dialect: Dialect) -> None:
    """An engine that cuts long names short would read one column for two."""
    most, seen = dialect["name_bytes"], dict[str, str]()
    for name in names if most else ():
        first = seen.setdefault(name.encode()[:most].decode(errors="ignore"), name)
        if first != name:
            raise SpecError(f"{dialect.name} cuts {first!r} and {name!r} to the same {most} bytes. Shorten one.")
