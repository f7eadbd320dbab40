"""Whatever goes wrong while writing, the old file stays whole."""

import signal
import subprocess
import sys
import time

import duckdb
import pytest

import sqlscore

resource = pytest.importorskip("resource")
ENDLESS = "SELECT loans.* FROM range(10000000000) JOIN loans ON loan_id = 100001 + range % 5000"


@pytest.fixture
def folder(tmp_path, monkeypatch, loans_card, loans):
    monkeypatch.chdir(tmp_path)
    loans_card.save("m.json")
    loans.to_csv("loans.csv", index=False)
    with duckdb.connect("bank.duckdb") as db:
        db.from_df(loans).create("loans")
    for name in ("old.csv", "old.parquet", "s.toml"):
        (tmp_path / name).write_text("# old")
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def start(*arguments, file_bytes=10**9):
    def prepare():
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job inherits it ignored

    command = [sys.executable, "-B", "-m", "sqlscore", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, preexec_fn=prepare)


@pytest.mark.parametrize(
    "line",
    [
        "fit loans --db bank.duckdb --target bad -o m.json",
        "score m.json loans --db bank.duckdb -o old.csv",
        "score m.json loans --db bank.duckdb -o old.parquet",
        "export m.json --table loans -o old.csv",
    ],
)
def test_a_full_disk_changes_nothing(folder, line):
    before, process = contents(folder), start(*line.split(), file_bytes=1000)
    _, error = process.communicate(timeout=120)
    assert (process.returncode, error.splitlines()[-1][:6], "Traceback" in error) == (2, "Error:", False)
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_in_the_middle_of_writing_leaves_the_old_file(folder, name):
    before, process = (
        contents(folder),
        start("score", "m.json", ENDLESS, "--db", "bank.duckdb", "-o", "old.csv", "--accept-shift"),
    )
    try:
        while not any(path.stat().st_size for path in folder.glob(".*old.csv")):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(getattr(signal, name))
        _, error = process.communicate(timeout=30)
    finally:
        process.kill()
    assert (folder / "old.csv").read_text() == "# old"
    if name != "SIGKILL":
        assert (process.returncode, len(error.splitlines())) == (130, 1), error
        assert contents(folder) == before
    for scratch in folder.glob(".*old.csv"):
        scratch.unlink()


@pytest.mark.parametrize("line", ["score m.json loans.csv", "show m.json --format csv"])
def test_a_closed_pipe_ends_quietly(folder, line):
    with start(*line.split()) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


@pytest.mark.parametrize(
    "line",
    [
        "fit loans.csv --target bad -o ./loans.csv",
        "fit loans.csv --target bad -o link.csv",
        "fit loans.csv --target bad --spec s.toml -o s.toml",
        "fit loans.csv --target bad --spec s.toml --log-sql s.toml",
        "fit loans --target bad --db bank.duckdb -o bank.duckdb",
        "fit loans --target bad --db duckdb:///bank.duckdb -o bank.duckdb",
        "fit loans --target bad -o bank.duckdb",
        "score m.json loan*.csv -o loans.csv",
        "score m.json loans.csv --log-sql m.json",
        "score m.json loans.csv --log-sql loans.csv",
        "refit m.json loans.csv --log-sql m.json",
        "validate m.json loans.csv --log-sql m.json",
        "monitor m.json loans.csv --log-sql m.json",
        "fit loans.csv --target bad --rejects old.csv --log-sql old.csv",
        "import old.csv --data loans.csv --log-sql old.csv",
        "init loans.csv --target bad --spec s.toml -o s.toml --replace",
        "export m.json --table loans -o m.json",
        "calibrate m.json --central-tendency 0.1 -o m.json",
    ],
)
def test_an_output_never_overwrites_an_input(folder, run, monkeypatch, line):
    if line.startswith("fit loans --target bad -o"):
        monkeypatch.setenv("SQLSCORE_DB", "bank.duckdb")
    (folder / "link.csv").symlink_to("loans.csv")
    before, result = contents(folder), run(*line.split())
    assert result.status == 2 and "is also an input" in result.err
    assert contents(folder) == before


def test_a_replaced_file_keeps_its_rights(folder, run):
    (folder / "old.csv").chmod(0o600)
    assert run("score", "m.json", "loans.csv", "-o", "old.csv").status == 0
    assert (folder / "old.csv").stat().st_mode & 0o777 == 0o600


def test_from_python_too_the_log_never_lands_in_an_input(loans_card, loans, tmp_path):
    model, rejects = tmp_path / "model.json", tmp_path / "rejects.csv"
    loans_card.save(model)
    loans.to_csv(rejects)
    before = model.read_bytes(), rejects.read_bytes()
    for call in (
        lambda: sqlscore.validate(model, loans, log_sql=model),
        lambda: sqlscore.validate(loans_card, loans, against=model, log_sql=model),
        lambda: sqlscore.monitor(model, loans, log_sql=model),
        lambda: sqlscore.fit(loans, "bad", rejects=rejects, log_sql=rejects),
    ):
        with pytest.raises(sqlscore.DataError, match="also an input"):
            call()
    assert (model.read_bytes(), rejects.read_bytes()) == before
