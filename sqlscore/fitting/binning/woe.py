"""A variable's counts by bin, and the WOE and IV that follow from them."""

from collections.abc import Sequence

import numpy as np

from sqlscore.model.bins import Variable
from sqlscore.model.spec import Spec
from sqlscore.samples.bin_counts import count_bins
from sqlscore.samples.sample import Sample
from sqlscore.stats.histogram import BADS, GOODS, ROWS, weight
from sqlscore.stats.woe import divergence, woe


def with_counts(variable: Variable, counts: np.ndarray) -> Variable:
    rows, goods, bads = counts.T.tolist()
    return variable.with_bins(rows=map(round, rows), goods=goods, bads=bads)


def recounted(samples: Sequence[Sample], variables: Sequence[Variable]) -> list[Variable]:
    """The variables with the counts of these samples' training rows in their bins."""
    counted = zip(variables, *(count_bins(sample, variables) for sample in samples), strict=True)
    return [with_counts(variable, np.sum(counts, axis=0)) for variable, *counts in counted]


def bin_counts(variable: Variable) -> np.ndarray:
    return np.array([(bin_.rows, bin_.goods, bin_.bads) for bin_ in variable.bins])


def half_row(counts: np.ndarray) -> float:
    """What raw WOE adds to a bin that lacks a class: 0.5, or less where a row weighs less than 1."""
    return 0.5 * min(1, weight(counts).sum() / counts[:, ROWS].sum())


def raw_iv(variable: Variable) -> float:
    counts = bin_counts(variable)
    return divergence(counts[:, GOODS], counts[:, BADS], half_row(counts))


def with_evidence(variable: Variable, spec: Spec) -> Variable:
    """The variable with its raw IV and the WOE that a fit uses. The unseen bin's is 0, whatever it holds."""
    counts = bin_counts(variable)
    scaled = counts * counts[:, ROWS].sum() / weight(counts).sum()
    fitted = woe(scaled[:, GOODS], scaled[:, BADS], spec.setting("shrinkage"))
    return variable.with_bins(woe=[*fitted[:-1].tolist(), 0.0]).replace(iv=raw_iv(variable))
