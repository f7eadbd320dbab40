import pickle
import tomllib

import numpy as np
import pandas as pd
import pytest
from imblearn import FunctionSampler
from imblearn.combine import SMOTEENN, SMOTETomek
from imblearn.over_sampling import ADASYN, SMOTE, SMOTEN, SMOTENC, BorderlineSMOTE, RandomOverSampler
from imblearn.under_sampling import ClusterCentroids, EditedNearestNeighbours, NearMiss, RandomUnderSampler, TomekLinks
from sklearn.base import clone

import sqlscore
from sqlscore.fitting.histograms.profile import profile
from sqlscore.fitting.resampling import imbalanced_learn, rebalanced, space, transfer
from sqlscore.fitting.resampling.encoding import Encoding
from sqlscore.fitting.sampling.opening import open_sample
from sqlscore.sklearn import ScorecardClassifier


@pytest.fixture
def mixed():
    random, size = np.random.default_rng(3), 700
    frame = pd.DataFrame(
        {
            "amount": random.normal(size=size).round(3),
            "count": random.poisson(2, size),
            "kind": random.choice(["a", "b", "c", None], size),
            "w": random.choice([0.5, 1, 3], size),
        }
    )
    frame["bad"] = (random.logistic(size=size) < 1.5 * frame["amount"] + (frame["kind"] == "b") - 2) * 1
    frame.loc[::9, "amount"], frame.loc[::13, "count"] = np.nan, -9
    return frame


def before_and_after(frame, resample, **options):
    """The real rows in the order that the sampler gets them, and the rows of the last sample that it gives."""
    with open_sample(frame, None, {"target": "bad", "resample": resample, **options}) as (sample, spec):
        real = profile([sample], spec)
        samples = rebalanced(real, spec).samples
        return [transfer.fetch(real, "test", 1, spec.seed, samples=given) for given in ([sample], samples[-1:])]


def as_frame(rows):
    return pd.DataFrame(rows.values | {"bad": rows.bad, "weight": rows.weight})


@pytest.mark.parametrize(
    "sampler",
    [
        ADASYN(),
        SMOTEENN(),
        TomekLinks(),
        NearMiss(),
        RandomOverSampler(),
        SMOTE(random_state=5),
        "borderline-1",
        "borderline-2",
    ],
    ids=str,
)
def test_the_rows_are_those_of_the_library_on_the_standardised_values(sampler, monkeypatch):
    monkeypatch.setattr(space, "TAIL", 0)
    monkeypatch.setattr(imbalanced_learn, "TIE_BREAK", 0)
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((400, 2)).round(8), columns=["x", "y"])
    frame = frame.assign(y=1000 * frame["y"], bad=(random.logistic(size=400) < 4 * frame["x"] - 3.5) * 1)
    real, made = before_and_after(frame, sampler, seed=7)

    values = np.column_stack(list(real.values.values()))
    scale = [
        np.ptp(column) / np.ptp(space.standardised(column, real.real.histograms[name]))
        for name, column in real.values.items()
    ]
    if isinstance(sampler, str):
        oracle, first = BorderlineSMOTE(kind=sampler, m_neighbors=5, random_state=np.random.RandomState(7)), len(frame)
    else:
        oracle, first = clone(sampler), 0
        if getattr(oracle, "random_state", 0) is None:
            oracle.set_params(random_state=7)
    points, bad = oracle.fit_resample(values / scale, real.bad * 1)
    expected = np.c_[points * scale, bad][first:]
    actual = as_frame(made)[["x", "y", "bad"]].to_numpy(float)
    assert np.sort(actual, axis=0) == pytest.approx(np.sort(expected, axis=0), rel=1e-4, abs=1e-5)


@pytest.mark.parametrize("one_hot", [True, False])
def test_real_rows_decode_to_themselves(mixed, one_hot):
    frame = mixed.assign(outlying=[*mixed["w"][2:] / 7, -9e307, 1e12], coded=np.where(mixed["count"] > 2, -9, np.nan))
    rows, _ = before_and_after(frame, "none", special=[-9])
    encoding = Encoding.of(rows, one_hot)
    np.testing.assert_equal(encoding.decode(encoding.encode(rows)), rows.values)


def test_a_blend_with_a_missing_value_takes_the_value_of_the_nearer_row(mixed):
    rows, _ = before_and_after(mixed, "none")
    encoding, amounts = Encoding.of(rows), rows.values["amount"]
    present, missing = encoding.encode(rows)[[np.nanargmax(amounts), np.isnan(amounts).argmax()]]
    blends = np.array([0.7 * present + 0.3 * missing, 0.3 * present + 0.7 * missing])
    np.testing.assert_equal(encoding.decode(blends)["amount"], [np.nanmax(amounts), np.nan])


@pytest.mark.parametrize("sampler", [ADASYN(), SMOTETomek(), ClusterCentroids(), SMOTENC("auto"), SMOTEN()], ids=str)
def test_new_rows_hold_only_values_that_a_real_row_could(mixed, sampler):
    real, made = map(as_frame, before_and_after(mixed, sampler, special=[-9], weight="w"))
    assert made["bad"].mean() == pytest.approx(0.5, abs=0.03)
    assert set(made["kind"]) == set(real["kind"]) and set(made["weight"]) == {0.5, 1, 3}
    assert made["count"].isin([-9, *range(real["count"].max().astype(int) + 1)]).all()
    assert made["amount"].dropna().between(real["amount"].min(), real["amount"].max()).all()


@pytest.mark.parametrize("sampler", [RandomUnderSampler(), EditedNearestNeighbours()], ids=str)
def test_rows_that_are_kept_keep_their_values_and_weights(mixed, sampler):
    real, made = map(as_frame, before_and_after(mixed, sampler, special=[-9], weight="w"))
    assert len(made) < len(real) and len(made.drop_duplicates().merge(real.drop_duplicates())) == len(
        made.drop_duplicates()
    )
    assert made["weight"][made["bad"]].sum() == real["weight"][real["bad"]].sum()


def test_the_seed_goes_to_a_copy_of_a_sampler_that_has_none(mixed):
    def fingerprints(sampler):
        return [sqlscore.fit(mixed, "bad", resample=sampler, holdout=0, seed=seed).fingerprint for seed in (1, 1, 2)]

    sampler = SMOTEENN(smote=SMOTE(k_neighbors=3))
    first, again, other = fingerprints(sampler)
    assert first == again != other
    assert sampler.random_state is sampler.smote.random_state is None and not hasattr(sampler, "smote_")


def test_a_saved_card_names_its_sampler_and_needs_it_again_to_refit(mixed, tmp_path):
    sampler = ADASYN(n_neighbors=3)
    card = sqlscore.fit(mixed, "bad", resample=sampler, ratio=2, holdout=0)
    card.save(tmp_path / "model.json")
    loaded = sqlscore.load(tmp_path / "model.json")
    assert loaded == card and str(loaded.spec.resample) == "ADASYN(n_neighbors=3)"
    assert "resampled by ADASYN(n_neighbors=3)" in " ".join(loaded.notes) and "ratio has no effect" in " ".join(
        card.notes
    )
    assert sqlscore.score(loaded, mixed)["pd"].sum() == pytest.approx(mixed["bad"].sum(), rel=1e-3)
    assert sqlscore.refit(card, mixed).fingerprint == sqlscore.refit(loaded, mixed, resample=sampler).fingerprint
    with pytest.raises(sqlscore.SpecError, match="Pass the sampler again"):
        sqlscore.refit(loaded, mixed)
    sqlscore.report(loaded, tmp_path / "report.html")


def test_the_spec_of_init_gives_the_same_card_with_the_sampler(mixed):
    spec = tomllib.loads(sqlscore.init(mixed, "bad", resample=TomekLinks(), seed=3))
    card = sqlscore.fit(mixed, "bad", resample=TomekLinks(), seed=3)
    assert sqlscore.fit(mixed, spec=spec, resample=TomekLinks()).fingerprint == card.fingerprint
    with pytest.raises(sqlscore.SpecError, match="Pass the sampler again"):
        sqlscore.fit(mixed, spec=spec)


def test_compare_and_the_classifier_take_samplers(mixed):
    result = sqlscore.compare(mixed, "bad", method="woe", resample=[ADASYN(), "under"], paper_order=True)
    assert [row["resample"] for row in result.rows()] == ["none", "ADASYN()", "under"]
    model = clone(ScorecardClassifier(resample=TomekLinks())).fit(mixed.drop(columns="bad"), mixed["bad"])
    assert str(pickle.loads(pickle.dumps(model)).card_.spec.resample) == "TomekLinks()"


@pytest.mark.parametrize(
    ("sampler", "message"),
    [
        (SMOTE(k_neighbors=600), "failed on the training rows: Expected n_neighbors"),
        (SMOTE(k_neighbors=-1), "failed on the training rows: The 'k_neighbors' parameter"),
        (ADASYN, "Give an instance"),
        (FunctionSampler(func=lambda x, y: (x[y == 0], y[y == 0])), "both goods and bads"),
        (FunctionSampler(func=lambda x, y: (x[:, :1], y)), "other columns"),
        (object(), "Unknown resample"),
    ],
)
def test_a_sampler_that_cannot_work_gives_one_clear_error(mixed, sampler, message):
    with pytest.raises(sqlscore.SqlscoreError, match=message):
        sqlscore.fit(mixed, "bad", resample=sampler)


def test_too_many_categories_for_memory_are_refused(mixed, monkeypatch):
    monkeypatch.setattr(transfer, "MAX_VALUES", 2500)
    with pytest.raises(sqlscore.DataError, match="many categories"):
        sqlscore.fit(mixed, "bad", resample=ADASYN())


def test_no_customers_value_reaches_the_model_file(loans, tmp_path):
    frame = loans.assign(income=loans.income + np.random.default_rng(0).random(len(loans)))
    sampler = FunctionSampler(func=lambda x, y, seen: (x, y), kw_args={"seen": frame.income.head(3).tolist()})
    sqlscore.fit(frame, "bad", method="logit", resample=sampler).save(tmp_path / "m.json")
    text = (tmp_path / "m.json").read_text()
    assert "income" in text
    assert not any(repr(value) in text for value in frame.income.dropna().tolist())
