"""One variable of a points table, built from its rows. It is an error if any value's points are ambiguous."""

import re
from collections.abc import Sequence
from typing import Any

from sqlscore.importing.commas import with_listed_categories, with_listed_numbers
from sqlscore.importing.labels import EITHER_WAY, Label, Span, read_label, read_number, read_span, with_decimal_points
from sqlscore.importing.ranges import Range, cover_line
from sqlscore.importing.table import KINDS, Row
from sqlscore.model.bins import Bin, Kind, Variable
from sqlscore.model.spec import Spec
from sqlscore.model.values import LETTER_CODES, MISSING_WORDS

ORDER = ("range", "group", "special", "missing", "unseen")
OTHER = ("other", "others")
AS_TEXT = "If the variable holds categories, put text in a column named type"
RANGE_HINT = re.compile(
    r"[<>\u2264\u2265]|\d\w?\W* ?(-|\u2013|to) ?\W*\d|\d\w? ?\+|^[\[(].*[,;~].*[\])]$"
    r"|\b(under|over|below|above|than|up to|at least|at most|(or|and) (more|less|fewer|up|older|younger))\b",
    re.IGNORECASE,
)
# Categories whose author may have meant something else.
AMBIGUOUS_CATEGORIES = {
    r"(?i)others|rest|default": "A bin named like Others is that very text (for every other value, write else)",
    r"(?i)(sub)?totals?": "A bin named like Total is a category (if it is a sum, delete its row)",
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
        labels = {row: _numeric_label(label, name) for row, label in numeric.items()}
        _refuse_unclear_commas(labels, mark)
    typed = [word for label in labels.values() if not (label.generated or declared) for word in label.words]
    assumed = [
        note
        for sign, note in AMBIGUOUS_CATEGORIES.items()
        if kind == "text" and any(re.fullmatch(sign, x) for x in typed)
    ]
    if kind == "text" and not written:
        labels, notes = with_listed_categories(labels)
        assumed += notes
    codes = [code for group in column.special or () for code in group] + list(spec.special if kind == "number" else ())
    for row, label in labels.items():
        if label.special and not (label.words or label.texts or label.missing):
            labels[row] = label.replace(words=list(map(str, codes)))
            assumed += [] if codes else ["A Special row lists no codes, so it was left out (give them with --special)"]
    bins, notes = _bins(labels, kind, column.unseen, None if written else _other_row(labels))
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


def _numeric_label(label: Label, name: str) -> Label:
    """The label of a numeric variable's bin. Here SAS's `other` cannot be a category, so it means every other value."""
    label = with_listed_numbers(label, name)
    words = [word for word in label.words if word.lower() not in OTHER]
    return label.replace(words=words, unseen=label.unseen or words != label.words)


def _other_row(labels: dict[Row, Label]) -> Row | None:
    """The row labelled `other`, if any. It may be SAS's keyword or a real category, so it is treated as both."""
    if any("%,%" in row.bin for row in labels):  # scorecardpy has no such keyword
        return None
    return next((row for row, label in labels.items() if row.bin.lower() == "other" and label.words), None)


def _refuse_unclear_commas(labels: dict[Row, Label], mark: str | None) -> None:
    has_ranges = any(read_number(word) is None for label in labels.values() for word in label.words)
    for row, label in labels.items():
        if mark is None and (EITHER_WAY.search(row.bin) or re.fullmatch(r"[^\[(]*\d,\d.*", row.bin)):
            raise row.error("it may hold decimals or thousands. Give the decimal mark: --decimal '.' or --decimal ','")
        if not has_ranges and any("," in word for word in label.words):
            raise row.error("it may be one number or several. Drop the comma, or write | in its place")


def _infer_kind(labels: Sequence[Label], name: str) -> Kind:
    words = [word for label in labels for word in label.words if word.lower() not in (*MISSING_WORDS, *OTHER)]
    words = [word for word in words if word not in LETTER_CODES]
    has_other = any(word.lower() in OTHER for label in labels for word in label.words)
    if any(label.texts for label in labels) or (has_other and not words):
        return "text"
    if any(read_span(word, name) for word in words):
        # A bin that lists two ranges is a group of categories whose names look like ranges.
        banded = any(sum(read_number(word) is None for word in label.words) > 1 for label in labels)
        return "text" if banded else "number"
    # Numeric codes beside `other`, with no ranges, are read as text: `other` may be one of the column's values, and a
    # text variable accepts numbers too.
    if not has_other and all(read_number(word) is not None and not re.match(r"0\d", word) for word in words):
        return "number"
    if all(word.lower() in ("true", "false") for word in words) and not has_other:
        return "boolean"
    hinted = [word for word in words if RANGE_HINT.search(word)]
    ranged = 2 * len(hinted) > len(words) and all(re.search(r"\d", word) for word in words)
    return "number" if ranged and not any(label.generated for label in labels) else "text"


def _bins(
    labels: dict[Row, Label], kind: Kind, unseen_rule: str, other: Row | None
) -> tuple[tuple[Bin, ...], list[str]]:
    """All the bins, including missing and unseen ones that the table has no row for, and what was assumed."""
    ranges, others = [], {}
    owners: dict[object, Row] = {}
    for row, label in labels.items():
        bin_, span = _read_bin(row, label, kind)
        claims: list[object] = [*bin_.values]
        claims += [(word,) for word, listed in (("missing", bin_.missing), ("unseen", label.unseen)) if listed]
        for claim in claims:
            if owners.setdefault(claim, row) is not row:
                raise row.error(f"it overlaps {owners[claim]}. Keep each value in one row")
        if span:
            ranges.append(Range(span, row, bin_))
        elif claims:
            others[row] = bin_
    lowest = min(row.units(row.points) for row in labels)
    catch_all = owners.get(("unseen",))
    # A row labelled unseen or _unknown_ is only for values that are not numbers. A row labelled else also takes the
    # numbers in no range.
    rest = None if catch_all is None or re.search("unseen|_unknown_", catch_all.bin.lower()) else catch_all
    bins, assumed = cover_line(ranges, others, lowest, rest) if ranges else (list(others.values()), [])
    missing = next((bin_ for bin_ in bins if bin_.missing), None)
    if not any(bin_.kind == "unseen" for bin_ in bins):
        points = missing.points if missing and unseen_rule == "missing" else lowest
        if catch_all:  # the catch-all row also lists a range or categories
            points = catch_all.units(catch_all.points)
        elif other:
            points = other.units(other.points)
            assumed.append(
                "A bin named Other also takes unlisted values, with a flag (to score them apart, write else)"
            )
        bins.append(Bin(kind="unseen", points=points))
        if not (ranges or catch_all or other) and points == lowest:
            assumed.append("A value that no row lists gets the lowest points, and a flag")
    bins.sort(key=lambda bin_: ORDER.index(bin_.kind))
    if not missing:
        bins[-1] = bins[-1].replace(missing=True)
        assumed.append("No row is for missing values, so they count as unseen, with a flag")
    return tuple(bins), assumed


def _read_bin(row: Row, label: Label, kind: Kind) -> tuple[Bin, Span | None]:
    """A row's bin without its bounds, and the range that the row names, if any."""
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
        elif word in LETTER_CODES:
            values.append(word)
        elif (number := read_number(word)) is not None and number.is_finite():
            values.append(float(number))
        elif span or not (span := read_span(word, row.variable)):
            raise row.error(f"this is no clear range. Write it like [25, 35), with no units. {AS_TEXT}")
    is_unseen = label.unseen and not (values and "_unknown_" in row.bin.lower())  # its listed values get no flag
    form: Any = "unseen" if is_unseen else "special" if label.special else "group" if values else "missing"
    return Bin(kind=form, values=tuple(dict.fromkeys(values)), missing=missing, points=row.units(row.points)), span
