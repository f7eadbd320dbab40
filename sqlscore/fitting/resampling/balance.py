"""How far the training rows are from the wanted ratio."""

from collections.abc import Sequence

import numpy as np

from sqlscore.fitting.sample import Sample
from sqlscore.fitting.screening import Screening
from sqlscore.model.records import Record
from sqlscore.model.spec import Spec


class Classes(Record, frozen=True):
    good_rows: int
    bad_rows: int
    goods: float  # weighted
    bads: float

    @property
    def ratio(self) -> float:
        return round(self.goods / self.bads, 9)  # a float sum's last digits vary with the order of its rows


def count_classes(samples: Sequence[Sample]) -> Classes:
    sums = np.zeros((2, 2))
    for sample in samples:
        for bad, rows, weight in sample.ask("resample/classes"):
            sums[int(bad)] += float(rows), float(weight)
    return Classes(int(sums[0, 0]), int(sums[1, 0]), *sums[:, 1].tolist())


def is_short_of_bads(classes: Classes, spec: Spec, screening: Screening) -> bool:
    if classes.ratio <= spec.ratio:
        screening.note(
            f"Nothing was resampled: the training rows have {classes.ratio:.3g} goods a bad, and {spec.resample} only "
            f"adds bads or drops goods. A ratio under that, in place of {spec.ratio:g}, would make it act."
        )
    return classes.ratio > spec.ratio
