"""fisher-under: each bad keeps its nearest goods, with each column weighted by its Fisher score."""

import numpy as np

from sqlscore.fitting.histograms.profile import Profile
from sqlscore.fitting.resampling.balance import Classes
from sqlscore.fitting.resampling.rows import Rows
from sqlscore.fitting.resampling.space import as_points
from sqlscore.fitting.resampling.transfer import as_sample, fetch
from sqlscore.model.spec import Spec
from sqlscore.samples.sample import Sample
from sqlscore.stats.neighbours import claim
from sqlscore.stats.synthesis import fisher_score


def resample(real: Profile, classes: Classes, spec: Spec) -> list[Sample]:
    rows = fetch(real, str(spec.resample), classes.good_rows + classes.bad_rows, spec.seed)
    return [as_sample(chosen(rows, spec.ratio))]


def chosen(rows: Rows, ratio: float) -> Rows:
    """Every bad, and about `ratio` of the nearest goods for each."""
    points, bads, goods = as_points(rows), np.flatnonzero(rows.bad), np.flatnonzero(~rows.bad)
    points *= np.sqrt([fisher_score(axis.copy(), rows.bad, rows.weight) for axis in points.T], dtype=np.float32)
    goods_per_bad = ratio * rows.weight[bads].mean() / rows.weight[goods].mean()
    return rows[np.r_[bads, claim(points, bads, goods, max(goods_per_bad, 1e-5))]]
