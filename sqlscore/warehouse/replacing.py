"""Replacing the rows of a table that has more than rows: indexes, grants, policies and the like, which must stay."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from sqlscore.errors import DataError, listed
from sqlscore.warehouse.dialects import Dialect, Sql
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.render import macros

ELSEWHERE = "or choose another name for --into"
# The features of macros/replace under which deleting every row would do harm, or would not empty the table.
REFUSALS = {
    "no table": f"it is a view or the like, not a table. Drop it first, {ELSEWHERE}",
    "hidden rows": f"row-level security may hide some from this role. Use a role that bypasses it, {ELSEWHERE}",
    "child tables": f"other tables inherit from it, and their rows would go too. Name one of those, {ELSEWHERE}",
    "referring tables": f"foreign keys refer to them. Drop those keys first, {ELSEWHERE}",
    "no transactions": f"its storage engine could not undo a failure. Convert it to InnoDB, {ELSEWHERE}",
}
DOUBLES = ("double", "double precision", "numeric")  # PostgreSQL's numeric, with no scale, rounds nothing that matters


def check_features(name: Sql, features: Sequence[str]) -> None:
    for feature, refusal in REFUSALS.items():
        if feature in features:
            raise DataError(f"Cannot replace the rows of {name}: {refusal}.")


def check_columns(
    name: Sql, features: Sequence[str], old: Sequence[Column], new: Sequence[Column], *, rounds: bool = True
) -> None:
    """Refuse unless the old columns hold the new values unchanged. `rounds`: whether a numeric type can round."""
    targets, sources = ({column.name.casefold(): column for column in columns} for columns in (old, new))
    faults = []
    if len(targets) < len(old) or len(sources) < len(new):
        faults.append("two columns' names differ only in case")
    if lacking := [column.name for key, column in sources.items() if key not in targets]:
        faults.append(f"it lacks {listed(lacking)}")
    if spare := [column.name for key, column in targets.items() if key not in sources]:
        faults.append(f"the scores have no {listed(spare)}")
    faults += [
        f"{source.name!r} is {targets[key].type}, not {source.type}"
        for key, source in sources.items()
        if key in targets and not _holds(targets[key], source, rounds)
    ]
    if faults:
        raise DataError(
            f"The table {name} has {', '.join(sorted(features))}, so only its rows may be replaced, "
            f"but {'; '.join(faults)}. Alter its columns to match, drop it first, {ELSEWHERE}."
        )


def _holds(target: Column, source: Column, rounds: bool) -> bool:
    """Only silent changes count: a text that is too long, or a number too large, makes the INSERT fail."""
    if target.type == source.type or "null" in (target.type, source.type):
        return True
    if not rounds:
        return (target.kind == "text") == (source.kind == "text")
    if target.kind != source.kind or source.kind not in ("text", "number"):
        return False
    if source.kind == "text" or target.type.lower() in DOUBLES:
        return True
    target_scale, source_scale = _scale(target), _scale(source)
    return target_scale is not None and source_scale is not None and target_scale >= source_scale


def _scale(column: Column) -> int | None:
    """The decimal places of an exact numeric type."""
    if column.integer:
        return 0
    scale = re.search(r", ?(\d+)\)", column.type)
    return int(scale[1]) if scale else None


def replace_rows(
    run: Callable[[Sql], Any], dialect: Dialect, name: Sql, staged: Sql, old: Sequence[Column], new: Sequence[Column]
) -> None:
    """Within the caller's transaction. The new rows are staged first, since their query may read the old ones."""
    statements = macros(dialect, "macros/replace")

    def count(table: Sql) -> int:
        return run(statements.count_rows(table))[0][0]

    run(statements.delete_rows(name))
    emptied = not count(name)
    targets = {column.name.casefold(): column.sql for column in old}
    into = [targets[column.name.casefold()] for column in new]
    run(statements.copy_rows(name, into, staged))
    if not emptied or count(name) != count(staged):
        raise DataError(
            f"A trigger, rule or conflict clause of {name} kept old rows or left out new ones, so nothing was "
            f"replaced. Remove it, {ELSEWHERE}."
        )
