"""Which columns can be variables at all, and their histograms."""

from collections.abc import Sequence
from typing import Any

from msgspec import field

from sqlscore.errors import DataError, SpecError
from sqlscore.fitting.decisions import Decisions, ForcedError
from sqlscore.fitting.histograms import unusable
from sqlscore.fitting.histograms.counting import MAX_LEVELS, Plan, canonical_level, count_values, refined
from sqlscore.fitting.histograms.distribution import common_values
from sqlscore.fitting.sampling.keys import MAX_ROWS_PER_KEY
from sqlscore.model import names
from sqlscore.model.bins import value_text
from sqlscore.model.card import CommonValues
from sqlscore.model.records import Record
from sqlscore.model.spec import Spec
from sqlscore.model.values import LETTER_CODES, accent_forms, special_letter
from sqlscore.progress import step
from sqlscore.samples.sample import Sample
from sqlscore.stats.histogram import Histogram
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.render import UNPARSEABLE

USUAL_LEVELS = 1000  # more categories than this must be asked for


class Profile(Record, frozen=True):
    """Training rows, real or resampled, as histograms. Fits by different methods may share it."""

    samples: list[Sample]
    plans: dict[str, Plan]
    histograms: dict[str, Histogram]
    decisions: Decisions
    is_resampled: bool = False
    class_scales: tuple[float, float] = (1, 1)  # by which the weights of goods and of bads have been multiplied
    common_values: CommonValues = field(default_factory=dict)

    @property
    def is_reweighted(self) -> bool:
        return self.class_scales != (1, 1)

    def over(self, samples: list[Sample]) -> "Profile":
        """The same columns in other samples."""
        histograms = count_values(samples, [plan.naming(self.histograms[name]) for name, plan in self.plans.items()])
        return Profile(samples, *refined(samples, self.plans, histograms), self.decisions)


@step("Counting values")
def profile(samples: Sequence[Sample], spec: Spec) -> Profile:
    """Count every column that can be a predictor, and set the others aside."""
    first = samples[0]
    decisions = Decisions(first.source.columns, [note for sample in samples for note in sample.notes])
    roles = {
        spec.target: "target",
        spec.weight: "weight",
        spec.id: "id",
        spec.date: "date",
        spec.holdout_column: "hold-out",
    }
    plans = {}
    for name, column in first.columns.items():
        if name in roles:
            decisions.drop(name, f"the {roles[name]} column")
        elif spec.is_excluded(name):
            decisions.drop(name, "excluded")
        elif column.kind in ("date", "other"):
            reason = "a date" if column.kind == "date" else f"of type {column.type}"
            decisions.drop(name, reason, "Derive a number from it.")
        elif name in first.identifiers and not spec.column(name).is_set_by_user:
            reason = f"an identifier, with {first.identifiers[name]:,} distinct values"
            decisions.set_aside(name, "identifier", reason, unusable.AS_NUMBER)
        elif any(name not in sample.columns for sample in samples):
            alone = profile([first.replace(columns={name: column})], spec).decisions.reasons
            decisions.drop(name, alone.get(name, "absent or almost empty among the rejects"))
        else:
            plans[name] = _plan(
                column, spec, any(sample.columns[name].unparseable for sample in samples), name in first.codes
            )

    plans, histograms = refined(samples, plans, count_values(samples, list(plans.values())))
    for name, histogram in histograms.items():
        _judge(plans[name], histogram, spec, decisions)
    for name, reason in decisions.reasons.items():
        if spec.column(name).force:
            raise ForcedError.of(name, reason)
    kept = [name for name in plans if name not in decisions.reasons]
    return Profile(
        list(samples),
        {name: plans[name] for name in kept},
        {name: histograms[name] for name in kept},
        decisions,
        common_values=common_values(plans, histograms),
    )


def _judge(plan: Plan, histogram: Histogram, spec: Spec, decisions: Decisions) -> None:
    """Set a column aside if its values show that it cannot be a predictor, or may not be one."""
    name, wanted = plan.name, spec.column(plan.name)
    if not histogram.total.all():
        raise DataError("The hold-out leaves no goods or no bads with any weight. Change it, or give --holdout 0.")
    if histogram.withheld and wanted.is_set_by_user:
        raise DataError(
            f"Column {name!r} has {histogram.withheld.levels:,} categories; the limit is {MAX_LEVELS:,}. "
            "Group them first."
        )
    categories = [level for level in histogram.levels if level != plan.unseen_level]
    if reason := unusable.constant(histogram):
        decisions.drop(name, reason)
    elif not wanted.is_set_by_user and (unfit := unusable.unfit(histogram, plan)):
        decisions.set_aside(name, *unfit)
    elif not (spec.allow_protected or wanted.force) and (attribute := names.protected_attribute(name, categories)):
        remedy = "--allow-protected or --force overrules this."
        decisions.set_aside(name, "protected-set-aside", f"a protected attribute ({attribute})", remedy)
    elif plan.kind == "number" and plan.categorical and not wanted.is_category:
        message = f"{name} holds numeric codes, which are taken as categories."
        decisions.add_finding("numeric-code", message, name, 'type = "number" in the spec overrules this.')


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


def _plan(column: Column, spec: Spec, unparseable: bool, is_code: bool) -> Plan:
    wanted = spec.column(column.name)
    if column.kind != "number" and (wanted.type == "number" or wanted.cuts is not None):
        raise DataError(f"Column {column.name!r} has type {column.type}, but the spec takes it as a number. Cast it.")
    categorical = (
        column.kind != "number" or wanted.is_category or (is_code and wanted.type is None and wanted.cuts is None)
    )
    plan = Plan(column.name, column.kind, categorical, column.integer, notation=column.notation)
    if not categorical:
        codes = [*spec.special_codes(column.name), *column.letters]
        codes = [*dict.fromkeys(typed_value(code, plan) for code in codes), *([UNPARSEABLE] if unparseable else [])]
        return plan.replace(codes=tuple(codes), cuts=wanted.cuts or ())
    named = [typed_value(value, plan) for value in wanted.named_values]
    named += [form for text in named if isinstance(text, str) for form in accent_forms(text)]
    named += ["true", "false"] if column.kind == "boolean" else []
    plan = plan.replace(named=tuple(dict.fromkeys(named)))
    if wanted.is_set_by_user:
        return plan
    is_personal = names.suggests(names.PERSONAL, column.name) or names.suggests(names.PARTY_KEY, column.name)
    return plan.replace(max_levels=USUAL_LEVELS, min_level_rows=MAX_ROWS_PER_KEY if is_personal else 2)
