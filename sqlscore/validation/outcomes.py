"""What outcomes say of a card, in a sample, a segment or a period: how it ranks, and whether its pd holds."""

from math import hypot, nan
from typing import Any

import numpy as np
from scipy.special import ndtr

from sqlscore.model.card import Card
from sqlscore.model.checks import Checks
from sqlscore.model.records import Record
from sqlscore.stats.calibration import binomial, jeffreys
from sqlscore.stats.decisions import share
from sqlscore.stats.delong import auc_interval
from sqlscore.stats.ranking import ks
from sqlscore.validation.result import Status
from sqlscore.validation.review import Review, by_size, judge, percent, series, worst
from sqlscore.validation.tally import Tally

FEW = 20  # with fewer goods or bads, an AUC's standard error is too rough to raise an alarm


class Development(Record, frozen=True):
    sample: str
    auc: float
    error: float


def development(card: Card) -> Development | None:
    """The AUC to hold later data to: the hold-out's, where there is one."""
    for name in ("hold-out", "train, accepts only", "train"):
        if name in card.samples and card.samples[name].auc is not None:
            counts = card.samples[name].counts
            goods, bads = np.array(counts.goods), np.array(counts.bads)
            return Development(name, *auc_interval(goods, bads, counts.rows / (goods + bads).sum())[:2])
    return None


def ranking(tally: Tally) -> dict[str, float]:
    if not tally.has_both_classes:
        return dict.fromkeys(("auc", "auc_std_error", "auc_low", "auc_high", "gini", "ks"), nan)
    auc, error, low, high = auc_interval(tally.goods, tally.bads, tally.rows_per_weight)
    figures = {"auc": auc, "auc_std_error": error, "auc_low": low, "auc_high": high}
    return figures | {"gini": 2 * auc - 1, "ks": ks(tally.goods, tally.bads)}


def has_enough(tally: Tally) -> bool:
    return tally.has_both_classes and min(tally.bad_rows, tally.labelled_rows - tally.bad_rows) >= FEW


def fall(auc: float, error: float, before: Development, checks: Checks, tests: int = 1) -> tuple[float, Status]:
    """The p-value and status of a fall in AUC. Development's AUC is a sample's too, so its error counts."""
    p_value = float(ndtr(share(auc - before.auc, hypot(error, before.error))))
    lost = share(before.auc - auc, abs(before.auc - 0.5))
    return p_value, judge(by_size(lost, checks.gini_amber, checks.gini_red), p_value, checks, tests)


def level(count: float, bads: float, expected: float, scale: float, checks: Checks, tests: int = 1) -> dict[str, Any]:
    """Weighted bads against those expected; `scale` turns weights into rows. Only too many bads raise the status."""
    pd = share(expected, count)
    row: dict[str, Any] = {"count": count, "bads": bads, "bad_rate": share(bads, count), "pd": pd}
    row |= {"binomial_p": nan, "correlated_p": nan, "jeffreys_p": nan, "status": "green"}
    if pd >= 0:
        rows = count * scale, bads * scale
        p_value = binomial(*rows, pd, checks.correlation)
        row |= {"binomial_p": binomial(*rows, pd), "correlated_p": p_value if checks.correlation else nan}
        size = by_size(share(bads, expected) - 1, checks.pd_amber, checks.pd_red)
        row |= {"jeffreys_p": jeffreys(*rows, pd), "status": judge(size, p_value, checks, tests)}
    return row


def overall_level(tally: Tally, checks: Checks, tests: int = 1) -> dict[str, Any]:
    counts = tally.goods + tally.bads
    expected = nan if tally.pds is None else counts @ tally.pds
    return level(counts.sum(), tally.bads.sum(), expected, tally.rows_per_weight, checks, tests)


def review_groups(review: Review, groups: dict[str, Tally], checks: Checks, what: str) -> dict[str, dict[str, Any]]:
    """Each segment's or period's outcomes, with findings on those that stand out."""
    before = development(review.card)
    rows: dict[str, dict[str, Any]] = {}
    falls: dict[str, Status] = {}
    tests = 2 * len(groups)  # a group has two checks
    for name, tally in groups.items():
        row = rows[name] = ranking(tally) | overall_level(tally, checks, tests)
        # Rows within a segment are more alike than the whole, so a lower AUC there is no fall.
        if before and what == "period" and has_enough(tally):
            falls[name] = fall(row["auc"], row["auc_std_error"], before, checks, tests)[1]

    if high := [name for name, row in rows.items() if row["status"] != "green"]:
        name = max(high, key=lambda name: rows[name]["bad_rate"] / rows[name]["pd"])
        review.find(
            worst(rows[name]["status"] for name in high),
            "the level of PD",
            f"More accounts went bad than forecast in {_named(what, high)}: {percent(rows[name]['bad_rate'])} "
            f"against {percent(rows[name]['pd'])}{f' in {name}' * (len(high) > 1)}.",
        )
    if before and (weak := [name for name, status in falls.items() if status != "green"]):
        name = min(weak, key=lambda name: rows[name]["auc"])
        review.find(
            worst(falls.values()),
            "the ranking",
            f"The score ranks risk less well in {_named(what, weak)}: Gini {rows[name]['gini']:.3f}"
            f"{f' in {name}' * (len(weak) > 1)}, against {2 * before.auc - 1:.3f} in development.",
        )
    for name, row in rows.items():
        row["status"] = worst([row.pop("status"), falls.get(name, "green")])
    return rows


def _named(what: str, names: list[str]) -> str:
    return f"{what}{'s' * (len(names) > 1)} {series(names)}"
