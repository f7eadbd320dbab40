"""How far the training rows are from the wanted ratio."""

from collections.abc import Sequence

import numpy as np

from sqlscore.fitting.decisions import Decisions
from sqlscore.fitting.histograms.profile import Profile
from sqlscore.model.records import Record
from sqlscore.model.spec import Spec
from sqlscore.samples.sample import Sample
from sqlscore.samples.split import count_by_bucket


class Classes(Record, frozen=True):
    good_rows: int
    bad_rows: int
    goods: float  # weighted
    bads: float

    @property
    def ratio(self) -> float:
        return round(self.goods / self.bads, 9)  # a float sum's last digits vary with the order of its rows


def count_classes(samples: Sequence[Sample]) -> Classes:
    rows, weights, _ = sum((count_by_bucket(sample, None, 1) for sample in samples), np.zeros((3, 2, 1)))[
        ..., 0
    ].tolist()
    return Classes(*map(int, rows), *weights)


def classes_in(real: Profile) -> Classes:
    """Without weights, any histogram holds them, which spares a scan."""
    if not real.histograms or any(sample.weight for sample in real.samples):
        return count_classes(real.samples)
    _, goods, bads = next(iter(real.histograms.values())).total.tolist()
    return Classes(int(goods), int(bads), goods, bads)


def is_short_of_bads(classes: Classes, spec: Spec, decisions: Decisions) -> bool:
    if classes.ratio <= spec.ratio:
        decisions.find(
            "resampling",
            f"Nothing was resampled: the training rows have {classes.ratio:.3g} goods a bad, and {spec.resample} only "
            f"adds bads or drops goods. A ratio under that, in place of {spec.ratio:g}, would make it act.",
        )
    return classes.ratio > spec.ratio
