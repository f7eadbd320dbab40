import logging
import os
import signal
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import sqlscore
from sqlscore.cli import main

# A shell starts background jobs with Ctrl-C ignored, and the tests that press it would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def loans_csv():
    return ROOT / "examples" / "loans.csv"


@pytest.fixture
def loans(loans_csv):
    return pd.read_csv(loans_csv, parse_dates=["applied"])


@pytest.fixture(scope="session")
def loans_card(loans_csv):
    return sqlscore.fit(loans_csv, target="bad", special=[-9])


@pytest.fixture(scope="session")
def public_data():
    """The folder of public credit data, which the project may not ship."""
    if not os.environ.get("SQLSCORE_DATA"):
        pytest.skip("SQLSCORE_DATA names no folder of public data")
    return Path(os.environ["SQLSCORE_DATA"]).resolve()


@pytest.fixture(scope="session")
def manifest(public_data):
    return tomllib.loads((public_data / "manifest.toml").read_text(encoding="utf-8"))


@pytest.fixture
def run(capfd):
    """Run a command line in this process; gives its status, out and err."""

    def run(*arguments):
        capfd.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        return SimpleNamespace(status=ended.value.code, out=out, err=err)

    return run


@pytest.fixture(autouse=True)
def without_progress():
    """The command line turns progress messages on, which must not reach the tests that run after it."""
    logging.getLogger("sqlscore").setLevel(logging.NOTSET)
