import math

import numpy as np
import pandas as pd
import pytest

import sqlscore
from sqlscore.scoring.proof.probes import probe_rows
from sqlscore.warehouse.dialects import find_dialect
from tests.scoring.handmade import CURVED, HARD, card_of, grouped, numeric

NAN = float("nan")


def table(*bins, variable="x"):
    """One variable, whose bins score 10, 20, 30 and so on."""
    return pd.DataFrame({"variable": variable, "bin": bins, "points": range(10, 10 * len(bins) + 1, 10)})


def scores(card, values, name="x"):
    return sqlscore.score(card, pd.DataFrame({name: values}))["score"].tolist()


@pytest.mark.parametrize(
    "bins",
    [
        ("(-inf, 25.00)", "[25.00, 35.00)", "[35.00, inf)"),
        ("[-inf,25.0)", "[25.0,35.0)", "[35.0,inf)"),
        ("[-inf ~ 25)", "[25 ~ 35)", "[35 ~ inf)"),
        ("< 25", "25 - 34", "35+"),
        ("<=24", "25\u201334", "\u2265 35"),
        ("under 25", "25 to 34", "35 and over"),
        ("x < 25", "25 <= x < 35", "35 <= x"),
        ("<25", ">= 25 and < 35", ">=35"),
        ("low -< 25", "25 -< 35", "35 - high"),
        ("0 - 24.99", "25.00 - 34.99", "35.00 or more"),
    ],
    ids=lambda bins: bins[1],
)
def test_ranges_that_hold_their_lower_end_are_read_in_every_spelling(bins):
    card = sqlscore.import_card(table(*bins))
    assert scores(card, [1, 24, math.nextafter(25, 0), 25, 34, 34.995, 35, 1e9]) == [10, 10, 10, 20, 20, 20, 30, 30]


@pytest.mark.parametrize("bins", [("(-inf, 0]", "(0, 35]", "(35, inf]"), ("up to 0", "0 < x <= 35", "over 35")])
def test_a_range_closed_on_the_right_holds_its_upper_end_and_no_more(bins):
    card = sqlscore.import_card(table(*bins))
    assert scores(card, [0, 1e-200, 35, math.nextafter(35, 36)]) == [10, 20, 20, 30]
    assert sqlscore.verify(card, db="sqlite://").ok


def test_a_range_may_name_its_variable_and_group_its_thousands():
    card = sqlscore.import_card(table("Pay < 1,000", "1,000 <= Pay < 20,000", "Pay >= 20,000", variable="Pay"))
    assert scores(card, [999, 1000, 19999, 20000], "Pay") == [10, 20, 20, 30]


def test_bare_numbers_beside_ranges_are_ranges_and_any_others_are_codes():
    card = sqlscore.import_card(table("0", "1", "2-3", "4+", "-999", "Missing"))
    assert scores(card, [0, 1, 2, 3, 4, -999, NAN]) == [10, 20, 30, 30, 40, 50, 60]
    assert [one.values for one in card.variables[0].bins if one.kind == "special"] == [(-999,)]


def test_a_range_keeps_the_code_or_the_catch_all_that_shares_its_row():
    assert scores(sqlscore.import_card(table("< 5", "[5, 5] | -9", "> 5")), [4, 5, -9]) == [10, 20, 20]
    assert scores(sqlscore.import_card(table("< 5", "5+ | else")), [4, 5, NAN]) == [10, 20, 20]


def test_the_log_of_sql_never_replaces_the_table(tmp_path, loans):
    table("own", "rent", variable="home").to_csv(path := tmp_path / "card.csv")
    with pytest.raises(sqlscore.DataError, match="also an input"):
        sqlscore.import_card(path, data=loans, log_sql=path)


def test_what_no_row_covers_gets_the_lowest_points_and_is_noted():
    card = sqlscore.import_card(table("26-60", "18-25"))
    assert scores(card, [17, 18, 60, 61, NAN]) == [10, 20, 10, 10, 10]
    assert any("beyond the outermost" in note for note in card.notes)


@pytest.mark.parametrize(
    ("bins", "message"),
    [
        (("< 25", "[30, inf)"), r"row 2 .*gap between it and '< 25' in row 1"),
        (("< 25", "> 25"), "row 2 .*gap"),
        (("0-10", "12-20"), "row 2 .*gap"),
        (("<= 25", "25 - 34", "35+"), r"row 2 .*overlaps '<= 25' in row 1"),
        (("[0, 30)", "[20, 40)"), "row 2 .*overlaps"),
        (("1-5", "3", "6+"), "row 2 .*overlaps"),
        (("a | b", "b"), "row 2 .*overlaps"),
        (("missing", "< 1", ">= 1", "NULL"), "row 4 .*overlaps"),
        (("< 25", "about 30"), "row 2 .*no clear range"),
        (("18-25 years", "26+ years"), "row 1 .*no clear range"),
        (("< 5", "9 - 5"), "row 2 .*holds no value"),
        (("a", ""), "row 2 .*empty"),
        (("['a' 'b' ... 'z']",), "row 1 .*cut short"),
    ],
    ids=str,
)
def test_a_gap_an_overlap_or_an_unclear_range_is_an_error_that_names_its_row(bins, message):
    with pytest.raises(sqlscore.DataError, match=message):
        sqlscore.import_card(table(*bins))


def test_categories_that_look_like_ranges_can_be_declared_text():
    for given in (
        {"table": table("18-25", "26+").assign(type="text")},
        {"spec": {"columns": {"x": {"type": "category"}}}},
    ):
        assert scores(sqlscore.import_card(**{"table": table("18-25", "26+")} | given), ["26+"]) == [20]


def test_optbinning_spellings_are_read(tmp_path):
    frame = pd.DataFrame(
        [
            ("purpose", np.array(["car (new)", "it's"], dtype=object), 1.23456),
            ("purpose", pd.array(["0 <= ... < 200", "a, b"], dtype="string"), 2.5),
            ("purpose", pd.Categorical(["7"]), 3),
            ("purpose", "Special", 4),
            ("purpose", "Missing", 5),
            ("age", "(-inf, 8.50)", 100),
            ("age", "[8.50, inf)", 200),
            ("age", "Special", 300),
            ("age", "Missing", 400),
        ],
        columns=["Variable", "Bin", "Points"],
    )
    frame.to_csv(tmp_path / "card.csv")
    rows = pd.DataFrame({"purpose": ["it's", "a, b", "7", None], "age": [8, 8.5, -9, None]})
    for source in (frame, tmp_path / "card.csv"):
        card = sqlscore.import_card(source, special=[-9])
        assert sqlscore.score(card, rows)["score"].tolist() == [101.2346, 202.5, 303, 405]
        assert any("rounded to 4 decimals" in note for note in card.notes)
    assert sqlscore.score(sqlscore.import_card(frame, decimals=0), rows)["score"][0] == 101


def test_scorecardpy_spellings_are_read():
    card = {
        "basepoints": pd.DataFrame({"variable": ["basepoints"], "bin": [NAN], "points": [448.0]}),
        "job": table("none%,%... < 1 year", "a | b%,%missing", variable="job"),
        "age": table("24", "[-inf,26.0)%,%missing", "[26.0,inf)", variable="age"),
    }
    rows = pd.DataFrame({"job": ["none", "... < 1 year", "a | b", None], "age": [24, 25, None, 26]})
    assert sqlscore.score(sqlscore.import_card(card), rows)["score"].tolist() == [468, 478, 488, 498]


def test_a_workbook_with_merged_cells_and_a_catch_all_is_read(tmp_path):
    rows = [("home", "own", 30), (None, "rent", 12.5), (None, "Else", 20), ("loans", 0, 7), (None, "1+", 0)]
    pd.DataFrame(rows, columns=["Characteristic", "Attribute", "Score"]).to_excel(tmp_path / "card.xlsx", index=False)
    card = sqlscore.import_card(tmp_path / "card.xlsx")
    scored = sqlscore.score(card, pd.DataFrame({"home": ["rent", "boat"], "loans": [0, 3]}))
    assert scored["score"].tolist() == [19.5, 20]


FORMULAS = card_of(
    grouped("=name", {("=1+1", "'x"): 1, ("'=y",): 2, ("-a", "missing"): 3, ("[1, 2)", "a%,%b"): 4, ("NA",): 5}, 6),
    grouped("code", {("01",): 10, ("2",): 20, ("Special", "else", "a | b", "['c']"): 30}, None),
    numeric("n", [-5, 1e-7], [100, 200, 300], 400, special={-9: 500}),
)


@pytest.mark.parametrize("card", [HARD, FORMULAS, card_of(*CURVED.variables, decimals=2)])
def test_a_card_shown_as_csv_imports_back_to_the_same_scores(card, run, tmp_path):
    card.save(tmp_path / "model.json")
    (tmp_path / "card.csv").write_bytes(run("show", tmp_path / "model.json", "--format", "csv").out.encode())
    assert run("import", tmp_path / "card.csv", "-o", tmp_path / "back.json").status == 0
    rows = pd.DataFrame(probe_rows(card, find_dialect("duckdb")))
    expected = sqlscore.score(card, rows)[["score", "flags"]]
    for back in (tmp_path / "back.json", sqlscore.import_card(sqlscore.show(card))):
        pd.testing.assert_frame_equal(sqlscore.score(back, rows)[["score", "flags"]], expected)


def test_limits_on_the_score_are_kept():
    card = sqlscore.import_card(table("a", "b", "c").assign(min_score=15, max_score=25))
    assert scores(card, ["a", "b", "c"]) == [15, 20, 25]


def test_pd_and_rating_are_empty_until_a_scale_and_ratings_are_given():
    rows, points = pd.DataFrame({"x": ["a", "b"]}), table("a", "b").assign(points=[580, 600])
    assert sqlscore.score(sqlscore.import_card(points), rows)[["pd", "rating"]].isna().all(axis=None)
    for rule in ({"min_scores": [590]}, {"max_pds": [0.03]}):
        spec = {"scale": {"points": 600}, "ratings": {"names": ["pass", "fail"]} | rule}
        scored = sqlscore.score(sqlscore.import_card(points, spec=spec), rows)
        assert scored["pd"].tolist() == pytest.approx([1 / 26, 1 / 51])
        assert scored["rating"].tolist() == ["fail", "pass"]


def test_the_last_rating_never_starts_above_the_one_before_it():
    card = sqlscore.import_card(table("a", "b"), spec={"ratings": {"names": ["pass", "fail"], "min_scores": [0]}})
    assert sqlscore.show(card, "ratings")["min_score"].tolist() == [0, 0]


def test_ratings_by_pd_ask_for_the_scale():
    with pytest.raises(sqlscore.SpecError, match=r"\[scale\]"):
        sqlscore.import_card(table("a"), spec={"ratings": {"names": ["pass", "fail"], "max_pds": [0.1]}})


@pytest.mark.parametrize("target", ["bad", None])
def test_reference_data_gives_counts_ratings_and_reasons(loans_card, loans_csv, loans, target):
    card = sqlscore.import_card(sqlscore.show(loans_card), data=loans_csv, target=target)
    scored = sqlscore.score(card, loans, points=True, reasons=1)
    assert scored["score"].equals(sqlscore.score(loans_card, loans)["score"])
    for variable in card.variables:
        assert sum(one.count for one in variable.bins) == len(loans)
        assert sum(one.bads for one in variable.bins) == (loans["bad"].sum() if target else 0)
        assert variable.reference / 100 == pytest.approx(scored[f"points_{variable.name}"].mean(), abs=0.005)
    counted = sqlscore.show(card, "ratings").set_index("rating")["count"]
    assert counted.to_dict() == scored["rating"].value_counts().to_dict()


def test_a_faulty_file_is_one_line_that_names_its_line_and_leaves_no_model(run, tmp_path):
    (tmp_path / "card.csv").write_text("variable,bin,points\nage,< 25,10\nage,25+,many\n")
    result = run("import", tmp_path / "card.csv", "-o", tmp_path / "model.json")
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert "line 3" in result.err
    assert not (tmp_path / "model.json").exists()


def typed(tmp_path, text, **options):
    (tmp_path / "card.csv").write_text(text)
    return sqlscore.import_card(tmp_path / "card.csv", **options)


@pytest.mark.parametrize("row", ['x,"[0, 25),10', "x,[0, 25),10", "x,< 25"])
def test_a_broken_line_is_named_in_plain_words(tmp_path, row):
    with pytest.raises(sqlscore.DataError, match=r"^Line 3 of .*card\.csv"):
        typed(tmp_path, f"variable,bin,points\nx,missing,1\n{row}\nx,25+,20\n")


def test_a_dot_that_may_group_thousands_is_never_guessed(tmp_path):
    text = "variable;bin;points\nx;< 20.000;1,250\n;>= 20.000;2,5\n"
    with pytest.raises(sqlscore.DataError, match=r"line 2 .*--decimal"):
        typed(tmp_path, text)
    assert scores(typed(tmp_path, text, decimal=","), [19, 21, 20000]) == [1.25, 1.25, 2.5]
    assert scores(typed(tmp_path, text, decimal="."), [19, 21, 20000]) == [1.25, 2.5, 2.5]


def test_decimal_commas_are_read_in_ranges_and_left_in_categories():
    card = sqlscore.import_card(table("< 0,5", "[0,5; 2)", "[2,30)", "30 - 1.000,5", "> 1.000,5"), decimal=",")
    assert scores(card, [0.4, 0.5, 2, 1000.5, 1001]) == [10, 20, 30, 40, 50]
    assert scores(sqlscore.import_card(table("a", "b 1,5"), decimal=","), ["b 1,5"]) == [20]


@pytest.mark.parametrize(
    "bins", [("[0,1,000)", "[1,000,2,000)"), ("under 10k", "10k and above"), ("less than 1 year", "1 year or more")]
)
def test_ranges_that_cannot_be_read_do_not_pass_for_categories(bins):
    with pytest.raises(sqlscore.DataError, match="no clear range"):
        sqlscore.import_card(table(*bins))


def test_one_variable_in_two_cases_is_not_scored_twice():
    with pytest.raises(sqlscore.DataError, match=r"row 2.*only in case"):
        sqlscore.import_card(table("own", "rent", variable=["Home", "home"]))


@pytest.mark.parametrize(("label", "note"), [("Others", "write else"), ("Total", "a sum"), ("own, let", "each part")])
def test_a_category_that_may_mean_something_else_is_noted(label, note):
    assert any(note in one for one in sqlscore.import_card(table("rent", label)).notes)
