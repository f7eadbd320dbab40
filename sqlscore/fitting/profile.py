"""Which columns can be variables at all, and their histograms."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from sqlscore.errors import DataError, SpecError
from sqlscore.fitting.counting import MOST_LEVELS, Plan, count_values, refine
from sqlscore.fitting.doubts import is_named_date
from sqlscore.fitting.sample import Sample, label
from sqlscore.fitting.screening import ForcedError, Screening
from sqlscore.model.bins import value_text
from sqlscore.model.disk import refuse_overwriting
from sqlscore.model.options import Access
from sqlscore.model.parsing import parse_options
from sqlscore.model.records import Record
from sqlscore.model.spec import ColumnSpec, Spec, SpecSource
from sqlscore.stats.histogram import ROWS, Histogram
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.opening import open_source
from sqlscore.warehouse.render import STRAY
from sqlscore.warehouse.source import Source

USUAL_LEVELS = 1000
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|uuid)$|^id[\W_])|[a-z]I[dD]$")
ROW_NUMBER_NAME = re.compile(r"(?i)index|row|column\d+|unnamed: \d+")  # also any column of a file without a header
DATE_NUMBER = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
DATE_TEXT = re.compile(r"(\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{4})([T ]\d\d?:.*)?")
NUMBER_TEXT = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?%?")


class Profile(Record, frozen=True):
    """The training rows as histograms. It depends on no method or resampler, so several fits may share it."""

    samples: list[Sample]
    plans: dict[str, Plan]
    histograms: dict[str, Histogram]
    screening: Screening


@contextmanager
def open_sample(data: Any, spec: SpecSource, options: Mapping[str, Any]) -> Iterator[tuple[Sample, Spec]]:
    """The labelled rows of DATA, and the spec with its column names spelled as the data spells them."""
    wanted, access = parse_options(options, Spec, Access, spec=spec)
    refuse_overwriting(access.log_sql, spec)
    with open_source(data, access, wanted) as source:
        wanted = _respelled(wanted, source)
        source = source.typed({name: kind for name, one in wanted.columns.items() if (kind := _declared_kind(one))})
        yield label(source, wanted).replace(columns=source.columns), wanted


def profile(samples: Sequence[Sample], spec: Spec) -> Profile:
    """Count every usable column, and set aside constants, dates, identifiers and free text."""
    screening = Screening(samples[0].source.columns, [note for sample in samples for note in sample.notes])
    roles = {
        "target": spec.target,
        "weight": spec.weight,
        "id": spec.id,
        "date": spec.date,
        "hold-out": spec.holdout_column,
    }
    reasons = dict.fromkeys([*spec.exclude, *(name for name, one in spec.columns.items() if one.drop)], "excluded")
    reasons |= {name: "excluded" for name in samples[0].columns if spec.only and name not in spec.only}
    reasons |= {name: f"the {role} column" for role, name in roles.items() if name}
    if lacking := {n: c for n, c in samples[0].columns.items() if any(n not in one.columns for one in samples)}:
        alone = profile([samples[0].replace(columns=lacking)], spec).screening.reasons
        reasons = dict.fromkeys(lacking, "absent or almost empty among the rejects") | alone | reasons
    plans = {}
    for name, column in samples[0].columns.items():
        if name not in reasons and column.kind in ("date", "other"):
            reasons[name] = (
                f"{'a date' if column.kind == 'date' else 'of type ' + column.type}; derive a number from it"
            )
        if name not in reasons:
            plans[name] = _plan(column, spec, any(one.columns[name].stray for one in samples))

    histograms = count_values(samples, list(plans.values()))
    refine(samples, plans, histograms)
    suspects = {}
    for name, histogram in histograms.items():
        vouched = spec.column(name).is_vouched_for
        if not histogram.too_many and not histogram.total.all():
            raise DataError("The hold-out leaves no goods or no bads with any weight. Change it, or give --holdout 0.")
        if histogram.too_many and vouched:
            raise DataError(
                f"Column {name!r} has {histogram.too_many:,} categories; the limit is {MOST_LEVELS:,}. "
                "Group them first."
            )
        if reason := _constant(histogram) or (None if vouched else _unfit_text(histogram, plans[name])):
            reasons[name] = reason
        elif not vouched and (needed := _distinct_if_identifier(name, histogram)):
            suspects[name] = needed
    if suspects:
        distinct = samples[0].ask("fit/distinct", columns=[plans[name] for name in suspects])[0]
        for (name, needed), count in zip(suspects.items(), distinct, strict=True):
            if count >= needed:
                reasons[name] = f"an identifier, with {int(count):,} distinct values; --force or a type overrules this"

    for name, reason in reasons.items():
        if spec.column(name).force:
            raise ForcedError.of(name, reason)
        screening.drop(name, reason)
    kept = [name for name in plans if name not in reasons]
    return Profile(list(samples), {n: plans[n] for n in kept}, {n: histograms[n] for n in kept}, screening)


def typed_value(value: object, plan: Plan) -> Any:
    """A value from the spec, in its column's type."""
    try:
        return float(value) + 0.0 if plan.kind == "number" else value_text(value)  # type: ignore[arg-type]
    except ValueError:
        raise SpecError(f"Column {plan.name!r} holds numbers, so {value!r} cannot be one of its values.") from None


def _respelled(spec: Spec, source: Source) -> Spec:
    single = ("target", "weight", "id", "date", "holdout_column")
    fields: dict[str, Any] = {key: source.find(getattr(spec, key)).name for key in single if getattr(spec, key)}
    fields |= {
        key: tuple(source.find(name).name for name in getattr(spec, key)) for key in ("exclude", "only", "force")
    }
    columns: dict[str, ColumnSpec] = {}
    for name, one in spec.columns.items():
        if columns.setdefault(source.find(name).name, one) is not one:
            raise SpecError(f"The spec has two tables for column {source.find(name).name!r}. Merge them.")
    return spec.replace(columns=columns, **fields)


def _declared_kind(column: ColumnSpec) -> str | None:
    """What the spec says of how to read a column of text."""
    values = [value for group in column.groups or () for value in group]
    if any(isinstance(value, str) and value not in ("true", "false") for value in values):
        return "text"
    return "category" if column.is_category else "number" if column.cuts else column.type


def _plan(column: Column, spec: Spec, stray: bool) -> Plan:
    wanted = spec.column(column.name)
    if column.kind != "number" and (wanted.type == "number" or wanted.cuts is not None):
        raise DataError(f"Column {column.name!r} has type {column.type}, but the spec takes it as a number. Cast it.")
    plan = Plan(column.name, column.kind, column.kind != "number" or wanted.is_category, column.integer)
    if plan.categorical:
        return plan
    codes = spec.special if wanted.special is None else [code for group in wanted.special for code in group]
    codes = [*dict.fromkeys(typed_value(code, plan) for code in codes), *[STRAY] * stray]
    return plan.replace(codes=tuple(codes), cuts=wanted.cuts or ())


def _constant(histogram: Histogram) -> str | None:
    values = len(histogram.levels) + len(histogram.low) + int((histogram.low < histogram.high).sum())
    if histogram.too_many or values + (histogram.missing[ROWS] > 0) > 1:
        return None
    return "constant" if values else "empty"


def _unfit_text(histogram: Histogram, plan: Plan) -> str | None:
    if plan.kind != "text":
        edges = np.union1d(histogram.low, histogram.high)
        is_date = len(edges) > 2 and all(DATE_NUMBER.fullmatch(value_text(edge)) for edge in edges)
        is_date |= is_named_date(plan.name, histogram)
        return 'dates as numbers; type = "number" overrules this' if is_date else None
    levels = histogram.too_many or len(histogram.levels)
    if not histogram.too_many:
        if sum(bool(DATE_TEXT.fullmatch(level)) for level in histogram.levels) > 0.9 * levels:
            return 'dates as text; type = "category" overrules this'
        if levels > 50 and sum(bool(NUMBER_TEXT.fullmatch(level)) for level in histogram.levels) > 0.9 * levels:
            return f'{levels:,} numbers or codes as text; type = "number" or "category" says which'
    if levels > USUAL_LEVELS or levels >= max(20, (histogram.total - histogram.missing)[ROWS] / 2):
        overrule = "" if histogram.too_many else '; type = "category" overrules this'
        return f"an identifier or free text, with {levels:,} distinct values{overrule}"
    return None


def _distinct_if_identifier(name: str, histogram: Histogram) -> float | None:
    """How many distinct values would show a column of whole numbers to be an identifier; None if it cannot be one."""
    rows, widths = histogram.counts[:, ROWS], histogram.high - histogram.low + 1
    edges = np.r_[histogram.low, histogram.high]
    if rows.sum() < 20 or (edges % 1).any() or np.abs(edges).max() > 1e40:
        return None
    if ID_NAME.search(name):
        return min(rows.sum() / 4, USUAL_LEVELS) if len(rows) >= 20 or widths.sum() >= 20 else None
    # Amounts this crowded would repeat by chance; and long numbers of one length are seldom amounts.
    crowded = rows.sum() ** 2 / 40 > histogram.high[-1] - histogram.low[0] + 1
    crowded |= bool(ROW_NUMBER_NAME.fullmatch(name)) and rows.sum() >= 500
    long = histogram.low[0] >= 1e7 and len(str(int(histogram.low[0]))) == len(str(int(histogram.high[-1])))
    return rows.sum() if (crowded or long) and (rows <= widths).all() else None
