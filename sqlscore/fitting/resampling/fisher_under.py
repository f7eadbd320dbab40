"""fisher-under: each bad keeps its nearest goods, by a distance that stresses the columns that part the classes."""

import numpy as np

from sqlscore.fitting.histograms.profile import Profile
from sqlscore.fitting.resampling.balance import Classes
from sqlscore.fitting.resampling.rows import Rows
from sqlscore.fitting.resampling.space import as_points
from sqlscore.fitting.resampling.transfer import as_sample, fetch
from sqlscore.model.spec import Spec
from sqlscore.stats.neighbours import claim
from sqlscore.stats.synthesis import fisher_score


def resample(real: Profile, classes: Classes, spec: Spec) -> Profile:
    rows = fetch(real, spec.resample, classes.good_rows + classes.bad_rows, spec.seed)
    return real.over([as_sample(chosen(rows, spec.ratio))])


def chosen(rows: Rows, ratio: float) -> Rows:
    points, bads, goods = as_points(rows), np.flatnonzero(rows.bad), np.flatnonzero(~rows.bad)
    points *= np.sqrt([fisher_score(axis.copy(), rows.bad, rows.weight) for axis in points.T], dtype=np.float32)
    each = ratio * rows.weight[bads].mean() / rows.weight[goods].mean()
    return rows[np.r_[bads, claim(points, bads, goods, max(each, 1e-5), rows.threads)]]
