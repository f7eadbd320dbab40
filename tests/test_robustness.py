"""Generated tables, specs and damaged models: a result that holds together, or one of sqlscore's own errors."""

import copy
import json
import math
import random
from contextlib import suppress

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqlscore
from sqlscore import SqlscoreError
from sqlscore.model.parts import PARTS
from sqlscore.model.spec import ColumnSpec, Spec
from tests.tables import bins_by_hand, counted, fit_x, in_duckdb, in_sqlite, portfolio, verdict

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

NAMES = ["score", "rating", "pd", "flags", "sq_y", "sq_w", "sq_x0", "sq_key", "t", "wide", "select", "variable"]
NAMES += ['a"b', "it's", "a.b", "{0}", "%s", "a\nb", "<é>&", "(intercept)", "-- x"]
COLUMNS = [
    lambda z, r: z,
    lambda z, r: z * 1e-300,
    lambda z, r: np.tanh(z) * 1e305,
    lambda z, r: np.exp(z * 100),
    lambda z, r: 1e15 + z.round(),
    lambda z, r: (z * 3).astype(int) + 2**62,
    lambda z, r: r.choice([math.inf, -math.inf, math.nan, 1, 1, 1], len(z)) * z,
    lambda z, r: np.where(z > 0, np.nan, 1),
    lambda z, r: np.where(z > 1, -9, (z > 0) * 1e308),
    lambda z, r: z > 0,
    lambda z, r: np.array(["", "NA", "'", "\\", "a\tb", "\x1b[0m", "=1"])[(z + 3).clip(0, 6).astype(int)],
    lambda z, r: np.zeros(len(z)),
]
ODD = [0, -1, 1, 0.5, 2, 1e-300, 1e308, 10**30, math.inf, math.nan, True, "", "x", "age", "bad", "'; --", "\0"]
ODD += [[], [[]], [1, 1], [30, 50], [["car"], [1]], [[-9, 20]], ["age", "AGE"], {}, {"car": 1}, None]
SEEDS = range(24)


def holds_together(card, frame, tmp_path):
    """The card can be saved, read, shown and run, and scores its training rows as its counts say."""
    card.save(tmp_path / "m.json")
    assert sqlscore.load(tmp_path / "m.json") == card
    assert all(isinstance(note, str) for note in card.notes)
    scored = sqlscore.score(card, frame, keep=[], reasons=2, points=True)
    assert scored.score.notna().all() and scored.pd.between(0, 1).all()
    assert set(scored.score) == {card.score_of(t) for one in card.samples.values() for t in one.counts.totals}
    if "hold-out" not in card.samples and not card.spec.holdout:
        for variable in card.variables:
            bins = bins_by_hand(variable, frame.astype({variable.name: float} if variable.kind == "number" else {}))
            assert [one.rows for one in variable.bins] == [sum(own is one for own in bins) for one in variable.bins]


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_tables(seed, tmp_path):
    r = np.random.default_rng(seed)
    rows = r.choice([2, 5, 30, 300, 300])
    risk = r.normal(size=rows)
    names = map(str, r.choice(NAMES, 3, replace=False))
    frame = pd.DataFrame({name: COLUMNS[r.integers(len(COLUMNS))](risk + r.normal(size=rows), r) for name in names})
    frame["bad"] = risk > r.choice([0, 1.5])
    frame["w"] = r.choice([[1, 1], [0, 1], [0, 1e-9], [1e-6, 1e12]][r.integers(4)], rows)
    options = {"method": ["woe", "logit", "fisher"][seed % 3], "recipe": r.choice(["accurate", "textbook"])}
    options |= {"holdout": r.choice([0, 0.5]), "weight": "w", "special": [-9], "clip": r.choice([0, 0.01]), "max_p": 1}
    with suppress(SqlscoreError):
        sqlscore.bin(frame, "bad", **options)
    try:
        card = sqlscore.fit(frame, "bad", **options)
    except SqlscoreError as error:
        assert not isinstance(error, sqlscore.DatabaseError)
        return
    holds_together(card, frame, tmp_path)
    (tmp_path / "spec.toml").write_text(sqlscore.init(frame, "bad", **options), encoding="utf-8")
    assert sqlscore.fit(frame, spec=tmp_path / "spec.toml").fingerprint == card.fingerprint


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_specs(seed, tmp_path):
    r, frame = random.Random(seed), portfolio(0, 300)
    spec = {"target": "bad", "method": ["woe", "logit", "fisher"][seed % 3]}
    for _ in range(12):  # a change that is refused is undone, so that the others pile up
        changed = copy.deepcopy(spec)
        place, keys = changed, Spec.__struct_fields__
        if r.random() < 0.6:
            place = changed.setdefault("columns", {}).setdefault(r.choice(["age", "use", "owner"]), {})
            keys = ColumnSpec.__struct_fields__
        place[r.choice([key for key in keys if key != "columns"])] = r.choice(ODD)
        with suppress(SqlscoreError):
            sqlscore.model.parsing.load_spec(changed, {})
            spec = changed
    try:
        card = sqlscore.fit(frame, spec=spec)
    except SqlscoreError:
        return
    card.save(tmp_path / "m.json")
    assert sqlscore.load(tmp_path / "m.json") == card
    assert sqlscore.score(card, frame, reasons=2).score.notna().all()


def places(value):
    for key in value if isinstance(value, dict) else range(min(len(value), 2)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.parametrize("seed", range(6))
def test_damaged_models(seed, loans_card, tmp_path):
    r, path = random.Random(seed), tmp_path / "m.json"
    loans_card.save(path)
    text, ratings = path.read_text(encoding="utf-8"), {"ratings": {"names": ["A", "B"], "max_pds": [0.1]}}
    for _ in range(40):
        content = json.loads(text)
        holder, key = r.choice(list(places(content)))
        holder.pop(key) if r.random() < 0.2 else holder.__setitem__(key, r.choice(ODD))
        path.write_text(json.dumps(content)[: r.choice([None] * 9 + [r.randrange(len(text))])], encoding="utf-8")
        with suppress(SqlscoreError):
            card = sqlscore.load(path)
            assert card.fingerprint == loans_card.fingerprint
            assert all(isinstance(note, str) for note in card.notes)
            for part in PARTS.values():
                part(card)
            sqlscore.export(card, table="loans", reasons=1)
            sqlscore.calibrate(card, 0.05, spec=ratings)


def test_a_million_distinct_texts_never_reach_python(monkeypatch):
    from sqlscore.warehouse.duck import Duck

    fetched, rows = [], Duck.rows
    monkeypatch.setattr(Duck, "rows", lambda self, sql: fetched.append(rows(self, sql)) or fetched[-1])
    query = "SELECT 'n' || range AS note, range % 3 AS x, range % 7 < range % 3 AS bad FROM range(1000000)"
    card = sqlscore.fit(query, "bad", db=duckdb.connect(), holdout=0)
    assert "1,000,000 distinct" in verdict(card, "note").reason
    assert max(map(len, fetched)) < 100


def test_too_many_categories_or_labels_are_refused_with_the_limit():
    query, db = "SELECT 'n' || range AS x, range % 2 AS bad FROM range(10001)", duckdb.connect()
    with pytest.raises(sqlscore.DataError, match="10,001 categories; the limit is 10,000"):
        sqlscore.fit(query, "bad", db=db, holdout=0, force="x")
    with pytest.raises(sqlscore.DataError, match="over 100 values"):
        sqlscore.fit(query, "x", db=db)


def test_an_oversized_model_or_spec_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(10**11)  # sparse, and far beyond memory
    with pytest.raises(sqlscore.ModelError, match="50 MB limit"):
        sqlscore.load(tmp_path / "huge")
    with pytest.raises(sqlscore.SpecError, match="10 MB limit"):
        sqlscore.fit(portfolio(), spec=tmp_path / "huge")


@pytest.mark.parametrize(
    "text", ["'); DROP TABLE loans; --", '"; DROP TABLE loans; --', "\nDROP TABLE loans; /*", "\\'"]
)
def test_text_in_a_model_stays_text_in_sql(text):
    name, frame = f"x{text}", counted((f"a{text}", 100, 10), ("b", 100, 40))
    frame = frame.rename(columns={"x": name, "bad": f"bad{text}"})
    spec = {"columns": {name: {"reason": text}}, "ratings": {"names": [text, "B"]}}
    card = sqlscore.fit(frame, f"bad{text}", spec=spec, holdout=0)
    for scorer in (sqlscore.score, in_duckdb, in_sqlite):
        scored = scorer(card, frame, reasons=1, points=True)
        assert (scored.rating[0], scored.reason_1[199], len(scored)) == (text, text, 200)
    assert len(duckdb.extract_statements(sqlscore.export(card, table="loans", reasons=1, points=True))) == 1


def test_cuts_among_the_hugest_numbers_can_be_saved_and_read(tmp_path):
    frame = counted((1e304, 100, 10), (1e306, 100, 40))
    holds_together(fit_x(frame), frame, tmp_path)


def test_a_split_that_leaves_no_weight_on_a_class_is_refused():
    frame = counted((1, 100, 10), (2, 100, 40)).assign(held=np.arange(200) % 2)
    frame["w"] = 1 - frame.bad * (1 - frame.held)
    with pytest.raises(sqlscore.DataError, match="no goods or no bads"):
        sqlscore.fit(frame, "bad", weight="w", holdout_column="held")
