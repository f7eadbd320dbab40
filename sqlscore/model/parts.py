"""A card's parts as tables."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from msgspec.structs import asdict

from sqlscore.errors import ModelError, SpecError, suggest
from sqlscore.lazy import pd
from sqlscore.model.bins import number_text
from sqlscore.model.card_data import CardData

Rows = list[dict[str, Any]]
IV_BANDS = {0.02: "useless", 0.1: "weak", 0.3: "medium", 0.5: "strong"}  # Siddiqi's, by upper end
FINDING_COLUMNS = ["code", "severity", "column", "message"]


def part_rows(card: CardData, part: str) -> Rows:
    if part not in PARTS:
        raise SpecError(f"Unknown part {part!r}. {suggest(str(part), PARTS)}")
    rows = PARTS[part](card)
    if not rows and part not in ("findings", "notes"):  # having no findings is not an error
        held = [name for name in PARTS if PARTS[name](card)]
        raise ModelError(f"This card has no {part}. Its parts are {', '.join(held)}.")
    return rows


def part_frame(card: CardData, part: str) -> "pd.DataFrame":
    return pd.DataFrame(part_rows(card, part), columns=FINDING_COLUMNS if part == "findings" else None)


def iv_band(iv: float | None) -> str | None:
    return None if iv is None else next((band for top, band in IV_BANDS.items() if iv < top), "suspicious")


def tidy(count: float) -> float:
    """A weighted count, shown as an integer where it is one."""
    return int(count) if float(count).is_integer() and count < 2**53 else count


def points_rows(card: CardData) -> Rows:
    limits = dict(zip(("min_score", "max_score"), map(card.score_of, card.bounds or ()), strict=False))
    has_curves = any(variable.curve for variable in card.variables)
    rows = []
    for variable in card.variables:
        curve = " to ".join(f"{number_text(x)}: {card.score_of(points)}" for x, points in variable.curve)
        for bin_ in variable.bins:
            row = {"variable": variable.name, "bin": bin_.label, "count": tidy(bin_.count)}
            row |= {"goods": tidy(bin_.goods), "bads": tidy(bin_.bads), "woe": bin_.woe}
            row |= {"points": card.score_of(bin_.points), "type": variable.kind, "hand_set": variable.hand_set} | limits
            if card.spec.weight:
                row["rows"] = bin_.rows
            if has_curves:
                row["curve"] = curve if bin_.kind == "range" else ""
            rows.append(row)
    return rows


def variable_rows(card: CardData) -> Rows:
    variables = {variable.name: variable for variable in card.variables}
    chances = {verdict.variable: verdict.chance_p for verdict in card.screening}
    rows = []
    for estimate in card.estimates:
        row = {"variable": estimate.term, "coefficient": estimate.coefficient, "std_error": estimate.std_error}
        iv = variables[estimate.term].iv if estimate.term in variables else None
        row |= {"p_value": estimate.p_value, "chance_p": chances.get(estimate.term), "iv": iv, "iv_band": iv_band(iv)}
        rows.append(row | ({"weight": estimate.weight} if card.indicators else {}))
    return rows


def rating_rows(card: CardData) -> Rows:
    sums = {rating.name: [0.0, 0.0, 0.0] for rating in card.ratings}
    if card.ratings and "train" in card.samples:
        counts = card.samples["train"].counts
        for total, goods, bads in zip(counts.totals, counts.goods, counts.bads, strict=True):
            cell = sums[card.rating_of(total) or ""]
            cell[0] += goods + bads
            cell[1] += bads
            cell[2] += (goods + bads) * card.calibration.pd(card.score_of(total)) if card.calibration else 0
    cuts = [rating.min_total for rating in card.ratings if rating.min_total is not None]
    lowest = min([card.total_range[0], *cuts])
    rows = []
    for rating, total in zip(card.ratings, [*cuts, lowest], strict=False):
        count, bads, expected = sums[rating.name]
        row = {"rating": rating.name, "min_score": card.score_of(total)}
        row |= {"count": tidy(count), "bads": tidy(bads), "bad_rate": bads / count if count else None}
        rows.append(row | {"pd": expected / count if count and card.calibration else None})
    return rows


def performance_rows(card: CardData) -> Rows:
    rows = []
    for name, sample in card.samples.items():
        bads, goods = sum(sample.counts.bads), sum(sample.counts.goods)
        row = {"sample": name, "rows": sample.counts.rows, "bads": tidy(bads), "bad_rate": bads / (goods + bads)}
        rows.append(
            row | {"auc": sample.auc, "gini": None if sample.auc is None else 2 * sample.auc - 1, "ks": sample.ks}
        )
    return rows


def correlation_rows(card: CardData) -> Rows:
    # A column named "variable" would overwrite the row labels.
    names = [f"{name} " if name == "variable" else name for name in card.correlation]
    return [{"variable": name} | dict(zip(names, row, strict=True)) for name, row in card.correlation.items()]


def layer_rows(card: CardData) -> Rows:
    weights = defaultdict(list)
    for indicator in card.indicators:
        if indicator.weight is not None:
            weights[indicator.layer or "(none)"].append(indicator.weight)
    return [{"layer": layer, "indicators": len(values), "weight": sum(values)} for layer, values in weights.items()]


PARTS: dict[str, Callable[[CardData], Rows]] = {
    "card": points_rows,
    "variables": variable_rows,
    "ratings": rating_rows,
    "screening": lambda card: [asdict(verdict) for verdict in card.screening],
    "correlation": correlation_rows,
    "performance": performance_rows,
    "findings": lambda card: [{name: getattr(finding, name) for name in FINDING_COLUMNS} for finding in card.findings],
    "notes": lambda card: [{"note": note} for note in card.notes],
    "indicators": lambda card: [asdict(indicator) for indicator in card.indicators],
    "layers": layer_rows,
    "accuracy": lambda card: [asdict(row) | {"mean": (row.bads + row.goods) / 2} for row in card.accuracy],
}
