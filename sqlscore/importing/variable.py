"""One variable of a points table, from its rows. Whatever leaves a value's points in doubt is an error."""

import re
from collections.abc import Sequence
from typing import Any

from sqlscore.importing.labels import EITHER_WAY, Label, Span, read_label, read_number, read_span, with_decimal_points
from sqlscore.importing.ranges import Range, cover_line
from sqlscore.importing.table import KINDS, Row
from sqlscore.model.bins import Bin, Kind, Variable
from sqlscore.model.spec import Spec
from sqlscore.model.values import MISSING_WORDS

ORDER = ("range", "group", "special", "missing", "unseen")
AS_TEXT = "If the variable holds categories, put text in a column named type"
RANGE_HINT = re.compile(
    r"[<>\u2264\u2265]|\d\w?\W* ?(-|\u2013|to) ?\W*\d|\d\w? ?\+|^[\[(].*[,;~].*[\])]$"
    r"|\b(under|over|below|above|than|up to|at least|at most|(or|and) (more|less|fewer|up|older|younger))\b",
    re.IGNORECASE,
)
# Categories whose author may have meant something else.
DOUBTS = {
    r"(?i)others?|rest|default": "A bin named like Other is that very text (for every other value, write else)",
    r"(?i)(sub)?totals?": "A bin named like Total is a category (if it is a sum, delete its row)",
    r".*, .*": "A bin with a comma is one category (to list several, write | between them)",
}


def read_variable(rows: Sequence[Row], spec: Spec, mark: str | None) -> tuple[Variable, list[str]]:
    """The variable, and what had to be assumed. `mark` is the bins' decimal mark, if known."""
    name, column = rows[0].variable, spec.column(rows[0].variable)
    written = next((KINDS[row.type] for row in rows if row.type), None)
    declared: Kind | None = "text" if column.is_category else "number" if column.type else written
    labels = numeric = {row: _label(row, row.bin, written) for row in rows}
    if mark == ",":
        numeric = {row: _label(row, with_decimal_points(row.bin), written) for row in rows}
    kind = declared or _infer_kind(list(numeric.values()), name)
    if kind == "number":
        labels = numeric
        if mark is None and (row := next((one for one in rows if EITHER_WAY.search(one.bin)), None)):
            raise row.error("it may hold decimals or thousands. Give the decimal mark: --decimal '.' or --decimal ','")
    typed = [word for label in labels.values() if not (label.generated or declared) for word in label.words]
    assumed = [note for sign, note in DOUBTS.items() if kind == "text" and any(re.fullmatch(sign, x) for x in typed)]
    codes = [code for group in column.special or () for code in group] + [*spec.special] * (kind == "number")
    for row, label in labels.items():
        if label.special and not (label.words or label.texts or label.missing):
            labels[row] = label.replace(words=list(map(str, codes)))
            assumed += [] if codes else ["A Special row lists no codes, so it was left out (give them with --special)"]
    bins, notes = _bins(labels, kind, column.unseen)
    curves = (tuple((float(row.number(x)), row.units(y)) for x, y in row.knots) for row in rows if row.curve)
    curve = next(curves, ())
    try:
        return Variable(name=name, kind=kind, bins=bins, curve=curve, reason=column.reason), assumed + notes
    except ValueError as error:
        raise rows[0].error(f"the {error}. Correct its rows") from None


def _label(row: Row, text: str, written: Kind | None) -> Label:
    if not text:
        raise row.error("the bin is empty. Write a range, a category or the word missing")
    try:
        return read_label(text, strict=written == "text")
    except ValueError as error:
        raise row.error(str(error)) from None


def _infer_kind(labels: Sequence[Label], name: str) -> Kind:
    words = [word for label in labels for word in label.words if word.lower() not in MISSING_WORDS]
    if any(label.texts for label in labels):
        return "text"
    if any(read_span(word, name) for word in words):
        # Other packages group categories, which may look like ranges, but never two ranges.
        banded = any(sum(read_number(word) is None for word in label.words) > 1 for label in labels)
        return "text" if banded else "number"
    if all(read_number(word) is not None and not re.match(r"0\d", word) for word in words):
        return "number"
    if all(word.lower() in ("true", "false") for word in words):
        return "boolean"
    hinted = [word for word in words if RANGE_HINT.search(word)]
    ranged = 2 * len(hinted) > len(words) and all(re.search(r"\d", word) for word in words)
    return "number" if ranged and not any(label.generated for label in labels) else "text"


def _bins(labels: dict[Row, Label], kind: Kind, unseen_rule: str) -> tuple[tuple[Bin, ...], list[str]]:
    """Every bin, those that no row gives included, and what was assumed."""
    ranges, others = [], {}
    owners: dict[object, Row] = {}
    for row, label in labels.items():
        one, span = _read_bin(row, label, kind)
        claims = [*one.values, *[("missing",)] * one.missing, *[("unseen",)] * label.unseen]
        for claim in claims:
            if owners.setdefault(claim, row) is not row:
                raise row.error(f"it overlaps {owners[claim]}. Keep each value in one row")
        if span:
            ranges.append(Range(span, row, one))
        elif claims:
            others[row] = one
    lowest = min(row.units(row.points) for row in labels)
    bins, assumed = cover_line(ranges, others, lowest) if ranges else (list(others.values()), [])
    missing = next((one for one in bins if one.missing), None)
    if not any(one.kind == "unseen" for one in bins):
        points = missing.points if missing and unseen_rule == "missing" else lowest
        if catch_all := owners.get(("unseen",)):  # it shares its row with a range
            points = catch_all.units(catch_all.points)
        bins.append(Bin(kind="unseen", points=points))
        if not ranges and points == lowest:
            assumed.append("A value that no row lists gets the lowest points, and a flag")
    bins.sort(key=lambda one: ORDER.index(one.kind))
    if not missing:
        bins[-1] = bins[-1].replace(missing=True)
        assumed.append("No row is for missing values, so they count as unseen, with a flag")
    return tuple(bins), assumed


def _read_bin(row: Row, label: Label, kind: Kind) -> tuple[Bin, Span | None]:
    """A row as a bin that lacks its range, and that range."""
    values: list[float | str] = []
    span, missing = None, label.missing
    for word in [*label.words, *label.texts]:
        if kind != "number":
            if kind == "boolean" and word.lower() not in ("true", "false"):
                raise row.error("a boolean is true or false. Write one of those")
            if re.search(r"[\0\ud800-\udfff]", word):
                raise row.error("it holds a character that SQL cannot carry. Remove that")
            values += filter(None, [word.lower() if kind == "boolean" else word.strip(" ")])
            missing |= not word.strip(" ")
        elif word.lower() in MISSING_WORDS:
            missing = True
        elif (number := read_number(word)) is not None and number.is_finite():
            values.append(float(number))
        elif span or not (span := read_span(word, row.variable)):
            raise row.error(f"this is no clear range. Write it like [25, 35), with no units. {AS_TEXT}")
    form: Any = "unseen" if label.unseen else "special" if label.special else "group" if values else "missing"
    return Bin(kind=form, values=tuple(dict.fromkeys(values)), missing=missing, points=row.units(row.points)), span
