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
    """The goods and bads among the training rows."""

    good_rows: int
    bad_rows: int
    goods: float  # weighted
    bads: float

    @property
    def ratio(self) -> float:
        """Goods to one bad. It is rounded because the last digits of a sum of floats depend on the row order."""
        return round(self.goods / self.bads, 9)


def count_classes(samples: Sequence[Sample]) -> Classes:
    counts = sum((count_by_bucket(sample, None, 1) for sample in samples), np.zeros((3, 2, 1)))
    rows, weights, _ = counts[..., 0].tolist()
    return Classes(*map(int, rows), *weights)


def classes_in(real: Profile) -> Classes:
    """A profile's goods and bads. Without weights they are the totals of any histogram, so no query is needed."""
    if not real.histograms or any(sample.weight for sample in real.samples):
        return count_classes(real.samples)
    _, goods, bads = next(iter(real.histograms.values())).total.tolist()
    return Classes(int(goods), int(bads), goods, bads)


def profile_over(real: Profile, samples: list[Sample]) -> Profile:
    """The real profile's columns, counted in resampled rows.

    The real rows have shown that these columns are not identifiers. That test is turned off here, since a small sample
    has few rows a category, and would fail it.
    """
    plans = {name: plan.replace(min_level_rows=0) for name, plan in real.plans.items()}
    return real.replace(plans=plans).over(samples)


def is_short_of_bads(classes: Classes, spec: Spec, decisions: Decisions) -> bool:
    """Whether there are more goods a bad than the spec's ratio. If not, a finding says that nothing is resampled."""
    if classes.ratio <= spec.ratio:
        decisions.add_finding(
            "resampling",
            f"Nothing was resampled: the training rows have {classes.ratio:.3g} goods a bad, and {spec.resample} only "
            f"adds bads or drops goods. A ratio under that, in place of {spec.ratio:g}, would make it act.",
        )
    return classes.ratio > spec.ratio
