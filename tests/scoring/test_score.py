import csv

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqlscore
from tests.tables import counted, portfolio, sqlite_of


@pytest.fixture(scope="module")
def card():
    return sqlscore.fit(portfolio(), "bad", special=[-9])


def test_a_frame_keeps_its_index_order_and_columns(card):
    frame = portfolio().sample(frac=1, random_state=0).astype({"use": "category"})
    scored = sqlscore.score(card, frame, points=True)
    pd.testing.assert_frame_equal(scored[frame.columns], frame)
    assert scored.filter(like="points_").sum(axis=1).equals(scored.score.astype("int64"))
    assert scored.score.sort_index().equals(sqlscore.score(card, portfolio()).score)
    assert list(sqlscore.score(card, frame.head(0), keep=[])) == ["score", "pd", "rating", "flags"]


def test_an_input_named_like_an_output_is_kept_under_another_name(card):
    scored = sqlscore.score(card, portfolio().assign(Score=1, input_Score=2))
    assert scored.score.equals(sqlscore.score(card, portfolio()).score)
    assert (scored.input_input_Score[0], scored.input_Score[0]) == (1, 2)


@pytest.mark.parametrize("name", ["sqlscore_total", "in1_ratio", "PTS1_ratio", "shortfall1_ratio", "sqlscore_ranked_1"])
def test_an_input_named_like_a_working_column_is_never_taken_for_it(card, name):
    with pytest.raises(sqlscore.DataError, match=name):
        sqlscore.score(card, portfolio().assign(**{name: 0}), reasons=1)


@pytest.mark.parametrize("method", ["woe", "logit"])
@pytest.mark.parametrize("reference", ["all", "cutoff"])
def test_reasons_rank_the_shortfalls_from_the_reference(method, reference):
    frame = portfolio().assign(w=1 + np.arange(1500) % 3)
    options = {"method": method, "reason_reference": reference, "cutoff": 520, "holdout": 0, "weight": "w"}
    card = sqlscore.fit(frame, "bad", columns={"late": {"reason": "Late payments"}}, **options)
    scored = sqlscore.score(card, frame, points=True, reasons=3)
    peers = scored
    if reference == "cutoff":  # the lowest tenth of the approved
        peers = scored[scored.score >= 520].sort_values("score")
        peers = peers[peers.score <= peers.score[peers.w.cumsum() >= peers.w.sum() / 10].min()]
    points = scored.filter(like="points_").rename(columns=lambda name: name[7:].replace("late", "Late payments"))
    means = np.average(points.loc[peers.index], weights=peers.w, axis=0)
    shortfalls = (means.round(card.decimals + 2) - points).round(6)
    expected = [
        list(row[row > 0].sort_values(ascending=False, kind="stable").index[:3]) for _, row in shortfalls.iterrows()
    ]
    assert [list(row.dropna()) for _, row in scored.filter(like="reason_").iterrows()] == expected


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
@pytest.mark.parametrize("engine", ["duckdb", "sqlite"])
def test_our_text_is_no_formula_in_a_csv_and_passed_columns_stay(name, engine, tmp_path):
    spec = {"columns": {"@x": {"reason": "=1+1"}}, "ratings": {"names": ["+A", "-1"]}}
    card = sqlscore.fit(counted(("a", 100, 10), ("b", 100, 40)).rename(columns={"x": "@x"}), "bad", spec=spec)
    frame = pd.DataFrame({"@x": ["a", "b", "=c"]})
    data, db = (frame, None) if engine == "duckdb" else ("loans", sqlite_of(frame))
    for output in (name, "out.parquet"):
        sqlscore.score(card, data, db=db, output=tmp_path / output, reasons=1)
    lines = (tmp_path / name).read_text(encoding="utf-8").splitlines()
    rows = list(csv.DictReader(lines, delimiter="," if name == "out.csv" else "\t"))
    assert (rows[0]["rating"], rows[1]["rating"], rows[1]["reason_1"]) == ("'+A", "-1", "'=1+1")
    assert (rows[2]["@x"], rows[2]["flags"]) == ("=c", "'@x")
    assert pd.read_parquet(tmp_path / "out.parquet").reason_1[1] == "=1+1"


@pytest.fixture
def db():
    connection = duckdb.connect()
    connection.from_df(portfolio()).create("loans")
    return connection


def test_into_creates_a_table_and_replaces_one_only_if_asked(card, db):
    sqlscore.score(card, "loans", db=db, into="scored")
    with pytest.raises(sqlscore.DatabaseError, match="exists"):
        sqlscore.score(card, "loans", db=db, into="scored", keep=[])
    sqlscore.score(card, "loans", db=db, into="scored", keep=[], replace=True)
    pd.testing.assert_frame_equal(
        db.table("scored").df(), sqlscore.score(card, portfolio(), keep=[]), check_dtype=False
    )


@pytest.mark.parametrize(
    ("data", "into"),
    [("loans", "LOANS"), ("loans", "main.loans"), ('main."loans"', "loans"), ("SELECT * FROM loans LIMIT 5", "loans")],
)
def test_into_never_replaces_the_table_that_it_reads(card, db, data, into):
    with pytest.raises(sqlscore.SpecError, match="being scored"):
        sqlscore.score(card, data, db=db, into=into, replace=True, keep=[])
    assert db.table("loans").shape == portfolio().shape


def test_a_column_of_the_wrong_type_is_refused_with_the_cast(card, db):
    with pytest.raises(sqlscore.DataError, match=r"'age' has type VARCHAR.*CAST"):
        sqlscore.score(card, "SELECT * REPLACE (age::VARCHAR AS age) FROM loans", db=db)


@pytest.mark.parametrize("engine", ["duckdb", "sqlite"])
@pytest.mark.parametrize("to", ["frame", "out.csv", "out.parquet", "table"])
@pytest.mark.parametrize("unseen", [0, 3])
def test_one_notice_counts_the_rows_with_unseen_values(engine, to, unseen, tmp_path, caplog):
    card = sqlscore.fit(counted(("a", 100, 10), ("b", 100, 40)), "bad")
    frame = pd.DataFrame({"x": ["a", "b"] * 3000 + ["new"] * unseen})
    db = duckdb.connect() if engine == "duckdb" else sqlite_of(frame)
    if engine == "duckdb":
        db.from_df(frame).create("loans")
    caplog.clear()
    sqlscore.score(card, "loans", db=db, **{"frame": {}, "table": {"into": "s"}}.get(to, {"output": tmp_path / to}))
    notice = "Scored 3 rows with an unseen value; flags names its column."
    assert caplog.messages == [notice] * bool(unseen)


def test_writing_a_file_leaves_a_callers_duckdb_as_found(card, db, tmp_path):
    db.execute("SET threads = 3")
    sqlscore.score(card, "loans", db=db, output=tmp_path / "out.csv")
    assert db.sql("SELECT current_setting('threads'), (SELECT COUNT(*) FROM duckdb_sequences())").fetchall() == [(3, 0)]


@pytest.mark.parametrize("threads", [None, 4])
def test_a_long_file_keeps_its_order_and_its_count_of_unseen_rows(threads, tmp_path, caplog):
    card = sqlscore.fit(counted(("a", 100, 10), ("b", 100, 40)), "bad")
    rows = pd.DataFrame({"id": range(90_000), "x": ["a", "b", "new"] * 30_000})
    rows.to_parquet(tmp_path / "in.parquet", row_group_size=7000)
    sqlscore.score(card, tmp_path / "in.parquet", output=tmp_path / "out.parquet", threads=threads)
    assert pd.read_parquet(tmp_path / "out.parquet").id.equals(rows.id)
    assert "Scored 30,000 rows" in caplog.text
