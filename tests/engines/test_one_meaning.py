"""One generated table, stored in every format, type and engine: a card fitted on one scores the others alike."""

from decimal import Decimal
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

import sqlscore
from tests.tables import bins_by_hand

ROWS = 600
OPTIONS = {"holdout": 0, "special": [-0.1], "force": ["ratio", "months", "owner", "city"]}
connected = pytest.mark.engines(but=["googlesql"])


def generated(seed):
    random = np.random.default_rng(seed)
    ratio, months, city = random.integers(0, 21, ROWS) / 20, random.integers(0, 90, ROWS), random.integers(0, 4, ROWS)
    owner = random.random(ROWS) < 0.4
    risk = -1.5 + 3 * ratio - 0.02 * months - owner + 0.5 * city
    ratio[random.random(ROWS) < 0.08], ratio[random.random(ROWS) < 0.08] = np.nan, -0.1
    cities = np.array(["Köln", "São Paulo", "Leeds", None])[city]
    bad = (random.random(ROWS) < 1 / (1 + np.exp(-risk))).astype(int)
    return pd.DataFrame(
        {"id": range(ROWS), "ratio": ratio, "months": months, "owner": owner, "city": cities, "bad": bad}
    )


def decimals(values, digits, scale):
    return pa.array([None if pd.isna(x) else Decimal(str(x)) for x in values], pa.decimal128(digits, scale))


def stored(rows, form):
    """The same values in other types and spellings."""
    cities = [None if pd.isna(city) else city for city in rows["city"]]
    changes = {
        "plain": {},
        "narrow": {
            "ratio": pa.array(rows["ratio"], from_pandas=True).cast(pa.float32()),
            "months": pa.array(rows["months"]).cast(pa.float32()),
            "owner": pa.array(rows["owner"].astype(int)),
            "city": pa.array([city or "N/A" for city in cities]),
        },
        "decimal": {
            "ratio": decimals(rows["ratio"], 38, 18),
            "months": decimals(rows["months"], 10, 2),
            "owner": pa.array(np.where(rows["owner"], "t", "f").tolist()),
            "city": pa.array([normalize("NFD", city or " null") for city in cities]),
        },
        "widened": {
            "ratio": pa.array(rows["ratio"].astype("float32").astype(float), from_pandas=True),
            "owner": pa.array(np.where(rows["owner"], "Yes", "No").tolist()),
        },
    }[form]
    return pa.table(
        {name: pa.array(rows[name], from_pandas=True) for name in rows} | {"city": pa.array(cities)} | changes
    )


FORMS = ("plain", "narrow", "decimal", "widened")


def files(table, folder):
    import polars

    pa.parquet.write_table(table, folder / "loans.parquet")
    frame = table.to_pandas()
    frame.to_csv(folder / "loans.csv", index=False)
    pd.read_csv(folder / "loans.csv", keep_default_na=False, na_values="").to_excel(folder / "loans.xlsx", index=False)
    # A workbook keeps too few digits for a widened 32-bit float to be known as one.
    ends = ("parquet", "csv", "csv" if -0.10000000149011612 in frame["ratio"].tolist() else "xlsx")
    return [table, frame, polars.from_arrow(table), *(folder / f"loans.{end}" for end in ends)]


def by_hand(card, rows):
    return np.sum(
        [[bin_.points for bin_ in bins_by_hand(variable, rows)] for variable in card.variables], axis=0
    ).tolist()


@pytest.mark.parametrize("seed", range(len(FORMS)))
def test_a_card_from_any_file_scores_every_other_alike(seed, tmp_path):
    rows = generated(seed)
    expected = by_hand(sqlscore.fit(rows, "bad", **OPTIONS), rows)
    for place, form in enumerate(FORMS):
        card = sqlscore.fit(files(stored(rows, FORMS[seed]), tmp_path)[(seed + place) % 6], "bad", **OPTIONS)
        for data in files(stored(rows, form), tmp_path):
            scored = sqlscore.score(card, data, keep=[])
            assert (scored["score"].tolist(), set(scored["flags"])) == (expected, {""}), (form, type(data))


@connected
@pytest.mark.parametrize("form", FORMS[1:])
def test_a_card_from_one_table_scores_another_alike_and_so_does_its_sql(warehouse, form):
    rows = generated(9)
    plain = sqlscore.fit(rows, "bad", **OPTIONS)
    table = warehouse.load_once(f"stored_{form}", stored(rows, form))
    other = warehouse.load_once("stored_plain", stored(rows, "plain"))
    fitted = sqlscore.fit(table, "bad", db=warehouse.db, **OPTIONS)
    for card, scored in ((plain, table), (fitted, other)):
        scores = sqlscore.score(card, scored, db=warehouse.db, keep=["id"]).sort_values("id")
        assert scores["score"].tolist() == by_hand(plain, rows)
        if card is plain or form != "narrow":  # PostgreSQL casts no boolean to the number that a flag was fitted as
            sql = sqlscore.export(card, dialect=warehouse.dialect, table=scored, as_="select", keep=["id"])
            assert [row["score"] for row in sorted(warehouse.query(sql), key=lambda row: row["id"])] == by_hand(
                plain, rows
            )


@pytest.mark.engines("postgres")
def test_money_is_a_number(warehouse):
    rows = generated(1)
    warehouse.load("in_money", stored(rows, "decimal"))
    warehouse.query("ALTER TABLE in_money ALTER ratio TYPE money")
    card = sqlscore.fit("in_money", "bad", db=warehouse.db, **OPTIONS)
    scores = sqlscore.score(card, "in_money", db=warehouse.db).sort_values("id")
    assert scores["score"].tolist() == by_hand(sqlscore.fit(rows, "bad", **OPTIONS), rows)


@connected
def test_the_cast_that_a_refusal_suggests_works(warehouse):
    rows = generated(2)
    card = sqlscore.fit(rows, "bad", holdout=0, only=["ratio"])
    texts = ["" if pd.isna(ratio) else str(ratio) for ratio in rows["ratio"]]
    table = warehouse.load("as_text", pa.table({"id": rows["id"], "ratio": texts}))
    with pytest.raises(sqlscore.DataError, match="Select it as") as refusal:
        sqlscore.score(card, table, db=warehouse.db)
    cast = str(refusal.value).partition("Select it as ")[2].removesuffix(".")
    scores = sqlscore.score(card, f"SELECT id, {cast} AS ratio FROM {table}", db=warehouse.db).sort_values("id")
    assert scores["score"].tolist() == by_hand(card, rows)


def test_a_code_too_long_for_32_bits_keeps_its_bin():
    rows = generated(3).assign(months=lambda rows: rows["months"].where(rows.index % 9 > 0, 99999999))
    narrow = rows.astype({"months": "float32"})
    cards = [sqlscore.fit(data, "bad", holdout=0, special=[99999999], force=["months"]) for data in (rows, narrow)]
    assert cards[0].fingerprint == cards[1].fingerprint
    assert sqlscore.score(cards[0], narrow)["score"].tolist() == by_hand(cards[0], rows)


def test_names_match_as_numbers_and_with_their_accents_stored_either_way():
    rows = generated(4).drop(columns="id").rename(columns={"months": "durée"})
    card = sqlscore.fit(rows, "bad", force=["durée"])
    assert sqlscore.score(card, rows.rename(columns=lambda name: normalize("NFD", name)))["score"].tolist() == by_hand(
        card, rows
    )
    numbered = rows.set_axis(range(5), axis=1)
    assert (
        sqlscore.fit(numbered, target=4, exclude=[2]).fingerprint
        == sqlscore.fit(numbered, "4", exclude=["2"]).fingerprint
    )


def test_letters_are_special_codes_with_a_bin_each(tmp_path, run):
    rows = generated(5)
    letters = np.where(rows["bad"] ^ (rows.index % 7 == 0), "A", "B")
    rows["months"] = np.where(rows.index % 4 == 0, letters, rows["months"].astype(str))
    rows.to_csv(data := tmp_path / "loans.csv", index=False)
    assert (
        run(
            "fit",
            data,
            "--target",
            "bad",
            "--special",
            "A",
            "--special",
            ".b",
            "--holdout",
            0,
            "-o",
            tmp_path / "m.json",
        ).status
        == 0
    )
    bins = sqlscore.show(tmp_path / "m.json").query("variable == 'months'").set_index("bin")
    assert bins.loc[["special: .A", "special: .B"], "count"].tolist() == [(rows["months"] == one).sum() for one in "AB"]
    scored = sqlscore.score(tmp_path / "m.json", data, points=True)
    assert set(scored.loc[rows["months"] == "A", "points_months"]) == {bins.loc["special: .A", "points"]}
    application = rows[rows["months"] == "B"].to_dict("records")[0]
    assert (
        sqlscore.score(tmp_path / "m.json", application, points=True)["points_months"]
        == bins.loc["special: .B", "points"]
    )
