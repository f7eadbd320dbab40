"""A card that optbinning or scorecardpy fitted scores, once imported, as that package itself does."""

import os
import subprocess
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

import sqlscore

PEERS = os.environ.get("SQLSCORE_PEERS")
pytestmark = pytest.mark.skipif(not PEERS, reason="SQLSCORE_PEERS names no Python with optbinning and scorecardpy")


@pytest.fixture(scope="session", params=["german", "loans"])
def folder(request, tmp_path_factory, loans_csv):
    """rows.csv, and what both packages make of it. german has awkward categories, and loans has gaps and a code."""
    if request.param == "german":
        rows = pd.read_csv(request.getfixturevalue("public_data") / "german.csv")
        rows["bad"] = (rows.pop("creditability") == "bad").astype(int)
    else:
        rows = pd.read_csv(loans_csv).drop(columns=["loan_id", "applied"])
    folder = tmp_path_factory.mktemp(request.param)
    rows.to_csv(folder / "rows.csv", index=False)
    command = [PEERS, Path(__file__).with_name("peers.py"), folder / "rows.csv", folder]
    subprocess.run(command, stdin=subprocess.DEVNULL, check=True, timeout=600)
    return folder


@pytest.fixture(params=["optbinning", "scorecardpy"])
def package(request):
    return request.param


@pytest.fixture
def card(folder, package):
    # optbinning's Special row does not say which codes it holds.
    return sqlscore.import_card(folder / f"{package}-card.csv", special=[-9] if package == "optbinning" else [])


@pytest.fixture
def expected(folder, package, card):
    """The package's scores. scorecardpy's points are whole, and each of optbinning's is rounded to four decimals."""
    rounding = len(card.variables) * 0.00005 if package == "optbinning" else 0
    return pytest.approx(pd.read_csv(folder / f"{package}-scores.csv")["score"].tolist(), rel=0, abs=rounding)


def test_every_row_of_the_file_scores_as_in_the_package(folder, card, expected):
    assert len(card.variables) >= 8
    assert sqlscore.score(card, folder / "rows.csv")["score"].tolist() == expected


@pytest.mark.engines("duckdb", "postgres")
def test_the_deployed_view_passes_verify_and_scores_as_the_package(warehouse, folder, package, card, expected):
    rows = pd.read_csv(folder / "rows.csv").reset_index(names="place")
    table = warehouse.load(f"{folder.name}_{package}", pa.Table.from_pandas(rows))
    warehouse.query(sqlscore.export(card, dialect=warehouse.dialect, table=table))
    proof = sqlscore.verify(card, table, db=warehouse.db, view=f"{table}_scored")
    assert (proof.ok, proof.notes) == (True, [])
    scored = warehouse.query(f"SELECT score FROM {table}_scored ORDER BY place")
    assert [float(row["score"]) for row in scored] == expected
