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
from sqlscore.stats.decisions import share
from sqlscore.validation.rows import Grouping

MOST_GROUPS = 200
EVERYTHING, NO_GROUP = "all", "(missing)"
VARIABLE, BIN, OUTCOME, ROWS, WEIGHT, USABLE, POINTS = range(7)


class Tally(Record, frozen=True):
    """The last axis of its arrays holds the weight of goods, of bads and of rows without an outcome."""

    rows: int
    labelled_rows: int
    bad_rows: int
    totals: np.ndarray  # rising
    scores: np.ndarray  # by total
    bins: list[np.ndarray]  # by variable, then by bin
    missing: list[float]  # each variable's weight of missing values, whichever bin they fall in
    points: list[float]  # each variable's mean points, and last the mean total
    pds: np.ndarray | None  # by total
    key: Any = None  # the group's value in SQL

    @property
    def goods(self) -> np.ndarray:
        return self.scores[:, 0]

    @property
    def bads(self) -> np.ndarray:
        return self.scores[:, 1]

    @property
    def weights(self) -> np.ndarray:
        return self.scores.sum(axis=1)

    @property
    def rows_per_weight(self) -> float:
        """What turns the weights of goods and bads back into rows, wherever a test needs a sample size."""
        return share(self.labelled_rows, self.scores[:, :2].sum())

    @property
    def has_both_classes(self) -> bool:
        return bool(self.goods.any() and self.bads.any())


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
    def sums(part: np.ndarray, places: np.ndarray, size: int) -> np.ndarray:
        return np.bincount((places * 3 + part[:, OUTCOME]).astype(int), part[:, WEIGHT], size * 3).reshape(-1, 3)

    scored = table[table[:, VARIABLE] == len(card.variables)]
    totals, places = np.unique(scored[:, BIN].astype(np.int64), return_inverse=True)
    scores = sums(scored, places, len(totals))
    bins, missing, points = [], [], []
    for index, variable in enumerate(card.variables):
        part = table[table[:, VARIABLE] == index]
        apart = sums(part, part[:, BIN], len(variable.bins) + 1)
        own = np.delete(apart, -2, axis=0)
        own[variable.missing_index] += apart[-2]
        bins.append(own)
        missing.append(apart[-2].sum())
        points.append(part[:, POINTS].sum() if variable.curve else own.sum(axis=1) @ variable.points)
    rows = np.bincount(scored[:, OUTCOME].astype(int), scored[:, ROWS], 3).astype(int).tolist()
    line = card.calibration
    return Tally(
        rows=sum(rows),
        labelled_rows=rows[0] + rows[1],
        bad_rows=rows[1],
        totals=totals,
        scores=scores,
        bins=bins,
        missing=missing,
        points=[one / scores.sum() for one in (*points, scores.sum(axis=1) @ totals)],
        pds=np.array([line.pd(card.score_of(total)) for total in totals.tolist()]) if line else None,
        key=key,
    )
