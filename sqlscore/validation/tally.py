"""One scan of later rows: their counts by group, bin, score and outcome. All else is worked out from these."""

import re
from collections import defaultdict
from typing import Any

import numpy as np

from sqlscore.errors import DataError
from sqlscore.fitting.sample import Sample
from sqlscore.model.bins import Bin, Variable, value_text
from sqlscore.model.card import Card
from sqlscore.model.records import Record
from sqlscore.stats.ranking import ranked
from sqlscore.stats.scores import Scores, pds_of
from sqlscore.validation.rows import Grouping

MOST_GROUPS = 200
EVERYTHING, NO_GROUP = "all", "(missing)"
VARIABLE, BIN, OUTCOME, ROWS, WEIGHT, USABLE, POINTS = range(7)


class Binned(Record, frozen=True):
    counts: np.ndarray  # for each bin, the weight of goods, of bads and of rows without an outcome
    mean_points: float
    odd_shares: dict[str, float]  # of missing, special and unseen values, whichever bins they fall in


class Tally(Scores, frozen=True):
    variables: list[Binned]
    key: Any = None  # the group's value in SQL


def count(card: Card, sample: Sample, grouping: Grouping | None) -> tuple[Tally, dict[str, Tally]]:
    """The tally of all rows, and of each group in order."""
    found = sample.ask(
        "validate/tally",
        variables=[_missing_apart(variable) for variable in card.variables],
        bounds=card.bounds,
        by=grouping and grouping.key,
        period=grouping and grouping.period,
        most=MOST_GROUPS + 1,
        points=any(variable.curve for variable in card.variables),
    )
    places = defaultdict(list)
    for place, row in enumerate(found):
        places[row[:2]].append(place)
    if grouping and len(places) > MOST_GROUPS:
        what, remedy = (
            ("periods", "a longer --period") if grouping.period else ("values", "another --by, --period for dates")
        )
        raise DataError(f"Column {grouping.name!r} has over {MOST_GROUPS} {what}. Choose {remedy}, or fewer rows.")
    table = np.array([row[2:] for row in found], dtype=float).reshape(-1, 7)
    if unusable := int((table[:, ROWS] - table[:, USABLE])[table[:, VARIABLE] == 0].sum()):
        raise DataError(f"The weight is negative, missing or not a number in {unusable:,} rows. Mend or remove them.")
    if not table[:, WEIGHT].any():
        cause = "Every row weighs 0" if found else "The data has no rows"
        raise DataError(f"{cause}. Check the file, table or query.")

    whole = _tally(card, table)
    if not grouping:
        return whole, {EVERYTHING: whole}
    groups: dict[str, list[int]] = defaultdict(list)
    keys = {}
    for key, period in sorted(places, key=lambda pair: _order(pair[0])):
        name = NO_GROUP if key in (None, "") else period if grouping.period else value_text(key)
        groups[name] += places[key, period]
        keys[name] = None if name == NO_GROUP else key
    return whole, {
        name: _tally(card, table[own], keys[name]) for name, own in groups.items() if table[own, WEIGHT].any()
    }


def _missing_apart(variable: Variable) -> Variable:
    """The variable with one more bin, last but one, that holds its missing values alone."""
    *bins, unseen = (one.replace(missing=False) for one in variable.bins)
    missing = Bin(kind="missing", missing=True, points=variable.points[variable.missing_index])
    return variable.replace(bins=(*bins, missing, unseen))


def _order(key: Any) -> tuple[bool, float, str]:
    """Numbers by size, texts as people read them (M2 before M10), and the missing last."""
    if key in (None, ""):
        return True, 0, ""
    if not isinstance(key, str) or re.fullmatch(r"-?\d+(\.\d+)?", key):
        return False, float(key), str(key)
    return False, np.inf, re.sub(r"\d+", lambda digits: digits[0].zfill(20), key) + key


def _tally(card: Card, table: np.ndarray, key: Any = None) -> Tally:
    *parts, scored = (table[table[:, VARIABLE] == index] for index in range(len(card.variables) + 1))
    totals, places = ranked(scored[:, BIN].astype(np.int64))
    goods, bads, unknown = _by_outcome(scored, places, len(totals)).T
    rows = np.bincount(scored[:, OUTCOME].astype(int), scored[:, ROWS], 3).astype(int).tolist()
    return Tally(
        totals=totals,
        goods=goods,
        bads=bads,
        weights=goods + bads + unknown,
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
    special = counts[[one.kind == "special" for one in variable.bins]].sum()
    counts[variable.missing_index] += missing
    points = part[:, POINTS].sum() if variable.curve else counts.sum(axis=1) @ variable.points
    odd = {"missing": missing.sum(), "special": special, "unseen": counts[-1].sum()}
    return Binned(counts, points / total, {name: weight / total for name, weight in odd.items()})


def _by_outcome(part: np.ndarray, places: np.ndarray, size: int) -> np.ndarray:
    return np.bincount((places * 3 + part[:, OUTCOME]).astype(int), part[:, WEIGHT], size * 3).reshape(-1, 3)
