"""Scored rows set beside the card read by hand, and what came of it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from html import escape
from itertools import zip_longest
from typing import Any

from sqlscore.lazy import pd
from sqlscore.model.card import Card
from sqlscore.model.records import Record
from sqlscore.scoring.oracle import read_row
from sqlscore.scoring.probes import Row

PD_TOLERANCE = 1e-11  # relative; engines differ in the last bits of EXP
SCORE_TOLERANCE = 1e-7  # below the smallest step of a score
MISMATCH_COLUMNS = ["check", "row", "column", "expected", "actual", "inputs"]
Pair = tuple[Row | None, Row | None]  # a row's inputs, and what the SQL made of them


class Check(Record, frozen=True):
    name: str
    rows: int
    mismatches: list[Row]


class Verification(Record, frozen=True):
    """The checks that were made and what they found. `notes` say what could not be proven."""

    dialect: str
    made: list[Check]
    notes: list[str]

    @property
    def ok(self) -> bool:
        return not self.mismatch_rows

    @property
    def check_rows(self) -> list[Row]:
        return [{"check": one.name, "rows": one.rows, "mismatches": len(one.mismatches)} for one in self.made]

    @property
    def mismatch_rows(self) -> list[Row]:
        return [{"check": one.name} | mismatch for one in self.made for mismatch in one.mismatches]

    @property
    def checks(self) -> "pd.DataFrame":

        return pd.DataFrame(self.check_rows)

    @property
    def mismatches(self) -> "pd.DataFrame":

        return pd.DataFrame(self.mismatch_rows, columns=MISMATCH_COLUMNS)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        rows, count = sum(one.rows for one in self.made), len(self.mismatch_rows)
        verdict = "FAILED" if count else "Verified, within the limits noted," if self.notes else "Verified"
        return f"{verdict} on {self.dialect}: {count:,} mismatch{'' if count == 1 else 'es'} in {rows:,} rows."

    def _repr_html_(self) -> str:
        tables = [self.checks] if self.ok else [self.checks, self.mismatches.head(20)]
        lines = "".join(f"<p>{escape(line)}</p>" for line in (repr(self), *self.notes))
        return lines + "".join(table.to_html(index=False) for table in tables)


def compare(name: str, card: Card, pairs: Sequence[Pair]) -> Check:
    mismatches = []
    for place, (inputs, outputs) in enumerate(pairs):
        if inputs is None or outputs is None:
            wrong: list[tuple[str, Any, Any]] = [("(rows)", int(inputs is not None), int(outputs is not None))]
        else:
            expected = _expected(card, inputs, outputs)
            wrong = [(column, expected[column], outputs[column]) for column in _differing(expected, outputs)]
        for column, wanted, actual in wrong:
            shown = ", ".join(f"{variable} = {value!r}" for variable, value in (inputs or {}).items())
            mismatches.append({"row": place, "column": column, "expected": wanted, "actual": actual, "inputs": shown})
    return Check(name, len(pairs), mismatches)


def paired(card: Card, rows: Sequence[Row], scored: Sequence[Row], number: str | None) -> list[Pair]:
    """Each probe row with its result, by the column `number`. Without one, results that agree are paired first."""
    results = defaultdict(list)
    for outputs in scored:
        results[outputs.pop(number) if number else None].append(outputs)
    if number:
        pairs = [pair for place, row in enumerate(rows) for pair in zip_longest([row], results.pop(place, []))]
        return pairs + [(None, outputs) for rest in results.values() for outputs in rest]
    pairs, unmatched, left = [], [], results[None]
    for row in rows:
        expected = _expected(card, row, left[0] if left else {})
        found = next((at for at, outputs in enumerate(left) if not _differing(expected, outputs)), None)
        if found is None:
            unmatched.append(row)
        else:
            pairs.append((row, left.pop(found)))
    return [*pairs, *zip_longest(unmatched, left)]


def _expected(card: Card, inputs: Row, outputs: Row) -> Row:
    return read_row(card, inputs, sum(name.startswith("reason_") for name in outputs))


def _differing(expected: Row, outputs: Row) -> list[str]:
    return [name for name, actual in outputs.items() if not _agree(name, expected[name], actual)]


def _agree(name: str, expected: Any, actual: Any) -> bool:
    if expected is None or isinstance(expected, str):
        return (expected or None) == (actual or None) and actual != 0  # Oracle has no empty text, only NULL
    relative, absolute = (PD_TOLERANCE, 0.0) if name == "pd" else (0.0, SCORE_TOLERANCE)
    is_number = isinstance(actual, int | float | Decimal)
    return is_number and math.isclose(expected, actual, rel_tol=relative, abs_tol=absolute)
