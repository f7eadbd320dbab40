"""Each stated limit refuses in one line, in a process whose memory and processor time are capped."""

import subprocess
import sys

import duckdb
import pytest

resource = pytest.importorskip("resource")
MEMORY, SECONDS = 1_500_000_000, 60


def capped(*arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    command = [sys.executable, "-m", "sqlscore", *map(str, arguments)]
    done = subprocess.run(command, preexec_fn=cap, capture_output=True, text=True)
    return done.returncode, [line for line in done.stderr.splitlines() if not line.startswith("[")]


def test_too_many_columns(tmp_path):
    path = tmp_path / "wide.csv"
    path.write_text("\n".join(",".join(f"{first}{n}" for n in range(50_000)) for first in ("c", "1", "2")))
    status, [line] = capped("bin", path, "--target", "c0", "--threads", 2)
    assert status == 2 and "limit is 10,000" in line


def test_too_many_categories(tmp_path):
    path = tmp_path / "texts.parquet"
    duckdb.sql("SELECT md5(range::VARCHAR) AS note, range % 2 AS bad FROM range(1000000)").write_parquet(str(path))
    status, [line] = capped("bin", path, "--target", "bad", "--force", "note", "--threads", 2)
    assert status == 2 and "limit is 10,000" in line


@pytest.mark.parametrize("kind", ["model", "spec"])
def test_a_huge_model_or_spec(kind, tmp_path, loans_csv):
    path = tmp_path / "huge"
    with path.open("wb") as file:
        file.truncate(4 * MEMORY)
    status, [line] = capped("show", path) if kind == "model" else capped("bin", loans_csv, "--spec", path)
    assert status == 2 and f"limit of a {kind}" in line


def test_too_many_rows_to_resample(tmp_path):
    path = tmp_path / "long.parquet"
    columns = ", ".join(f"range % {n + 2} AS x{n}" for n in range(21))
    query = f"SELECT {columns}, (range % 97 = 0)::INT AS bad FROM range(3000000)"
    duckdb.sql(query).write_parquet(str(path))
    options = ["--resample", "fisher-under", "--holdout", 0, "--threads", 2, "-o", tmp_path / "model.json"]
    status, [line] = capped("fit", path, "--target", "bad", *options)
    assert status == 2 and "limit is 60,000,000 values" in line


def test_many_identifiers_fit_under_a_memory_limit(tmp_path):
    path, ids = tmp_path / "ids.parquet", ", ".join(f"md5('{n}' || range) AS id{n}" for n in range(10))
    duckdb.sql(
        f"SELECT {ids}, range % 7 AS x, range % 21 < 2 OR range % 10 = 0 AS bad FROM range(700000)"
    ).write_parquet(str(path))
    options = ["--memory-limit", "500MB", "--threads", 2, "-o", tmp_path / "model.json"]
    assert capped("fit", path, "--target", "bad", *options) == (0, [])
