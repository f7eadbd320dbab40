"""Applications scored one at a time by the row reader, with no database."""

import math
from collections.abc import Mapping
from decimal import Decimal
from numbers import Integral
from typing import Any

from sqlscore.errors import DataError, suggest
from sqlscore.model.bins import Variable
from sqlscore.model.card import Card
from sqlscore.model.options import Output
from sqlscore.model.values import LETTER_CODES, MISSING_WORDS, special_letter
from sqlscore.scoring.query import can_explain, output_names
from sqlscore.scoring.reader import read_row
from sqlscore.warehouse.source import matching_name

NEEDS_READING = object()  # marks a value that the file reader must parse first, such as "5%" for a number


def score_application(card: Card, application: Mapping[str, Any], output: Output) -> dict[str, Any] | None:
    """The output columns, or None if a value is not yet of its variable's type."""
    can_explain(card, output.reasons)
    row = {
        variable.name: _typed(variable, application[find_name(variable.name, application)])
        for variable in card.variables
    }
    if any(value is NEEDS_READING for value in row.values()):
        return None
    scores = read_row(card, row, output.reasons)
    return {name: scores[name] for name in output_names(card, output)}


def find_name(name: str, application: Mapping[str, Any]) -> str:
    match = matching_name(name, application)
    if match is None:
        raise DataError(f"The data has no column {name!r}. {suggest(name, application)}")
    return match


def _typed(variable: Variable, value: Any) -> Any:
    """A value in its variable's type, None if it is missing, or NEEDS_READING."""
    if (
        value is None
        or (isinstance(value, float) and math.isnan(value))
        or (isinstance(value, Decimal) and value.is_nan())
    ):
        return None
    if isinstance(value, bool):
        return value if variable.is_flag else NEEDS_READING
    if variable.kind == "text":
        return value if isinstance(value, str) else NEEDS_READING
    if variable.kind == "boolean":
        return bool(value) if isinstance(value, int | float) and value in (0, 1) else NEEDS_READING
    if isinstance(value, float | int | Decimal | Integral):
        return value if isinstance(value, float | Decimal) or abs(int(value)) < 1e300 else NEEDS_READING
    if isinstance(value, str) and value.strip().lower() in ("", *MISSING_WORDS):
        return None
    letter = special_letter(value)
    return LETTER_CODES[letter] if letter and letter in variable.letters else NEEDS_READING
