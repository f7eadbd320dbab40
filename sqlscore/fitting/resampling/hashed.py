"""over, under and both: a hash of each row's key decides how often it counts. No row leaves the database."""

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
from sqlscore.warehouse.source import Source

MIN_BUCKETS, MAX_BUCKETS = 1000, 1_000_000


class HashSampler(Record, frozen=True):
    """Repeats or drops a sample's training rows, according to the hash bucket of each row's key."""

    sample: Sample
    key_table: Sample | None = None  # for a file whose rows have no key: each row's position, class and key

    @classmethod
    def of(cls, sample: Sample, plans: Sequence[Plan], spec: Spec) -> "HashSampler":
        source, sql = sample.source, expressions(sample)
        if spec.id or not source.position:
            sample = split.keyed(sample, spec)
        if spec.id and split.most_repeats(sample, sample.key) > 1:
            columns = [sample.columns[plan.name] for plan in plans]
            sample = sample.replace(key=sql.key_with_values(sample.key, columns))
        if sample.key is not None:
            return cls(sample)
        # Keys come from the rows' values, so that the order of the file does not change the draw.
        table = Source(source.engine, source.engine.reusable(sql.key_table(sample, plans)), {})
        return cls(sample, Sample(table, Sql("sq_y"), sample.rows, key=Sql("sq_key")))

    def draw(self, factors: tuple[float, float], salt: int) -> Sample:
        """The training rows, with a good and a bad counting `factors` times on average."""
        sample, sql, copies = self.sample, expressions(self.sample), self._copies(factors, salt)
        weight = sql.times(sample.weight, copies) if max(factors) > 1 else sample.weight
        return narrowed(sample, sql.is_positive(copies)).replace(weight=weight)

    def _copies(self, factors: tuple[float, float], salt: int) -> Sql:
        """How often each row counts: the whole part of its class's factor, and once more if its bucket is low."""
        keyed, sql = self.key_table or self.sample, expressions(self.sample)
        buckets = int(np.clip(100 / min(factors), MIN_BUCKETS, MAX_BUCKETS))
        bucket = keyed.sql.hash_bucket(keyed.key, salt, buckets)
        rows_below = np.c_[[0, 0], split.count_by_bucket(keyed, bucket, buckets)[0].cumsum(axis=1)]
        limits = [_bucket_limit(rows, factor) for rows, factor in zip(rows_below, factors, strict=True)]
        extra = keyed.sql.in_buckets(bucket, keyed.bad, [0, 0], limits)
        if self.key_table:
            extra = sql.looked_up(extra, self.key_table.source.relation, self.sample.source.position)
        return sql.copies(self.sample.bad, [math.floor(factor) for factor in factors], extra)


def resample(real: Profile, classes: Classes, spec: Spec) -> list[Sample]:
    plans, salt = list(real.plans.values()), split.salt(spec.seed, "resample")
    return [HashSampler.of(sample, plans, spec).draw(class_factors(classes, spec), salt) for sample in real.samples]


def class_factors(classes: Classes, spec: Spec) -> tuple[float, float]:
    """How many times a good and a bad count. `both` keeps the total as it was."""
    excess = classes.ratio / spec.ratio
    bads = {"over": excess, "under": 1.0, "both": (1 + classes.ratio) / (1 + spec.ratio)}[str(spec.resample)]
    return bads / excess, bads


def narrowed(sample: Sample, condition: Sql) -> Sample:
    """The training rows that meet a condition."""
    return sample.replace(labelled=expressions(sample).training(sample, condition), held=None)


def expressions(sample: Sample) -> Any:
    """The macros that repeat or drop rows, in the sample's dialect."""
    return sample.source.engine.macros("resample/copies")


def _bucket_limit(rows_below: np.ndarray, factor: float) -> int:
    """Rows whose hash bucket is below this limit get one extra copy. A class never loses all of its rows."""
    limit = np.abs(rows_below - factor % 1 * rows_below[-1]).argmin()
    return int(limit if factor >= 1 else max(limit, (rows_below > 0).argmax()))
