"""The fitted model, which every method returns. Its fields are in `card_data`, and are exported from here too."""

from sqlscore.model.card_data import (
    INTERCEPT,
    Accuracy,
    Calibration,
    CardData,
    CommonValues,
    Estimate,
    Indicator,
    Outcome,
    Performance,
    Rating,
    ScoreCounts,
    Verdict,
)
from sqlscore.model.disk import PathLike, write_text
from sqlscore.model.file_format import model_text
from sqlscore.model.parts import part_frame

__all__ = [
    "INTERCEPT",
    "Accuracy",
    "Calibration",
    "Card",
    "CommonValues",
    "Estimate",
    "Indicator",
    "Outcome",
    "Performance",
    "Rating",
    "ScoreCounts",
    "Verdict",
]


class Card(CardData, frozen=True, kw_only=True):
    """A scorecard. A row's total is the sum of its variables' points; its score is the total / 10 ** decimals."""

    def save(self, path: PathLike) -> None:
        """Write the model file, which `sqlscore.load` reads back."""
        write_text(path, model_text(self))

    def __repr__(self) -> str:
        return f"<Card {self.fingerprint}: {len(self.variables)} variables>"

    def _repr_html_(self) -> str:
        parts = ["card", "findings"] if self.findings else ["card"]
        return "".join(part_frame(self, part).to_html(index=False, na_rep="") for part in parts)
