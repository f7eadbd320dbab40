"""Rows, goods and bads in each bin of a variable, over a sample's training rows."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from sqlscore.model.bins import Variable
from sqlscore.samples.batching import COLUMNS_PER_QUERY
from sqlscore.samples.sample import Sample
from sqlscore.stats.histogram import as_counts
from sqlscore.warehouse.dialects import Sql


def count_bins(sample: Sample, variables: Sequence[Variable]) -> list[np.ndarray]:
    return count_bins_by(sample, variables, None)[0]


def count_bins_by(sample: Sample, variables: Sequence[Variable], by: Sql | None) -> dict[Any, list[np.ndarray]]:
    """For each value of the expression `by`, each variable's counts by bin."""
    groups: dict[Any, list[np.ndarray]] = defaultdict(lambda: [np.zeros((len(v.bins), 3)) for v in variables])
    for start in range(0, len(variables), COLUMNS_PER_QUERY):
        rows = sample.ask("fit/count_bins", variables=variables[start : start + COLUMNS_PER_QUERY], by=by)
        for (index, group, number, *_), counts in zip(rows, as_counts([row[3:] for row in rows]), strict=True):
            groups[group][start + int(index)][int(number)] = counts
    return groups
