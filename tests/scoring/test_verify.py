import math
import sqlite3
from contextlib import closing
from itertools import combinations

import duckdb
import pandas as pd
import pytest

import sqlscore
from sqlscore.scoring.proof.probes import probe_rows
from sqlscore.scoring.reader import read_row, read_value
from sqlscore.warehouse.dialects import find_dialect
from tests.scoring.handmade import CARDS, HARD, PLAIN, card_of, grouped, numeric

DUCKDB = find_dialect("duckdb")
# No row of the table below meets any of these.
EDITS = [
    ("< 40.5e0", "< 40.50000000000001e0"),
    ("< 25 ", "<= 25 "),
    ("'van'", "'Van'"),
    ("'van': 188", "'van': 188, 'yacht': 202"),
    ("THEN 175", "THEN 176"),
    ("= -9 ", "IN (-9, 77) "),
    (">= 590", ">= 593"),
]


@pytest.fixture
def db():
    with duckdb.connect() as connection:
        connection.execute("""CREATE TABLE loans AS FROM (VALUES
            (1, 30, 0.1::FLOAT, 'car'), (2, 60, 0.7::FLOAT, 'house '), (3, NULL, NULL, NULL)
        ) t(id, age, debt, purpose)""")
        yield connection


def deploy(db, old="", new="", table="loans", **options):
    sql = sqlscore.export(PLAIN, table=table, name="scored", **options)
    assert old in sql
    db.execute(sql.replace(old, new))


@pytest.mark.parametrize("card", CARDS.values(), ids=CARDS)
def test_the_exported_sql_scores_every_probe_as_the_card_says(card):
    result = sqlscore.verify(card)
    assert result.ok
    assert result.mismatches.empty
    assert result.checks["rows"].min() > 40


def test_probes_reach_every_bin_and_both_neighbours_of_every_cut():
    rows = probe_rows(HARD, DUCKDB)
    for variable in HARD.variables:
        values = [row[variable.name] for row in rows]
        assert {read_value(variable, value)[0] for value in values} >= set(variable.bins[:-1])
        for cut in filter(None, variable.cuts):
            assert {math.nextafter(cut, -math.inf), cut, math.nextafter(cut, math.inf)} <= set(values)


def test_no_two_probe_values_share_all_their_rows_so_their_errors_cannot_cancel():
    places = {}
    for place, row in enumerate(probe_rows(HARD, DUCKDB)):
        for name, value in row.items():
            places.setdefault((name, repr(value)), set()).add(place)
    assert all(a != b for a, b in combinations(places.values(), 2))


def test_probes_total_exactly_each_rating_cut_and_one_less():
    variables = [numeric(f"x{place}", [0], [0, 2**place], 0) for place in range(12)]
    card = card_of(*variables, cuts=(3001, 1234))
    assert {3001, 3000, 1234, 1233} <= {read_row(card, row)["score"] for row in probe_rows(card, DUCKDB)}


def test_real_rows_of_a_table_and_a_frame_are_checked(db):
    for result in (sqlscore.verify(PLAIN, "loans", db=db), sqlscore.verify(PLAIN, db.sql("FROM loans").df())):
        assert result.ok
        assert result.checks["rows"].iloc[-1] == 3


def test_a_column_of_the_wrong_type_is_refused_with_its_cast(db):
    with pytest.raises(sqlscore.DataError, match=r"CAST\(.*age.* AS DOUBLE\)"):
        sqlscore.verify(PLAIN, "SELECT age::TEXT AS age, debt, purpose FROM loans", db=db)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"points": True, "reasons": 2},
        {"keep": ["id"]},
        {"keep": []},
        {"table": "SELECT * FROM loans t WHERE id > 1"},
    ],
    ids=str,
)
def test_a_deployed_view_passes_until_it_is_tampered_with(db, options):
    deploy(db, **options)
    assert sqlscore.verify(PLAIN, db=db, view="scored").ok
    for old, new in EDITS:
        deploy(db, old, new, **options)
        found = sqlscore.verify(PLAIN, db=db, view="scored").mismatches
        assert "the SQL of scored, on probe rows" in set(found["check"]), new


def test_a_mismatch_names_the_column_the_answers_and_the_inputs(db):
    deploy(db, "THEN 175", "THEN 176", points=True)
    found = sqlscore.verify(PLAIN, db=db, view="main.scored").mismatches.set_index("column").loc["points_age"]
    assert (set(found["expected"]), set(found["actual"])) == ({175}, {176})
    assert found["inputs"].str.startswith("age = -9.0,").all()


def test_a_view_that_drops_rows_fails(db):
    deploy(db, "FROM sqlscore_sum;", "FROM sqlscore_sum WHERE age IS NOT NULL;")
    assert set(sqlscore.verify(PLAIN, db=db, view="scored").mismatches["column"]) == {"(rows)"}


def test_an_edit_that_breaks_the_probes_does_not_hide_another(db):
    db.execute("ALTER TABLE loans ADD branch VARCHAR DEFAULT 'west'")
    sql = sqlscore.export(PLAIN, table="loans", name="scored").replace("THEN 175", "THEN 176")
    db.execute(sql.replace("FROM sqlscore_sum;", "FROM sqlscore_sum WHERE branch <> 'east';"))
    with pytest.raises(sqlscore.DataError, match="fails on probe rows"):
        sqlscore.verify(PLAIN, db=db, view="scored")


def test_a_deployed_table_is_checked_on_its_rows(db):
    deploy(db, as_="table")
    assert sqlscore.verify(PLAIN, db=db, view="scored").ok
    db.execute("UPDATE scored SET rating = 'R0' WHERE id = 3")
    assert list(sqlscore.verify(PLAIN, db=db, view="scored").mismatches["column"]) == ["rating"]


def test_a_table_without_its_inputs_is_refused_rather_than_passed(db):
    deploy(db, as_="table", keep=["id"])
    with pytest.raises(sqlscore.DataError, match=r"not verified.*lacks the inputs 'age'.*as DATA"):
        sqlscore.verify(PLAIN, db=db, view="scored")
    assert sqlscore.verify(PLAIN, "loans", db=db, view="scored").ok
    db.execute("DELETE FROM scored WHERE id = 3")
    assert not sqlscore.verify(PLAIN, "loans", db=db, view="scored").ok


def test_a_view_whose_sql_cannot_be_checked_passes_only_on_its_rows_when_so_asked(db):
    deploy(db)
    db.execute("CREATE VIEW wrapped AS FROM scored")
    with pytest.raises(sqlscore.DataError, match="--rows-only"):
        sqlscore.verify(PLAIN, db=db, view="wrapped")
    assert "within the limits noted" in repr(sqlscore.verify(PLAIN, db=db, view="wrapped", rows_only=True))


@pytest.mark.parametrize("asked", [{"data": "loans"}, {"view": "scored"}], ids=str)
def test_no_rows_prove_nothing(db, asked):
    deploy(db)
    db.execute("DELETE FROM loans")
    with pytest.raises(sqlscore.DataError, match="no rows"):
        sqlscore.verify(PLAIN, db=db, **asked)


def test_a_view_over_codes_that_lost_their_zeros_is_not_verified(db):
    card = card_of(grouped("branch", {("007",): 1, ("120",): 20}, 5, unseen=20))
    db.execute("CREATE TABLE accounts AS FROM (VALUES (1, '007'), (2, '120')) t(id, branch)")
    db.execute(sqlscore.export(card, table="accounts", keep=["id"]))
    assert sqlscore.verify(card, db=db, view="accounts_scored").ok
    db.execute("ALTER TABLE accounts ALTER branch TYPE INTEGER")
    assert list(sqlscore.verify(card, db=db, view="accounts_scored").mismatches["actual"]) == ["INTEGER"]


def test_a_view_in_which_every_row_is_unseen_is_not_verified(db):
    db.execute("CREATE OR REPLACE TABLE loans AS SELECT 30 AS age, 0.1 AS debt, 'CAR' AS purpose FROM range(50)")
    deploy(db)
    assert list(sqlscore.verify(PLAIN, db=db, view="scored").mismatches["column"]) == ["purpose"]


def test_a_table_that_was_never_scored_is_refused(db):
    with pytest.raises(sqlscore.DataError, match="no column 'score'"):
        sqlscore.verify(PLAIN, db=db, view="loans")


def test_a_variable_named_score_is_verified_under_its_prefix(db):
    card = card_of(numeric("score", [600], [10, 20], 5, reference=1500))
    db.execute("CREATE TABLE bureau AS SELECT 1 AS id, 650 AS score")
    db.execute(sqlscore.export(card, table="bureau", keep=["id", "score"]))
    result = sqlscore.verify(card, "bureau", db=db, view="bureau_scored")
    assert result.ok
    assert len(result.checks) == 9


def test_nothing_is_written(db, tmp_path):
    deploy(db)
    sqlscore.verify(PLAIN, "loans", db=db, view="scored", log_sql=tmp_path / "log.sql")
    statements = duckdb.extract_statements((tmp_path / "log.sql").read_text())
    assert {statement.type for statement in statements} == {duckdb.StatementType.SELECT}


def test_the_result_escapes_text_in_a_notebook(db):
    deploy(db, "'R0'", "'<b>'")
    result = sqlscore.verify(PLAIN, db=db, view="scored")
    assert not result
    assert isinstance(result.mismatches, pd.DataFrame)
    assert "&lt;b&gt;" in result._repr_html_()


def test_the_command_exits_with_1_on_a_mismatch_and_shows_it(run, tmp_path):
    PLAIN.save(tmp_path / "model.json")
    with closing(sqlite3.connect(tmp_path / "bank.db")) as bank:
        bank.execute("CREATE TABLE loans (age REAL, debt REAL, purpose TEXT)")
        bank.execute("INSERT INTO loans VALUES (30, 0.1, 'car')")
        bank.commit()
        for name, cut in (("right", "< 25 "), ("wrong", "< 26 ")):
            bank.execute(
                sqlscore.export(PLAIN, dialect="sqlite", table="loans", name=f"{name}_view").replace("< 25 ", cut)
            )
    command = ("verify", tmp_path / "model.json", "--db", f"sqlite:///{tmp_path / 'bank.db'}", "--view")
    right, wrong = run(*command, "right_view"), run(*command, "wrong_view")
    assert (right.status, wrong.status) == (0, 1)
    assert "Verified on sqlite" in right.out
    assert "age = 25.0" in wrong.out
