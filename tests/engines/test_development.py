"""The exported development tables, run on each engine, against the card's own figures."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import sqlscore
from tests.engines.portfolio import portfolio

pytestmark = pytest.mark.engines(but=["googlesql"])
ROWS = 3000


@pytest.fixture(params=["numbers", "words and weights"])
def exported(request, warehouse):
    """A card, and a function that runs one of its tables."""
    rows, options = portfolio(ROWS, 7), {"target": "bad"}
    if request.param != "numbers":
        status = np.where(np.arange(ROWS) % 30 == 0, "late", np.where(rows["bad"].to_numpy(), "it's bad", "paid"))
        rows = rows.drop_columns("bad").append_column("status", pa.array(status))
        rows = rows.append_column("w", pa.array(1 + np.arange(ROWS) % 3 / 2))
        options = {"target": "status", "bad": ["it's bad"], "good": ["paid"], "weight": "w"}
    card, table = sqlscore.fit(rows, holdout=0, **options), warehouse.load(f"development{len(options)}", rows)

    def run(form, columns):
        sql = sqlscore.export(card, as_=form, dialect=warehouse.name, table=table)
        return pd.DataFrame(warehouse.query(sql.rstrip(";\n"))).set_axis(columns.split(), axis=1)

    return card, run


def test_the_development_tables_give_the_cards_figures(exported):
    card, run = exported
    woe = run("woe", "variable bin_number bin goods bads bad_rate woe iv card_woe")
    bins = [(v.name, b.label, b.goods, b.bads) for v in card.variables for b in v.bins if b.count]
    assert list(zip(woe.variable, woe.bin, woe.goods.astype(float), woe.bads.astype(float), strict=True)) == bins
    assert list(woe.card_woe) == pytest.approx([b.woe for v in card.variables for b in v.bins if b.count])
    assert woe.groupby("variable").iv.sum().to_dict() == pytest.approx({v.name: v.iv for v in card.variables})

    ratings, shown = run("ratings", "rating goods bads bad_rate pd"), sqlscore.show(card, "ratings").query("count > 0")
    assert list(ratings.rating) == list(shown.rating)
    figures = ["bads", "bad_rate", "pd"]
    np.testing.assert_allclose(ratings[figures].astype(float), shown[figures].astype(float))

    pairs, matrix = run("correlation", "first second r"), sqlscore.show(card, "correlation").set_index("variable")
    assert len(pairs) == len(card.variables) * (len(card.variables) - 1) / 2 > 0
    assert list(pairs.r) == pytest.approx([matrix.loc[a, b] for a, b, _ in pairs.to_numpy()], abs=1e-9)


@pytest.mark.engines("postgres")
def test_a_dba_sees_who_is_connected_and_a_timeout_names_its_step(warehouse):
    table = warehouse.load("named", portfolio(ROWS, 7))
    named = f"SELECT * FROM {table} WHERE current_setting('application_name') = 'sqlscore'"
    assert sqlscore.fit(named, "bad", db=warehouse.reader).variables
    slow = f"SELECT t.* FROM {table} t, (SELECT 1 FROM pg_sleep(5)) pause"
    joiner = "&" if "?" in warehouse.reader else "?"
    with pytest.raises(sqlscore.DatabaseError, match=r"timeout.*Counting the target's labels"):
        sqlscore.fit(slow, "bad", db=f"{warehouse.reader}{joiner}options=-c%20statement_timeout%3D500")


@pytest.mark.engines("duckdb", "sqlite")
@pytest.mark.parametrize("labels", [("false", "true"), ("0", "1")])
def test_a_target_of_text_is_read_as_text(warehouse, labels):
    rows = portfolio(ROWS, 7)
    bad, is_known = rows["bad"].to_numpy(), np.arange(ROWS) % 30 > 0
    rows = rows.drop_columns("bad").append_column("bad", pa.array(np.where(is_known, np.array(labels)[bad], "NA")))
    table = warehouse.load(f"text_{labels[0]}", rows)
    card = sqlscore.fit(table, "bad", db=warehouse.db, holdout=0)
    ratings = pd.DataFrame(warehouse.query(sqlscore.export(card, as_="ratings", dialect=warehouse.name, table=table)))
    assert (ratings.goods.sum(), ratings.bads.sum()) == ((1 - bad)[is_known].sum(), bad[is_known].sum())
