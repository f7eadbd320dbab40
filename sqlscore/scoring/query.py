"""The scoring query, which every engine and every export runs. Its SQL is in templates/score/query.sql.j2."""

import re
from collections.abc import Iterable, Sequence

from sqlscore.errors import DataError, ModelError, SpecError, log
from sqlscore.model.bins import Kind, Variable
from sqlscore.model.card import Card
from sqlscore.model.options import Output
from sqlscore.model.records import Record
from sqlscore.warehouse.dialects import Dialect, Sql
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.render import macros, render
from sqlscore.warehouse.source import Source

MAX_EXPONENT = 700  # EXP overflows a little beyond this


class Term(Record, frozen=True):
    """One variable in the query, with the names of its working columns."""

    variable: Variable
    value: Sql  # its column, cast or trimmed
    unparseable: bool  # whether the value may be UNPARSEABLE
    input: Sql  # the working column that holds the value, or the value itself where there is no inputs step
    points: Sql
    shortfall: Sql
    code: int  # identifies the variable in a ranked reason; the higher code wins a tie


class Step(Record, frozen=True):
    """A named step of the query, which adds working columns to each row."""

    name: Sql
    reads: Sql  # the step before it, or the table
    fenced: bool  # whether the engine must be kept from inlining it, which would repeat its CASEs at every use
    is_last: bool


def output_names(card: Card, output: Output) -> list[str]:
    points = [f"points_{variable.name}" for variable in card.variables if output.points]
    return ["score", "pd", "rating", "flags", *points, *(f"reason_{rank + 1}" for rank in range(output.reasons))]


def passed_names(card: Card, output: Output, names: Sequence[str]) -> list[str]:
    """The output name of each input column. A name that an output column also has gains the prefix input_."""
    outputs = {name.casefold() for name in output_names(card, output)}
    taken = outputs | {name.casefold() for name in names}
    passed = []
    for name in names:
        new = name
        if name.casefold() in outputs:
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
    pairs = zip(card.variables, names or [variable.name for variable in card.variables], strict=True)

    def column(variable: Variable, name: str) -> Sql:
        is_flag = variable.kind == "number" and variable.distribution and variable.is_flag
        return dialect.spell("flag", dialect.ident(name)) if is_flag else dialect.ident(name)

    # Read as text, a flag matches whether the table holds it as a boolean, as 0 and 1, or as t and f.
    kinds: dict[str, Kind] = {"boolean": "text"} if dialect["boolean_as_text"] else {}
    return [
        Column(name, kinds.get(variable.kind, variable.kind), variable.kind, column(variable, name))
        for variable, name in pairs
    ]


def hidden_columns(card: Card, output: Output) -> list[str]:
    """The columns of the card's table that have the name of an output."""
    outputs = {name.casefold() for name in output_names(card, output)}
    return [name for name in _known_columns(card) if name.casefold() in outputs]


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
    # Where * cannot leave the working columns out, the user sees them all, so the query does without the inputs step.
    hides_working_columns = passed is not None or dialect["lateral"] or dialect["star"] != "*" or dialect["exclude"]
    steps = _steps(dialect, relation, output, with_inputs=bool(hides_working_columns))
    terms = _terms(card, dialect, inputs, with_inputs="inputs" in steps)
    reason_keys = [Sql(f"sqlscore_ranked_{rank}") for rank in range(1, output.reasons + 1)]
    flags = (macros(dialect, "score/flag").flag(term.variable, term.input, term.unparseable) for term in terms)
    return render(
        dialect,
        "score/query",
        card=card,
        relation=relation,
        terms=terms,
        steps=steps,
        passed=passed,
        points=output.points,
        reason_keys=reason_keys,
        flags=[flag for flag in flags if flag],
        may_overflow=_may_overflow(card),
        working_columns=_working_columns(steps, terms) + reason_keys,
        output_names=output_names(card, output),
    )


def _steps(dialect: Dialect, relation: Sql, output: Output, with_inputs: bool) -> dict[str, Step]:
    """The steps that this output needs, in order."""
    is_lateral = bool(dialect["lateral"])
    fenced: dict[str, bool] = {}
    if with_inputs:
        fenced["inputs"] = False
    if output.points or output.reasons:
        fenced["points"] = is_lateral or output.reasons > 0
    fenced["sum"] = is_lateral
    if output.reasons:
        fenced["shortfalls"] = True
    for rank in range(1, output.reasons + 1):
        fenced[f"rank_{rank}"] = True

    steps, reads = {}, Sql(f"{relation} t")
    for number, name in enumerate(fenced, 1):
        steps[name] = Step(Sql(f"sqlscore_{name}"), reads, fenced[name], is_last=number == len(fenced))
        reads = steps[name].name
    return steps


def _terms(card: Card, dialect: Dialect, inputs: Sequence[Column], with_inputs: bool) -> list[Term]:
    terms = []
    for number, (variable, column, tag) in enumerate(zip(card.variables, inputs, _tags(card), strict=True), 1):
        value = macros(dialect, "macros/values").value(column, variable.kind)
        terms.append(
            Term(
                variable=variable,
                value=value,
                unparseable=column.unparseable,
                input=Sql(f"in{tag}") if with_inputs else value,
                points=Sql(f"pts{tag}"),
                shortfall=Sql(f"shortfall{tag}"),
                code=1000 - number,
            )
        )
    return terms


def _working_columns(steps: dict[str, Step], terms: list[Term]) -> list[Sql]:
    """The columns that the steps add before reasons are ranked."""
    columns = {
        "inputs": [term.input for term in terms],
        "points": [term.points for term in terms],
        "sum": [Sql("sqlscore_total")],
        "shortfalls": [term.shortfall for term in terms],
    }
    return [column for name in steps for column in columns.get(name, [])]


def _may_overflow(card: Card) -> bool:
    """Whether some score has log-odds too large for EXP."""
    if not (line := card.calibration):
        return False
    return max(map(abs, card.total_range)) * abs(line.slope) / 10**card.decimals + abs(line.intercept) > MAX_EXPONENT


def _known_columns(card: Card) -> list[str]:
    """The columns that the card saw in its training table."""
    return [screened.variable for screened in card.screening] + [variable.name for variable in card.variables]


def _tags(card: Card) -> list[str]:
    """A short name for each variable, from which the query names its working columns."""
    words = (re.sub("[^a-z0-9]+", "_", variable.name.lower())[:20] for variable in card.variables)
    return [f"{number}_{word}".rstrip("_") for number, word in enumerate(words, 1)]


def _refuse_working_names(card: Card, names: Iterable[str]) -> None:
    """Refuse a column named like a working column. An engine may silently read it instead, and score wrongly."""
    working = re.compile(rf"(?i)sqlscore_(total|ranked_\d+)|(in|pts|shortfall)({'|'.join(_tags(card))})")
    for name in filter(working.fullmatch, names):
        raise DataError(f"Column {name!r} has a name that scoring works with. Rename it, or leave it out.")


def _refuse_clashes(names: Sequence[str], dialect: Dialect) -> None:
    """Refuse two names that become the same when the engine truncates them."""
    max_bytes, seen = dialect["name_bytes"], dict[str, str]()
    for name in names if max_bytes else ():
        first = seen.setdefault(name.encode()[:max_bytes].decode(errors="ignore"), name)
        if first != name:
            raise SpecError(f"{dialect.name} cuts {first!r} and {name!r} to the same {max_bytes} bytes. Shorten one.")
