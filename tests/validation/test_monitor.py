import json
import math
import re
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot
from msgspec.structs import replace

import sqlscore
from sqlscore.model.bins import Bin, Variable
from sqlscore.model.card import Card
from sqlscore.warehouse.dialects import dialect_names
from tests.scoring.handmade import PLAIN, grouped


def counted_card(name="x", **counts):
    variable = grouped(name, {(value,): 10 * place for place, value in enumerate(counts)}, missing=None)
    rows = [*counts.values(), 0]
    return Card(variables=(variable.with_bins(rows=rows, goods=rows),))


def planted(loans, month="2025-03"):
    return loans.assign(income=loans.income.where(loans.applied.dt.strftime("%Y-%m") != month, loans.income * 0.4))


def test_psi_and_points_shift_equal_those_worked_from_scored_rows(loans_csv, loans):
    card = sqlscore.fit(loans_csv, target="bad", holdout=0)
    later = loans[loans.age > 30].drop(columns="bad")
    cells = sqlscore.monitor(card, later).to_frame().set_index("variable")
    before, now = (sqlscore.score(card, rows, points=True) for rows in (loans, later))
    cuts = [-math.inf, *next(one.cuts for one in card.variables if one.name == "income"), math.inf]
    old, new = (pd.cut(rows.income, cuts, right=False).value_counts(True, dropna=False) for rows in (before, now))
    assert cells.psi["income"] == pytest.approx(((new - old) * np.log(new / old)).sum())
    assert cells.points_shift["age"] == pytest.approx(now.points_age.mean() - before.points_age.mean())
    assert cells.points_shift["score"] == pytest.approx(now.score.mean() - before.score.mean())
    assert cells.points_shift["score"] == pytest.approx(cells.points_shift.drop("score").sum())


def test_a_raw_variables_points_shift_follows_its_curve(loans_csv, loans):
    card = sqlscore.fit(loans_csv, target="bad", method="logit", holdout=0)
    later = loans.assign(utilisation=loans.utilisation + 0.02)
    cells = sqlscore.monitor(card, later).to_frame().set_index("variable")
    before, now = (sqlscore.score(card, rows, points=True).points_utilisation.mean() for rows in (loans, later))
    assert cells.points_shift["utilisation"] == pytest.approx(now - before, abs=0.005)


def test_a_planted_shift_turns_its_cell_red_and_no_other_variables(loans_card, loans):
    result = sqlscore.monitor(loans_card, planted(loans).drop(columns="bad"), by="applied")
    flagged = result.to_frame().query("status != 'green' and variable != 'score'")
    assert flagged[["period", "variable", "status"]].to_numpy().tolist() == [["2025-03", "income", "red"]]
    assert result["periods"].query("status != 'green'").period.tolist() == ["2025-03"]
    assert "income" in result.verdict
    assert "2025-03" in result.verdict


@pytest.mark.parametrize("size", [10, 30, 100])
def test_small_periods_of_the_same_population_raise_few_alarms(loans_card, loans, size):
    rows = loans.sample(size * 100, replace=True, random_state=0).assign(week=np.arange(size * 100) // size)
    assert (sqlscore.monitor(loans_card, rows, by="week")["periods"].status != "green").sum() <= 4
    assert sqlscore.monitor(loans_card, rows, by="week", psi_chance=1).status == "red"


def test_a_green_verdict_on_a_handful_of_rows_says_how_little_it_shows(loans_card, loans):
    assert "so few rows" in sqlscore.monitor(loans_card, loans[:20]).verdict
    assert "so few rows" not in sqlscore.monitor(loans_card, loans).verdict


def test_an_emptied_bin_gives_a_finite_psi_and_says_how():
    result = sqlscore.monitor(counted_card(a=50, b=30, c=20), pd.DataFrame({"x": ["a"] * 60 + ["b"] * 40}))
    [row] = result.rows()
    assert row["psi"] == pytest.approx(0.1 * math.log(6 / 5) + 0.1 * math.log(4 / 3) + 0.2 * math.log(20.5 / 0.5))
    assert (row["period"], row["status"], row["note"]) == ("all", "red", "empty bin")
    assert any("0.5 rows" in finding.text for finding in result.findings)


def test_missing_special_and_unseen_values_are_shown_even_where_they_share_a_bin():
    bins = (
        Bin(kind="range", high=1.0, missing=True, rows=60, goods=60),
        Bin(kind="range", low=1.0, rows=30, goods=30),
        Bin(kind="special", values=(-9.0,), rows=10, goods=10),
        Bin(kind="unseen"),
    )
    card = Card(variables=(Variable(name="n", kind="number", bins=bins), *counted_card(a=100).variables))
    rows = pd.DataFrame({"n": [0.0] * 40 + [None] * 20 + [2] * 30 + [-9] * 10, "x": ["a"] * 95 + ["new"] * 5})
    result = sqlscore.monitor(card, rows)
    number, text = result.rows()
    assert (number["psi"], number["missing"], number["special"], text["unseen"]) == pytest.approx((0, 0.2, 0.1, 0.05))
    assert any(one.status == "amber" and "never saw" in one.text for one in result.findings)


def test_a_variable_named_score_does_not_pass_for_the_score():
    assert (
        sqlscore.monitor(counted_card("score", a=5), pd.DataFrame({"score": ["a"]})).rows()[0]["variable"]
        == "input_score"
    )


@pytest.mark.parametrize(
    ("values", "period", "expected"),
    [
        (["2024-12-31", "2024-01-01", None], None, ["2024-01", "2024-12", "(missing)"]),
        (["2024-04-01", "2024-03-31 23:59:59"], "quarter", ["2024-Q1", "2024-Q2"]),
        (["Feb-2024", "Dec-2023"], None, ["2023-12", "2024-02"]),
        (["2024-37", "2024-05"], None, ["2024-05", "2024-37"]),
        (["M10", "M2", " "], None, ["M2", "M10", "(missing)"]),
        ([202410, 202409], None, ["202409", "202410"]),
    ],
)
def test_periods_are_named_and_ordered_as_people_expect(tmp_path, values, period, expected):
    pd.DataFrame({"x": "a", "when": values}).to_csv(tmp_path / "new.csv", index=False)
    result = sqlscore.monitor(counted_card(a=9), tmp_path / "new.csv", by="when", period=period)
    assert result["periods"].period.tolist() == expected


def test_outcomes_are_checked_where_they_are_known_and_stability_everywhere(loans_card, loans):
    loans["bad"] = loans.bad.where(loans.applied < "2025-01-01")
    loans.loc[(loans.applied < "2024-04-01") & (loans.index % 4 == 0), "bad"] = 1
    result = sqlscore.monitor(loans_card, loans, by="applied", period="quarter")
    assert result["outcomes"].status.tolist() == ["red", "green", "green", "green"]
    assert result["outcomes"].bads.sum() == loans.bad.sum()
    assert result["periods"].rows.sum() == len(loans)
    assert "outcomes" not in sqlscore.monitor(loans_card, loans.assign(bad=None)).tables
    with pytest.raises(sqlscore.DataError, match="empty"):
        sqlscore.monitor(loans_card, loans.assign(bad=None), target="bad")


def test_migration_equals_a_crosstab_of_scored_rows(loans_card, loans):
    first = loans[:2000].assign(month="M9", loan_id=loans.loan_id + 2**60)
    second = first[200:].assign(month="M10", utilisation=first.utilisation + 0.2)
    result = sqlscore.monitor(loans_card, pd.concat([second, first]), by="month", id="loan_id")
    start, end = (sqlscore.score(loans_card, rows).rating for rows in (first, second))
    expected = pd.DataFrame({"start": start, "end": end}).fillna("(left)").value_counts().to_dict()
    assert {
        (row["from_rating"], row["to_rating"]): row["count"] for row in result.rows("migration") if row["count"]
    } == expected
    [moves] = result.rows("moves")
    assert (moves["from_period"], moves["left"], moves["upgraded"]) == ("M9", 0.1, 0)
    with pytest.raises(sqlscore.DataError, match="one row for each account"):
        sqlscore.monitor(loans_card, pd.concat([first, second, first[:1]]), by="month", id="loan_id")


def test_24_months_take_two_scans_with_outcomes_and_one_without(loans_card, loans, tmp_path):
    connection = duckdb.connect()
    for name, rows, scans in (("book", loans, 2), ("fresh", loans.drop(columns="bad"), 1)):
        connection.register(name, rows)
        result = sqlscore.monitor(loans_card, name, db=connection, by="applied", log_sql=tmp_path / name)
        assert result["period_count"] == 24
        statements = (tmp_path / name).read_text().split(";\n")
        assert sum(one.count(f"FROM {name} ") for one in statements if "DESCRIBE" not in one) == scans


def test_sqlite_groups_dates_written_as_text(loans_card, loans):
    with sqlite3.connect(":memory:") as connection:
        loans.to_sql("loans", connection, index=False)
        there = sqlscore.monitor(loans_card, "loans", db=connection, by="applied")
    connection.close()
    pd.testing.assert_frame_equal(there.to_frame(), sqlscore.monitor(loans_card, loans, by="applied").to_frame())


@pytest.mark.parametrize("dialect", dialect_names())
def test_the_view_parses_in_every_dialect(loans_card, dialect):
    sql = sqlscore.export(loans_card, as_="monitor", dialect=dialect, table="loans", by="applied", period="quarter")
    sql = re.sub(r"(\de-?\d+)d\b", r"\1", sql)  # the parser lacks Oracle's suffix for a double
    assert sqlglot.parse_one(sql, read=dialect).expression.named_selects[:4] == ["period", "variable", "psi", "status"]


def test_a_card_is_asked_for_what_it_lacks(loans_card, loans):
    with pytest.raises(sqlscore.ModelError, match="--data"):
        sqlscore.monitor(PLAIN, loans)
    with pytest.raises(sqlscore.ModelError, match="--data"):
        sqlscore.export(PLAIN, as_="monitor", table="loans")
    with pytest.raises(sqlscore.ModelError, match="no ratings"):
        sqlscore.monitor(replace(loans_card, ratings=()), loans, by="applied", id="loan_id")
    bare = sqlscore.monitor(replace(loans_card, ratings=(), calibration=None), loans, by="applied")
    assert json.loads(json.dumps(bare.to_dict(), allow_nan=False))["outcomes"][0]["pd"] is None


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (0, {}, "no rows"),
        (300, {"by": "loan_id"}, "over 200 values"),
        (300, {"weight": "w"}, "negative, missing or not a number in 1 rows"),
        (300, {"id": "loan_id"}, "id needs by"),
        (300, {"id": "loan_id", "by": "applied", "period": "year"}, "two periods"),
    ],
)
def test_bad_input_is_refused_with_its_cause(loans_card, loans, rows, options, message):
    data = loans.drop(columns="bad").assign(w=pd.Series(1.0, loans.index[1:]))
    with pytest.raises(sqlscore.SqlscoreError, match=message):
        sqlscore.monitor(loans_card, data[:rows], **options)


def test_fail_on_sets_the_exit_status(run, loans_card, loans_csv, loans, tmp_path):
    loans_card.save(model := tmp_path / "model.json")
    planted(loans).to_parquet(shifted := tmp_path / "shifted.parquet")
    calm = run("monitor", model, loans_csv, "--by", "applied", "--fail-on", "amber", "--format", "csv")
    assert calm.status == 0
    assert calm.out.startswith("period,variable,psi,status,")
    assert calm.out.splitlines()[1].startswith("2024-01,score,")
    assert run("monitor", model, shifted, "--by", "applied").status == 0
    for level in ("amber", "red"):
        failed = run("monitor", model, shifted, "--by", "applied", "--fail-on", level)
        assert (failed.status, "2025-03" in failed.err) == (1, True)
