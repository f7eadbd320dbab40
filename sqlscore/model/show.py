"""A part of a card as a DataFrame."""

from sqlscore.lazy import pd
from sqlscore.model.parts import FINDING_COLUMNS, part_rows
from sqlscore.model.storage import Model, load


def show(model: Model, part: str = "card") -> "pd.DataFrame":
    """One part of a card as a DataFrame: card, variables, ratings, findings, screening, performance and so on."""
    return pd.DataFrame(part_rows(load(model), part), columns=FINDING_COLUMNS if part == "findings" else None)
