import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.outliers_influence import variance_inflation_factor

import sqlscore
from tests.tables import bins_by_hand, verdict

CUTS = {"cuts": [-1, -0.3, 0.3, 1]}
OPEN = {"holdout": 0, "recipe": "textbook", "min_iv": 0, "max_p": 1, "max_correlation": 1}


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    a, b, c, d, e, noise = random.normal(size=(6, 4000))
    columns = {"a": a, "b": b, "c": c, "twin": a + 0.25 * d, "blend": (a + b) / 1.5 + 0.4 * e, "noise": noise}
    return pd.DataFrame(columns | {"bad": random.logistic(size=4000) < 1.2 * a + 0.7 * b + 0.3 * c - 1})


def fit(frame, **options):
    columns = dict.fromkeys(frame.columns.drop(["bad", "day"], errors="ignore"), CUTS)
    return sqlscore.fit(frame, "bad", columns=columns, **OPEN | options)


def kept(card):
    return {one.name for one in card.variables}


@pytest.fixture(scope="module")
def woe(frame):
    variables = fit(frame, force=list(frame.columns[:-1])).variables
    return pd.DataFrame({variable.name: [one.woe for one in bins_by_hand(variable, frame)] for variable in variables})


def test_the_iv_screen(frame, woe):
    card, ivs = fit(frame, min_iv=0.02), woe[~frame.bad].mean() - woe[frame.bad].mean()
    assert {name: verdict(card, name).iv for name in woe} == pytest.approx(ivs.to_dict())
    assert verdict(card, "noise").reason == f"IV {ivs.noise:.4f} is under 0.02"


def test_the_correlation_screen_drops_the_weaker_unless_it_is_forced(frame, woe):
    card = fit(frame, max_correlation=0.8)
    assert verdict(card, "twin").reason == f"correlated {woe.a.corr(woe.twin):.2f} with a, over 0.8"
    shown = sqlscore.show(card, "correlation").set_index("variable")
    np.testing.assert_allclose(shown, woe[shown.columns].corr(), atol=1e-9)
    assert kept(fit(frame, max_correlation=0.8, force="twin")) & {"a", "twin"} == {"twin"}


def test_the_vif_screen(frame, woe):
    names = ["a", "b", "blend"]
    vif = variance_inflation_factor(sm.add_constant(woe[names]).to_numpy(), 3)
    card = fit(frame, only=names, max_vif=2)
    assert (kept(card), verdict(card, "blend").reason) == ({"a", "b"}, f"VIF {vif:.2f} is over 2")


def test_an_exact_copy_is_dropped_whatever_the_limits(frame):
    assert verdict(fit(frame.assign(copy=frame.a)), "copy").reason == "collinear with a"


def test_the_p_value_screen(frame, woe):
    names = ["a", "b", "noise"]
    p = sm.Logit(frame.bad, sm.add_constant(woe[names])).fit(disp=0).pvalues.noise
    dropped = verdict(fit(frame, only=names, max_p=p * 0.9), "noise")
    assert dropped.reason.startswith("p-value") and dropped.p_value == pytest.approx(p, rel=1e-3)
    assert "noise" in kept(fit(frame, only=names, max_p=p * 1.1))


@pytest.mark.parametrize("stepwise", [False, True])
def test_the_cap_keeps_the_strongest_and_the_forced(frame, stepwise):
    card = fit(frame, max_variables=2, stepwise=stepwise, exclude="blend")
    assert kept(card) == {"a", "b"} and "cap of 2" in verdict(card, "c").reason
    assert kept(fit(frame, max_variables=2, stepwise=stepwise, force="noise", exclude="blend")) == {"a", "noise"}


def test_stepwise_ends_with_significant_terms_and_reasons_for_the_rest(frame):
    card = fit(frame, stepwise=True, max_p=0.001)
    assert {"a", "b", "c"} <= kept(card) and all(one.p_value <= 0.001 for one in card.estimates)
    assert verdict(card, "noise").reason.startswith("not taken stepwise: ")


def test_more_forced_columns_than_the_cap_are_refused(frame):
    with pytest.raises(sqlscore.SpecError, match="2 columns are forced"):
        fit(frame, max_variables=1, force=["a", "b"])


def test_the_stability_screen_drops_what_drifts(frame):
    late = np.arange(4000) >= 3000
    frame = frame.assign(b=frame.b + 1.5 * late, day=pd.to_datetime(np.where(late, "2024-04-01", "2024-03-31")))
    card, bins = fit(frame, date="day", max_psi=0.25), pd.Series(np.digitize(frame.b, CUTS["cuts"]))
    whole, last = bins.value_counts(normalize=True), bins[late].value_counts(normalize=True)
    assert verdict(card, "b").reason.startswith(f"PSI {((last - whole) * np.log(last / whole)).sum():.3f}")
    assert verdict(card, "a").kept and verdict(fit(frame, date="day", max_psi=0.25, force="b"), "b").kept
