"""Exported SQL, run by each engine's own driver, against the card read by hand."""

import pyarrow as pa
import pyarrow.parquet
import pytest

import sqlscore
from sqlscore.scoring.reader import read_row
from tests.engines.cards import CURVES, PURPOSE, STEPS, applications, assert_scored, card, for_views, ranges, variable

APPLICATIONS = applications()
DETAIL = {"points": True, "reasons": 4}
connected = pytest.mark.engines(but=["googlesql"])


@pytest.fixture
def table(warehouse):
    return warehouse.load_once("applications", APPLICATIONS)


@pytest.mark.parametrize("keep", [None, ["id", PURPOSE]], ids=["all", "keep"])
@pytest.mark.parametrize("detail", [{}, DETAIL], ids=["score", "detail"])
@pytest.mark.parametrize("card", [STEPS, CURVES], ids=["steps", "curves"])
def test_a_select_scores_every_edge_as_the_card_says(warehouse, table, card, detail, keep):
    sql = sqlscore.export(card, dialect=warehouse.dialect, table=table, as_="select", keep=keep, **detail)
    scored = warehouse.query(sql)
    assert_scored(card, APPLICATIONS, scored, **detail)
    passed = keep or APPLICATIONS.column_names
    assert list(scored[0])[: len(passed)] == passed


@connected
@pytest.mark.parametrize(("form", "keep"), [("view", None), ("view", ["id"]), ("table", None), ("table", ["id"])])
def test_a_view_or_table_scores_as_the_card_says(warehouse, table, form, keep):
    card, rows, table = for_views(warehouse) if form == "view" else (STEPS, APPLICATIONS, table)
    name = f"scored_{form}_{bool(keep)}".lower()
    options = {"table": table, "as_": form, "name": name, "keep": keep}
    warehouse.query(sqlscore.export(card, dialect=warehouse.dialect, **options, **DETAIL))
    assert_scored(card, rows, warehouse.query(f"SELECT * FROM {name}"), **DETAIL)
    found = warehouse.query(f"SELECT id FROM {name} WHERE reason_4 = 'balance'")  # a filter is pushed into the CASEs
    assert len(found) == sum(read_row(card, row, 4)["reason_4"] == "balance" for row in rows.to_pylist()) > 0


@connected
def test_scoring_to_a_file_passes_columns_through_unchanged(warehouse, table, tmp_path):
    sqlscore.score(STEPS, table, db=warehouse.db, output=tmp_path / "scored.parquet", **DETAIL)
    scored = pa.parquet.read_table(tmp_path / "scored.parquet").sort_by("id")
    assert_scored(STEPS, APPLICATIONS, scored.to_pylist(), **DETAIL)
    exact = ["order", PURPOSE] + ["balance", "rate"] * (warehouse.name != "sqlite")  # it has no decimals
    assert scored.select(exact).to_pylist() == APPLICATIONS.select(exact).to_pylist()


@connected
def test_a_query_without_rows_scores_to_an_empty_frame(warehouse, table):
    scored = sqlscore.score(CURVES, f"SELECT * FROM {table} WHERE id < 0", db=warehouse.db, keep=["id"])
    assert (list(scored), len(scored)) == (["id", "score", "pd", "rating", "flags"], 0)


@connected
def test_into_replaces_a_table_only_when_told_to(warehouse, table):
    sqlscore.score(CURVES, table, db=warehouse.db, into="decisions")
    with pytest.raises(sqlscore.SqlscoreError, match="already exists"):
        sqlscore.score(STEPS, table, db=warehouse.db, into="decisions")
    assert_scored(CURVES, APPLICATIONS, warehouse.query("SELECT * FROM decisions"))
    sqlscore.score(STEPS, table, db=warehouse.db, into="decisions", replace=True, **DETAIL)
    assert_scored(STEPS, APPLICATIONS, warehouse.query("SELECT * FROM decisions"), **DETAIL)


@connected
def test_text_is_refused_where_the_card_takes_a_number(warehouse):
    table = warehouse.load("texts", pa.table({"age": ["9", "10"]}))
    with pytest.raises(sqlscore.DataError, match=r"takes it as number.*CAST"):
        sqlscore.score(card(variable("age", "number", ranges(9.5))), table, db=warehouse.db)


@connected
def test_long_names_are_scored_whole_or_refused(warehouse):
    names = [f"{'месяцы_' * 4}{'x' * 8}{end}" for end in "ab"] + [f"{'months_' * 8}since_{end}" for end in "ab"]
    rows = pa.table({"id": [0, 1]} | {name: [place, 3 - place] for place, name in enumerate(names)})
    long = card(*(variable(name, "number", ranges(1, 2, 3)) for name in names))
    table = warehouse.load("long_names", rows)
    assert_scored(long, rows, sqlscore.score(long, table, db=warehouse.db, reasons=1).to_dict("records"))
    if warehouse.dialect == "postgres":  # cut to 63 bytes, two points_ columns would have one name
        with pytest.raises(sqlscore.SqlscoreError, match="points_"):
            sqlscore.score(long, table, db=warehouse.db, points=True)
        twins = card(*(variable(f"{'x' * 63}{end}", "number", ranges(1)) for end in "ab"))
        with pytest.raises(sqlscore.SpecError, match="same 63 bytes"):
            sqlscore.export(twins, dialect="postgres", table=table)
    else:
        scored = sqlscore.score(long, table, db=warehouse.db, points=True)
        assert_scored(long, rows, scored.to_dict("records"), points=True)
