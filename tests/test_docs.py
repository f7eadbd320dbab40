"""The manual and the examples are run, not just read."""

import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import sqlscore
from sqlscore.cli import cli
from sqlscore.model.parsing import load_spec
from sqlscore.model.spec import ColumnSpec
from tests.generated import ROOT, generated_files

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def documented_calls(text):
    """The calls in the first column of a page's tables: each function's name, with its arguments as written."""
    cells = " ".join(re.findall(r"^\| (.*?) \|", text, re.MULTILINE))
    return {name: arguments.split(", ") for name, arguments in re.findall(r"`(\w+)\((.*?)\)`", cells)}


@pytest.fixture
def folder(tmp_path, monkeypatch, loans_card, loans):
    """A reader's folder, with the files and the table that the pages take for granted."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    loans_card.save("model.json")
    loans[:4000].to_csv("accepts.csv", index=False)
    loans[4000:].drop(columns="bad").to_csv("rejects.csv", index=False)
    with duckdb.connect("bank.duckdb") as bank:
        bank.execute("CREATE SCHEMA risk; CREATE TABLE risk.loans AS FROM 'examples/loans.csv'")
        bank.execute(sqlscore.export(loans_card, table="risk.loans"))
    return tmp_path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_s_commands_and_python_run(page, folder, run):
    for language, name in (("csv", "card.csv"), ("toml", "spec.toml")):
        for text in blocks(page, language)[:1]:
            Path(name).write_text(text, encoding="utf-8")
    lines = [line for block in blocks(page, "sh") for line in block.replace("\\\n", " ").splitlines()]
    for line in (line for line in lines if line.startswith("sqlscore ") and "$" not in line):
        result = run(*shlex.split(re.sub(r"postgresql://\S+", "bank.duckdb", line), comments=True)[1:])
        assert result.status in ((0, 1) if "--fail-on" in line else (0,)), f"{line}\n{result.err}"
    names = {}
    for block in blocks(page, "python"):
        exec(block, names)
    for block in blocks(page, "toml"):
        Path("shown.toml").write_text(block, encoding="utf-8")
        load_spec("shown.toml", {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_s_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_generated_files_have_not_drifted():
    stale = [path.name for path, text in generated_files().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "Run: python -m tests.generated"


def test_the_readme_shows_the_sql_that_export_writes():
    [shown] = blocks(ROOT / "README.md", "sql")
    assert "CASE" in shown
    assert " ".join(shown.split()) in " ".join((ROOT / "sql" / "postgres.sql").read_text().split())


def test_every_command_function_and_column_key_is_documented():
    commands, python, spec = ((ROOT / "docs" / f"{name}.md").read_text() for name in ("commands", "python", "spec"))
    assert set(re.findall(r"^\| `sqlscore (\w+) ", commands, re.MULTILINE)) == set(cli.commands)
    classes = {name for name in sqlscore.__all__ if isinstance(getattr(sqlscore, name), type)}
    assert classes <= set(re.findall(r"`(?:sqlscore\.)?(\w+)`", python))
    assert set(documented_calls(python)) == set(sqlscore.__all__) - classes
    assert [name for name in ColumnSpec.__struct_fields__ if f"| `{name}` |" not in spec] == []


def test_the_table_of_functions_names_real_parameters():
    for name, arguments in documented_calls((ROOT / "docs" / "python.md").read_text()).items():
        parameters = list(inspect.signature(getattr(sqlscore, name)).parameters)
        positional = [argument for argument in arguments if "=" not in argument]
        assert positional == parameters[: len(positional)], name
        assert {argument.partition("=")[0] for argument in arguments} <= set(parameters), name


def test_the_quickstart_fits_scores_and_exports(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples" / "quickstart.py"], cwd=tmp_path, check=True, capture_output=True)
    assert pd.read_csv(tmp_path / "out" / "scored.csv")["score"].notna().sum() == 5000
    assert sqlscore.load(tmp_path / "out" / "model.json").fingerprint in (tmp_path / "out/scorecard.sql").read_text()


def test_the_heloc_example_ends_in_a_verified_view(public_data, tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["sh", ROOT / "examples" / "heloc.sh", public_data / "heloc.csv"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": path}, check=True, capture_output=True)
    variables = {one.name: one for one in sqlscore.load(tmp_path / "heloc.json").variables}
    assert variables["ExternalRiskEstimate"].cuts == [60, 65, 70, 75, 80, 85]
    assert "NumTotalTrades" in variables
    with duckdb.connect(tmp_path / "bank.duckdb") as bank:
        scored = bank.sql("FROM applications_scored").df()
    assert scored["pd"].mean() == pytest.approx(0.08, abs=0.003)
    assert "Low bureau risk estimate" in set(scored["reason_1"])
