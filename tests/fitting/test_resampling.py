import sqlite3
import tomllib

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import sqlscore
from sqlscore.fitting.binning.search import binned
from sqlscore.fitting.binning.woe import bin_counts
from sqlscore.fitting.histograms.profile import profile
from sqlscore.fitting.resampling import FAMILIES, rebalanced, transfer
from sqlscore.fitting.sampling.opening import open_sample
from sqlscore.model.spec import ENSEMBLES
from sqlscore.samples.bin_counts import count_bins

EVERY = [*FAMILIES, *ENSEMBLES]
SMOTES = ["smote", "borderline-1", "borderline-2", "mwmote"]


def resampled(frame, name, **options):
    """The rows that a resampler makes or draws, as a frame with each row's weight, and its notes."""
    with open_sample(frame, None, {"target": "bad", "resample": name, "leak_auc": 1, **options}) as (sample, spec):
        real = profile([sample], spec)
        new = rebalanced(real, spec)
        rows = transfer.fetch(real, "test", 1, 0, samples=new.samples[-1:])
    made = pd.DataFrame(rows.values | {"bad": rows.bad, "weight": rows.weight})
    for column in (column for column, plan in real.plans.items() if plan.categorical):
        made[column] = np.array([*real.histograms[column].levels, None], dtype=object)[made[column]]
    return made, " ".join(map(str, new.decisions.findings))


def table(bads, goods, repeat=20):
    parts = [pd.DataFrame(bads).assign(bad=1), *[pd.DataFrame(goods).assign(bad=0)] * repeat]
    return pd.concat(parts, ignore_index=True)


@pytest.fixture
def mixed():
    random, size = np.random.default_rng(3), 900
    frame = pd.DataFrame(
        {
            "key": np.arange(size),
            "amount": random.normal(size=size).round(3),
            "count": random.poisson(2, size),
            "kind": random.choice(["it's", "b", "c", None], size),
            "flag": random.random(size) < 0.4,
            "w": random.choice([0, 0.5, 1, 3], size),
        }
    )
    risk = frame["amount"] + 0.5 * frame["count"] + (frame["kind"] == "b") + frame["flag"] - 4
    frame["bad"] = (random.logistic(size=size) < risk) * 1
    frame.loc[::9, "amount"], frame.loc[::13, "count"] = np.nan, -9
    return frame


@pytest.mark.parametrize("name", FAMILIES)
def test_the_wanted_ratio_is_reached(loans, name):
    made, _ = resampled(loans, name, ratio=2)
    goods, bads = made.groupby("bad")["weight"].sum().reindex([False, True], fill_value=0)
    real_goods, real_bads = loans["bad"].value_counts()[[0, 1]]
    if name in SMOTES:
        assert (goods, bads + real_bads) == (0, pytest.approx(real_goods / 2, abs=1))
    else:
        assert goods / bads == pytest.approx(2, rel=0.01)
        kept = {"over": (goods, real_goods), "both": (goods + bads, len(loans))}.get(name, (bads, real_bads))
        assert kept[0] == pytest.approx(kept[1], rel=0.005)


@pytest.mark.parametrize("name", EVERY)
def test_counts_and_pd_are_those_of_real_rows(mixed, name, tmp_path):
    card = sqlscore.fit(mixed, "bad", resample=name, weight="w", special=[-9], id="key", holdout=0)
    card.save(tmp_path / "model.json")
    scored = sqlscore.score(sqlscore.load(tmp_path / "model.json"), mixed)
    bads = mixed["w"] @ mixed["bad"]
    assert mixed["w"] @ scored["pd"] == pytest.approx(bads, rel=1e-4)
    for variable in card.variables:
        assert sum(one.rows for one in variable.bins) == len(mixed)
        assert sum(one.bads for one in variable.bins) == pytest.approx(bads)


@pytest.mark.parametrize("name", SMOTES)
@pytest.mark.parametrize(
    "columns",
    [
        {},
        {"amount": {"cuts": [-0.5, 0.9001, 0.9002, 2.5], "missing": "nearest"}, "count": {"type": "category"}},
        {"kind": {"groups": [["b"], ["it's"]], "closed": True}, "count": {"special": [[-9, 3]], "missing": 3}},
    ],
)
def test_the_histograms_of_real_and_new_rows_add_up_to_their_counts_in_each_bin(mixed, name, columns, tmp_path):
    frame = mixed.assign(coded=np.where(mixed["count"] > 2, -9, np.nan), written=mixed["amount"].astype(object))
    frame.loc[frame.index[frame["bad"] == 1][:9], "written"] = "unknown"
    frame.to_csv(tmp_path / "a.csv", index=False)
    options = {"target": "bad", "resample": name, "weight": "w", "special": [-9], "min_gain": 0}
    with open_sample(tmp_path / "a.csv", {"columns": columns}, options) as (sample, spec):
        new = rebalanced(profile([sample], spec), spec)
        variables = binned(new, spec)
        real, made = (count_bins(one, variables) for one in new.samples)
    assert [one.name for one in variables] == ["amount", "count", "kind", "flag", "coded", "written"]
    for variable, of_real, of_made in zip(variables, real, made, strict=True):
        assert bin_counts(variable) == pytest.approx(of_real + of_made)


def test_the_draw_within_one_id_does_not_depend_on_the_types_of_its_columns(mixed, tmp_path):
    frame = mixed.assign(key=mixed["key"] // 3)
    frame.to_csv(tmp_path / "a.csv", index=False)
    forms = frame, frame.astype({"count": float}), tmp_path / "a.csv"
    assert len({sqlscore.fit(one, "bad", resample="under", id="key").fingerprint for one in forms}) == 1


@pytest.mark.parametrize("name", EVERY)
def test_row_order_and_threads_change_nothing(mixed, name):
    frame = mixed.drop(columns="key")
    first = sqlscore.fit(frame, "bad", resample=name, holdout=0, threads=1)
    second = sqlscore.fit(frame.sample(frac=1, random_state=1), "bad", resample=name, holdout=0, threads=3)
    assert first.fingerprint == second.fingerprint


@pytest.mark.parametrize("name", ["under", "smote", "easy-ensemble"])
def test_the_seed_changes_the_draw(mixed, name):
    assert len({sqlscore.fit(mixed, "bad", resample=name, holdout=0, seed=seed).fingerprint for seed in (1, 2)}) == 2


@pytest.mark.parametrize("name", ["both", "fisher-under", "borderline-2", "smoteboost", "balance-cascade"])
def test_held_out_rows_have_no_part_in_the_fit(mixed, name):
    frame = mixed.assign(held=mixed["key"] % 3 == 0)
    changed = frame.assign(bad=frame["bad"] ^ frame["held"], amount=frame["amount"] + 5 * frame["held"])
    first, second = (sqlscore.fit(one, "bad", resample=name, holdout_column="held") for one in (frame, changed))
    assert (first.fingerprint, first.calibration) == (second.fingerprint, second.calibration)


@pytest.mark.parametrize("name", EVERY)
def test_a_warehouse_gives_the_same_card_and_rows_leave_only_with_notice(mixed, name, caplog):
    frame, connection = mixed.astype({"flag": int}), sqlite3.connect(":memory:")
    frame.to_sql("loans", connection, index=False)
    options = {"resample": name, "id": "key", "special": [-9], "exclude": ["w"]}
    card = sqlscore.fit("loans", "bad", db=connection, **options)
    assert ("fetches" in caplog.text) == (name in (*SMOTES, "fisher-under", "smoteboost"))
    assert ("bad rows" in caplog.text) == (name == "smote")
    assert card.fingerprint == sqlscore.fit(frame, "bad", **options).fingerprint


@pytest.mark.parametrize("name", ["under", "smote"])
def test_a_callers_duckdb_is_left_as_it_was(mixed, name):
    connection = duckdb.connect()
    connection.from_df(mixed).create("loans")
    sqlscore.fit("loans", "bad", db=connection, resample=name, holdout=0)
    assert connection.sql("SHOW TABLES").fetchall() == [("loans",)]


@pytest.mark.parametrize("name", EVERY)
@pytest.mark.parametrize("bads", [1, 3])
def test_a_handful_of_bads_is_enough(name, bads):
    frame = table({"x": [29.9, 45.5, 20.5][:bads]}, {"x": np.arange(40) + 0.25}, repeat=30)
    spec = {"columns": {"x": {"cuts": [30], "force": True}}}
    card = sqlscore.fit(frame, "bad", resample=name, ratio=20, holdout=0, spec=spec)
    assert sqlscore.score(card, frame)["pd"].sum() == pytest.approx(bads, rel=1e-3)


@pytest.mark.parametrize("name", ["under", "smote", "smoteboost"])
def test_nothing_is_resampled_where_bads_are_the_majority(mixed, name):
    card = sqlscore.fit(mixed, "bad", bad=[0], resample=name)
    assert card.variables == sqlscore.fit(mixed, "bad", bad=[0]).variables
    assert "Nothing was resampled" in " ".join(card.notes)


def test_identical_rows_are_drawn_independently():
    made, _ = resampled(table({"x": ["a"] * 200}, {"x": ["a", "b"]}, repeat=1000), "under")
    assert made[~made["bad"]]["x"].value_counts().between(75, 125).all()


def test_rows_of_one_id_are_drawn_independently(loans):
    made, _ = resampled(loans.assign(loan_id=loans.index % 5), "under", id="loan_id")
    assert made["bad"].mean() == pytest.approx(0.5, abs=0.01)


def test_fisher_under_by_hand():
    # y has the same mean in both classes and so counts for nothing, though by y the other goods are nearer.
    frame = table({"x": [0.5, 1.5], "y": [-1, 1]}, {"x": [1, 3, 4, 5], "y": [90, -90, -1, 1]}, repeat=1)
    made, _ = resampled(frame, "fisher-under")
    assert sorted(made["x"]) == [0.5, 1, 1.5, 3]


def test_new_rows_lie_between_a_bad_and_its_nearest():
    frame = table({"x": [0.5, 1.5, 8.5, 9.5], "y": [1.1, 3.1, 17.1, 19.1]}, {"x": [2, 5], "y": [7, 3]}, repeat=99)
    made, _ = resampled(frame, "smote", neighbours=1)
    assert made["y"].to_numpy() == pytest.approx(2 * made["x"] + 0.1)
    assert (made["x"].between(0.5, 1.5) | made["x"].between(8.5, 9.5)).all()
    assert made["x"].nunique() == len(made)


def test_too_few_bads_use_fewer_neighbours_with_a_notice():
    _, notes = resampled(table({"x": [1, 2, 3]}, {"x": [4, 5]}), "smote")
    assert "With 3 bads, smote used 2 neighbours, not 5" in notes


def test_whole_numbers_stay_whole():
    made, _ = resampled(table({"x": [3, 4, 3, 4]}, {"x": [1, 2]}), "smote")
    assert set(made["x"]) == {3, 4}


@pytest.mark.parametrize("name", ["smote", "borderline-1", "mwmote"])
def test_bads_with_no_spread_give_their_like(name):
    made, _ = resampled(table({"x": [1] * 6, "c": "C"}, {"x": [2, 3], "c": ["A", "B"]}), name)
    assert set(zip(made["x"], made["c"], strict=True)) == {(1, "C")}


def test_categories_alone_take_the_vote():
    made, _ = resampled(table({"c": list("AAAABC")}, {"c": list("ABC")}), "smote")
    assert set(made["c"]) == {"A"}


def test_a_small_sample_of_new_rows_keeps_its_many_categories():
    names = [f"c{number}" for number in range(30)]
    frame = table({"c": names * 6}, {"c": names}, repeat=7)
    with open_sample(frame, None, {"target": "bad", "resample": "smote"}) as (sample, spec):
        assert set(rebalanced(profile([sample], spec), spec).histograms["c"].levels) == set(names)


def test_missing_values_and_special_codes_are_never_interpolated():
    made, _ = resampled(table({"x": [1.5, 2, None, 4, 5, 6, -9]}, {"x": [0, 7]}), "smote", special=[-9])
    assert (made["x"].isna() | made["x"].eq(-9) | made["x"].between(1.5, 6)).all()
    assert made["x"].isna().any()
    assert made["x"].eq(-9).any()


def test_a_step_too_long_for_a_double_stays_at_its_seed():
    made, _ = resampled(table({"x": [-9.5e307, 9.5e307]}, {"x": [0, 1]}), "smote")
    assert set(made["x"]) == {-9.5e307, 9.5e307}


def test_a_new_value_is_never_a_special_code_by_accident():
    made, _ = resampled(table({"x": [95, 97]}, {"x": [0, 99]}), "smote", special=[96])
    assert set(made["x"]) == {95, 97}


@pytest.mark.parametrize(("name", "low", "high"), [("borderline-1", 20.0, 20.3), ("borderline-2", 19.9, 20.4)])
def test_only_bads_on_the_border_seed_new_rows(name, low, high):
    safe, border, noise = [0, 0.1, 0.2], [20, 20.3], [60]
    frame = table({"x": safe + border + noise}, {"x": [19.8, 20.5, *np.linspace(59, 61, 80)]}, repeat=1)
    made, _ = resampled(frame, name, neighbours=2, ratio=0.2)
    near = made["x"][made["x"] > 19.5]
    assert made["x"].max() <= high
    assert made["x"].min() >= 0.2
    assert (near.max() > 20.3) == (name == "borderline-2")
    assert near.between(low, high).mean() > 0.9


@pytest.mark.parametrize("name", ["borderline-1", "borderline-2"])
def test_a_heavier_bad_seeds_more_rows(name):
    bads, goods = np.add.outer([20, 40], [0.1, 0.3, 2]).ravel(), np.add.outer([20, 40], [-0.2, 0.6, 1.9, 2.1]).ravel()
    frame = table({"x": bads, "w": [1, 1, 1, 3, 3, 3]}, {"x": [*goods, *[0, 60] * 2000], "w": 1}, repeat=1)
    made, notes = resampled(frame, name, neighbours=2, weight="w")
    assert "no bad is on the border" not in notes
    assert np.average(made["x"] > 30.2, weights=made["weight"]) == pytest.approx(0.75, abs=0.04)


def test_too_many_rows_are_refused_before_any_is_fetched(loans, monkeypatch):
    monkeypatch.setattr(transfer, "MAX_VALUES", 10_000)
    with pytest.raises(sqlscore.DataError, match="limit is 10,000 values"):
        sqlscore.fit(loans, "bad", resample="fisher-under")


@pytest.mark.parametrize("name", ENSEMBLES)
def test_an_ensemble_is_one_card_within_the_cap_with_no_p_values(loans, name):
    card = sqlscore.fit(loans, "bad", resample=name, special=[-9], max_variables=4, force=["home"])
    assert len(card.variables) <= 4
    assert "home" in [variable.name for variable in card.variables]
    assert sqlscore.show(card, "variables")["p_value"].isna().all()
    assert card.samples["hold-out"].auc > 0.7


@pytest.mark.parametrize("name", ["both", "mwmote", "balance-cascade"])
def test_inferred_rejects_are_resampled_too(loans, name):
    accepts, rejects = loans[:2000], loans[2000:2600].drop(columns="bad")
    assert sqlscore.fit(accepts, "bad", rejects=rejects, resample=name).samples["hold-out"].auc > 0.65


@pytest.mark.parametrize("name", ["over", "under", "smote"])
def test_mean_held_out_pd_on_public_data_is_the_bad_rate(public_data, name):
    card = sqlscore.fit(public_data / "gmsc.csv", "SeriousDlqin2yrs", exclude=[""], resample=name)
    counts = card.samples["hold-out"].counts
    expected = np.add(counts.goods, counts.bads) @ [card.calibration.pd(total) for total in counts.totals]
    assert expected == pytest.approx(sum(counts.bads), rel=0.1)


@pytest.mark.parametrize("name", ["under", "fisher-under"])
def test_undersampling_keeps_more_goods_where_it_would_leave_no_variable(name):
    frame = table({"x": [36.5, 37.5, 38.5, 39.5, 38.75, 30.5]}, {"x": np.arange(40) + 0.25}, repeat=30)
    options = {"resample": name, "holdout": 0, "leak_auc": 1, "max_p": 0.05}  # x all but parts the classes
    card = sqlscore.fit(frame, "bad", **options)
    assert f"ratio was raised to {card.spec.ratio:g}" in " ".join(card.notes) and card.spec.ratio > 1
    spec = tomllib.loads(sqlscore.init(frame, "bad", **options))
    assert sqlscore.fit(frame, spec=spec).fingerprint == card.fingerprint


@pytest.mark.parametrize("name", FAMILIES)
def test_resampling_hides_no_leak(loans, name):
    arrears = (2.8 * loans["bad"] + np.random.default_rng(0).normal(size=len(loans))).round(2)
    plain, card = (sqlscore.fit(loans.assign(arrears=arrears), "bad", resample=one) for one in ("none", name))
    assert card.screening[-1] == plain.screening[-1]
    assert "a likely leak" in card.screening[-1].reason


@pytest.mark.parametrize("name", ["smote", "over"])
def test_a_tight_cluster_of_values_keeps_its_signal(name):
    random = np.random.default_rng(0)
    z, clustered = random.normal(size=6000), random.random(6000) < 0.8
    x = np.where(clustered, 1_005_000 + 300 * z, random.uniform(5e5, 2e6, 6000))
    frame = pd.DataFrame({"x": x, "bad": random.random(6000) < 1 / (1 + np.exp(2.5 - 1.5 * z))})
    plain, card = (sqlscore.fit(frame, "bad", resample=one).samples["hold-out"].auc for one in ("none", name))
    assert card == pytest.approx(plain, abs=0.02) and card > 0.72


@pytest.fixture
def spiked():
    """A fee of 0 or 35, among enough other columns for neighbours to differ in it."""
    random = np.random.default_rng(5)
    frame = pd.DataFrame(random.normal(size=(4000, 20))).add_prefix("x")
    bad = random.logistic(size=4000) < frame["x0"] - 2
    return frame.assign(bad=bad * 1, fee=35.0 * (random.random(4000) < 0.1 + 0.25 * bad))


def test_new_values_beside_a_spike_leave_its_points_alone(spiked):
    card = sqlscore.fit(spiked, "bad", method="logit", resample="smote")
    [fee] = (variable for variable in card.variables if variable.name == "fee")
    at_zero = sqlscore.score(card, spiked[spiked["fee"] == 0][:1], points=True)["points_fee"].iloc[0]
    assert card.score_of(fee.bins[0].points) == pytest.approx(at_zero, abs=0.01)


def test_new_values_are_parted_by_cuts_that_lie_between_real_ones(spiked):
    given = {"columns": {"fee": {"cuts": [7, 12, 33]}}}
    with open_sample(spiked, given, {"target": "bad", "resample": "smote"}) as (sample, spec):
        new = rebalanced(profile([sample], spec), spec)
        fees = transfer.fetch(new, "test", 1, 0).values["fee"]
    expected, _ = np.histogram(fees, [0, 7, 12, 33, 99])
    assert expected.all()
    assert [one.rows for one in binned(new, spec)[-1].bins[:4]] == expected.tolist()


@pytest.mark.parametrize("inference", ["fuzzy", "parcelling"])
def test_a_warehouse_may_have_no_bads_to_fetch_from_one_sample(mixed, inference):
    frame, connection = mixed.astype({"flag": int}).drop(columns="w"), sqlite3.connect(":memory:")
    accepts, rejects = frame[:700], frame[700:].drop(columns="bad")
    accepts.to_sql("accepts", connection, index=False)
    rejects.to_sql("rejects", connection, index=False)
    options = {"target": "bad", "id": "key", "resample": "smote", "inference": inference}
    card = sqlscore.fit("accepts", rejects="rejects", db=connection, **options)
    assert card.fingerprint == sqlscore.fit(accepts, rejects=rejects, **options).fingerprint


@pytest.mark.parametrize("name", ["borderline-1", "borderline-2"])
def test_identical_rows_are_in_danger_as_often_as_their_bad_rate_implies(name):
    rates = {"A": 0.05, "B": 0.12, "C": 0.2, "D": 0.3}
    cells = [
        table({"c": [c] * round(3000 * rate)}, {"c": [c] * round(3000 * (1 - rate))}, 1) for c, rate in rates.items()
    ]
    made, _ = resampled(pd.concat(cells), name)
    seeds = pd.Series({c: rate * binom.pmf([1, 2], 5, rate).sum() for c, rate in rates.items()})
    assert made["c"].value_counts(normalize=True).to_dict() == pytest.approx(dict(seeds / seeds.sum()), abs=0.03)


def test_borderline_2_steps_at_most_half_way_to_a_good():
    frame = table({"x": [20.25, 20.25]}, {"x": [21.25, *[0, 60] * 2000]}, repeat=1)
    made, _ = resampled(frame, "borderline-2", neighbours=2)
    assert made["x"].min() == 20.25 and 20.7 < made["x"].max() <= 20.75


@pytest.mark.parametrize("name", ["smote", "borderline-1"])
@pytest.mark.parametrize("apart", [None, "N/A", "refused"])
def test_a_category_that_is_missing_or_special_at_random_stays_as_common(name, apart):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(
        {"x": random.normal(size=8000), "c": random.choice(["a", "b", apart], 8000, p=[0.45, 0.45, 0.1])}
    )
    frame["bad"] = (random.logistic(size=8000) < frame["x"] - 2) * 1
    made, _ = resampled(frame, name, columns={"c": {"special": [["refused"]]}})
    assert made["c"].isin(["a", "b"]).mean() == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("name", ["smote", "borderline-1", "fisher-under"])
def test_the_unit_of_the_weights_changes_nothing(mixed, name):
    frames = (mixed.assign(w=mixed["w"] * unit) for unit in (1, 2, 1000))
    assert len({sqlscore.fit(one, "bad", resample=name, weight="w", id="key").fingerprint for one in frames}) == 1


def test_only_real_rows_make_a_variable_a_leak():
    frame = table({"x": [49.5, 50.5]}, {"x": np.arange(300) / 3}, repeat=1)
    assert sqlscore.fit(frame, "bad", resample="smote", holdout=0, min_gain=10, max_noise=1).variables[0].name == "x"


def test_only_real_rows_make_a_variable_suspiciously_strong():
    frame = table({"c": list("A" * 50 + "B" * 30 + "C" * 20)}, {"c": list("A" * 35 + "B" * 30 + "C" * 35)}, repeat=30)
    random = np.random.default_rng(0)
    frame = frame.join(pd.DataFrame(random.normal(size=(len(frame), 12))).add_prefix("x"))
    card = sqlscore.fit(frame, "bad", resample="smote", holdout=0)
    assert max(one.iv or 0 for one in card.screening if one.kept) > 0.5 > max(one.iv for one in card.variables)
    assert "Suspiciously" not in " ".join(card.notes)


def test_unparseable_text_among_numeric_ids_counts_as_no_id(mixed, tmp_path):
    for name, word in (("unparseable", "unknown"), ("blank", "")):
        mixed.assign(key=[*mixed["key"][:-1], word]).to_csv(tmp_path / f"{name}.csv", index=False)
    unparseable, blank = (
        sqlscore.fit(tmp_path / f"{name}.csv", "bad", id="key", resample="under") for name in ("unparseable", "blank")
    )
    assert unparseable.fingerprint == blank.fingerprint
