"""A part of a card as a DataFrame."""

from sqlscore.lazy import pd
from sqlscore.model.parts import part_frame
from sqlscore.model.storage import Model, load


def show(model: Model, part: str = "card") -> "pd.DataFrame":
    """One part of a card as a DataFrame: card, variables, ratings, findings, screening, performance and so on."""
    return part_frame(load(model), part)
