"""Cards built by hand to be hard on an engine, and rows that meet every edge of them."""

import math
import random
from decimal import Decimal
from itertools import cycle, islice

import numpy as np
import pyarrow as pa
import pytest
from msgspec.structs import replace

from sqlscore.model.bins import Bin, Variable
from sqlscore.model.card import Calibration, Card, Rating
from sqlscore.model.spec import Scale
from sqlscore.scoring.reader import read_row

ROWS = 240
TEXTS = [
    "car", "Car", "café", "cafe", "it's", 'say "no"', "`tick`", "back\\slash", "end\\", "\\n", "50% %s", ":name", "?",
    "a${x}b", "{{ x }} {0}", "-- note", "/* a */", "two\nlines", "tab\t", "a;b",
    "кредит", "贷款", "🚗", "<a&b>", "1", "01",
]  # fmt: skip
UNSEEN = ["CAR", "cafè", "ab", "two lines", "tab", "🚕", "1.0", "end", "car\u00a0"]
BLANK_OR_PADDED = [None, "", "   ", " car", "Car  "]
CUTS = [-2.5, 0.0, 2.877e-03, 0.1, 0.30000000000000004, 0.7, 123456.789012345, 2.0**53, 1e20]
AMOUNT = 'it\'s "a" `b` [c] back\\slash'
RATIO = "50% :a ${x} {{y}} ?"
PURPOSE = "цель 用途 -- */ ;\nnext"
NEVER_FINITE = [None, math.nan, math.inf, -math.inf]


def variable(name, kind, bins, **fields):
    """Points come from a few values, so that reasons tie."""
    draw = random.Random(name)
    bins = [*bins, Bin(kind="missing", missing=True), Bin(kind="unseen")]
    points = islice(cycle(draw.sample(range(-10, 130, 10), 14)), len(bins))
    scored = tuple(replace(one, points=number) for one, number in zip(bins, points, strict=True))
    return Variable(name=name, kind=kind, bins=scored, **{"reference": 6000} | fields)


def ranges(*cuts):
    return [Bin(kind="range", low=low, high=high) for low, high in zip([None, *cuts], [*cuts, None], strict=True)]


def groups(*values):
    return [Bin(kind="group", values=(value,)) for value in values]


def card(*variables, step=50, **fields):
    ratings = [Rating(name=name, min_total=step * (10 - place)) for place, name in enumerate(["A'+", "B\\", "Б", "C%"])]
    calibration = Calibration.of(Scale())
    return Card(variables=variables, calibration=calibration, ratings=(*ratings, Rating(name="${D}")), **fields)


STEPS = card(
    variable(AMOUNT, "number", [*ranges(*CUTS), Bin(kind="special", values=(-9.0, 0.5))]),
    variable(RATIO, "number", ranges(0.1, 0.7, 16777217.0), reason="Debt's over 50%\n\\ ${limit}"),
    variable("balance", "number", ranges(-0.3, 0.1, 1234.5678), reference=6050),
    variable("rate", "number", ranges(0.07, 0.57, 1.1, 8.2, 1234.5678)),
    variable("order", "number", groups(1.0, 2.0, 3_000_000_000.0)),
    variable(PURPOSE, "text", [*groups(*TEXTS[:-3]), Bin(kind="group", values=tuple(TEXTS[-3:]))], reason="Цель"),
    variable("owner", "boolean", groups("true", "false")),
)
CURVES = card(
    variable(AMOUNT, "number", ranges(0.1), curve=((-2.5, -700), (0.1, 1234), (0.7, 1234), (1e6, 90))),
    variable(RATIO, "number", [*ranges(), Bin(kind="special", values=(-9.0,))], curve=((0.0, 5000), (1.0, -3000))),
    variable("balance", "number", ranges(), curve=((-1.0, 0), (1.0, 2**33))),
    STEPS.variables[5],
    step=300,
    decimals=2,
    bounds=(0, 6000),
)


def applications():
    draw = random.Random(0)
    beside = [math.nextafter(cut, side) for cut in CUTS if cut for side in (-math.inf, cut, math.inf)]
    singles = [np.nextafter(np.float32(cut), np.float32(side)) for cut in (0.1, 0.7, 2**24) for side in (0, cut, 1e9)]
    decimals = [Decimal(cut) + Decimal(step) / 10**4 for cut in ("-0.3", "0.1", "1234.5678") for step in (-1, 0, 1)]
    pools = {
        AMOUNT: (pa.float64(), [*beside, 0.0, -0.0, -1e-300, -9.0, 0.5, 0.4, 5e5, 1e300, -1e300, *NEVER_FINITE]),
        RATIO: (pa.float32(), [*map(float, singles), -9.0, 0.33, *NEVER_FINITE]),
        "balance": (pa.decimal128(18, 4), [*decimals, Decimal(-1), None]),
        "rate": (pa.decimal128(38, 18), [*(Decimal(str(cut)) for cut in STEPS.variables[3].cuts), Decimal(0), None]),
        "order": (pa.int64(), [1, 2, 3, 3_000_000_000, 2**62 + 1, None]),
        PURPOSE: (pa.string(), TEXTS + UNSEEN + BLANK_OR_PADDED),
        "owner": (pa.bool_(), [True, False, None]),
    }
    columns = {
        name: pa.array(draw.sample(list(islice(cycle(pool), ROWS)), ROWS), type_)
        for name, (type_, pool) in pools.items()
    }
    return pa.table({"id": range(ROWS)} | columns)


def for_views(warehouse):
    """STEPS, its rows and their table. Spark blanks ${x} again whenever it reads a view, so there no name has one."""
    rows = applications()
    if warehouse.name != "spark":
        return STEPS, rows, warehouse.load_once("applications", rows)
    tame = RATIO.replace("${", "$")
    variables = tuple(replace(one, name=tame) if one.name == RATIO else one for one in STEPS.variables)
    rows = rows.rename_columns({RATIO: tame})
    return replace(STEPS, variables=variables), rows, warehouse.load_once("tame_applications", rows)


def assert_scored(card, table, scored, points=False, reasons=0):
    """`scored` has one row for each of `table`, and each says what the card says when read by hand."""
    assert sorted(row["id"] for row in scored) == table["id"].to_pylist()
    inputs = table.to_pylist()
    for row in scored:
        expected = read_row(card, inputs[row["id"]], reasons)
        expected = {name: value for name, value in expected.items() if points or not name.startswith("points_")}
        expected["pd"] = pytest.approx(expected["pd"], rel=1e-12, abs=0)
        assert {name: row[name] for name in expected} == expected, inputs[row["id"]]
