"""The hold-out: by date, by a column, or drawn by lot with the same share of each class."""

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

SLOTS = 1000
# Identical rows up to this share may stay on one side, which spares a warehouse a sort in every pass.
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
    """A sample for each span of shares, such as (0, 0.3) or a fold's (0.2, 0.4), with that part held out."""
    sample = keyed(sample, spec)
    lot = sample.sql.lot(sample.key, salt(spec.seed, "hold-out"), SLOTS)
    counts = count_by_bucket(sample, lot, SLOTS)[0]
    if spec.id and most_repeats(sample, sample.key) > 1:
        counts[:] = counts.sum(axis=0)  # one threshold for both classes keeps an id's goods and bads together
        absent = sample.sql.indicator(sample.sql.is_absent(sample.source.find(spec.id)))
        if lacking := int(count_by_bucket(sample, absent, 2)[0, :, 1].sum()):
            message = f"{lacking:,} rows have no {spec.id!r}, so they all fall on one side of the split."
            note = finding("repeating-key", message, spec.id)
            sample = sample.replace(notes=(*sample.notes, note))
    if not spec.id:
        sample = sample.replace(draw_digest=f", draw {zlib.crc32(counts.astype('<i8').tobytes()):08x}")
    shares = np.c_[[0, 0], counts.cumsum(axis=1)] / counts.sum(axis=1, keepdims=True)
    drawn = []
    for span in spans:
        low, high = (np.abs(shares - end).argmin(axis=1).tolist() for end in span)
        taken = shares[(0, 1), high] - shares[(0, 1), low]
        if taken.max() == 1:
            raise DataError("The hold-out would take every good or every bad row. Lower it, or give --holdout 0.")
        held = sample.sql.drawn(lot, sample.bad, low, high)
        drawn.append(sample.replace(held=held) if taken.any() else sample)
    return drawn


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
    """What makes the lots of one seed and purpose unlike those of any other."""
    return random.Random(f"{purpose} {seed}").getrandbits(31)


def most_repeats(sample: Sample, key: Sql | None) -> int:
    return int(sample.ask("fit/repeats", key=key)[0][0])


def count_by_bucket(sample: Sample, lot: Sql | None, slots: int) -> np.ndarray:
    """The training rows, their weight and their squared weight, by class and lot."""
    bad, slot, *sums = sample.numbers("fit/count_by_bucket", lot=lot).reshape(-1, 5).T
    counts = np.zeros((3, 2, slots))
    counts[:, bad.astype(int), slot.astype(int)] = sums
    return counts


def _checked(sample: Sample, rule: str) -> Sample:
    training, held = count_by_bucket(sample.replace(held=None), sample.held, 2)[0].T
    if not held.any():
        raise DataError(f"No row has {rule}, so the hold-out would be empty. Change that rule.")
    if not training.all():
        raise DataError(f"Holding out {rule} leaves no goods or no bads to fit on. Change that rule.")
    return sample
