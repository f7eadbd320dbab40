"""Labels like Q3 2024 or Jan sorted in time order, and whether that order is certain."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

MONTH_NAMES = (
    "JANUARY", "FEBRUARY", "MARCH", "APRIL", "MAY", "JUNE",
    "JULY", "AUGUST", "SEPTEMBER", "OCTOBER", "NOVEMBER", "DECEMBER",
)  # fmt: skip
MONTHS = {name[:length]: month for month, name in enumerate(MONTH_NAMES, 1) for length in (3, 4, 9)}
# What period labels look like in upper case with every digit as 0. They identify no person, so they are never pooled.
PERIOD_SHAPES = [
    *MONTHS,
    *("Q0", "H0", "M0", "M00", "W0", "W00"),
    *("0000Q0", "0000H0", "0000M00", "0000W00", "0000-W00", "0000-00", "00/0000", "FY00", "FY0000"),
    *(f"{part}{gap}0000" for part in ("Q0", "H0", *MONTHS) for gap in " -"),
    *(f"0000{gap}{part}" for part in ("Q0", "H0") for gap in " -"),
]
CYCLES = {"MONTH": 12, "Q": 4, "H": 2}  # parts in a year

YEAR, ANY_YEAR = r"(?P<year>(?:19|20)\d\d)", r"(?P<year>(?:19|20)?\d\d)"
QUARTER, MONTH = r"(?P<unit>[QHST])", r"(?P<unit>MONTH) (?P<part>\d\d?)"  # halves, semesters and trimesters too
PART, DAY = r"(?P<part>\d\d?)", r"(?P<day>\d\d?)"
# The spellings of a period with its year, as _words gives them.
DATED = [
    rf"{ANY_YEAR} {QUARTER} (?P<part>\d)",
    rf"{QUARTER} (?P<part>\d) {ANY_YEAR}",
    rf"(?P<part>\d) {QUARTER} {ANY_YEAR}",
    rf"{YEAR} (?P<part>\d) {QUARTER}",
    rf"{YEAR} (?P<unit>[A-Z]+) {PART}",
    rf"{MONTH} {ANY_YEAR}",
    rf"(?P<unit>[A-Z]+) {PART} {YEAR}",
    rf"{DAY} {MONTH} {YEAR}",
    rf"{MONTH} {DAY} {YEAR}",
    rf"{YEAR} {PART}(?: {DAY})?",
    rf"{PART} {YEAR}",
    rf"{YEAR}(?P<part>0[1-9]|1[0-2])(?P<day>\d\d)?",
    rf"(?P<part>0?[1-9]|1[0-2]){YEAR}",
]
Time = tuple[str, int, int, int]  # unit, year, part of the year, day


def time_order(labels: Collection[str], declared: Sequence[str] = ()) -> tuple[list[str], bool]:
    """The labels in order, and whether it is known to be time order. `declared` is a Categorical's order."""
    ordered = sorted(labels, key=_natural)
    times = {label: time for label in ordered if (time := _dated(label))}
    ordered.sort(key=lambda label: (label not in times, times.get(label, ())))
    if len(times) == len(ordered) and _is_timeline(times):
        return ordered, True
    if set(ordered) <= set(declared):
        return sorted(ordered, key=declared.index), True
    return _undated_order(ordered) or (ordered, not times and _is_counter(ordered))


def _natural(label: str) -> tuple[float, str]:
    """Numbers by size, then texts as people read them: M2 before M10."""
    if _is_number(label):
        return float(label), label
    return float("inf"), re.sub(r"\d+", lambda digits: digits[0].zfill(20), label) + label


def _is_number(label: str) -> bool:
    return bool(re.fullmatch(r"-?\d+(\.\d+)?(e[-+]?\d+)?", label))


def _words(label: str) -> str:
    """Words and numbers with one space between them, and a month's name as MONTH and its number."""
    words = re.findall(r"[^\W\d_]+|\d+", label.upper())
    return " ".join(f"MONTH {MONTHS[word]}" if word in MONTHS else word for word in words)


def _dated(label: str) -> Time | None:
    words, fiscal = re.subn(r"\bFY ", "", _words(label))
    if _is_number(label) and not re.fullmatch(r"\d+|\d{4}\.\d\d", label):  # as a number, 2024.1 is also 2024.10
        return None
    match = next(filter(None, (re.fullmatch(spelling, words) for spelling in DATED)), None)
    if not match:
        return None
    parts = match.groupdict()
    unit, year = parts.get("unit", ""), int(parts["year"])
    if fiscal and unit == "MONTH":  # a fiscal year may start in any month
        return None
    if year < 100:
        year += 1900 if year >= 69 else 2000
    return f"FY {unit}" if fiscal else unit, year, int(parts["part"]), int(parts.get("day") or 0)


def _is_timeline(times: dict[str, Time]) -> bool:
    """Whether the labels count in one unit, and no two of them name the same period."""
    units = {unit for unit, *_ in times.values()}
    if len(units) > 1 or len(set(times.values())) < len(times):
        return False
    if units == {"MONTH"} and not all(re.search(r"\d{4}", label) for label in times):
        # Jan 31 may name a day. Its number is a year if the months then follow on, a quarter apart at most.
        months = sorted(year * 12 + month for _, year, month, _ in times.values())
        return all(later - earlier <= 3 for earlier, later in pairwise(months))
    return True


def _undated_order(labels: list[str]) -> tuple[list[str], bool] | None:
    """Months, quarters or halves without a year. Their order is certain only as an unbroken run within one year."""
    for unit, cycle in CYCLES.items():
        matches = {label: re.fullmatch(rf"{unit} (\d\d?)", _words(label)) for label in labels}
        parts = {label: int(match[1]) for label, match in matches.items() if match}
        if not labels or len(parts) < len(labels):
            continue
        ordered = sorted(labels, key=parts.__getitem__)
        gaps = [(parts[label] - parts[ordered[place - 1]]) % cycle for place, label in enumerate(ordered)]
        start = gaps.index(max(gaps))  # Nov, Dec, Jan, Feb most likely starts after its longest gap
        return ordered[start:] + ordered[:start], len(labels) < cycle and all(gap == 1 for gap in gaps[1:])
    return None


def _is_counter(labels: list[str]) -> bool:
    """Whether the labels are numbers, or one word with a number, that rise with time."""
    if all(map(_is_number, labels)):
        numbers = [float(label) for label in labels]
    elif len({re.sub(r"\d+", "0", label) for label in labels}) == 1 and re.fullmatch(r"[^\d-]*\d+\D*", labels[0]):
        numbers = [float(re.sub(r"\D", "", label)) for label in labels]
    else:
        return False
    if len(numbers) < 2:
        return True
    ends_in_year = all(re.fullmatch(r"\d{3,4}(19|20)\d\d", label) for label in labels)  # 31012024
    # Like months 11, 12, 1, 2: both ends of a year's quarters, months or weeks, with a gap between them.
    wraps = numbers[0] == 1 and numbers[-1] in (4, 12, 52, 53) and len(numbers) < numbers[-1]
    return not ends_in_year and not wraps and len(set(numbers)) == len(numbers)
