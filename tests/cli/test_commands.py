import io
import json
import os
import subprocess
import sys

import pandas as pd
import pytest

import sqlscore
from sqlscore.cli import cli
from tests.tables import counted

HEAVY = {"duckdb", "numpy", "pandas", "pyarrow", "scipy", "sklearn", "sqlglot"}
FILES = {
    "one.csv": "x,bad\n1,0\n2,0\n",
    "words.csv": "x,bad\n1,paid\n2,lost\n",
    "header.csv": "x,bad\n",
    "empty.csv": "",
    "key.toml": "holdot = 0.2",
    "broken.toml": "holdout = ",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, loans_card, loans_csv):
    monkeypatch.chdir(tmp_path)
    loans_card.save("m.json")
    for name, text in (FILES | {"loans.csv": loans_csv.read_text()}).items():
        (tmp_path / name).write_text(text)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("fit absent.csv --target bad", ["absent.csv"]),
        ("fit loans.csv --target baad", ["'baad'", "Did you mean 'bad'"]),
        ("fit loans.csv --target bad --exclude agee", ["Did you mean 'age'"]),
        ("fit loans.csv", ["--target"]),
        ("fit one.csv --target bad", ["one class", "needs"]),
        ("fit words.csv --target bad", ["'lost'", "'paid'", "--bad"]),
        ("fit words.csv --target bad --bad loss", ["Did you mean 'lost'"]),
        ("fit header.csv --target bad", ["no rows"]),
        ("fit empty.csv --target bad", ["empty"]),
        ("fit loans.csv --target bad --holdot 0.2", ["--holdot", "--holdout"]),
        ("fit loans.csv --target bad --holdout 2", ["holdout", "< 1"]),
        ("fit loans.csv --target bad --spec key.toml", ["'holdot'", "Did you mean 'holdout'"]),
        ("fit loans.csv --target bad --spec broken.toml", ["TOML"]),
        ("fitt loans.csv", ["Did you mean 'fit'"]),
        ("score m.json one.csv", ["no column"]),
        ("score absent.json loans.csv", ["absent.json"]),
        ("export m.json", ["--table"]),
        ("calibrate m.json", ["--central-tendency"]),
    ],
)
def test_bad_input_gets_one_line_and_leaves_the_output_alone(run, tmp_path, line, words):
    (tmp_path / "old.csv").write_text("old")
    before = set(tmp_path.iterdir())
    result = run(*line.split(), "-o", "old.csv")
    assert (result.status, result.out, len(result.err.splitlines())) == (2, "", 1)
    assert all(word in result.err for word in words), result.err
    assert (tmp_path / "old.csv").read_text() == "old" and set(tmp_path.iterdir()) == before


def test_the_commands_give_what_python_gives(run, loans_card):
    summary = run("fit", "loans.csv", "--target", "bad", "--special", "-9").out
    assert all(word in summary for word in (loans_card.fingerprint, "hold-out", "identifier", "lending laws"))
    assert run("export", "model.json", "--table", "t").out == sqlscore.export(loans_card, table="t")
    scored = pd.read_csv(io.StringIO(run("score", "model.json", "loans.csv", "--keep", "loan_id").out))
    assert scored.score.tolist() == sqlscore.score(loans_card, "loans.csv").score.tolist()
    shown = json.loads(run("show", "model.json", "--part", "variables", "--format", "json").out)
    assert [row["coefficient"] for row in shown] == [one.coefficient for one in loans_card.estimates]


def test_init_fit_refit_and_calibrate_chain(run, loans_card):
    lines = ["init loans.csv --target bad --special -9 -o s.toml", "fit loans.csv --spec s.toml"]
    lines += ["refit model.json loans.csv", "calibrate refitted.json --central-tendency 0.02"]
    assert [run(*line.split()).status for line in lines] == [0] * 4
    assert sqlscore.load("calibrated.json").fingerprint == loans_card.fingerprint


def test_init_keeps_an_edited_spec_unless_told_to_replace_it(run, tmp_path):
    line, spec = ["init", "loans.csv", "--target", "bad", "-o", "s.toml"], tmp_path / "s.toml"
    assert [run(*line).status, run(*line).status] == [0, 0]
    written = spec.read_text()
    spec.write_text(edited := f"seed = 7\n{written}")
    refused = run(*line)
    assert (refused.status, len(refused.err.splitlines()), spec.read_text()) == (2, 1, edited)
    assert "s.toml" in refused.err and "--replace" in refused.err
    assert (run(*line, "--replace").status, spec.read_text()) == (0, written)


def test_labels_in_a_csv_are_no_formulas(run):
    counted(("=1+1", 100, 10), ("@a", 100, 40), ("-b", 100, 70)).to_parquet("a.parquet")
    table = pd.read_csv(io.StringIO(run("bin", "a.parquet", "--target", "bad", "--format", "csv").out))
    assert table.bin.tolist() == ["'=1+1", "'@a", "'-b"] and table.woe.min() < 0


@pytest.mark.parametrize("command", cli.commands)
def test_every_command_has_help(run, command):
    assert run(command, "--help").out.startswith(f"Usage: sqlscore {command}")


@pytest.mark.parametrize(
    ("line", "unwanted"), [("--help", HEAVY), ("export m.json --dialect postgres --table t", {"pandas", "sklearn"})]
)
def test_light_commands_load_no_heavy_library(line, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "sqlscore", *line.split()]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {row.split("|")[-1].strip().split(".")[0] for row in log.splitlines()}
    assert "click" in loaded and not loaded & unwanted


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_piped_output_is_utf_8_in_any_locale(loans, encoding, tmp_path):
    loans.rename(columns={"income": "Wysokość"}).to_csv(tmp_path / "a.csv", index=False)
    command = [sys.executable, "-m", "sqlscore", "bin", tmp_path / "a.csv", "--target", "bad", "--format", "csv"]
    assert "Wysokość" in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": encoding}).decode()


@pytest.mark.parametrize("option", [[], ["--table"], ["-o"], ["--name"]])
def test_a_url_in_the_wrong_place_keeps_its_password_out_of_the_message(run, loans_card, tmp_path, option):
    loans_card.save(tmp_path / "model.json")
    result = run("export", tmp_path / "model.json", "--table", "loans", *option, "postgresql://me:p@ss-word@host/bank")
    assert result.status == 2
    assert "ss-word" not in result.out + result.err


def test_a_fit_printed_as_csv_still_reports_what_reading_changed(run, loans, tmp_path):
    loans = loans.astype({"utilisation": object})
    loans.loc[3, "utilisation"] = "#DIV/0!"
    loans.to_csv(tmp_path / "loans.csv", index=False)
    result = run("fit", tmp_path / "loans.csv", "--target", "bad", "-o", tmp_path / "model.json", "--format", "csv")
    assert "#DIV/0!" in result.err and "#DIV/0!" not in result.out
