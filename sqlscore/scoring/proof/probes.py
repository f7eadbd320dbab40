"""Made-up rows that reach every branch of a card's SQL, and the relation that holds them inline."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count, pairwise
from typing import Any

from sqlscore.model.bins import Variable
from sqlscore.model.card import Card
from sqlscore.model.values import as_float32
from sqlscore.scoring.reader import read_value
from sqlscore.warehouse.dialects import Dialect, Sql
from sqlscore.warehouse.render import render

Row = dict[str, Any]

NUMBER = "sqlscore_probe"  # the column that numbers the probe rows
TINY = 1e-300  # stands in for the double next to 0, which several engines cannot read
AWKWARD = ("it's", 'say "a"', "a\\b\\", "50% :a ?", "${x} {{y}}", "-- */ ;", "two\nlines", "é 信用 \U0001f600")
MAX_VARIED = 40  # categories of a variable that are also probed with padding
MAX_TOTALS = 10**7  # beyond so many possible totals, those beside the rating cuts are sought in coarser steps
CASTS = {"text": "string", "number": "double", "boolean": "integer"}  # fields of the dialect table


def probe_rows(card: Card, dialect: Dialect, suspects: Iterable[float | str] = ()) -> list[Row]:
    """Rows that try every value of interest, and `suspects` too, in each variable."""
    values = [_values(variable, dialect, list(suspects)) for variable in card.variables]
    by_points = [
        {read_value(variable, value)[1]: value for value in reversed(candidates)}
        for variable, candidates in zip(card.variables, values, strict=True)
    ]
    rows = [*_shuffled_rows(values), *_extremes(by_points), *_beside_rating_cuts(card, by_points)]
    return [dict(zip((variable.name for variable in card.variables), row, strict=True)) for row in rows]


def inline(dialect: Dialect, rows: Sequence[Row], kinds: Mapping[str, str], numbered: Iterable[str] = ()) -> Sql:
    """`rows` as a relation. NUMBER, and any column in `numbered`, holds a row's place from 0."""
    spelt = {repr(float(text)): text for text in dialect["non_finite"]}
    columns = []
    for name, kind in kinds.items():
        places = defaultdict(list)
        for place, row in enumerate(rows):
            if (value := row[name]) is not None:
                places[value if kind == "text" else spelt.get(repr(value), value)].append(place)
        columns.append((name, kind, CASTS[kind], places))
    digits = len(str(len(rows) - 1))
    return render(dialect, "score/probes", columns=columns, count=len(rows), digits=digits, names=[NUMBER, *numbered])


def input_kinds(card: Card) -> dict[str, str]:
    return {variable.name: variable.kind for variable in card.variables}


def next_double(value: float, toward: float) -> float:
    return math.nextafter(value, toward) if value else math.copysign(TINY, toward)


def _values(variable: Variable, dialect: Dialect, suspects: list[float | str]) -> list[Any]:
    """The values to try in one variable: those that it lists, those at and beside its cuts, and awkward ones."""
    if variable.kind == "boolean":
        return [True, False, None]
    listed: list[Any] = list(variable.places)
    listed += [value for value in suspects if isinstance(value, str) == (variable.kind == "text")]
    if variable.kind == "text":
        firsts = [str(bin_.values[0]) for bin_ in variable.bins if bin_.values]
        padded = [f" {text}  " for text in listed[:MAX_VARIED]]
        near = [new for text in firsts[:3] for new in (text.swapcase(), f"{text}\t", f"{text}\u0301", text[:-1])]
        words = [form for _, spellings in variable.words for word in spellings for form in (word, word.upper())]
        return list(dict.fromkeys([*listed, *padded, *near, *words, *AWKWARD, None, "", "  "]))
    knots = [x for x, _ in variable.curve]
    edges = [*(knots or variable.cuts), *listed]
    beside = [next_double(edge, toward) for edge in edges for toward in (-math.inf, math.inf)]
    inside = [a + (b - a) * share for a, b in pairwise(knots) for share in (0.13, 0.37, 0.61, 0.89)]
    unusual = [0.0, -1e300, 1e300, None, *map(float, dialect["non_finite"])]
    return list(dict.fromkeys([*map(float, edges), *map(as_float32, edges), *beside, *inside, *unusual]))


def _shuffled_rows(values: list[list[Any]]) -> list[list[Any]]:
    """Rows that hold each value twice, the second time beside different values of the other variables.

    Each column is rotated by a different amount for the second half, and the number of rows is prime. So errors in two
    variables cannot cancel in both halves, unless they cancel for every input.
    """
    min_size = max(2, len(values), *map(len, values))
    size = next(n for n in count(min_size) if all(n % factor for factor in range(2, math.isqrt(n) + 1)))
    shuffler = random.Random(0)
    columns = [shuffler.sample((candidates * size)[:size], size) for candidates in values]
    return [
        [column[(row + shift * place) % size] for place, column in enumerate(columns)]
        for shift in (0, 1)
        for row in range(size)
    ]


def _extremes(by_points: list[dict[int, Any]]) -> list[list[Any]]:
    """The best row, the worst, and each variable at its worst alone, which makes it the first reason."""
    best, worst = ([options[pick(options)] for options in by_points] for pick in (max, min))
    return [best, worst, *([*best[:place], value, *best[place + 1 :]] for place, value in enumerate(worst))]


def _beside_rating_cuts(card: Card, by_points: list[dict[int, Any]]) -> list[list[Any]]:
    """Rows with the nearest reachable total on each side of each rating's cut."""
    lowest = sum(map(min, by_points))
    unit = (sum(map(max, by_points)) - lowest) // MAX_TOTALS + 1
    gains = [{(points - min(options)) // unit: value for points, value in options.items()} for options in by_points]
    reached = [1]  # after each variable, bit n is set where a gain of n can be reached
    for options in gains:
        reached.append(0)
        for gain in options:
            reached[-1] |= reached[-2] << gain
    bits = f"{reached[-1]:b}"[::-1]
    cuts = [max(rating.min_total - lowest, 0) // unit for rating in card.ratings if rating.min_total is not None]
    rows = []
    for total in sorted({nearest for cut in cuts for nearest in (bits.rfind("1", 0, cut), bits.find("1", cut))} - {-1}):
        row = []
        for options, before in zip(gains[::-1], reached[-2::-1], strict=True):
            gain = next(gain for gain in options if gain <= total and before >> (total - gain) & 1)
            row.append(options[gain])
            total -= gain
        rows.append(row[::-1])
    return rows
