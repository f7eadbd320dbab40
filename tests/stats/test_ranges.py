"""NumPy's reading of ranges and curves, held to the scoring SQL."""

import numpy as np
import pandas as pd
import pytest

import sqlscore
from sqlscore.model.bins import Bin, Variable
from sqlscore.model.card import Card
from sqlscore.stats.ranges import bin_numbers, rise
from sqlscore.stats.ranking import ranked, summed


def scored(variable, values):
    frame = pd.DataFrame({"x": np.tile(values, 2)})
    return sqlscore.score(Card(variables=(variable,)), frame, keep=[])["score"].to_numpy()[: len(values)]


def around(values):
    return np.concatenate([values, np.nextafter(values, np.inf), np.nextafter(values, -np.inf)])


@pytest.mark.parametrize("seed", range(12))
def test_each_number_is_in_the_bin_that_sql_finds(seed):
    random = np.random.default_rng(seed)
    cuts = np.unique(random.normal(0, 10, [0, 1, 9, 300][seed % 4]).round(random.integers(0, 4))).tolist()
    codes = [-9.0, 9999.0, *cuts[:1]]
    bins = [Bin(kind="range", low=low, high=high) for low, high in zip([None, *cuts], [*cuts, None], strict=True)]
    bins += [Bin(kind="special", values=tuple(dict.fromkeys(codes))), Bin(kind="unseen", values=(77.7,))]
    missing = random.integers(len(bins))
    bins = [one.replace(missing=place == missing, points=place) for place, one in enumerate(bins)]
    variable = Variable(name="x", kind="number", bins=tuple(bins))
    values = np.r_[
        around([*cuts, *codes, 77.7, 1e308, -1e308]), random.normal(0, 20, 100), np.nan, np.inf, -np.inf, -0.0
    ]
    assert bin_numbers(variable, values).tolist() == scored(variable, values).tolist()


@pytest.mark.parametrize("seed", range(6))
def test_a_curve_gives_the_points_that_sql_gives(seed):
    random = np.random.default_rng(seed)
    xs = np.sort(random.choice(64, 2 + seed % 3, replace=False)).astype(float)
    knots = tuple(zip(xs.tolist(), random.integers(-500, 500, len(xs)).tolist(), strict=True))
    variable = Variable(
        name="x", kind="number", bins=(Bin(kind="range"), Bin(kind="unseen", missing=True)), curve=knots
    )
    values = around(np.arange(-2, 66, 0.5))  # many of them end in exactly half a point
    assert (knots[0][1] + rise(knots, values, whole=True)).tolist() == scored(variable, values).tolist()
    assert knots[0][1] + rise(knots, values) == pytest.approx(np.interp(values, xs, [y for _, y in knots]))


@pytest.mark.parametrize("spread", [5, 10**9])
def test_sums_by_key_are_those_of_pandas(spread):
    random = np.random.default_rng(spread)
    frame = pd.DataFrame(random.integers(-3, 4, (500, 2)) * float(spread)).assign(value=random.random(500))
    expected = frame.groupby([0, 1], as_index=False).sum().to_numpy()
    assert summed([frame[0].to_numpy(), frame[1].to_numpy()], [frame["value"].to_numpy()]) == pytest.approx(expected)
    assert ranked(frame[0].to_numpy())[1].tolist() == (frame[0].rank(method="dense") - 1).tolist()
