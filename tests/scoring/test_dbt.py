import os
import shutil
import subprocess

import duckdb
import jinja2
import pandas as pd
import pytest

import sqlscore
from sqlscore.scoring.proof.probes import probe_rows
from sqlscore.warehouse.dialects import dialect_names, find_dialect
from tests.scoring.handmade import HARD, PLAIN, card_of, grouped

DBT = shutil.which(os.environ.get("SQLSCORE_DBT", "dbt"))
PROJECT = {
    "dbt_project.yml": "name: bank\nprofile: bank\nflags: {send_anonymous_usage_stats: false}\n",
    "profiles.yml": """bank: {target: dev, outputs: {dev: {
        type: duckdb, path: bank.duckdb, config_options: {autoinstall_known_extensions: false}}}}""",
    "models/sources.yml": "version: 2\nsources: [{name: raw, schema: main, tables: [{name: applications}]}]\n",
    "models/staged.sql": "SELECT * FROM {{ source('raw', 'applications') }}",
}


def compiled(model):
    return jinja2.Template(model).render(ref=str, source=lambda *names: ".".join(names), config=lambda **_: "")


@pytest.mark.parametrize("dialect", dialect_names())
def test_jinja_turns_the_model_into_the_plain_select_whatever_its_text_holds(dialect):
    card = card_of(*HARD.variables, grouped("{% if", {("{{{{", "a\r\nb", "{#", "%}{%"): 1}, 0, reference=0))
    options = {"dialect": dialect, "table": "loans", "reasons": 2, "points": True}
    model = compiled(sqlscore.export(card, as_="dbt", **options)).lstrip()
    header, query = sqlscore.export(card, as_="select", **options).split("\n\n", 1)
    assert model.startswith(header) and f"{model};\n".endswith(query)


@pytest.mark.parametrize(
    ("table", "call"),
    [
        ("loans", "{{ ref('loans') }}"),
        ("raw.loans", "{{ source('raw', 'loans') }}"),
        ('{{ ref("other_project", "loans") }}', "{{ ref('other_project', 'loans') }}"),
    ],
)
def test_the_table_becomes_a_ref_or_a_source(table, call):
    assert f"FROM {call} t" in sqlscore.export(PLAIN, as_="dbt", table=table)


@pytest.mark.parametrize("table", [None, "a.b.c", "SELECT * FROM loans"])
def test_a_table_that_dbt_cannot_name_is_refused(table):
    with pytest.raises(sqlscore.SpecError, match="a ref or a source"):
        sqlscore.export(PLAIN, as_="dbt", table=table)


def assert_dbt_scores_alike(card, rows, folder):
    rows, options = rows.assign(id=range(len(rows))), {"keep": ["id"], "points": True, "reasons": 3}
    models = {
        "models/by_ref.sql": sqlscore.export(card, as_="dbt", table="staged", name="renamed", **options),
        "models/by_source.sql": sqlscore.export(card, as_="dbt", table="raw.applications", **options),
    }
    (folder / "models").mkdir()
    for name, text in (PROJECT | models).items():
        (folder / name).write_text(text, encoding="utf-8")
    with duckdb.connect(folder / "bank.duckdb") as bank:
        bank.from_df(rows).create("applications")
    command = [DBT, "--no-version-check", "--no-send-anonymous-usage-stats", "run", "--profiles-dir", "."]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, env=os.environ | {"DO_NOT_TRACK": "1"})
    assert done.returncode == 0, done.stdout
    expected = sqlscore.score(card, rows, **options)
    with duckdb.connect(folder / "bank.duckdb") as bank:
        for name in ("renamed", "by_source"):
            pd.testing.assert_frame_equal(bank.table(name).order("id").to_arrow_table().to_pandas(), expected)


@pytest.mark.skipif(not DBT, reason="dbt-duckdb is not installed")
def test_a_dbt_project_scores_awkward_rows_as_score_does(tmp_path):
    assert_dbt_scores_alike(HARD, pd.DataFrame(probe_rows(HARD, find_dialect("duckdb"))), tmp_path)


@pytest.mark.skipif(not DBT, reason="dbt-duckdb is not installed")
def test_a_dbt_project_scores_hmeq_as_score_does(public_data, tmp_path):
    rows = pd.read_csv(public_data / "hmeq.csv")
    assert_dbt_scores_alike(sqlscore.fit(rows, target="BAD"), rows, tmp_path)
