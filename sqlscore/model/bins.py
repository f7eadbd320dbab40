"""A variable and its bins: typed data, never parsed back from a label."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise
from typing import Annotated, Literal, Self

from msgspec import Meta

from sqlscore.model.options import Number, Share
from sqlscore.model.records import Frozen
from sqlscore.model.values import (
    FALSE_WORDS,
    LETTER_CODES,
    MISSING_WORDS,
    TRUE_WORDS,
    as_float32,
    as_written,
    text_forms,
)

Kind = Literal["number", "text", "boolean"]
Points = Annotated[int, Meta(ge=-(10**12), le=10**12)]
Weight = Annotated[float, Meta(ge=0, le=1e300)]
SIZE_QUANTILES = (0.001, 0.01, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.99, 0.999)


class Bin(Frozen, frozen=True, kw_only=True):
    """The values that share points: a range, some listed values, the missing ones, or a mix of those."""

    kind: Literal["range", "group", "special", "missing", "unseen"]
    low: Number | None = None  # inclusive; None is unbounded
    high: Number | None = None  # exclusive; None is unbounded
    values: tuple[Number | str, ...] = ()
    missing: bool = False  # NULL, NaN, infinite and blank values fall here
    rows: int = 0
    goods: Weight = 0.0
    bads: Weight = 0.0
    woe: Number = 0.0
    points: Points = 0

    @property
    def count(self) -> float:
        return self.goods + self.bads

    @property
    def label(self) -> str:
        values = [_spell(value) for value in self.values]
        if self.kind == "range":
            low = "(-inf" if self.low is None else f"[{number_text(self.low)}"
            parts = [f"{low}, {'inf' if self.high is None else number_text(self.high)})", *values]
        else:
            parts = {"missing": [], "unseen": [*values, "unseen"]}.get(self.kind, values)
        label = " | ".join([*parts, "missing"] if self.missing else parts)
        return f"special: {label}" if self.kind == "special" else label


class Notation(Frozen, frozen=True, kw_only=True):
    """How a numeric input was written in the training file. It decides ambiguous numbers in later files."""

    decimal: Literal[".", ","] | None = None
    percent: Literal["number", "fraction"] | None = None  # whether 5% is 5 or 0.05 on this card


class Distribution(Frozen, frozen=True, kw_only=True):
    """What an input's training values looked like, for the check of a batch. Shares are of all rows."""

    missing: Share = 0.0
    special: Share = 0.0
    zero: Share = 0.0
    negative: Share = 0.0
    sizes: tuple[Number, ...] = ()  # the absolute values other than 0, at SIZE_QUANTILES, to two digits

    def __post_init__(self) -> None:
        if len(self.sizes) not in (0, len(SIZE_QUANTILES)):
            raise ValueError(f"sizes must be {len(SIZE_QUANTILES)} numbers")


class Variable(Frozen, frozen=True, kw_only=True):
    """One term of a score. Its bins are in this order: ranges or groups, specials, missing, unseen.

    A raw variable has a `curve` of (value, points) knots, linear between them and flat outside. The curve then scores
    the values in the range bins, and those bins only count rows and hold the curve's mean points.
    """

    name: str
    kind: Kind
    bins: tuple[Bin, ...]
    curve: tuple[tuple[Number, Points], ...] = ()
    trend: Literal["ascending", "descending", "peak", "valley", "none"] = "none"
    hand_set: bool = False
    iv: Number | None = None
    reason: str | None = None
    reference: Points | None = None  # hundredths of a point; reasons measure the shortfall from it
    notation: Notation = Notation()
    distribution: Distribution | None = None

    def __post_init__(self) -> None:
        ranges = [bin_ for bin_ in self.bins if bin_.kind == "range"]
        values = [value for bin_ in self.bins for value in bin_.values]
        faults = {
            "must end with its one unseen bin": [bin_.kind for bin_ in self.bins[::-1]].count("unseen") != 1
            or self.bins[-1].kind != "unseen",
            "must have one bin for missing values": sum(bin_.missing for bin_ in self.bins) != 1,
            "has a value in two bins": len(set(values)) < len(values),
            "has values of the wrong type": any(
                isinstance(value, str) == (self.kind == "number") for value in values if value not in self.letters
            ),
            "has ranges but is not a number": ranges and self.kind != "number",
            "has ranges that do not cover the line in order": list(self.bins[: len(ranges)]) != ranges
            or (ranges and (ranges[0].low, ranges[-1].high) != (None, None))
            or any(a.high is None or a.high != b.low for a, b in pairwise(ranges))
            or any(a >= b for a, b in pairwise(self.cuts)),
            "has a curve out of order": any(a[0] >= b[0] for a, b in pairwise(self.curve))
            or (self.curve and not ranges),
        }
        for fault in filter(faults.get, faults):
            raise ValueError(f"variable {self.name!r} {fault}")

    @property
    def cuts(self) -> list[float]:
        return [bin_.low for bin_ in self.bins if bin_.kind == "range" and bin_.low is not None]

    @property
    def has_ranges(self) -> bool:
        return self.bins[0].kind == "range"

    @property
    def letters(self) -> list[str]:
        """The special missing values, such as `.A`, that a numeric variable lists."""
        listed = (value for bin_ in self.bins for value in bin_.values if self.kind == "number")
        return [value for value in listed if isinstance(value, str) and value in LETTER_CODES]

    @property
    def missing_index(self) -> int:
        return next(index for index, bin_ in enumerate(self.bins) if bin_.missing)

    @property
    def places(self) -> dict[float | str, int]:
        """The bin of each listed value, and of each other form in which a table may store that value or a cut."""
        listed = {value: place for place, bin_ in enumerate(self.bins) for value in bin_.values}
        if self.kind != "number":
            forms = {form: place for text, place in listed.items() for form in text_forms(str(text))}
            return listed | {form: place for form, place in forms.items() if form not in listed}
        numbers = {LETTER_CODES[key] if isinstance(key, str) else key: place for key, place in listed.items()}
        return dict([*numbers.items(), *self._float32_places(numbers).items()])

    def _float32_places(self, listed: dict[float, int]) -> dict[float, int]:
        """The bins of the 32-bit forms of cuts and listed values, where comparing doubles would misplace them.

        A 32-bit column holds 0.7 as 0.699999988, which must not fall below a cut at 0.7, or fail to match a code.
        """
        cuts = self.cuts

        def place(number: float) -> int:
            return listed.get(number, bisect_right(cuts, number) if self.has_ranges else len(self.bins) - 1)

        edges = {*cuts, *listed}
        stored = sorted({as_float32(edge) for edge in edges} - edges)
        moved = {number: place(as_written(number)) for number in stored if place(as_written(number)) != place(number)}
        return {number: to for number, to in moved.items() if not (self.curve and self.bins[to].kind == "range")}

    @property
    def listed(self) -> list[list[float | str]]:
        """For each bin, the values of `places` that it holds."""
        values: list[list[float | str]] = [[] for _ in self.bins]
        for value, place in self.places.items():
            values[place].append(value)
        return values

    @property
    def words(self) -> list[tuple[int, tuple[str, ...]]]:
        """(bin index, words) pairs. The words, in any case, go to that bin unless another lists that spelling."""
        if self.kind == "number":
            return []
        categories = [(str(value).lower(), place) for place, bin_ in enumerate(self.bins) for value in bin_.values]
        trues, falses = ({place for text, place in categories if text in words} for words in (TRUE_WORDS, FALSE_WORDS))
        others = {text for text, _ in categories} - {*TRUE_WORDS, *FALSE_WORDS, *MISSING_WORDS}
        # Among grades A to T, F is a grade. A flag has at most one other category, such as "unknown".
        is_flag = len(trues) <= 1 and len(falses) <= 1 and len(others) <= bool(trues and falses)
        flags = [*((place, TRUE_WORDS) for place in trues), *((place, FALSE_WORDS) for place in falses)]
        return [*(flags if is_flag else []), (self.missing_index, MISSING_WORDS)]

    @property
    def is_flag(self) -> bool:
        """Whether it is a yes or no, which a table may hold as a boolean, as 0 and 1, or as words."""
        if self.kind != "number":
            return self.kind == "boolean" or len(self.words) > 1
        if self.has_ranges:
            sizes = self.distribution.sizes if self.distribution else ()
            return self.cuts in ([], [1.0], [0.5]) and set(sizes) <= {1}
        return all(value in (0, 1) for bin_ in self.bins if bin_.kind == "group" for value in bin_.values)

    @property
    def points(self) -> list[int]:
        return [bin_.points for bin_ in self.bins]

    @property
    def points_range(self) -> tuple[int, int]:
        reached = self.points + [points for _, points in self.curve]
        return min(reached), max(reached)

    def with_bins(self, **fields: Iterable[object]) -> Self:
        """A copy whose bins take these fields, each given as one value per bin."""
        rows = zip(self.bins, *fields.values(), strict=True)
        return self.replace(bins=tuple(bin_.replace(**dict(zip(fields, new, strict=True))) for bin_, *new in rows))


def number_text(value: float) -> str:
    """The shortest text that reads back as the same double."""
    return repr(float(value) + 0.0).removesuffix(".0")


def value_text(value: object) -> str:
    """One spelling for a label, whether it came from a table, a spec or the command line."""
    if isinstance(value, bool):
        return str(value).lower()
    return number_text(value) if isinstance(value, int | float) else str(value).strip(" ")


def printable(text: str) -> str:
    """Text on one line, without the control codes that a terminal would obey or that would end a comment."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _spell(value: float | str) -> str:
    """A listed value in a label, quoted where it could be taken for something else."""
    if not isinstance(value, str):
        return number_text(value)
    unclear = not value.isprintable() or re.search(r'[|"]|^(missing|unseen)$|^special', value, re.IGNORECASE)
    return json.dumps(value, ensure_ascii=False) if unclear else value
