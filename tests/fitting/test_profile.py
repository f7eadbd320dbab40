import numpy as np
import pandas as pd
import pytest

import sqlscore
from sqlscore.fitting.histograms.profile import profile
from sqlscore.fitting.sampling.opening import open_sample
from tests.tables import portfolio, verdict

ROWS = 1500
RANDOM = np.random.default_rng(0)
DAYS = pd.Series(pd.Timestamp("2023-01-01") + pd.to_timedelta(RANDOM.integers(0, 700, ROWS), "D"))
UNFIT = {
    "counter": (np.arange(ROWS) + 5000, "identifier"),
    "customer_id": (RANDOM.integers(0, 900, ROWS), "the id column"),
    "Unnamed: 0": (np.arange(ROWS) * 997, "identifier"),
    "account": (RANDOM.integers(10**11, 10**12, ROWS), "identifier"),
    "reference": ([f"L-{n}" for n in range(ROWS)], "identifier"),
    "remark": ([f"asked about {n % 1100} things" for n in range(ROWS)], "free text"),
    "opened": (DAYS, "date"),
    "opened_text": (DAYS.dt.strftime("%Y-%m-%d"), "date"),
    "opened_number": (DAYS.dt.strftime("%Y%m%d").astype(int), "date"),
    "same": (7, "constant"),
    "word": ("a", "constant"),
    "nothing": (np.nan, "empty"),
    "recovered": (portfolio().bad * 100 + RANDOM.random(ROWS), "leak"),
}
ORDINARY = {
    "income": RANDOM.lognormal(10, 0.6, ROWS).round(),
    "column04": RANDOM.lognormal(8, 0.8, ROWS).astype(int),
    "rupiah": RANDOM.integers(19_000, 21_000, ROWS) * 1000,
    "balance": RANDOM.integers(0, 10**9, ROWS),
    "amountPaid": RANDOM.integers(0, 10**5, ROWS),
    "PAID": RANDOM.integers(0, 10**5, ROWS),
    "days": RANDOM.integers(0, 3000, ROWS),
    "rent": RANDOM.integers(1950, 2005, ROWS),
    "product_id": RANDOM.integers(1, 40, ROWS),
    "ratio2": RANDOM.random(ROWS),
    "state": [f"S{n}" for n in RANDOM.integers(0, 60, ROWS)],
    "band": RANDOM.choice(["0-999", "1000-1999", "2000+"], ROWS),
    "gappy": np.where(RANDOM.random(ROWS) < 0.5, 1, np.nan),
}


@pytest.fixture(scope="module")
def frame():
    return portfolio().assign(**{name: values for name, (values, _) in UNFIT.items()}, **ORDINARY)


@pytest.fixture(scope="module")
def card(frame):
    return sqlscore.fit(frame, "bad")


@pytest.mark.parametrize("name", UNFIT)
def test_an_unfit_column_is_set_aside_with_its_reason(card, name):
    assert not verdict(card, name).kept and UNFIT[name][1] in verdict(card, name).reason


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_column_reaches_the_iv_screen(card, name):
    assert verdict(card, name).iv is not None


def test_every_input_column_has_a_verdict(card, frame):
    assert sqlscore.show(card, "screening").variable.tolist() == list(frame)


@pytest.mark.parametrize("name", ["counter", "customer_id", "opened_number"])
def test_a_type_overrules_setting_a_number_aside(frame, name):
    assert verdict(sqlscore.fit(frame, "bad", only=[name, "ratio"], columns={name: {"type": "number"}}), name).iv >= 0


def test_force_overrules_a_leak_and_an_identifier(frame):
    names = ["recovered", "counter"]
    card = sqlscore.fit(frame, "bad", only=names, force=names, columns={"counter": {"cuts": [5700]}})
    assert [verdict(card, name).reason for name in names] == ["forced", "forced"]


@pytest.mark.parametrize("name", ["same", "opened", "bad"])
def test_forcing_what_cannot_be_a_variable_is_refused(frame, name):
    with pytest.raises(sqlscore.SpecError, match=f"'{name}' is forced into the model but is"):
        sqlscore.fit(frame, "bad", only=[name, "ratio"], force=name)


def test_padding_does_not_count_toward_the_limit_on_categories():
    rows = np.arange(24_000)
    texts = [" " * (row // 4 % 80) + "abcd"[row % 4] + " " * (row // 320) for row in rows]
    card = sqlscore.fit(pd.DataFrame({"x": texts, "bad": rows % 8 < 3}), "bad", holdout=0, leak_auc=1)
    assert sorted(value for one in card.variables[0].bins for value in one.values) == list("abcd")


@pytest.mark.parametrize("spike", [0.99, 0.9999999])
def test_a_spike_at_an_end_of_its_bucket_is_found_in_one_more_scan(spike):
    random = np.random.default_rng(0)
    x = np.r_[np.full(900, spike), 0.99000001, 0.9999998, random.uniform(0, 0.9999, 5000)]
    with open_sample(pd.DataFrame({"x": x, "bad": np.arange(len(x)) % 2}), None, {"target": "bad"}) as (sample, spec):
        found = profile([sample], spec)
    histogram = found.histograms["x"]
    assert histogram.counts[(histogram.low == spike) & (histogram.high == spike), 0].tolist() == [900]
    assert len(found.plans["x"].windows) == 1
