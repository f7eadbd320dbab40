"""over, under and both: rows are repeated or dropped by lot, as weights in SQL, so none leaves the database."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sqlscore.fitting.histograms.counting import Plan
from sqlscore.fitting.histograms.profile import Profile
from sqlscore.fitting.resampling.balance import Classes
from sqlscore.model.records import Record
from sqlscore.model.spec import Spec
from sqlscore.samples import split
from sqlscore.samples.sample import Sample
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.source import Source

MIN_SLOTS, MAX_SLOTS = 1000, 1_000_000


class Lottery(Record, frozen=True):
    """A sample, and the rows that draw its lots: for a file, a narrow table of keys; else the sample itself."""

    sample: Sample
    keys: Sample

    @classmethod
    def of(cls, sample: Sample, plans: Sequence[Plan], spec: Spec) -> "Lottery":
        source, sql = sample.source, expressions(sample)
        if spec.id or not source.position:
            sample = split.keyed(sample, spec)
        if spec.id and split.most_repeats(sample, sample.key) > 1:
            sample = sample.replace(key=sql.mixed(sample.key, [sample.columns[plan.name] for plan in plans]))
        if not (source.position and isinstance(source.engine, Duck)):
            return cls(sample, sample)
        table = Source(source.engine, source.engine.reusable(sql.keys(sample, plans)), {}, Sql("sq_position"))
        return cls(sample, Sample(table, Sql("sq_y"), sample.rows, key=Sql("sq_key")))

    def copies(self, factors: tuple[float, float], salt: int) -> Sql:
        """How often each row counts, for goods and bads to count `factors` times on average."""
        keys, whole = self.keys, [math.floor(factor) for factor in factors]
        slots = int(np.clip(100 / min(factors), MIN_SLOTS, MAX_SLOTS))
        lot = keys.sql.lot(keys.key, salt, slots)
        reached = np.c_[[0, 0], split.count_by_bucket(keys, lot, slots)[0].cumsum(axis=1)]
        ends = [_last_slot(own, factor) for own, factor in zip(reached, factors, strict=True)]
        drawn = keys.sql.drawn(lot, keys.bad, [0, 0], ends)
        drawn = split.remembered(drawn, keys, self.sample) if reached[(0, 1), ends].any() else Sql("0")
        return expressions(keys).copies(self.sample.bad, whole, drawn)

    def draw(self, factors: tuple[float, float], salt: int) -> Sample:
        sample, sql, copies = self.sample, expressions(self.sample), self.copies(factors, salt)
        weight = sql.times(sample.weight, copies) if max(factors) > 1 else sample.weight
        return narrowed(sample, sql.is_positive(copies)).replace(weight=weight)


def resample(real: Profile, classes: Classes, spec: Spec) -> Profile:
    plans, salt = list(real.plans.values()), split.salt(spec.seed, "resample")
    return real.over([Lottery.of(one, plans, spec).draw(class_factors(classes, spec), salt) for one in real.samples])


def class_factors(classes: Classes, spec: Spec) -> tuple[float, float]:
    """How many times a good and a bad count. `both` keeps the total as it was."""
    excess = classes.ratio / spec.ratio
    bads = {"over": excess, "under": 1.0, "both": (1 + classes.ratio) / (1 + spec.ratio)}[spec.resample]
    return bads / excess, bads


def narrowed(sample: Sample, test: Sql) -> Sample:
    """The training rows that pass a test."""
    return sample.replace(labelled=expressions(sample).training(sample, test), held=None)


def expressions(sample: Sample) -> Any:
    return sample.source.engine.macros("resample/lots")


def _last_slot(reached: np.ndarray, factor: float) -> int:
    """Where the lots of rows that count once more end. A class never loses all of its rows."""
    nearest = np.abs(reached - factor % 1 * reached[-1]).argmin()
    return int(nearest if factor >= 1 else max(nearest, (reached > 0).argmax()))
