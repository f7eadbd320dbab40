"""Which columns can be variables at all, and their histograms."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from sqlscore.errors import DataError, SpecError
from sqlscore.fitting import unusable
from sqlscore.fitting.counting import MOST_LEVELS, Plan, canonical_level, count_values, refined
from sqlscore.fitting.identifiers import is_named_as_identifier, numeric_identifiers
from sqlscore.fitting.sample import Sample
from sqlscore.fitting.screening import ForcedError, Screening
from sqlscore.model.bins import value_text
from sqlscore.model.records import Record
from sqlscore.model.spec import Spec
from sqlscore.model.values import LETTER_CODES, accent_forms, special_letter
from sqlscore.stats.histogram import Histogram
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.render import STRAY

if TYPE_CHECKING:
    from sqlscore.fitting.rows import Rows

USUAL_LEVELS = 1000  # more categories than this must be asked for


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
        histograms = count_values(samples, [plan.naming(self.histograms[name]) for name, plan in self.plans.items()])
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

    numbers = [name for name, plan in plans.items() if plan.kind == "number" and not spec.column(name).is_vouched_for]
    for name, distinct in numeric_identifiers(samples[0], [samples[0].columns[name] for name in numbers]).items():
        reasons[name] = f"an identifier, with {distinct:,} distinct values; --force or a type overrules this"
        del plans[name]

    plans, histograms = refined(samples, plans, count_values(samples, list(plans.values())))
    for name, histogram in histograms.items():
        vouched = spec.column(name).is_vouched_for
        if not histogram.total.all():
            raise DataError("The hold-out leaves no goods or no bads with any weight. Change it, or give --holdout 0.")
        if histogram.withheld and vouched:
            raise DataError(
                f"Column {name!r} has {histogram.withheld.levels:,} categories; the limit is {MOST_LEVELS:,}. "
                "Group them first."
            )
        if reason := unusable.constant(histogram) or (None if vouched else unusable.unfit(histogram, plans[name])):
            reasons[name] = reason
        else:
            screening.saw(name, top_share=histogram.top_share)

    for name, reason in reasons.items():
        if spec.column(name).force:
            raise ForcedError.of(name, reason)
        screening.drop(name, reason)
    kept = [name for name in plans if name not in reasons]
    return Profile(list(samples), {n: plans[n] for n in kept}, {n: histograms[n] for n in kept}, screening)


def typed_value(value: object, plan: Plan) -> Any:
    """A value from the spec, in its column's type."""
    if plan.kind != "number":
        return canonical_level(value_text(value), plan)
    if letter := special_letter(value):
        return LETTER_CODES[letter]
    try:
        return float(value) + 0.0  # type: ignore[arg-type]
    except ValueError:
        raise SpecError(f"Column {plan.name!r} holds numbers, so {value!r} cannot be one of its values.") from None


def _plan(column: Column, spec: Spec, stray: bool) -> Plan:
    wanted = spec.column(column.name)
    if column.kind != "number" and (wanted.type == "number" or wanted.cuts is not None):
        raise DataError(f"Column {column.name!r} has type {column.type}, but the spec takes it as a number. Cast it.")
    categorical = column.kind != "number" or wanted.is_category
    plan = Plan(column.name, column.kind, categorical, column.integer, notation=column.notation)
    if not categorical:
        codes = [*spec.special_codes(column.name), *column.letters]
        codes = [*dict.fromkeys(typed_value(code, plan) for code in codes), *([STRAY] if stray else [])]
        return plan.replace(codes=tuple(codes), cuts=wanted.cuts or ())
    named = [typed_value(value, plan) for value in wanted.named_values]
    named += [form for text in named if isinstance(text, str) for form in accent_forms(text)]
    named += ["true", "false"] if column.kind == "boolean" else []
    plan = plan.replace(named=tuple(dict.fromkeys(named)))
    if wanted.is_vouched_for:
        return plan
    return plan.replace(max_levels=USUAL_LEVELS, min_level_rows=100 if is_named_as_identifier(column.name) else 2)
