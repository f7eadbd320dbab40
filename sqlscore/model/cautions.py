"""The findings that are derived from a finished card. They are recomputed whenever the card changes."""

from collections.abc import Iterator
from itertools import pairwise

from sqlscore.errors import log
from sqlscore.model import names
from sqlscore.model.card import Card
from sqlscore.model.findings import SEVERITIES, Finding, finding
from sqlscore.model.parts import iv_band, rating_rows
from sqlscore.model.spec import RECIPES

FEW_OUTCOMES = 20
MIN_AUC = 0.6
DERIVED_CODES = (
    "weak-ranking", "few-outcomes", "protected", "sensitive", "very-strong", "weak-variable", "rating-order",
    "few-ratings", "central-tendency",
)  # fmt: skip


def with_cautions(card: Card) -> Card:
    """The card with its derived findings recomputed, and all findings sorted by severity."""
    kept = [item for item in card.findings if item.code not in DERIVED_CODES]
    findings = [*_of_samples(card), *kept, *_of_variables(card), *_of_ratings(card)]
    return card.replace(findings=tuple(sorted(findings, key=lambda item: SEVERITIES.index(item.severity))))


def announced(card: Card) -> Card:
    """Log each finding as a warning, with the Finding itself as the log record's `finding` attribute."""
    for item in card.findings:
        log.warning("%s", item, extra={"finding": item})
    return card


def _of_samples(card: Card) -> Iterator[Finding]:
    if (held := card.samples.get("hold-out")) and held.auc is not None and held.auc < MIN_AUC:
        message = f"The card hardly ranks risk: its hold-out AUC is {held.auc:.3f}, where chance gives 0.5."
        yield finding("weak-ranking", message)
    if (train := card.samples.get("train")) and card.spec.target:
        goods, bads = train.counts.effective_rows or (sum(train.counts.goods), sum(train.counts.bads))
        if min(goods, bads) < FEW_OUTCOMES and (train.counts.effective_rows or not card.spec.weight):
            side = "bads" if bads <= goods else "goods"
            message = (
                f"The training rows have under {FEW_OUTCOMES} {side}, so the card's points and figures are unreliable."
            )
            yield finding("few-outcomes", message)
    if card.spec.central_tendency is not None:
        yield finding(
            "central-tendency",
            f"pd is calibrated to a mean of {card.spec.central_tendency:.2%} on the training rows, so it follows "
            "neither their bad rate nor the scale's odds.",
        )


def _of_variables(card: Card) -> Iterator[Finding]:
    verdicts, textbook = {verdict.variable: verdict for verdict in card.screening}, RECIPES["textbook"]
    for variable in card.variables:
        name, verdict = variable.name, verdicts.get(variable.name)
        categories = [value for bin_ in variable.bins for value in bin_.values]
        if attribute := names.protected_attribute(name, categories):
            message = f"{name} is on the card and appears to hold {attribute}, which lending law widely forbids."
            yield finding("protected", message, name)
        elif attribute := names.attribute(name, names.SENSITIVE):
            message = f"{name} is on the card, and some lending laws restrict the use of {attribute}."
            yield finding("sensitive", message, name, "Check your policy; --exclude leaves it out.")
        if iv_band(variable.iv) == "suspicious":
            message = f"{name} is suspiciously strong (IV {variable.iv:.2f}). It must be known at decision time."
            yield finding("very-strong", message, name)
        if verdict:
            p_value = max(verdict.p_value or 0, verdict.chance_p or 0)
            if (verdict.iv or 0) < textbook["min_iv"] or p_value > textbook["max_p"]:
                message = f"{name} is kept, though the textbook screens (IV 0.02, p 0.05) would drop it."
                yield finding("weak-variable", message, name)


def _of_ratings(card: Card) -> Iterator[Finding]:
    rated = [row for row in rating_rows(card) if row["count"]]
    pairs = [
        f"{better['rating']} ({better['bad_rate']:.2%}) and {worse['rating']} ({worse['bad_rate']:.2%})"
        for better, worse in pairwise(rated)
        if better["bad_rate"] > worse["bad_rate"]
    ]
    if pairs:
        yield finding("rating-order", f"Training bad rates are out of order between ratings: {', '.join(pairs)}.")
    if 0 < len(card.ratings) < len(card.spec.ratings.names):
        message = f"The card has so few distinct scores that only {len(card.ratings)} ratings are used."
        yield finding("few-ratings", message)
