"""Which columns can be variables at all, and their histograms."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from sqlscore.errors import DataError, SpecError
from sqlscore.fitting import unusable
from sqlscore.fitting.counting import MOST_LEVELS, Plan, count_values, refined
from sqlscore.fitting.sample import Sample
from sqlscore.fitting.screening import ForcedError, Screening
from sqlscore.model.bins import value_text
from sqlscore.model.records import Record
from sqlscore.model.spec import Spec
from sqlscore.stats.histogram import Histogram
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.render import STRAY

if TYPE_CHECKING:
    from sqlscore.fitting.rows import Rows


class Profile(Record, frozen=True):
    """The training rows as histograms. It depends on no method or resampler, so several fits may share it."""

    samples: list[Sample]
    plans: dict[str, Plan]
    histograms: dict[str, Histogram]
    screening: Screening
    is_resampled: bool = False
    synthetic: "Rows | None" = None  # counted in the histograms, but in no sample

    def over(self, samples: list[Sample]) -> "Profile":
        """The same columns in other samples."""
        histograms = count_values(samples, list(self.plans.values()))
        return Profile(samples, *refined(samples, self.plans, histograms), self.screening)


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

    plans, histograms = refined(samples, plans, count_values(samples, list(plans.values())))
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
        if reason := unusable.constant(histogram) or (None if vouched else unusable.unfit(histogram, plans[name])):
            reasons[name] = reason
        elif not vouched and (needed := unusable.distinct_if_identifier(name, histogram)):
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


def _plan(column: Column, spec: Spec, stray: bool) -> Plan:
    wanted = spec.column(column.name)
    if column.kind != "number" and (wanted.type == "number" or wanted.cuts is not None):
        raise DataError(f"Column {column.name!r} has type {column.type}, but the spec takes it as a number. Cast it.")
    plan = Plan(
        column.name,
        column.kind,
        column.kind != "number" or wanted.is_category,
        column.integer,
        notation=column.notation,
    )
    if plan.categorical:
        return plan
    codes = spec.special if wanted.special is None else [code for group in wanted.special for code in group]
    codes = [*dict.fromkeys(typed_value(code, plan) for code in codes), *[STRAY] * stray]
    return plan.replace(codes=tuple(codes), cuts=wanted.cuts or ())
