"""Which rows are good and which are bad, by the labels of the target."""

from collections.abc import Sequence
from typing import Any

from sqlscore.errors import DataError, listed, suggest
from sqlscore.model.bins import value_text
from sqlscore.model.card import Outcome
from sqlscore.model.findings import finding
from sqlscore.model.spec import Spec
from sqlscore.model.values import LETTERS, MISSING_WORDS
from sqlscore.progress import step
from sqlscore.samples.sample import Sample
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.render import UNPARSEABLE
from sqlscore.warehouse.source import Source

MAX_LABELS = 100
MAX_SHOWN_LABELS = 20  # a column with more is unlikely to be a target, and may hold names


@step("Counting the target's labels")
def label(source: Source, spec: Spec, fitting: bool = True) -> Sample:
    """Label a typed source by the spec's target. Later data, unlike a fit's, need not hold every label."""
    if spec.target is None:
        raise DataError("No target is given. Name the outcome column with --target.")
    target = source.find(spec.target)
    weight = source.find(spec.weight) if spec.weight else None
    if target.kind not in ("number", "text", "boolean"):
        raise DataError(f"Target {target.name!r} has type {target.type}. Choose a column of labels, such as 0 and 1.")
    if weight and weight.kind != "number":
        raise DataError(f"Weight {weight.name!r} has type {weight.type}. Choose a numeric column.")
    present = source.engine.ask(
        "fit/labels", relation=source.relation, target=target, weight=weight, most=MAX_LABELS + 1
    )
    if not present:
        raise DataError("The data has no rows. Check the file, table or query.")
    if len(present) > MAX_LABELS:
        raise DataError(f"Target {target.name!r} has over {MAX_LABELS} values. Choose a column of good and bad labels.")

    rows = {value: int(count) for value, count, _, _ in present if value is not None}
    bad, good, indeterminate = _classes(target.name, sorted(rows), spec, fitting)
    total, used = sum(int(row[1]) for row in present), sum(rows[value] for value in bad + good)
    unusable = sum(int(count - usable) for value, count, usable, _ in present if value in bad + good)
    if weight and unusable:
        raise DataError(
            f"Weight {weight.name!r} is negative, missing or not a number in {unusable:,} rows. Mend or remove them."
        )
    for name, values in (("bad", bad), ("good", good)):
        if fitting and not sum(mass for value, _, _, mass in present if value in values):
            cause = f"its {name} rows all weigh 0" if values else f"it has no {name} rows, only {_shown(bad + good)}"
            raise DataError(f"Target {target.name!r} has one class: {cause}. A fit needs both goods and bads.")

    notes = []
    if left := sum(rows[value] for value in indeterminate):
        notes.append(finding("rows-left-out", f"{left:,} indeterminate rows ({_shown(indeterminate)}) were left out."))
    if unlabelled := total - used - left:
        notes.append(finding("rows-left-out", f"{unlabelled:,} rows with no target were left out."))
    if len(good) > 1 and not spec.good:
        counts = ", ".join(
            f"{value_text(value)!r} ({rows[value]:,})" for value in sorted(good, key=lambda value: -rows[value])
        )
        remedy = "Add any that means bad to --bad; --good names the good ones, and leaves the rest out."
        notes.append(
            finding("labels", f"These labels of {target.name} are taken as good: {counts}.", target.name, remedy)
        )
    sql = source.engine.macros("macros/split")
    is_bad = sql.indicator(sql.has_label(target, bad)) if bad else Sql("0")
    kind: Any = target.kind
    meanings: Any = {"bad": bad, "good": good, "indeterminate": indeterminate}
    outcomes = [
        Outcome(label=value_text(value), kind=kind, meaning=name, rows=rows[value])
        for name in meanings
        for value in meanings[name]
    ]
    return Sample(
        outcomes=tuple(outcomes),
        source=source,
        bad=sql.as_integer(target) if (bad, good, used) == ([1], [0], total) else is_bad,
        rows=total,
        weight=sql.as_double(weight) if weight else None,
        labelled=sql.has_label(target, bad + good) if used < total else None,
        notes=(*source.notes, *notes),
    )


def refuse_new_labels(sample: Sample, known: Sequence[Outcome], spec: Spec) -> None:
    """A label that neither the fit nor the options have explained may as well mean bad as good."""
    explained = {_meaning(value) for value in (*(outcome.label for outcome in known), *spec.bad, *spec.good)}
    new = [outcome for outcome in sample.outcomes if _meaning(outcome.label) not in explained]
    rows = sum(outcome.rows for outcome in new)
    if known and new and (spec.bad or spec.good):
        raise DataError(
            f"Target {spec.target!r} holds {listed(outcome.label for outcome in new)} in {rows:,} rows, "
            "which the fit never saw. Say what each label means: give every bad one with --bad, and every good one "
            "with --good. Labels in neither list are then left out."
        )


def _classes(target: str, present: list[Any], spec: Spec, fitting: bool) -> tuple[list[Any], list[Any], list[Any]]:
    """The bad, good and indeterminate labels among those found."""
    bad, good = {_meaning(value) for value in spec.bad}, {_meaning(value) for value in spec.good}
    blanks = {"", UNPARSEABLE, *LETTERS, *MISSING_WORDS} - bad - good
    labels = {value: _meaning(value) for value in present if _meaning(value) not in blanks}
    if not labels:
        raise DataError(f"Target {target!r} is empty in every row. Choose the column that holds the outcome.")
    if bad & good:
        raise DataError(f"{_shown(list(bad & good))} is given as both bad and good. Choose one.")
    if not bad and (good or not set(labels.values()) <= {0, 1}):
        if len(labels) == 1:
            raise DataError(f"Target {target!r} has one class, {_shown(list(labels))}. A fit needs goods and bads.")
        shown = _shown(list(labels)) if len(labels) <= MAX_SHOWN_LABELS else f"{len(labels)} values"
        raise DataError(f"Target {target!r} holds {shown}. Say which of them mean bad, with --bad.")
    for value in (*spec.bad, *spec.good):
        if fitting and _meaning(value) not in labels.values():
            remedy = suggest(value_text(value), map(value_text, labels))
            raise DataError(f"Target {target!r} never holds {value_text(value)!r}. {remedy}")
    bads = [value for value, meaning in labels.items() if meaning in (bad or {1})]
    goods = [value for value, meaning in labels.items() if (meaning in good if good else value not in bads)]
    return bads, goods, [value for value in labels if value not in bads + goods]


def _meaning(value: object) -> float | str:
    """A label apart from how it is stored: 1, 1.0, '1' and true are one label, and so are Bad and BAD."""
    text = value_text(value).casefold()
    try:
        return text if text == "nan" else float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return text


def _shown(values: list[Any]) -> str:
    return listed(map(value_text, values))
