"""What a reviewer should know about a card, in plain words."""

import re
from itertools import pairwise

from sqlscore.model.card import Card
from sqlscore.model.checks import Validation
from sqlscore.model.parts import iv_band, rating_rows
from sqlscore.model.spec import RECIPES

FEW = 20
# A model file's notes are bare text, so these phrases are what marks the grave ones, in old files as in new.
LEAK, WRONG_SIGN, INFERRED = "a likely leak", "the wrong sign", "were inferred"
PROTECTED = re.compile(
    r"\b(sex|gender|male|female|marital|marriage|married|spouse|mate|race|racial|ethnic\w*|religio\w*|na[tc]ionality"
    r"|national origin|citizen\w*|foreign|birth\w*|dob|disab\w*|pregnan\w*"
    r"|(?<!file )(?<!account )(?<!loan )(?<!vehicle )age(?! (of )?(oldest|newest|account|file|loan|vehicle)))\b"
)


def findings(card: Card, min_auc: float = Validation().min_auc) -> list[str]:
    textbook, found = RECIPES["textbook"], list(card.notes)
    kept = [one for one in card.screening if one.kept]
    weak = [one for one in kept if (one.iv or 0) < textbook["min_iv"] or (one.p_value or 0) > textbook["max_p"]]
    named = {
        "Kept, though the textbook screens (IV 0.02, p 0.05) would drop them": [one.variable for one in weak],
        "Suspiciously strong (IV over 0.5), so check that they are known at decision time": [
            variable.name for variable in card.variables if iv_band(variable.iv) == "suspicious"
        ],
        "These look like protected attributes, so check your policy or --exclude them": [
            variable.name for variable in card.variables if PROTECTED.search(words(variable.name))
        ],
    }
    rated = [row for row in rating_rows(card) if row["count"]]
    named["Training bad rates are out of order between ratings"] = [
        f"{better['rating']} ({better['bad_rate']:.2%}) and {worse['rating']} ({worse['bad_rate']:.2%})"
        for better, worse in pairwise(rated)
        if better["bad_rate"] > worse["bad_rate"]
    ]
    if (held := card.samples.get("hold-out")) and held.auc is not None and held.auc < min_auc:
        found.insert(0, f"The card hardly ranks risk: its hold-out AUC is {held.auc:.3f}, where chance gives 0.5.")
    if 0 < len(card.ratings) < len(card.spec.ratings.names):
        found.append(f"The card has so few distinct scores that only {len(card.ratings)} ratings are used.")
    if (train := card.samples.get("train")) and not card.spec.weight:
        fewest, side = min((sum(train.counts.bads), "bads"), (sum(train.counts.goods), "goods"))
        if fewest < FEW:
            found.append(f"The training rows have under {FEW} {side}, so the card's points and figures are unreliable.")
    if card.spec.central_tendency is not None:
        found.append(
            f"pd is calibrated to a mean of {card.spec.central_tendency:.2%} on the training rows, so it follows "
            "neither their bad rate nor the scale's odds."
        )
    return found + [f"{text}: {', '.join(names)}." for text, names in named.items() if names]


def is_grave(card: Card, finding: str) -> bool:
    """Whether a finding calls for attention. Most of a fit's own notes only inform."""
    return finding not in card.notes or any(phrase in finding for phrase in (LEAK, WRONG_SIGN, INFERRED))


def words(name: str) -> str:
    return re.sub(r"[\W_\d]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()
