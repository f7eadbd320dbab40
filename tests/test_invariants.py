"""What must hold for every card, on seeded tables."""

import math
from collections import Counter
from typing import get_args

import numpy as np
import pandas as pd
import pytest

import sqlscore
from sqlscore.model.spec import Method
from sqlscore.scoring.reader import read_row
from tests.tables import bins_by_hand, in_duckdb, in_sqlite, portfolio, sqlite_of

METHODS = get_args(Method)


@pytest.fixture(scope="module", params=[(method, seed) for method in METHODS for seed in (1, 2)], ids=str)
def fitted(request):
    method, seed = request.param
    frame = portfolio(seed, 1000)
    frame["ratio"] *= 10.0 ** np.random.default_rng(seed).integers(-6, 9)
    frame.loc[:5, "ratio"] = [math.inf, -math.inf] * 3
    options = {"method": method, "special": [-9, -8], "holdout": 0}
    return frame, options, sqlscore.fit(frame, "bad", **options)


def awkward_rows(card):
    """Rows drawn from each variable's cuts, their neighbours, and every way to be absent or new."""
    random, columns = np.random.default_rng(0), {}
    for variable in card.variables:
        edges = variable.cuts + [x for x, _ in variable.curve]
        near = [np.nextafter(edge, side) for edge in edges if edge for side in (-math.inf, math.inf)]
        listed = [value for one in variable.bins for value in one.values]
        pool, kind = {
            "number": ([*edges, *near, *listed, None, math.inf, -math.inf, -1e300, 1e300, 0], float),
            "text": ([*listed, None, "", "  ", " car ", "CAR", "new"], object),
            "boolean": ([True, False, None], "boolean"),
        }[variable.kind]
        columns[variable.name] = pd.Series([pool[at] for at in random.integers(len(pool), size=200)], dtype=kind)
    return pd.DataFrame(columns)


def plain(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def test_every_way_of_scoring_agrees_with_the_card_read_by_hand(fitted, tmp_path):
    card, options = fitted[2], {"keep": [], "points": True, "reasons": 3}
    rows = awkward_rows(card)
    card.save(tmp_path / "m.json")
    expected = pd.DataFrame([read_row(card, row, 3) for row in plain(rows)])
    for scorer in (sqlscore.score, in_duckdb, in_sqlite):
        found = scorer(tmp_path / "m.json", rows, **options)
        assert plain(found.drop(columns="pd")) == plain(expected.drop(columns="pd"))
        np.testing.assert_allclose(found.pd, expected.pd, rtol=1e-12)


def test_the_bins_give_back_the_counts_of_the_fit(fitted):
    frame, _, card = fitted
    for variable in card.variables:
        bins = bins_by_hand(variable, frame)
        rows, bads = Counter(bins), Counter(one for one, bad in zip(bins, frame.bad, strict=True) if bad)
        assert [(one.rows, one.bads) for one in variable.bins] == [(rows[one], bads[one]) for one in variable.bins]
    counts = card.samples["train"].counts
    scored = sqlscore.score(card, frame).groupby("score").bad.sum()
    assert scored.to_dict() == dict(zip(map(card.score_of, counts.totals), counts.bads, strict=True))


def test_row_order_and_engine_change_nothing(fitted):
    frame, options, card = fitted
    assert sqlscore.fit(frame.sample(frac=1, random_state=0), "bad", **options).fingerprint == card.fingerprint
    on_sqlite = sqlscore.fit("loans", "bad", db=sqlite_of(frame), exclude="owner", **options)  # it has no booleans
    assert on_sqlite.fingerprint == sqlscore.fit(frame, "bad", exclude="owner", **options).fingerprint


@pytest.mark.parametrize("method", METHODS)
def test_threads_and_file_format_change_nothing(method, tmp_path):
    frame = portfolio(3, 20_000)
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_parquet(tmp_path / "a.parquet", row_group_size=3000)
    forms = [(frame, 1), (tmp_path / "a.csv", 2), (tmp_path / "a.parquet", 4)]
    assert len({sqlscore.fit(data, "bad", method=method, threads=n).fingerprint for data, n in forms}) == 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("row_memory", [10**9, 0], ids=["in NumPy", "in SQL"])
def test_a_file_in_many_blocks_gives_the_card_of_a_server(method, row_memory, tmp_path, monkeypatch):
    monkeypatch.setattr("sqlscore.warehouse.duck.DEFAULT_ROW_MEMORY", row_memory)
    monkeypatch.setattr("sqlscore.fitting.estimation.in_memory.BLOCK_ROWS", 300)
    frame = portfolio(5, 3000).drop(columns="owner").assign(loan=range(3000), w=np.arange(3000) % 3 + 1.0)
    frame["bad"] = frame["bad"].mask(frame["loan"] % 17 == 0)
    frame.to_parquet(tmp_path / "a.parquet", row_group_size=450)
    options = {"target": "bad", "id": "loan", "weight": "w", "special": [-9], "method": method}
    streamed, in_sql = (
        sqlscore.fit(tmp_path / "a.parquet", **options),
        sqlscore.fit("loans", db=sqlite_of(frame), **options),
    )
    assert (streamed.fingerprint, streamed.samples) == (in_sql.fingerprint, in_sql.samples)


@pytest.mark.parametrize("ids", [np.arange(1500), [f"L{n}" for n in range(1500)]], ids=["number", "text"])
def test_with_an_id_the_hold_out_ignores_row_order_and_engine(ids):
    frame = portfolio().drop(columns="owner").assign(loan=ids)
    shuffled = frame.sample(frac=1, random_state=0)
    cards = [sqlscore.fit(one, "bad", id="loan") for one in (frame, shuffled)]
    cards.append(sqlscore.fit("loans", "bad", id="loan", db=sqlite_of(shuffled)))
    assert len({(card.fingerprint, card.samples["hold-out"].counts) for card in cards}) == 1


@pytest.mark.parametrize("seed", range(3))
def test_on_fixed_bins_a_weight_equals_that_many_copies(seed):
    frame = portfolio(seed, 400).drop(columns="noise")
    weights = np.random.default_rng(seed).integers(0, 5, 400)
    columns = {name: {"cuts": cuts} for name, cuts in {"ratio": [-1, 0, 2], "age": [30, 60], "late": [1, 3]}.items()}
    columns |= {"use": {"groups": [["car", "it's"], ["a\\b", "c,d", "été"]]}, "owner": {"groups": [[True], [False]]}}
    weighted = sqlscore.bin(frame.assign(w=weights), "bad", weight="w", columns=columns, special=[-9])
    copied = sqlscore.bin(frame.loc[frame.index.repeat(weights)], "bad", columns=columns, special=[-9])
    pd.testing.assert_frame_equal(weighted.drop(columns="rows"), copied)


@pytest.mark.parametrize("method", METHODS)
def test_an_unseen_value_is_never_better_than_neutral(method):
    card = sqlscore.fit(portfolio(), "bad", method=method, special=[-9])
    for variable in card.variables:
        mean = np.average(variable.points, weights=[one.count for one in variable.bins])
        assert variable.points[-1] <= mean + 1
