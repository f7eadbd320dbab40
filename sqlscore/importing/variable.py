"""One variable of a points table, from its rows. Whatever leaves a value's points in doubt is an error."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import pairwise

from sqlscore.errors import DataError
from sqlscore.importing.labels import (
    BRACKETS,
    EITHER_WAY,
    Label,
    Span,
    read_label,
    read_number,
    read_span,
    with_decimal_points,
)
from sqlscore.model.bins import MISSING_WORDS, Bin, Kind, Variable
from sqlscore.model.records import Record
from sqlscore.model.spec import Spec
from sqlscore.scoring.probes import next_double

INFINITY = Decimal("inf")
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


class Entry(Record, frozen=True):
    """A row of the table, its points already in the card's units."""

    place: Callable[[], str]
    variable: str
    label: str
    points: int
    kind: Kind | None = None
    curve: tuple[tuple[float, int], ...] = ()

    def error(self, cause: str) -> DataError:
        return DataError(f"In {self.place()} ({self.variable!r}, {self.label!r}): {cause}.")

    def __str__(self) -> str:
        return f"{self.label!r} in {self.place()}"


Labelled = list[tuple[Entry, Label]]
Spanned = list[tuple[Span, Entry]]


def read_variable(entries: Sequence[Entry], spec: Spec, mark: str | None, notes: dict[str, list[str]]) -> Variable:
    """`mark` is the bins' decimal mark, if known. `notes` gathers, under each assumption, the variables it is for."""
    name, column = entries[0].variable, spec.column(entries[0].variable)
    written = next((entry.kind for entry in entries if entry.kind), None)
    stated: Kind | None = "text" if column.is_category else "number" if column.type else None
    labelled = [(entry, _label(entry, strict=written == "text", commas=mark == ",")) for entry in entries]
    kind = stated or written or _infer_kind(labelled)
    if kind != "number":
        labelled = [(entry, _label(entry, strict=written == "text", commas=False)) for entry in entries]
    elif mark is None and (unsure := next((one for one in entries if EITHER_WAY.search(one.label)), None)):
        raise unsure.error("it may hold decimals or thousands. Give the decimal mark: --decimal '.' or --decimal ','")
    codes = [code for group in column.special or () for code in group] + [*spec.special] * (kind == "number")
    typed = [word for _, label in labelled if not (label.generated or stated or written) for word in label.words]
    assumed = [note for sign, note in DOUBTS.items() if kind == "text" and any(re.fullmatch(sign, x) for x in typed)]
    for _, label in labelled:
        if label.special and not (label.words or label.texts or label.missing):
            label.words += dict.fromkeys(map(str, codes))
            assumed += [] if codes else ["A Special row lists no codes, so it was left out (give them with --special)"]
    bins, spans = _listed_bins(labelled, kind)
    lowest = min(entry.points for entry in entries)
    if spans:
        bins = _with_ranges(bins, spans, lowest, assumed)
    missing = [one for one in bins.values() if one.missing]
    if not any(one.kind == "unseen" for one in bins.values()):
        points = missing[0].points if missing and column.unseen == "missing" else lowest
        bins["unseen"] = Bin(kind="unseen", points=points)
        assumed += ["A value that no row lists gets the lowest points, and a flag"] * (not spans and points == lowest)
    assumed += ["No row is for missing values, so they count as unseen, with a flag"] * (not missing)
    order = ["range", "group", "special", "missing", "unseen"]
    *known, unseen = sorted(bins.values(), key=lambda one: order.index(one.kind))
    for note in assumed:
        notes.setdefault(note, []).append(name)
    try:
        return Variable(
            name=name,
            kind=kind,
            bins=(*known, unseen.replace(missing=unseen.missing or not missing)),
            curve=next((entry.curve for entry in entries if entry.curve), ()),
            reason=column.reason,
        )
    except ValueError as error:
        raise entries[0].error(f"the {error}. Correct its rows") from None


def _label(entry: Entry, strict: bool, commas: bool) -> Label:
    if not entry.label:
        raise entry.error("the bin is empty. Write a range, a category or the word missing")
    try:
        return read_label(with_decimal_points(entry.label) if commas else entry.label, strict)
    except ValueError as error:
        raise entry.error(str(error)) from None


def _infer_kind(labelled: Labelled) -> Kind:
    words = [(entry, word) for entry, label in labelled for word in label.words if word.lower() not in MISSING_WORDS]
    if any(label.texts for _, label in labelled):
        return "text"
    if any(read_span(word, entry.variable) for entry, word in words):
        # Other packages group categories, which may look like ranges, but never two ranges.
        banded = any(sum(read_number(word) is None for word in label.words) > 1 for _, label in labelled)
        return "text" if banded else "number"
    if all(read_number(word) is not None and not re.match(r"0\d", word) for _, word in words):
        return "number"
    if all(word.lower() in ("true", "false") for _, word in words):
        return "boolean"
    hinted = [entry for entry, word in words if RANGE_HINT.search(word)]
    ranged = 2 * len(hinted) > len(words) and all(re.search(r"\d", word) for _, word in words)
    return "number" if ranged and not any(label.generated for _, label in labelled) else "text"


def _listed_bins(labelled: Labelled, kind: Kind) -> tuple[dict[object, Bin], Spanned]:
    """Each row as a bin that lacks its range, and the ranges."""
    bins: dict[object, Bin] = {}
    spans: Spanned = []
    owners: dict[object, Entry] = {}
    for entry, label in labelled:
        values: list[float | str] = []
        own: Spanned = []
        missing = label.missing
        for word in [*label.words, *label.texts]:
            if kind != "number":
                if kind == "boolean" and word.lower() not in ("true", "false"):
                    raise entry.error("a boolean is true or false. Write one of those")
                if re.search(r"[\0\ud800-\udfff]", word):
                    raise entry.error("it holds a character that SQL cannot carry. Remove that")
                values += filter(None, [word.lower() if kind == "boolean" else word.strip(" ")])
                missing |= not word.strip(" ")
            elif word.lower() in MISSING_WORDS:
                missing = True
            elif (number := read_number(word)) is not None and number.is_finite():
                values.append(float(number))
            elif (span := read_span(word, entry.variable)) and not own:
                own.append((span, entry))
            else:
                raise entry.error(f"this is no clear range. Write it like [25, 35), with no units. {AS_TEXT}")
        values = list(dict.fromkeys(values))
        for claim in [*values, *[("missing",)] * missing, *[("unseen",)] * label.unseen]:
            if owners.setdefault(claim, entry) is not entry:
                raise entry.error(f"it overlaps {owners[claim]}. Keep each value in one row")
        form = "unseen" if label.unseen else "special" if label.special else "group" if values else "missing"
        if values or missing or own or label.unseen:
            bins[entry] = Bin(kind=form, values=tuple(values), missing=missing, points=entry.points)  # type: ignore[arg-type]
        spans += own
    return bins, spans


def _with_ranges(bins: dict[object, Bin], spans: Spanned, lowest: int, assumed: list[str]) -> dict[object, Bin]:
    for span, entry in spans:
        if span.low > span.high or (span.low == span.high and not (span.holds_low and span.holds_high)):
            raise entry.error("the range holds no value. Put its lower end first")
    bins, spans = dict(bins), [*spans, *_lone_numbers(bins, spans)]
    spans.sort(key=lambda pair: (pair[0].low, not pair[0].holds_low))
    first, last = spans[0][0], spans[-1][0]
    cuts = [_cut(before, after, assumed) for before, after in pairwise(spans)]
    cuts = [_edge(first.low, not first.holds_low), *cuts, _edge(last.high, last.holds_high)]
    ranges = [Bin(kind="range", high=cuts[0], points=lowest)] * (cuts[0] is not None)
    for (span, entry), (low, high) in zip(spans, pairwise(cuts), strict=True):
        listed = bins.pop(entry, Bin(kind="range", points=entry.points))
        values = () if span.low == span.high else listed.values
        ranges.append(listed.replace(kind="range", low=low, high=high, values=values))
    ranges += [Bin(kind="range", low=cuts[-1], points=lowest)] * (cuts[-1] is not None)
    assumed += ["A number beyond the outermost range gets the lowest points"] * (len(ranges) > len(spans))
    rest = {key: one.replace(kind="special") if one.kind == "group" else one for key, one in bins.items()}
    return {**dict(enumerate(ranges)), **rest}


def _lone_numbers(bins: dict[object, Bin], spans: Spanned) -> Spanned:
    """Bare numbers between or beside the ranges, as in 0, 1, 2-3, 4+. Any others are special codes."""
    ranged, loose = [entry for _, entry in spans], []
    for entry, one in bins.items():
        if not isinstance(entry, Entry) or one.kind != "group" or entry in ranged:
            continue
        numbers = [Decimal(str(value)).normalize() for value in one.values]
        holders = [(number, span, other) for number in numbers for span, other in spans if number in span]
        for number, span, other in holders:
            # Packages list a code beside the range round it; by hand, that is a slip unless the range is endless.
            if not BRACKETS.match(other.label) and (number in (span.low, span.high) or span.high - span.low < INFINITY):
                raise entry.error(f"it overlaps {other}. Mend one, or write it as 'special: {entry.label}'")
        loose += [] if holders else [(Span(number, number), entry) for number in numbers]
    reached: Spanned = []
    while found := [pair for pair in loose if any(_touch(pair[0], span) for span, _ in [*spans, *reached])]:
        reached += found
        loose = [pair for pair in loose if pair not in found]
    return [pair for pair in reached if pair[1] not in [entry for _, entry in loose]]


def _touch(a: Span, b: Span) -> bool:
    return a.high == b.low or b.high == a.low or _one_step(a, b) or _one_step(b, a)


def _one_step(a: Span, b: Span) -> bool:
    """Whether b starts at the very next number that could be written, as in 25-34, 35-44 or 0-9.99, 10-19.99."""
    if not (a.holds_high and b.holds_low):
        return False
    return b.low - a.high == Decimal(10) ** min(0, int(a.high.as_tuple().exponent), int(b.low.as_tuple().exponent))


def _cut(before: tuple[Span, Entry], after: tuple[Span, Entry], assumed: list[str]) -> float | None:
    (a, earlier), (b, entry) = before, after
    if a.high > b.low or (a.high == b.low and a.holds_high and b.holds_low):
        raise entry.error(f"it overlaps {earlier}. Give each value one row, with ranges like [25, 35)")
    if _one_step(a, b):
        note = "Between ranges such as 25-34 and 35-44, a number such as 34.5 joins the lower"
        assumed += [note] * (note not in assumed)
    elif a.high < b.low or not (a.holds_high or b.holds_low):
        raise entry.error(f"there is a gap between it and {earlier}. Make the two meet, or add a row")
    return _edge(b.low, not b.holds_low)


def _edge(end: Decimal, just_above: bool) -> float | None:
    """A bin holds its lower end only, so an end that belongs to the range below becomes the next double up."""
    if not end.is_finite():
        return None
    return next_double(float(end), float("inf")) if just_above else float(end)
