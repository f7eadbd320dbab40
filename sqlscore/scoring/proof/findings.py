"""Scored rows compared with the card's answers in Python, and the results of those checks."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from html import escape
from itertools import zip_longest
from typing import Any

from sqlscore.lazy import pd
from sqlscore.model.card import Card
from sqlscore.model.records import Record
from sqlscore.scoring.proof.probes import Row
from sqlscore.scoring.proof.queries import output_columns
from sqlscore.scoring.reader import read_row
from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.engine import Column, Engine
from sqlscore.warehouse.render import UNPARSEABLE

PD_TOLERANCE = 1e-11  # relative; engines differ in the last bits of EXP
SCORE_TOLERANCE = 1e-7  # below the smallest step of a score
MISMATCH_COLUMNS = ["check", "row", "column", "expected", "actual", "inputs"]
Pair = tuple[Row | None, Row | None]  # a row's inputs, and what the SQL made of them


class Check(Record, frozen=True):
    name: str
    rows: int
    mismatches: list[Row]

    @classmethod
    def of(cls, name: str, rows: int, faults: Iterable[tuple[str, object, object]]) -> "Check":
        """A check of whole columns. Each fault is a column, what was expected and what was found."""
        return cls(name, rows, [dict(zip(MISMATCH_COLUMNS, (name, None, *fault, ""), strict=True)) for fault in faults])


class Verification(Record, frozen=True):
    """The checks that were made and what they found. `notes` name the checks that the user turned off."""

    dialect: str
    made: list[Check]
    notes: list[str]

    @property
    def ok(self) -> bool:
        return not self.mismatch_rows

    @property
    def check_rows(self) -> list[Row]:
        return [{"check": check.name, "rows": check.rows, "mismatches": len(check.mismatches)} for check in self.made]

    @property
    def mismatch_rows(self) -> list[Row]:
        return [mismatch for check in self.made for mismatch in check.mismatches]

    @property
    def checks(self) -> "pd.DataFrame":
        return pd.DataFrame(self.check_rows)

    @property
    def mismatches(self) -> "pd.DataFrame":
        return pd.DataFrame(self.mismatch_rows, columns=MISMATCH_COLUMNS)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        count = len(self.mismatch_rows)
        verdict = "FAILED" if count else "Verified, within the limits noted," if self.notes else "Verified"
        return (
            f"{verdict} on {self.dialect}: {count:,} mismatch{'' if count == 1 else 'es'} in {len(self.made)} checks."
        )

    def _repr_html_(self) -> str:
        tables = [self.checks] if self.ok else [self.checks, self.mismatches.head(20)]
        lines = "".join(f"<p>{escape(line)}</p>" for line in (repr(self), *self.notes))
        return lines + "".join(table.to_html(index=False) for table in tables)


class Scored(Record, frozen=True):
    """A relation that claims to hold the card's `outputs`."""

    card: Card
    engine: Engine
    relation: Sql
    outputs: dict[str, Column]

    @property
    def reasons(self) -> int:
        return sum(name.startswith("reason_") for name in self.outputs)

    def against_inputs(self, name: str, inputs: Sequence[Column], max_rows: int | None = None) -> Check:
        """Compare rows that hold their own inputs."""
        variables = [variable.name for variable in self.card.variables]
        # Skip rows with unparseable text in a numeric column, since Python has no value to score for them.
        rows = [(values, outputs) for values, outputs in self._fetch(inputs, max_rows) if UNPARSEABLE not in values]
        pairs = [(dict(zip(variables, values, strict=True)), outputs) for values, outputs in rows]
        check = self._compare(name, pairs)
        return check.replace(mismatches=[row | {"inputs": ""} for row in check.mismatches])  # hide customers' data

    def against_probes(self, name: str, probes: Sequence[Row], number: str | None) -> Check:
        """Compare the results of `probes`. The column `number`, if there is one, says whose result each is."""
        if number is None:
            return self._compare(name, self._matched(probes, [outputs for _, outputs in self._fetch([])]))
        results = defaultdict(list)
        for (place,), outputs in self._fetch(output_columns(self.engine.dialect, [number]).values()):
            results[place].append(outputs)
        pairs = [pair for place, row in enumerate(probes) for pair in zip_longest([row], results.pop(place, []))]
        return self._compare(name, pairs + [(None, outputs) for rest in results.values() for outputs in rest])

    def _fetch(self, beside: Collection[Column], max_rows: int | None = None) -> list[tuple[tuple[Any, ...], Row]]:
        """Each row's values of `beside`, and its outputs."""
        aliased = [
            (column, f"sqlscore_column_{place}") for place, column in enumerate([*beside, *self.outputs.values()])
        ]
        rows = self.engine.ask("score/fetch", relation=self.relation, columns=aliased, most=max_rows, typed=True)
        return [(row[: len(beside)], dict(zip(self.outputs, row[len(beside) :], strict=True))) for row in rows]

    def _matched(self, probes: Sequence[Row], results: list[Row]) -> list[Pair]:
        """Pair results that carry no probe number: each with a probe that it agrees with, and the rest in order."""
        pairs, unmatched = [], []
        for row in probes:
            expected = read_row(self.card, row, self.reasons)
            match = next((at for at, outputs in enumerate(results) if not _differing(expected, outputs)), None)
            if match is None:
                unmatched.append(row)
            else:
                pairs.append((row, results.pop(match)))
        return [*pairs, *zip_longest(unmatched, results)]

    def _compare(self, name: str, pairs: Sequence[Pair]) -> Check:
        mismatches = []
        for place, (inputs, outputs) in enumerate(pairs):
            if inputs is None or outputs is None:
                wrong: list[tuple[str, Any, Any]] = [("(rows)", int(inputs is not None), int(outputs is not None))]
            else:
                expected = read_row(self.card, inputs, self.reasons)
                wrong = [(column, expected[column], outputs[column]) for column in _differing(expected, outputs)]
            for fault in wrong:
                shown = ", ".join(f"{variable} = {value!r}" for variable, value in (inputs or {}).items())
                mismatches.append(dict(zip(MISMATCH_COLUMNS, (name, place, *fault, shown), strict=True)))
        return Check(name, len(pairs), mismatches)


def _differing(expected: Row, outputs: Row) -> list[str]:
    return [name for name, actual in outputs.items() if not _agree(name, expected[name], actual)]


def _agree(name: str, expected: Any, actual: Any) -> bool:
    if expected is None or isinstance(expected, str):
        return (expected or None) == (actual or None) and actual != 0  # Oracle has no empty text, only NULL
    relative, absolute = (PD_TOLERANCE, 0.0) if name == "pd" else (0.0, SCORE_TOLERANCE)
    is_number = isinstance(actual, int | float | Decimal)
    return is_number and math.isclose(expected, actual, rel_tol=relative, abs_tol=absolute)
