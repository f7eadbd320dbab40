"""A few rows scored again and again. Planning the query costs far more than running it, so it is planned once."""

import math
from functools import lru_cache
from threading import Lock
from typing import Any

from sqlscore.lazy import pa, pd
from sqlscore.model.card import Card
from sqlscore.model.options import Access, Output
from sqlscore.scoring.query import named_inputs, scoring_query
from sqlscore.warehouse.duck import TYPES, Duck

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
        values = [None if isinstance(value, float) and math.isnan(value) else value for value in given[variable.name]]
        if not all(value is None or _is_plain(value, variable.kind) for value in values):
            return None
        columns.append(values)
    # A whole card cannot be hashed; these fields can, and decide every output.
    scoring = {name: getattr(card, name) for name in ("variables", "decimals", "bounds", "calibration", "ratings")}
    return _prepared(output.replace(keep=()), **scoring).score(columns)


def _is_plain(value: Any, kind: str) -> bool:
    return type(value) in PYTHON_TYPES[kind] and (value.isprintable() if kind == "text" else abs(value) < 1e300)


class _Prepared:
    def __init__(self, output: Output, **scoring: Any) -> None:
        card = Card(**scoring)
        self.engine, self.lock = Duck(None, Access(threads=1)), Lock()
        self.statements = self.engine.macros("score/duckdb")
        self.types = [TYPES[variable.kind] for variable in card.variables]
        inputs = named_inputs(card, Duck.dialect, [f"x{place}" for place in range(len(self.types))])
        query = scoring_query(
            card, Duck.dialect, self.statements.parameter_rows(inputs, self.types), inputs, [], output
        )
        self.engine.rows(self.statements.prepare_query(query))

    def score(self, columns: list[list[Any]]) -> "pa.Table":
        with self.lock:
            return self.engine.table(self.statements.execute_query(columns, self.types))


_prepared = lru_cache(maxsize=8)(_Prepared)
