"""The adapter to imbalanced-learn: encode the rows, call a sampler's `fit_resample`, and decode what it returns."""

from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTEN, SMOTENC, BorderlineSMOTE
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from sqlscore.errors import DataError, SpecError
from sqlscore.fitting.histograms.profile import Profile
from sqlscore.fitting.resampling.balance import Classes
from sqlscore.fitting.resampling.encoding import Encoding
from sqlscore.fitting.resampling.rows import Rows
from sqlscore.fitting.resampling.transfer import as_sample, fetch, max_values
from sqlscore.model.spec import Sampler, Spec
from sqlscore.samples.sample import Sample
from sqlscore.stats.duplicates import matching_rows
from sqlscore.stats.neighbours import nearest

# A search gives all identical rows the same few neighbours, whose class would then decide for all of them. Two extra
# axes of random numbers below this size break such ties, and give each row its own neighbours.
TIE_BREAK = 1e-3


def resample(real: Profile, classes: Classes, spec: Spec) -> list[Sample]:
    """The rows that the user's own sampler returns."""
    sampler = seeded_sampler(spec)
    for option in ("ratio", "neighbours"):
        if getattr(spec, option) != getattr(Spec(), option):
            message = f"{option} has no effect on {spec.resample}, which goes by its own parameters."
            real.decisions.add_finding("unused-option", message)
    rows = fetch(real, str(spec.resample), classes.good_rows + classes.bad_rows, spec.seed)
    kept, new = fit_resample(sampler, rows, spec)
    return [as_sample(kept + new)]


def seeded_sampler(spec: Spec) -> Any:
    """A copy of the user's sampler, with the spec's seed wherever it or a part of it has no random_state."""
    if not isinstance(spec.resample, Sampler) or spec.resample.estimator is None:
        raise SpecError(
            f"A saved card or spec holds only the name of the sampler {spec.resample}. "
            "Pass the sampler again as resample= in Python, or choose another resampler, such as --resample none."
        )
    try:
        sampler = clone(spec.resample.estimator)
    except (TypeError, RuntimeError):
        raise SpecError(
            f"resample cannot use {spec.resample}. Give an instance of an imbalanced-learn sampler, such as ADASYN()."
        ) from None
    unset = [name for name, value in sampler.get_params().items() if name.endswith("random_state") and value is None]
    return sampler.set_params(**dict.fromkeys(unset, spec.seed))


def borderline(rows: Rows, count: int, spec: Spec) -> Rows | None:
    """`count` new bads by Han et al.'s borderline SMOTE, or None if no bad is on the border with goods."""
    bads = int(rows.bad.sum())
    if bads == 1:
        return None
    partners = bads if spec.resample == "borderline-1" else len(rows)
    sampler = BorderlineSMOTE(
        kind=spec.resample,
        sampling_strategy={1: bads + count},
        k_neighbors=min(spec.neighbours, partners - 1),
        m_neighbors=min(spec.neighbours, len(rows) - 1),
        random_state=np.random.RandomState(spec.seed),  # given a number, it would use the same draws twice
    )
    _, new = fit_resample(sampler, rows, spec)
    return new if len(new) else None


def fit_resample(sampler: Any, rows: Rows, spec: Spec) -> tuple[Rows, Rows]:
    """The real rows that a sampler keeps, as often as it repeats them, and the new rows that it makes."""
    if any(isinstance(part, SMOTENC | SMOTEN) for part in sampler.get_params(deep=True).values()):
        raise SpecError("SMOTENC and SMOTEN work only on their own here. Inside a pipeline, use SMOTE.")
    takes_categories = isinstance(sampler, SMOTENC | SMOTEN)
    encoding = Encoding.of(rows, one_hot=not takes_categories)
    if len(rows) * (width := len(encoding.is_state_axis)) > (limit := max_values(rows.real)):
        raise DataError(
            f"{spec.resample} needs {len(rows):,} rows of {width:,} numbers in memory, one for each category; "
            f"the limit is {limit:,} values. Use fewer rows, or exclude the columns with many categories."
        )
    matrix = encoding.encode(rows)
    if isinstance(sampler, SMOTENC):
        sampler.set_params(categorical_features=np.flatnonzero(encoding.is_state_axis).tolist())
    if not takes_categories:
        matrix = np.c_[matrix, TIE_BREAK * np.random.default_rng(spec.seed).random((len(rows), 2))]

    returned, bad = _call(sampler, matrix, rows, spec)

    is_prefix = np.array_equal(returned[: len(rows)], matrix) and np.array_equal(bad[: len(rows)], rows.bad)
    if is_prefix:  # an over-sampler returns the rows that it was given, and then the new ones
        origins = np.r_[np.arange(len(rows)), np.full(len(bad) - len(rows), -1)]
    else:
        origins = matching_rows([*returned.T, bad], [*matrix.T, rows.bad])
    new, new_bad = returned[origins < 0], bad[origins < 0]
    weights = _nearest_weights(new, new_bad, matrix, rows)
    return rows[origins[origins >= 0]], Rows(rows.real, new_bad, weights, encoding.decode(new))


def _call(sampler: Any, matrix: np.ndarray, rows: Rows, spec: Spec) -> tuple[np.ndarray, np.ndarray]:
    """The matrix that the sampler returns, and which of its rows are bad. The sampler sees 1 for bad and 0 for good."""
    remedy = "Change its parameters, or choose another resampler."
    try:
        with threadpool_limits(rows.real.samples[0].source.engine.threads, user_api="openmp"):
            returned, labels = sampler.fit_resample(matrix.copy(), rows.bad.astype(int))
        returned, labels = np.asarray(returned, float), np.asarray(labels)
    except Exception as error:  # a sampler may run any code of the user's
        cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
        raise DataError(f"{spec.resample} failed on the training rows: {cause}. {remedy}") from error
    if returned.shape != (labels.size, matrix.shape[1]) or not np.isfinite(returned).all():
        raise DataError(f"{spec.resample} returned missing values, or other columns than it was given. {remedy}")
    if set(labels.ravel().tolist()) != {0, 1}:
        raise DataError(f"{spec.resample} did not return both goods and bads. {remedy}")
    return returned, labels.ravel() == 1


def _nearest_weights(new: np.ndarray, new_bad: np.ndarray, matrix: np.ndarray, rows: Rows) -> np.ndarray:
    """imbalanced-learn takes no weights, so each new row gets that of the nearest real row of its class."""
    weights = np.full(len(new), rows.weight[0])
    if len(new) and np.ptp(rows.weight):
        points = np.r_[matrix, new]
        for is_bad in (False, True):
            queries, pool = np.flatnonzero(new_bad == is_bad), np.flatnonzero(rows.bad == is_bad)
            weights[queries] = rows.weight[nearest(points, len(rows) + queries, pool, 1)[:, 0]]
    return weights
