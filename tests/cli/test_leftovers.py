"""What a command keeps, what it needs of the temporary folder, and what it leaves there."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

resource = pytest.importorskip("resource")
COMMAND = [sys.executable, "-m", "sqlscore"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))


def test_every_earlier_model_can_be_had_back(run, loans_csv):
    Path("model.json").write_text("not a model")
    contents = {b"not a model"}
    for options in (["--max-bins", 3], ["--max-bins", 4], ["--max-bins", 3]):
        assert "earlier model.json is kept as model." in run("fit", loans_csv, "--target", "bad", *options).err
        contents.add(Path("model.json").read_bytes())
    assert {path.read_bytes() for path in Path().glob("model.*.json")} == contents
    assert "is kept" not in run("fit", loans_csv, "--target", "bad", "--max-bins", 3).err
    assert "is kept" not in run("fit", loans_csv, "--target", "bad", "-o", "model.json").err


def test_models_with_one_fingerprint_are_kept_apart(run, loans_card):
    loans_card.save("model.json")
    contents = set()
    for rate in (0.05, 0.050001, 0.050002, 0.050003):
        assert run("calibrate", "model.json", "--central-tendency", rate).status == 0
        contents.add(Path("calibrated.json").read_bytes())
    assert {path.read_bytes() for path in Path().glob("calibrated*.json")} == contents


def on_full_disk(size, *arguments):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return subprocess.run([*COMMAND, *map(str, arguments)], preexec_fn=limit, capture_output=True, text=True)


@pytest.mark.parametrize("size", [0, 4096])
def test_only_printing_scores_needs_scratch_space(run, loans_card, loans_csv, size):
    loans_card.save("model.json")
    assert on_full_disk(size, "export", "model.json", "--table", "t").returncode == 0
    assert on_full_disk(size, "monitor", "model.json", loans_csv).returncode == 0
    refused = on_full_disk(size, "score", "model.json", loans_csv)
    assert refused.returncode == 2 and "set TMPDIR" in refused.stderr and not refused.stdout
    assert not list(Path("tmp").glob("sqlscore-*"))
    assert run("score", "model.json", loans_csv).status == 0
    assert run("score", "model.json", loans_csv, "-o", "scores.csv").status == 0


@pytest.mark.parametrize(
    ("number", "inherited", "status"),
    [(signal.SIGHUP, signal.SIG_DFL, 130), (signal.SIGQUIT, signal.SIG_DFL, 130), (signal.SIGHUP, signal.SIG_IGN, 0)],
)
def test_a_signal_leaves_nothing_behind(loans_card, loans_csv, number, inherited, status):
    loans_card.save("model.json")
    os.mkfifo("rows.csv")  # a pipe is copied to the temporary folder, and holds the command until it closes
    command = [*COMMAND, "score", "model.json", "rows.csv", "-o", "scores.csv"]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(number, inherited)) as child:
        with Path("rows.csv").open("wb") as pipe:
            pipe.write(loans_csv.read_bytes())
            pipe.flush()
            while not list(Path("tmp").glob("sqlscore-*/*")):
                time.sleep(0.01)
            child.send_signal(number)
        assert child.wait(60) == status
    assert not [*Path("tmp").glob("sqlscore-*"), *Path().glob(".*")]
    assert Path("scores.csv").exists() == (status == 0)
