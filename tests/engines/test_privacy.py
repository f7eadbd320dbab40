"""What a view shows its reader, and which values of --by leave the server."""

import re

import jinja2
import pyarrow as pa
import pytest

import sqlscore
from sqlscore.warehouse.engine import Engine
from tests.engines.test_monitoring import book, card, connected

postgres = pytest.mark.engines("postgres")


@pytest.fixture
def secured(warehouse):
    """200 loans, of which the role `reader` may see the 100 with even ids."""
    if "secured" not in warehouse.loaded:
        warehouse.load_once("secured", book()[:200])
        warehouse.query("ALTER TABLE secured ENABLE ROW LEVEL SECURITY")
        warehouse.query("CREATE POLICY even ON secured USING (loan_id % 2 = 0)")
    return "secured"


def as_reader(warehouse, view, figure="COUNT(*)"):
    warehouse.query(f"GRANT SELECT ON {view} TO reader")
    with warehouse.connect() as connection:
        connection.execute("SET ROLE reader")
        return connection.execute(f"SELECT {figure} FROM {view}").fetchone()[0]


@postgres
@pytest.mark.parametrize(("form", "figure"), [("view", "COUNT(*)"), ("monitor", "MAX(row_count)")])
def test_a_reader_sees_only_their_rows_after_every_deploy(warehouse, secured, form, figure):
    options = {"as_": form, "dialect": "postgres", "table": secured, "name": f"secured_{form}"}
    for owner_rights, rows in [(False, 100), (False, 100), (True, 200), (False, 100)]:
        sql = sqlscore.export(card(), owner_rights=owner_rights, **options)
        assert "--owner-rights" in sql
        warehouse.query(sql)
        assert as_reader(warehouse, options["name"], figure) == rows


@postgres
@pytest.mark.parametrize(("materialized", "rows"), [("view", 100), ("table", 200)])
def test_a_dbt_view_obeys_row_level_security(warehouse, secured, materialized, rows):
    name, settings = f"dbt_{materialized}", {}
    model = jinja2.Template(sqlscore.export(card(), as_="dbt", dialect="postgres", table=secured))
    query = model.render(ref=str, config=lambda **given: settings.update(given) or "")
    hook = jinja2.Template(settings["post_hook"]).render(this=name, model={"config": {"materialized": materialized}})
    warehouse.query(f"CREATE {materialized} {name} AS ({query}); {hook}")
    assert as_reader(warehouse, name) == rows


@pytest.mark.engines("postgres", "clickhouse", "trino")
@pytest.mark.parametrize("owner_rights", [False, True])
def test_verify_reads_the_view_whoever_lends_it_rights(warehouse, owner_rights):
    table = warehouse.load_once("lent", book()[:200])
    warehouse.query(sqlscore.export(card(), dialect=warehouse.dialect, table=table, owner_rights=owner_rights))
    proof = sqlscore.verify(card(), view="lent_scored", db=warehouse.db)
    assert proof.ok and not proof.notes


def test_owner_rights_are_refused_where_there_is_no_view():
    with pytest.raises(sqlscore.SpecError, match="is for a view"):
        sqlscore.export(card(), as_="table", table="loans", owner_rights=True)


@pytest.fixture
def fetched(monkeypatch):
    """Every result of a template's query, as text."""
    results, ask = [], Engine.ask

    def recording(engine, template, **values):
        rows = ask(engine, template, **values)
        results.append(repr(rows))
        return rows

    monkeypatch.setattr(Engine, "ask", recording)
    return results


@pytest.fixture
def people(warehouse):
    places = range(book().num_rows)
    columns = {
        "email": [f"secret{place}@example.com" for place in places],
        "repeated": [f"secret{place // 12}@example.com" for place in places],
        "remark": [f"secret {place}" if place > 6 else "secret" for place in places],
        "phone": [7_770_000 + place for place in places],
        "town": ["secret a"] * 5 + ["secret b"] + [None] + ["Ely"] * 6 + ["York"] * (len(places) - 13),
        "noted": ["2024-01-31", "secret", ""] + ["2024-02-01 10:00:00"] * (len(places) - 3),
        "quarter": ["Q4 2024"] * 200 + ["Q1 2025"] * (len(places) - 202) + ["Q3 2024"] * 2,
    }
    return warehouse.load_once("people", pa.table(book().to_pydict() | columns))


@connected
@pytest.mark.parametrize("by", ["email", "remark", "phone"])
def test_an_identifier_is_refused_with_none_of_its_values_fetched(warehouse, people, fetched, by):
    for check in (sqlscore.validate, sqlscore.monitor):
        with pytest.raises(sqlscore.DataError, match="over 200 values"):
            check(card(), people, db=warehouse.db, by=by)
    assert fetched and not re.search("secret|7770", "".join(fetched))


@connected
@pytest.mark.parametrize(
    ("by", "groups"),
    [
        ("town", {"Ely": 6, "York": 367, "(other)": 6, "(missing)": 1}),
        ("repeated", {"(other)": 380}),
        ("noted", {"2024-01": 1, "2024-02": 377, "(missing)": 2}),
        ("quarter", {"Q3 2024": 2, "Q4 2024": 200, "Q1 2025": 178}),
    ],
)
def test_small_segments_are_pooled_on_the_server_and_periods_are_not(warehouse, people, fetched, by, groups):
    periods = sqlscore.monitor(card(), people, db=warehouse.db, by=by)["periods"]
    assert list(zip(periods.period, periods.rows, strict=True)) == list(groups.items())
    assert "secret" not in "".join(fetched)


@pytest.mark.engines("sqlite")
@pytest.mark.parametrize("method", ["woe", "logit"])
def test_the_deepest_query_fits_sqlites_parser(warehouse, people, method):
    options = {"by": "applied", "period": "quarter", "weight": "w", "id": "loan_id"}
    assert len(sqlscore.monitor(card(method), f"SELECT * FROM {people}", db=warehouse.db, **options)["moves"]) == 1
