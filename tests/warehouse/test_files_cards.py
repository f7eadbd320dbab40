"""The format of the data changes neither a card nor its scores."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import sqlscore
from tests.warehouse.test_files_reading import written
from tests.warehouse.test_files_typed import PUBLIC, SAS_READING, needs_public

TOWNS = ["Köln", "Bern", "Graz", "Lyon", "Pisa", "Gent", "Brno", "Oslo"]


def points(card):
    return {one.name: [(cell.label, cell.rows, cell.points) for cell in one.bins] for one in card.variables}


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"x": random.normal(50, 20, 900).round(2), "town": random.choice(TOWNS, 900)})
    frame["bad"] = (random.logistic(size=900) > (frame["x"] - 30) / 15 - 2 * (frame["town"] == "Bern")).astype(int)
    frame.loc[::9, "x"] = np.nan
    return frame


@pytest.fixture(scope="module")
def card(loans):
    card = sqlscore.fit(loans, target="bad")
    assert set(points(card)) == {"x", "town"}
    return card


def test_every_format_gives_the_same_card_and_scores(loans, card, tmp_path):
    loans.to_csv(tmp_path / "german.csv.gz", index=False, sep=";", decimal=",", encoding="cp1252", na_rep="NULL")
    loans.to_excel(tmp_path / "loans.xlsx", index=False, startrow=2, startcol=1)
    for number, part in enumerate((loans[:250], loans[250:])):
        part.to_parquet(tmp_path / f"{number}.parquet", index=False)
        part.to_csv(tmp_path / f"{number}.csv", index=False)
    files = [str(tmp_path / name) for name in ("german.csv.gz", "loans.xlsx", "*.parquet", "*.csv")]
    expected = sqlscore.score(card, loans)["score"].tolist()
    for data in (*files, pl.from_pandas(loans)):
        assert points(sqlscore.fit(data, target="bad")) == points(card)
        assert sqlscore.score(card, data)["score"].tolist() == expected


def test_a_saved_card_reads_a_file_as_its_fit_did(loans, tmp_path):
    whole = loans.dropna().assign(x=lambda frame: (frame["x"] * 1000).round().astype(int))
    path = tmp_path / "loans.tsv"
    whole.assign(x=[f"{x:,}".replace(",", ".") for x in whole["x"]]).to_csv(path, sep="\t", index=False)
    sqlscore.fit(path, target="bad", decimal=",").save(tmp_path / "model.json")
    card = sqlscore.load(tmp_path / "model.json")
    assert sqlscore.score(card, path)["score"].tolist() == sqlscore.score(card, whole)["score"].tolist()


def test_a_card_of_fractions_scores_one_row_with_a_percent_sign(loans, tmp_path):
    card = sqlscore.fit(loans.assign(x=loans["x"] / 100), target="bad", percent="fraction")
    as_fraction, as_number = sqlscore.score(card, pd.DataFrame({"x": [0.05, 5], "town": "Bern"}))["score"]
    for data in (written(tmp_path, "x,town\n5%,Bern\n"), pd.DataFrame({"x": ["5%"], "town": "Bern"})):
        assert sqlscore.score(card, data)["score"].item() == as_fraction != as_number


def test_columns_pass_through_scoring_as_they_were_written(card, tmp_path):
    lines = ["zip,x,town,note", "01000,83.70%,NA,1e3", '00750,n/a,Bern,"a,b"', ",oops, Köln ,TRUE"]
    sqlscore.score(card, written(tmp_path, "\n".join(lines)), output=tmp_path / "out.csv")
    scored = (tmp_path / "out.csv").read_text(encoding="utf-8").splitlines()
    assert [out[: len(line) + 1] for line, out in zip(lines, scored, strict=True)] == [f"{line}," for line in lines]


def test_rows_keep_their_order_when_threads_share_them(loans, card, tmp_path):
    many = pd.concat([loans] * 500, ignore_index=True).reset_index(names="row")
    expected = np.tile(sqlscore.score(card, loans)["score"], 500)
    assert np.array_equal(sqlscore.score(card, many, threads=4)["score"], expected)
    pl.from_pandas(many).write_csv(tmp_path / "many.csv")
    sqlscore.score(card, tmp_path / "many.csv", output=tmp_path / "out.csv", threads=4)
    scored = pl.read_csv(tmp_path / "out.csv")
    assert np.array_equal(scored["row"], many["row"])
    assert np.array_equal(scored["score"], expected)


@needs_public
def test_sas_and_csv_give_the_same_card():
    sas = sqlscore.fit(PUBLIC / "hmeq.sas7bdat", target="BAD", **SAS_READING)
    assert points(sas) == points(sqlscore.fit(PUBLIC / "hmeq.csv", target="BAD"))
