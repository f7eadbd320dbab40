"""Faults that users have met in other scorecard tools, each on a tiny table."""

import json
import math
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from sklearn.metrics import roc_auc_score

import sqlscore
from sqlscore.model.card import Calibration
from sqlscore.warehouse.dialects import dialect_names, find_dialect
from tests.tables import EXACT, counted, filled, fit_x, in_duckdb, in_sqlite, portfolio, variable, verdict

FACTOR = 20 / math.log(2)


def scores(card, *values, dtype=None):
    """The scorer's scores, once the exported SQL has agreed with them on two engines."""
    frame = pd.DataFrame({"x": pd.Series(values, dtype=dtype)})
    found = sqlscore.score(card, frame).score.tolist()
    assert in_duckdb(card, frame).score.tolist() == in_sqlite(card, frame).score.tolist() == found
    return found


def points_at(goods, bads):
    return pytest.approx(600 + FACTOR * math.log(goods / bads / 50), abs=0.5)


def test_missing_values_have_their_own_evidence():
    card = fit_x(counted((1, 100, 10), (None, 100, 30)))
    assert variable(card).bins[1].woe == pytest.approx(-0.539, abs=5e-4)
    assert scores(card, 1, None) == [points_at(90, 10), points_at(70, 30)]


def test_missing_values_are_not_filled_with_minus_one():
    card = fit_x(counted((-1, 100, 10), (5, 100, 20), (None, 100, 40)))
    assert scores(card, -1, 5, None) == [points_at(90, 10), points_at(80, 20), points_at(60, 40)]


def test_nan_is_missing_and_not_the_highest_number():
    import pyarrow as pa

    x = [1.0] * 100 + [2.0] * 100 + [None] * 50 + [math.nan] * 50
    card = fit_x(pa.table({"x": x, "bad": counted((1, 100, 10), (2, 100, 20), (3, 100, 40)).bad}))
    assert filled(card)[-1] == ("missing", 100, 40)
    table = "CREATE TABLE loans AS SELECT unnest(['NaN', NULL, 'inf', '-inf'])::DOUBLE AS x"
    assert in_duckdb(card, table).score.tolist() == [points_at(60, 40)] * 4


def test_a_row_of_nulls_has_one_score_everywhere():
    frame = portfolio()
    card = sqlscore.fit(frame, "bad")
    frame = frame.head(2).convert_dtypes()
    frame.loc[0] = None
    expected = sum(one.points[one.missing_index] for one in card.variables)
    assert {scorer(card, frame).score[0] for scorer in (sqlscore.score, in_duckdb, in_sqlite)} == {expected}


def test_a_special_code_has_its_own_evidence():
    card = fit_x(counted((1, 100, 10), (-999, 100, 30)), special=[-999])
    assert variable(card).bins[1].woe == pytest.approx(-0.539, abs=5e-4)
    assert scores(card, -999, -998) == [points_at(70, 30), points_at(90, 10)]


def test_a_special_code_inside_a_range_leaves_it():
    card = fit_x(counted((-1, 100, 10), (0, 100, 50), (1, 100, 10), (None, 100, 20)), special=[0])
    assert scores(card, -1, 0, 1, None) == [points_at(90, 10), points_at(50, 50), points_at(90, 10), points_at(80, 20)]


def test_a_special_code_that_training_lacked_is_neutral_and_flagged():
    card = fit_x(counted((1, 100, 10), (-9999, 100, 30)), special=[-9999, -8888])
    assert scores(card, -8888) == [points_at(160, 40)]
    assert sqlscore.score(card, pd.DataFrame({"x": [-8888, -9999]}))["flags"].tolist() == ["x", ""]


def test_a_column_of_only_special_codes_still_scores_other_values():
    card = fit_x(counted((1, 100, 10), (2, 100, 20), (3, 100, 30)), special=[1, 2, 3])
    assert [label for label, *_ in filled(card)] == ["special: 1", "special: 2", "special: 3"]
    assert scores(card, 4) == [points_at(240, 60)]


def test_a_value_on_a_cut_falls_in_the_upper_bin():
    card = fit_x(counted((0.719, 100, 10), (0.72, 200, 60), (0.721, 100, 30)), cuts=[0.72])
    assert filled(card) == [("(-inf, 0.72)", 100, 10), ("[0.72, inf)", 300, 90)]
    assert scores(card, 0.719, 0.72, 0.721) == [points_at(90, 10), points_at(210, 90), points_at(210, 90)]


def test_cuts_are_readable_and_applied_as_printed():
    card = fit_x(counted(*((tenths * 0.1, 200, 20 * tenths) for tenths in range(1, 10))))
    printed = [re.match(r"\[(.*),", label)[1] for label, *_ in filled(card)[1:]]
    assert len(printed) > 3 and all(len(cut) <= 4 for cut in printed)
    assert scores(card, *map(float, printed)) == variable(card).points[1:-1]


def test_values_beyond_training_take_the_end_bins():
    card = fit_x(counted(*((value, 20, value // 8) for value in range(1, 101))), max_bins=3)
    assert len(filled(card)) == 3
    assert scores(card, -1e9, 1e9) == [variable(card).points[0], variable(card).points[2]]


@pytest.mark.parametrize("recipe", ["accurate", "textbook"])
def test_the_largest_of_few_values_keeps_its_bin(recipe):
    card = fit_x(counted((0, 300, 30), (1, 300, 60), (2, 300, 120)), {"recipe": recipe})
    assert [bads for *_, bads in filled(card)] == [30, 60, 120]


def test_pooled_categories_count_toward_the_most_bins():
    card = fit_x(counted(("A", 300, 30), ("B", 300, 90), ("C", 300, 150), ("D", 7, 1), ("E", 6, 2)), max_bins=2)
    assert len(filled(card)) == 2 and sum(rows for _, rows, _ in filled(card)) == 913


def test_a_trend_that_leaves_one_bin_is_named_as_the_cause():
    frame = counted((1, 100, 10), (2, 100, 20), (3, 100, 40))
    with pytest.raises(sqlscore.DataError, match=r"x: one bin.*trend"):
        fit_x(frame, trend="descending")
    card = fit_x(frame.assign(other=np.arange(300) % 100 < 30), trend="descending")
    assert any("x: the demanded descending trend" in note for note in card.notes)


def test_manual_cuts_stay_and_an_empty_bin_is_flagged():
    card = fit_x(counted((1, 100, 10), (2, 100, 20), (4, 100, 40)), cuts=[2, 3, 5])
    assert variable(card).cuts == [2, 3, 5]
    assert any("no training row" in note and "[5, inf)" in note for note in card.notes)


def test_manual_cuts_overrule_the_trend_with_a_note():
    card = fit_x(counted((1, 100, 10), (2, 100, 30), (3, 100, 15)), cuts=[1.5, 2.5], trend="ascending")
    assert [bads for *_, bads in filled(card)] == [10, 30, 15]
    assert any("ascending trend" in note for note in card.notes)


def test_a_manual_group_of_one_class_stays_with_a_finite_woe():
    card = fit_x(counted(("A", 10, 0), ("B", 100, 20), ("C", 100, 30)), groups=[["A"], ["B", "C"]])
    assert filled(card) == [("A", 10, 0), ("B | C", 200, 50)]
    assert variable(card).bins[0].woe == pytest.approx(math.log((10.5 / 160) / (0.5 / 50)))


def test_an_unseen_category_is_neutral_and_flagged():
    card = fit_x(counted(("A", 100, 10), ("B", 100, 30)))
    assert scores(card, "C", "a") == [points_at(160, 40)] * 2
    assert in_duckdb(card, pd.DataFrame({"x": ["A", "C", None]}))["flags"].tolist() == ["", "x", "x"]


@pytest.mark.parametrize("levels", [("c:d", "c.d", "c d", "c,d"), ("it's", "a\\b", "a | b", "missing")])
def test_punctuation_keeps_levels_apart_through_saving_and_export(levels, tmp_path):
    fit_x(counted(*zip(levels, [200] * 4, [20, 60, 100, 140], strict=True))).save(tmp_path / "m.json")
    assert scores(tmp_path / "m.json", *levels) == [points_at(200 - bads, bads) for bads in (20, 60, 100, 140)]


def test_a_boolean_with_gaps_has_three_bins():
    card = fit_x(counted((True, 100, 10), (False, 100, 30), (None, 100, 20), dtype="boolean"))
    assert filled(card) == [("true", 100, 10), ("false", 100, 30), ("missing", 100, 20)]
    assert scores(card, True, False, None, dtype="boolean") == [points_at(90, 10), points_at(70, 30), points_at(80, 20)]


def test_numbers_as_text_never_become_categories_unannounced():
    frame = counted(*((str(value), 4, value // 170) for value in range(1, 501)))
    card = fit_x(frame.assign(other=np.arange(2000) % 4 < 2))
    converted = verdict(card, "x").kept and variable(card).kind == "number" and any("x" in n for n in card.notes)
    assert converted or "as text" in verdict(card, "x").reason


def test_woe_and_iv_follow_the_textbook_formula():
    table = sqlscore.bin(counted(("A", 100, 10), ("B", 100, 30)), "bad")
    assert table.woe.tolist() == pytest.approx([0.811, -0.539], abs=5e-4)
    assert table.iv.sum() == pytest.approx(0.422, abs=5e-4)


def test_the_smoothed_woe_shown_is_the_one_that_the_regression_used():
    card = fit_x(counted(("A", 20, 1), ("B", 200, 50)), {"shrinkage": 30}, groups=[["A"], ["B"]])
    woe, (intercept, slope) = sqlscore.show(card).woe[:2], sqlscore.show(card, "variables").coefficient
    assert 0 < woe[0] < math.log((19 / 169) / (1 / 51)) - 0.5
    assert (intercept + slope * woe).tolist() == pytest.approx([math.log(1 / 19), math.log(50 / 150)])


def test_a_bin_of_only_bads_has_a_finite_risky_woe():
    row = sqlscore.bin(counted((1, 100, 10), (2, 100, 20), (None, 20, 20)), "bad").iloc[-1]
    assert (row.bin, row.bad_rate) == ("missing", 1)
    assert row.woe == pytest.approx(math.log((0.5 / 170) / (20.5 / 50)))


def test_neither_row_order_nor_the_targets_type_changes_the_card():
    frame = portfolio()
    forms = [frame.sort_values("bad", ascending=rising) for rising in (True, False)]
    forms += [frame.astype({"bad": kind}) for kind in ("Int64", bool, float, str)]
    assert len({sqlscore.fit(one, "bad", holdout=0).fingerprint for one in forms}) == 1


@pytest.mark.parametrize("weight", [0.001, 1000])
@pytest.mark.parametrize("recipe", ["accurate", "textbook"])
def test_the_scale_of_weights_changes_nothing(weight, recipe):
    frame, options = portfolio(), {"min_share": 0.05, "recipe": recipe}
    plain = sqlscore.fit(frame, "bad", **options)
    weighted = sqlscore.fit(frame.assign(w=weight), "bad", weight="w", **options)
    assert weighted.fingerprint == plain.fingerprint
    assert sqlscore.show(weighted).woe.tolist() == pytest.approx(sqlscore.show(plain).woe.tolist())


def test_weights_on_missing_and_special_rows_equal_repeating_them():
    frame = counted((1, 100, 10), (2, 100, 20), (-999, 50, 20), (None, 40, 25))
    twice, options = ~(frame.x > 0), {"columns": {"x": {"cuts": [2], "special": [-999]}}}
    weighted = sqlscore.bin(frame.assign(w=1 + twice), "bad", weight="w", **options)
    repeated = sqlscore.bin(pd.concat([frame, frame[twice]]), "bad", **options)
    pd.testing.assert_frame_equal(weighted.drop(columns="rows"), repeated)


def test_the_least_share_limits_weight_and_rows_are_shown_beside_it():
    frame = counted((1, 9970, 40), (2, 30, 10))
    table = sqlscore.bin(frame.assign(w=np.where(frame.bad, 199, 1)), "bad", weight="w", min_share=0.05)
    assert (table.rows.tolist(), table["count"].tolist()) == ([9970, 30], [17890, 2010])


def test_a_wrong_sign_is_dropped_or_if_forced_flagged():
    random = np.random.default_rng(0)
    cause = random.normal(size=4000)
    echo = 0.7 * cause + 0.7 * random.normal(size=4000)
    frame = pd.DataFrame({"cause": cause, "echo": echo, "bad": random.logistic(size=4000) < 2 * cause - 0.7 * echo - 1})
    assert verdict(sqlscore.fit(frame, "bad"), "echo").reason.startswith("wrong sign")
    assert any("echo is forced in with the wrong sign" in n for n in sqlscore.fit(frame, "bad", force="echo").notes)


@pytest.mark.parametrize("method", ["woe", "logit", "fisher"])
def test_score_and_pd_rank_rows_in_exactly_opposite_orders(method):
    frame = portfolio()
    card = sqlscore.fit(frame, "bad", special=[-9], method=method, holdout=0)
    scored = sqlscore.score(card, frame)
    assert scored.score.rank().equals(scored.pd.rank(ascending=False))
    assert card.samples["train"].auc == pytest.approx(roc_auc_score(frame.bad, scored.pd))


def test_a_fit_that_keeps_nothing_says_why():
    with pytest.raises(sqlscore.DataError, match=r"No variable passed.*IV 0\.\d+ is under 5"):
        sqlscore.fit(portfolio(), "bad", min_iv=5)


def test_a_scale_survives_saving_and_a_new_process(tmp_path):
    frame = counted(("A", 102, 2), ("B", 104, 4))
    card = fit_x(frame, {"scale": {"points": 1000, "odds": 50, "pdo": 10}}, groups=[["A"], ["B"]])
    card.save(tmp_path / "m.json")
    (tmp_path / "new.csv").write_text("x\nA\nB\n")
    command = [sys.executable, "-m", "sqlscore", "score", "m.json", "new.csv", "-o", "out.csv"]
    subprocess.run(command, cwd=tmp_path, check=True)
    scored = pd.read_csv(tmp_path / "out.csv")
    assert (scored.score.tolist(), scored.pd.tolist()) == ([1000, 990], pytest.approx([1 / 51, 1 / 26]))


def test_the_whole_card_survives_saving(tmp_path):
    columns = {"use": {"groups": [["car"], ["it's", "a\\b", "c,d"]]}, "age": {"cuts": [30, 50], "special": [-9]}}
    card = sqlscore.fit(portfolio(), "bad", columns=columns, force=list(columns), **EXACT)
    card.save(tmp_path / "m.json")
    assert sqlscore.load(tmp_path / "m.json") == card
    assert sqlscore.export(tmp_path / "m.json", table="loans") == sqlscore.export(card, table="loans")
    assert json.loads((tmp_path / "m.json").read_text(encoding="utf-8"))["format"] == 2


@pytest.mark.parametrize("name", dialect_names())
def test_every_dialect_takes_the_natural_logarithm(name):
    assert re.fullmatch(r"(?i)ln\(100\)" if name != "tsql" else r"LOG\(100\)", find_dialect(name).spell("ln", 100))


def test_a_coefficient_keeps_all_its_digits_in_sql():
    card = fit_x(counted(("A", 100, 10), ("B", 100, 30)))
    card = replace(card, calibration=Calibration(intercept=1.123456789, slope=-0.001123456789))
    expected = 1 / (1 + math.exp(0.001123456789 * variable(card).points[0] - 1.123456789))
    for scorer in (in_duckdb, in_sqlite):
        assert scorer(card, pd.DataFrame({"x": ["A"]})).pd[0] == pytest.approx(expected, rel=1e-14)


def test_two_decimals_come_from_integers_and_need_no_rounding_of_a_double():
    card = sqlscore.fit(portfolio(), "bad", method="logit")
    assert "ROUND" not in sqlscore.export(card, dialect="postgres", table="loans")
    found = in_duckdb(card, portfolio()).score
    assert found.equals(found.round(2)) and not found.equals(found.round(1))
