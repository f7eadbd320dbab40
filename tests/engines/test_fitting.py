"""A fit in each warehouse against the same fit in DuckDB."""

import re
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest

import sqlscore
from sqlscore.warehouse.servers.server import Server
from tests.engines.portfolio import portfolio

ROWS = 3000
pytestmark = pytest.mark.engines(but=["googlesql"])


def book():
    """Every type of column, awkward names, a special code, and amounts that need a second, finer count."""
    draw, plain = np.random.default_rng(2), portfolio(ROWS, 7)
    bad = plain["bad"].to_numpy()
    return pa.table(
        {
            "id": np.arange(ROWS) * 7 + 3_000_000_000,
            "reference": [f"Ü-{row}" for row in range(ROWS)],
            "applied": np.datetime64("2023-01-01") + draw.integers(0, 700, ROWS),
            "weight": draw.choice([0.5, 1.0, 2.25], ROWS),
            "it's 50% :a\\": plain["x0"].cast(pa.decimal128(18, 2)),
            "ratio": plain["x1"].cast(pa.float32()),
            "order": np.where(draw.random(ROWS) < 0.05 + 0.1 * bad, -9, plain["x2"]),
            "age": plain["x3"],
            'цель "--"': plain["x4"],
            "limit": np.round(1e6 + 40 * draw.standard_normal(ROWS) - 25 * bad, 2),
            "owner": pa.array(draw.random(ROWS) < 0.6 - 0.2 * bad, mask=draw.random(ROWS) < 0.05),
            "status": np.where(draw.random(ROWS) < 0.03, "late", np.where(bad, "Défaut", "paid")),
        }
    )


BOOK = book()
LABELS = {"target": "status", "bad": ["Défaut"], "good": ["paid"], "special": [-9]}
FITS = {
    "woe, integer id": {"id": "id", "exclude": ["weight"]},
    "woe, weights, text id": {"id": "reference", "weight": "weight", "exclude": ["id"]},
    "logit, by date": {"method": "logit", "date": "applied", "holdout_from": "2024-06-01", "exclude": ["id", "weight"]},
    "fisher, weights": {"method": "fisher", "holdout": 0, "weight": "weight", "exclude": ["id"]},
    "both, weights": {"resample": "both", "id": "id", "weight": "weight"},
    "smote, logit": {"resample": "smote", "method": "logit", "id": "id", "exclude": ["weight"]},
    "fisher-under, weights": {"resample": "fisher-under", "ratio": 3, "id": "id", "weight": "weight"},
    "balance-cascade": {"resample": "balance-cascade", "id": "id", "exclude": ["weight"]},
}


@cache
def in_duckdb(name, booleans):
    rows = BOOK if booleans else BOOK.set_column(BOOK.column_names.index("owner"), "owner", BOOK["owner"].cast("int64"))
    return sqlscore.fit(rows, **LABELS, **FITS[name])


def content(card):
    """What two fits must share exactly: variables, bins, rows in each, points, ratings, and each side's rows."""
    bins = {v.name.lower(): (v.curve, [(b.label, b.rows, b.points) for b in v.bins]) for v in card.variables}
    return bins, card.ratings, {side: (one.counts.rows, one.counts.totals) for side, one in card.samples.items()}


@pytest.mark.parametrize("name", FITS)
def test_a_fit_gives_duckdbs_card(warehouse, name):
    table = warehouse.load_once("book", BOOK)
    card = sqlscore.fit(table, db=getattr(warehouse, "reader", warehouse.db), **LABELS, **FITS[name])
    assert len(card.variables) >= 4
    expected = in_duckdb(name, booleans=warehouse.dialect != "mysql")  # its BOOLEAN is a small integer
    assert content(card) == content(expected)
    assert card.samples["train"].auc == pytest.approx(expected.samples["train"].auc)


@pytest.mark.engines(but=["googlesql", "spark"])  # Spark would take a minute
@pytest.mark.parametrize("resample", ["under", "borderline-2"])
def test_a_comparison_finds_what_separate_fits_do_where_ids_repeat(warehouse, resample):
    rows = BOOK.select(["id", "age", "order", 'цель "--"', "limit", "status"])
    table = warehouse.load_once("customers", rows.set_column(0, "id", pa.array(np.arange(ROWS) // 3)))
    options = LABELS | {"db": warehouse.db, "id": "id", "method": "woe", "resample": resample}
    card = sqlscore.fit(table, **options)
    assert sqlscore.compare(table, **options).rows()[1]["auc"] == pytest.approx(card.samples["hold-out"].auc)
    assert sqlscore.verify(card, table, db=warehouse.db).ok


def test_a_hold_out_without_an_id_splits_identical_rows_and_stays_put_between_passes(warehouse):
    rows = BOOK.select(["age", "owner", "status"])
    twins = pa.concat_tables([rows, rows.take([0] * 1000)])
    card = sqlscore.fit(warehouse.load("twins", twins), db=warehouse.db, target="status", bad=["Défaut"], force=["age"])
    train, held = (one.counts for one in card.samples.values())
    assert train.rows + held.rows == len(twins)
    assert sum(held.bads) / (sum(held.bads) + sum(train.bads)) == pytest.approx(0.3, abs=0.005)
    assert sum(held.goods) / (sum(held.goods) + sum(train.goods)) == pytest.approx(0.3, abs=0.005)
    assert max(held.goods + held.bads) > 250
    assert {sum(one.bads for one in variable.bins) for variable in card.variables} == {sum(train.bads)}


@pytest.mark.engines("postgres", "spark")
@pytest.mark.parametrize("data", ["hmeq", "portfolio"])
def test_real_and_large_tables_give_duckdbs_card(warehouse, data, request):
    if data == "hmeq":
        blank_is_null = pa.csv.ConvertOptions(strings_can_be_null=True)
        rows = pa.csv.read_csv(request.getfixturevalue("public_data") / "hmeq.csv", convert_options=blank_is_null)
        options = {"target": "BAD", "holdout": 0}
    else:
        rows, options = portfolio(200_000, 50), {"target": "bad", "holdout": 0}
    card = sqlscore.fit(warehouse.load(data, rows), db=getattr(warehouse, "reader", warehouse.db), **options)
    assert content(card) == content(sqlscore.fit(rows, **options))


@pytest.mark.engines("postgres")
def test_ten_times_the_rows_fetches_under_half_as_many_again_and_only_reads(warehouse, monkeypatch, tmp_path):
    fetched, rows = [], Server.rows

    def counted(engine, sql):
        found = rows(engine, sql)
        fetched[-1] += len(found)
        return found

    monkeypatch.setattr(Server, "rows", counted)
    for size in (20_000, 200_000):
        fetched.append(0)
        table = warehouse.load("growth", portfolio(size, 10))
        sqlscore.fit(table, db=warehouse.reader, target="bad", log_sql=tmp_path / "log.sql")
    assert 0 < fetched[1] < 1.5 * fetched[0]
    verbs = set(re.findall(r"(?m)^-- Step: .*\n(?:--.*\n)*\s*(\w+)", (tmp_path / "log.sql").read_text()))
    assert verbs == {"BEGIN", "SELECT", "WITH", "ROLLBACK"}


@pytest.mark.engines("postgres")
def test_an_excluded_column_is_not_read_and_does_not_move_the_hold_out(warehouse, tmp_path):
    rows = portfolio(ROWS, 7)
    plain = sqlscore.fit(warehouse.load("narrow", rows), "bad", db=warehouse.reader)
    wider = warehouse.load("wider", rows.append_column("added", pa.array(np.arange(ROWS) / 7)))
    card = sqlscore.fit(wider, "bad", db=warehouse.reader, exclude=["added"], log_sql=tmp_path / "log.sql")
    assert card.samples == plain.samples
    assert "added" not in (tmp_path / "log.sql").read_text().partition("Step: Choosing the hold-out")[2]
    assert (
        sqlscore.refit(card, wider, db=warehouse.reader).samples["hold-out"].counts.rows
        == card.samples["hold-out"].counts.rows
    )
