"""The hold-out: by date, by a column, or drawn by a hash with the same share of each class."""

import random
import zlib
from datetime import date

import numpy as np

from sqlscore.errors import DataError, SpecError
from sqlscore.model.findings import finding
from sqlscore.model.spec import Spec
from sqlscore.progress import step
from sqlscore.samples.sample import Sample
from sqlscore.warehouse.dialects import Sql

BUCKETS = 1000
# Numbering identical rows costs a sort in every pass. Up to this share of the table, they just stay on one side.
SMALL_GROUP = 0.0005


@step("Choosing the hold-out")
def hold_out(sample: Sample, spec: Spec) -> Sample:
    if spec.holdout_column:
        column = sample.source.find(spec.holdout_column)
        if column.kind not in ("number", "boolean"):
            raise DataError(f"Hold-out column {column.name!r} has type {column.type}. Make it 0/1 or true/false.")
        marked = sample.sql.has_label(column, [1 if column.kind == "number" else "true"])
        return _checked(sample.replace(held=sample.sql.indicator(marked)), f"{column.name!r} = 1")
    if spec.holdout_from and spec.date:
        column = sample.source.date_column(spec.date)
        try:
            start = float(spec.holdout_from) if column.kind == "number" else str(date.fromisoformat(spec.holdout_from))
        except ValueError:
            example = "a number, as that column's values are" if column.kind == "number" else "2024-01-31"
            raise SpecError(
                f"holdout_from {spec.holdout_from!r} does not suit {spec.date!r}. Write {example}."
            ) from None
        later = sample.sql.indicator(sample.sql.on_or_after(column, start))
        return _checked(sample.replace(held=later), f"{column.name!r} from {spec.holdout_from}")
    return draw(sample, spec, [(0, spec.holdout)])[0] if spec.holdout else sample


def draw(sample: Sample, spec: Spec, spans: list[tuple[float, float]]) -> list[Sample]:
    """A sample for each span of shares, such as (0, 0.3) or a fold's (0.2, 0.4), with that part held out.

    Each row's key is hashed to a bucket. Goods and bads each get the range of buckets that comes nearest to the span.
    """
    sample = keyed(sample, spec)
    bucket = sample.sql.hash_bucket(sample.key, salt(spec.seed, "hold-out"), BUCKETS)
    counts = count_by_bucket(sample, bucket, BUCKETS)[0]
    if not spec.id:
        sample = sample.replace(draw_digest=f", draw {zlib.crc32(counts.astype('<i8').tobytes()):08x}")
    elif most_repeats(sample, sample.key) > 1:
        counts[:] = counts.sum(axis=0)  # the same range for both classes keeps an id's goods and bads together
        sample = _noting_absent_ids(sample, spec.id)
    shares_below = np.c_[[0, 0], counts.cumsum(axis=1)] / counts.sum(axis=1, keepdims=True)
    samples = []
    for span in spans:
        low, high = (np.abs(shares_below - end).argmin(axis=1).tolist() for end in span)
        held_shares = shares_below[(0, 1), high] - shares_below[(0, 1), low]
        if held_shares.max() == 1:
            raise DataError("The hold-out would take every good or every bad row. Lower it, or give --holdout 0.")
        held = sample.sql.in_buckets(bucket, sample.bad, low, high)
        samples.append(sample.replace(held=held) if held_shares.any() else sample)
    return samples


def _noting_absent_ids(sample: Sample, name: str) -> Sample:
    is_absent = sample.sql.indicator(sample.sql.is_absent(sample.source.find(name)))
    if not (rows := int(count_by_bucket(sample, is_absent, 2)[0, :, 1].sum())):
        return sample
    message = f"{rows:,} rows have no {name!r}, so they all fall on one side of the split."
    return sample.replace(notes=(*sample.notes, finding("repeating-key", message, name)))


def keyed(sample: Sample, spec: Spec) -> Sample:
    """The sample with a key: the id; else the row's position; else its values and its number among identical rows."""
    source, sql = sample.source, sample.sql
    if sample.key is not None:
        return sample
    if spec.id:
        column = source.find(spec.id)
        key, numbered = sql.id_key(column), False
        if source.position or column.kind == "number":
            return sample.replace(key=key)
    elif source.position:
        return sample.replace(key=source.position)
    else:
        sample = sample.replace(key_columns=_key_columns(sample, spec))
        key = sql.values_key([source.columns[name].sql for name in sample.key_columns])
        numbered = most_repeats(sample, key) > max(1, SMALL_GROUP * sample.rows)
    query = sql.keyed(source.relation, key, numbered)
    relation = source.engine.reusable(query)
    return sample.replace(source=source.replace(relation=relation), key=Sql("sq_key"))


def _key_columns(sample: Sample, spec: Spec) -> tuple[str, ...]:
    """The columns that the fit may read, and those that drew the split on which its bins were found.

    So an excluded column is not read and cannot move the split, and a refit on the same rows gets the same one.
    """
    kept = {spec.target, spec.weight, spec.date, *(spec.binned_on.key_columns if spec.binned_on else ())}
    columns = sample.source.columns.values()
    return tuple(c.name for c in columns if c.kind != "other" and (c.name in kept or not spec.is_excluded(c.name)))


def salt(seed: int, purpose: str) -> int:
    """Added to the key before hashing, so that each seed and purpose draws independently."""
    return random.Random(f"{purpose} {seed}").getrandbits(31)


def most_repeats(sample: Sample, key: Sql | None) -> int:
    return int(sample.ask("fit/repeats", key=key)[0][0])


def count_by_bucket(sample: Sample, bucket: Sql | None, buckets: int) -> np.ndarray:
    """The training rows, their weight and their squared weight, each by class and by the value of `bucket`."""
    bad, number, *sums = sample.numbers("fit/count_by_bucket", bucket=bucket).reshape(-1, 5).T
    counts = np.zeros((3, 2, buckets))
    counts[:, bad.astype(int), number.astype(int)] = sums
    return counts


def _checked(sample: Sample, rule: str) -> Sample:
    training, held = count_by_bucket(sample.replace(held=None), sample.held, 2)[0].T
    if not held.any():
        raise DataError(f"No row has {rule}, so the hold-out would be empty. Change that rule.")
    if not training.all():
        raise DataError(f"Holding out {rule} leaves no goods or no bads to fit on. Change that rule.")
    return sample
