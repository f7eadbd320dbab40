"""A few rows scored again and again. Planning the query costs far more than running it, so it is planned once."""

import math
from functools import lru_cache
from threading import Lock
from typing import Any

import msgspec

from sqlscore.lazy import pa, pd
from sqlscore.model.card import Card
from sqlscore.model.options import Access, Output
from sqlscore.scoring.query import scoring_query
from sqlscore.warehouse.duck import TYPES, Duck
from sqlscore.warehouse.engine import Column

MOST_ROWS = 50
PYTHON_TYPES: dict[str, tuple[type, ...]] = {"number": (int, float), "text": (str,), "boolean": (bool,)}


def score_few(card: Card, data: "pd.DataFrame", output: Output) -> "pa.Table | None":
    """The output columns; None unless the frame is small and has the card's inputs by name and type."""
    names = data.columns.tolist()
    if not 0 < len(data) <= MOST_ROWS or len({str(name).strip().casefold() for name in names}) < len(names):
        return None
    given = dict(zip(names, data.to_numpy(object).T.tolist(), strict=True))
    columns = []
    for variable in card.variables:
        if variable.name not in given:
            return None
        values = [None if _is_null(value) else value for value in given[variable.name]]
        if not all(value is None or _is_plain(value, variable.kind) for value in values):
            return None
        columns.append(values)
    scoring = (card.variables, card.decimals, card.bounds, card.calibration, card.ratings)
    return _prepared(_Keyed(msgspec.msgpack.encode(scoring), card), output.points, output.reasons).score(columns)


def _is_null(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _is_plain(value: Any, kind: str) -> bool:
    return type(value) in PYTHON_TYPES[kind] and (value.isprintable() if kind == "text" else abs(value) < 1e300)


class _Keyed(bytes):
    """A card as a cache key: equal to any other that scores alike."""

    card: Card

    def __new__(cls, content: bytes, card: Card) -> "_Keyed":
        key = super().__new__(cls, content)
        key.card = card
        return key


class Prepared:
    def __init__(self, card: Card, output: Output) -> None:
        self.engine, self.lock = Duck(None, Access(threads=1)), Lock()
        dialect, statements = self.engine.dialect, self.engine.statements
        inputs = [Column(v.name, v.kind, TYPES[v.kind], dialect.ident(f"x{i}")) for i, v in enumerate(card.variables)]
        self.types = [column.type for column in inputs]
        query = scoring_query(card, dialect, statements.parameter_rows(inputs), inputs, [], output)
        self.engine.rows(statements.prepare_query(query))

    def score(self, columns: list[list[Any]]) -> "pa.Table":
        with self.lock:
            return self.engine.table(self.engine.statements.execute_query(columns, self.types))


@lru_cache(maxsize=8)
def _prepared(key: _Keyed, points: bool, reasons: int) -> Prepared:
    return Prepared(key.card, Output(points=points, reasons=reasons))
