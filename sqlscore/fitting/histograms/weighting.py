"""Sampling weights give estimates, and rows give evidence.

Weighting a sample of goods up to the population adds no evidence. So bins and slopes are fitted
with each class scaled to its effective rows, and only the intercept goes back to the weights as they were given.
"""

import numpy as np

from sqlscore.fitting.histograms.profile import Profile
from sqlscore.model.spec import Spec
from sqlscore.progress import step
from sqlscore.samples.sample import Sample
from sqlscore.samples.split import count_by_bucket

UNEVEN = 1.5  # where the classes' rows per weight differ by less, the weights are used as they are


def rows_per_weight(sample: Sample) -> np.ndarray:
    """For goods and for bads, what turns the weight of some training rows into Kish's effective rows."""
    if not sample.weight:
        return np.ones(2)
    with step("Counting effective rows"):
        _, weights, squares = count_by_bucket(sample, None, 1)[..., 0]
    return np.array([float(f"{ratio:.12g}") for ratio in weights / np.maximum(squares, 1e-300)])


def for_binning(real: Profile, resampled: Profile, spec: Spec) -> Profile:
    """The rows on which bins and slopes are fitted."""
    return _by_effective_rows(real) if spec.goes_by_evidence and spec.resample == "none" else resampled


def _by_effective_rows(real: Profile) -> Profile:
    """The profile with its goods and bads in proportion to their effective rows."""
    if len(real.samples) > 1:  # inferred rejects are each part good and part bad
        return real
    [sample], scales = real.samples, rows_per_weight(real.samples[0])
    if scales.max() < UNEVEN * scales.min():
        return real
    weight = sample.sql.scaled_by_class(sample.weight, sample.bad, *scales.tolist())
    histograms = {name: histogram.scaled(scales) for name, histogram in real.histograms.items()}
    return real.replace(
        samples=[sample.replace(weight=weight)], histograms=histograms, class_scales=(scales[0], scales[1])
    )
