"""Grouped counts: one scan gives the rows by group, bin, score and outcome, and every figure follows from them."""

from collections import defaultdict
from typing import Any

import numpy as np

from sqlscore.errors import DataError, counted, log
from sqlscore.model.bins import Bin, Variable, value_text
from sqlscore.model.card import Card
from sqlscore.model.records import Record
from sqlscore.progress import step
from sqlscore.samples.sample import Sample
from sqlscore.scoring.bin_numbers import bin_numbers
from sqlscore.stats.ranking import ranked
from sqlscore.stats.scores import Scores, pds_of
from sqlscore.validation.grouping import Grouping
from sqlscore.validation.periods import PERIOD_SHAPES, time_order
from sqlscore.warehouse.dialects import Sql

MAX_GROUPS = 200
MAX_POOLED_ROWS = 5  # a segment this small could identify someone, so it is not named
EVERYTHING, NO_GROUP, OTHER = "all", "(missing)", "(other)"
NAMED, POOLED, TOO_MANY = range(3)  # a group's state in validate/counts
# The columns of that query's result, after the three that describe the group.
VARIABLE, BIN, OUTCOME, ROWS, WEIGHT, USABLE, POINTS, SQUARES = range(8)


class Binned(Record, frozen=True):
    """One variable's counts in one group."""

    counts: np.ndarray  # for each bin, the weight of goods, of bads and of rows without an outcome
    mean_points: float
    unusual_shares: dict[str, float]  # of missing, special and unseen values, whichever bins they fall in


class GroupCounts(Scores, frozen=True):
    """One group's counts by score, and by bin of each variable."""

    variables: list[Binned]
    key: Any = None  # the group's value in SQL


@step("Counting rows by bin and score")
def count_groups(card: Card, sample: Sample, grouping: Grouping | None) -> tuple[GroupCounts, dict[str, GroupCounts]]:
    """The counts of all rows, and of each group in order."""
    variables = [_missing_apart(variable) for variable in card.variables]
    # Points follow from the bin, except along a curve. Only then must SQL sum them.
    has_curves = any(variable.curve for variable in variables)
    points = [*(Sql(f"sq_p{index}") for index in range(len(variables))), Sql("sq_total")] if has_curves else None
    rows = sample.ask(
        "validate/counts",
        variables=variables,
        bins=bin_numbers(sample.source.engine.dialect, variables, sample.columns),
        bounds=card.bounds,
        by=grouping,
        max_groups=MAX_GROUPS,
        max_pooled_rows=MAX_POOLED_ROWS,
        period_shapes=PERIOD_SHAPES,
        points=points,
    )
    if grouping and any(state == TOO_MANY for _, _, state, *_ in rows):
        what, remedy = (
            ("periods", "a longer --period") if grouping.period else ("values", "another --by, --period for dates")
        )
        raise DataError(f"Column {grouping.name!r} has over {MAX_GROUPS} {what}. Choose {remedy}, or fewer rows.")
    table = np.array([row[3:] for row in rows], dtype=float).reshape(-1, 8)
    if unusable := int((table[:, ROWS] - table[:, USABLE])[table[:, VARIABLE] == 0].sum()):
        raise DataError(f"The weight is negative, missing or not a number in {unusable:,} rows. Mend or remove them.")
    if not table[:, WEIGHT].any():
        cause = "Every row weighs 0" if rows else "The data has no rows"
        raise DataError(f"{cause}. Check the file, table or query.")

    whole = _group_counts(card, table)
    if not grouping:
        return whole, {EVERYTHING: whole}
    return whole, _groups(card, grouping, rows, table)


def _groups(card: Card, grouping: Grouping, rows: list[tuple[Any, ...]], table: np.ndarray) -> dict[str, GroupCounts]:
    """The named groups in order, then the pooled ones, then the rows with no value."""
    places: dict[str, list[int]] = defaultdict(list)
    keys = {}
    for place, (key, period, state, *_) in enumerate(rows):
        if key in (None, ""):
            name = OTHER if state == POOLED else NO_GROUP
        else:
            name = period if grouping.period else value_text(key)
        places[name].append(place)
        if name not in (OTHER, NO_GROUP):
            keys[name] = key
    names = sorted(keys, key=keys.__getitem__) if grouping.period else time_order(keys, grouping.declared_order)[0]
    groups = {
        name: _group_counts(card, table[places[name]], keys.get(name))
        for name in [*names, OTHER, NO_GROUP]
        if table[places[name], WEIGHT].any()
    }
    if OTHER in groups and any(state == POOLED for _, _, state, *_ in rows):
        log.warning(
            "Values of %r that %d rows or fewer hold, or that are email addresses, are pooled as %s: %s.",
            *(grouping.name, MAX_POOLED_ROWS, OTHER, counted(groups[OTHER].rows, "row")),
        )
    return groups


def _missing_apart(variable: Variable) -> Variable:
    """The variable with its missing values in a bin of their own, just before the unseen bin, to count them."""
    *bins, unseen = (bin_.replace(missing=False) for bin_ in variable.bins)
    missing = Bin(kind="missing", missing=True, points=variable.points[variable.missing_index])
    return variable.replace(bins=(*bins, missing, unseen))


def _group_counts(card: Card, table: np.ndarray, key: Any = None) -> GroupCounts:
    *parts, scored = (table[table[:, VARIABLE] == index] for index in range(len(card.variables) + 1))
    totals, places = ranked(scored[:, BIN].astype(np.int64))
    goods, bads, unknown = _by_outcome(scored, places, len(totals)).T
    rows = np.bincount(scored[:, OUTCOME].astype(int), scored[:, ROWS], 3).astype(int).tolist()
    return GroupCounts(
        totals=totals,
        goods=goods,
        bads=bads,
        weights=goods + bads + unknown,
        squares=_by_outcome(scored, places, len(totals), SQUARES).T,
        pds=pds_of(card, totals),
        rows=sum(rows),
        labelled_rows=rows[0] + rows[1],
        bad_rows=rows[1],
        variables=[*map(_binned, card.variables, parts)],
        key=key,
    )


def _binned(variable: Variable, part: np.ndarray) -> Binned:
    apart = _by_outcome(part, part[:, BIN], len(variable.bins) + 1)
    counts, missing, total = np.delete(apart, -2, axis=0), apart[-2], apart.sum()
    special = counts[[bin_.kind == "special" for bin_ in variable.bins]].sum()
    counts[variable.missing_index] += missing
    points = part[:, POINTS].sum() if variable.curve else counts.sum(axis=1) @ variable.points
    unusual = {"missing": missing.sum(), "special": special, "unseen": counts[-1].sum()}
    return Binned(counts, points / total, {name: weight / total for name, weight in unusual.items()})


def _by_outcome(part: np.ndarray, places: np.ndarray, size: int, field: int = WEIGHT) -> np.ndarray:
    """Sums of one field, with a row for each place and a column each for goods, bads and no outcome."""
    return np.bincount((places * 3 + part[:, OUTCOME]).astype(int), part[:, field], size * 3).reshape(-1, 3)
