"""Joining a variable's ranges, as they were written, into bins that cover every number."""

from decimal import Decimal
from itertools import pairwise

from sqlscore.importing.labels import BRACKETS, Span
from sqlscore.importing.table import Row
from sqlscore.model.bins import Bin
from sqlscore.model.records import Record
from sqlscore.scoring.proof.probes import next_double

INFINITY = Decimal("inf")


class Range(Record, frozen=True):
    span: Span
    row: Row
    bin: Bin  # its points, and whatever else the row lists


def cover_line(
    ranges: list[Range], others: dict[Row, Bin], lowest: int, catch_all: Row | None
) -> tuple[list[Bin], list[str]]:
    """The bins of the ranges and of the other rows, and what was assumed.

    A number in no range gets the points of the row `catch_all`. With no such row, it gets `lowest` beyond the ranges,
    and a gap between them is an error.
    """
    for part in ranges:
        if part.span.is_empty:
            raise part.row.error("the range holds no value. Put its lower end first")
    chained = _chained(ranges)
    assumed = [] if chained == ranges else ["Of ranges such as <= 25 and <= 35, a number takes the first that holds it"]
    ranges = sorted([*chained, *_lone_numbers(chained, others)], key=_start)
    beyond = catch_all.units(catch_all.points) if catch_all else lowest
    if catch_all:
        ranges = sorted(
            [*ranges, *(Range(gap, catch_all, Bin(kind="range", points=beyond)) for gap in _gaps(ranges))], key=_start
        )
    for before, after in pairwise(ranges):
        _check_meeting(before, after)
    spans = [part.span for part in ranges]
    cuts = [_edge(span.low, not span.holds_low) for span in spans] + [_edge(spans[-1].high, spans[-1].holds_high)]
    bins = [part.bin.replace(kind="range", low=cuts[at], high=cuts[at + 1]) for at, part in enumerate(ranges)]
    if cuts[0] is not None:
        bins.insert(0, Bin(kind="range", high=cuts[0], points=beyond))
    if cuts[-1] is not None:
        bins.append(Bin(kind="range", low=cuts[-1], points=beyond))
    if any(_one_step(a, b) for a, b in pairwise(spans)):
        assumed.append("Between ranges such as 25-34 and 35-44, a number such as 34.5 joins the lower")
    if len(bins) > len(ranges) and not catch_all:
        assumed.append("A number beyond the outermost range gets the lowest points")
    ranged = {part.row for part in ranges} - {catch_all}
    rest = [bin_ for row, bin_ in others.items() if row not in ranged]
    return bins + [bin_.replace(kind="special") if bin_.kind == "group" else bin_ for bin_ in rest], assumed


def _start(part: Range) -> tuple[Decimal, bool]:
    return part.span.low, not part.span.holds_low


def _chained(ranges: list[Range]) -> list[Range]:
    """Read `<= 25`, `<= 35` as a CASE or smbinning means them: each range starts where the previous row's ends."""
    chained = ranges[:1]
    for before, after in pairwise(ranges):
        a, b = before.span, after.span
        if a.low == b.low == -INFINITY and a.high < b.high < INFINITY:
            b = b.replace(low=a.high, holds_low=not a.holds_high)
        elif a.high == b.high == INFINITY and a.low > b.low > -INFINITY:
            b = b.replace(high=a.low, holds_high=not a.holds_low)
        chained.append(after.replace(span=b))
    return chained


def _gaps(ranges: list[Range]) -> list[Span]:
    pairs = pairwise(part.span for part in ranges)
    gaps = (Span(a.high, b.low, not a.holds_high, not b.holds_low) for a, b in pairs if not _one_step(a, b))
    return [gap for gap in gaps if not gap.is_empty]


def _lone_numbers(ranges: list[Range], others: dict[Row, Bin]) -> list[Range]:
    """Single numbers that adjoin the ranges, like 0 and 1 in `0, 1, 2-3, 4+`. Other numbers are special codes."""
    loose = []
    for row, listed in others.items():
        numbers = sorted(
            Decimal(str(value)).normalize()
            for value in listed.values
            if listed.kind == "group" and isinstance(value, float)
        )
        holders = [(number, part.span, part.row) for number in numbers for part in ranges if number in part.span]
        for number, span, other in holders:
            # Other packages list a special code as well as the range that holds it. In a table typed by hand, that is a
            # mistake, unless the code lies inside an unbounded range.
            if not BRACKETS.match(other.bin) and (number in (span.low, span.high) or span.high - span.low < INFINITY):
                raise row.error(f"it overlaps {other}. Mend one, or write it as 'special: {row.bin}'")
        for number in [] if holders else numbers:
            missing = listed.missing and number == numbers[0]
            loose.append(Range(Span(number, number), row, listed.replace(values=(), missing=missing)))
    reached: list[Range] = []
    while adjoining := [part for part in loose if any(_touch(part.span, other.span) for other in ranges + reached)]:
        reached += adjoining
        loose = [part for part in loose if part not in adjoining]
    return [part for part in reached if part.row not in {other.row for other in loose}]


def _check_meeting(before: Range, after: Range) -> None:
    a, b = before.span, after.span
    if a.high > b.low or (a.high == b.low and a.holds_high and b.holds_low):
        raise after.row.error(f"it overlaps {before.row}. Give each value one row, with ranges like [25, 35)")
    if not _one_step(a, b) and (a.high < b.low or not (a.holds_high or b.holds_low)):
        raise after.row.error(f"there is a gap between it and {before.row}. Make the two meet, or add a row")


def _touch(a: Span, b: Span) -> bool:
    return a.high == b.low or b.high == a.low or _one_step(a, b) or _one_step(b, a)


def _one_step(a: Span, b: Span) -> bool:
    """Whether b starts at the very next number that could be written, as in 25-34, 35-44 or 0-9.99, 10-19.99."""
    if not (a.holds_high and b.holds_low):
        return False
    return b.low - a.high == Decimal(10) ** min(0, int(a.high.as_tuple().exponent), int(b.low.as_tuple().exponent))


def _edge(end: Decimal, just_above: bool) -> float | None:
    """A range's end as a cut. A bin includes only its lower end, so `<= 25` is cut at the next double above 25."""
    if not end.is_finite():
        return None
    return next_double(float(end), float("inf")) if just_above else float(end)
