"""How accounts move between ratings from each period to the next. Accounts are counted, not weighted."""

import numpy as np

from sqlscore.errors import DataError, listed
from sqlscore.progress import step
from sqlscore.samples.sample import Sample
from sqlscore.stats.decisions import shares
from sqlscore.stats.grades import bandwidths, migration_p_values
from sqlscore.validation.calibration import rating_cuts
from sqlscore.validation.counts import OTHER, GroupCounts
from sqlscore.validation.grouping import Grouping
from sqlscore.validation.periods import time_order
from sqlscore.validation.review import Review, percent, table

LEFT = "(left)"


@step("Following ratings between periods")
def review_migration(review: Review, sample: Sample, id_: str, by: Grouping, groups: dict[str, GroupCounts]) -> None:
    periods = {name: group.key for name, group in groups.items() if group.key is not None}
    if len(periods) < 2:
        raise DataError(f"Migration needs two periods, and {by.name!r} has {len(periods)}. Add rows, or drop --id.")
    if not by.period and not time_order(periods, by.declared_order)[1]:
        raise DataError(
            f"Migration needs the periods' order in time, which {by.name!r} leaves open: {listed(periods, 4)}. "
            "Give --by dates, labels with their year like 2024-03 or Q1 2024, or an ordered Categorical; or drop --id."
        )
    if OTHER in groups:
        review.note(f"Migration leaves out the rows of {OTHER}, which belong to no one period.")
    steps = _count_moves(review, sample, id_, by, periods)
    stayers, accounts = steps[:, :, :-1], steps.sum(axis=(1, 2))
    rose, fell = np.tril(stayers, -1).sum(axis=(1, 2)), np.triu(stayers, 1).sum(axis=(1, 2))
    kept, (down, up) = stayers.trace(axis1=1, axis2=2), np.transpose([*map(bandwidths, stayers)])
    review.tables["moves"] = table(
        from_period=list(periods)[:-1],
        to_period=list(periods)[1:],
        count=accounts,
        same=shares(kept, accounts),
        upgraded=shares(rose, accounts),
        downgraded=shares(fell, accounts),
        left=shares(steps[:, :, -1].sum(axis=1), accounts),
        upgrade_bandwidth=up,
        downgrade_bandwidth=down,
    )
    matrix, names = steps.sum(axis=0), [rating.name for rating in review.card.ratings]
    p_values = np.c_[migration_p_values(matrix[:, :-1], matrix.sum(axis=1)), np.full(len(names), np.nan)]
    for name, moves, row_p_values in zip(names, matrix, p_values, strict=True):
        review.tables["migration"] += table(
            from_rating=name,
            to_rating=[*names, LEFT],
            count=moves,
            share=shares(moves, moves.sum()),
            p_value=row_p_values,
        )
    if stayers.any():
        same, rises, falls = (percent(part.sum() / stayers.sum()) for part in (kept, rose, fell))
        review.note(
            f"Of accounts seen in two periods running, {same} kept their rating, {rises} rose and {falls} fell."
        )
    else:
        review.note(f"No {id_!r} appears in two periods running, so no account could be followed.")


def _count_moves(review: Review, sample: Sample, id_: str, by: Grouping, periods: dict[str, object]) -> np.ndarray:
    """Accounts by step, first rating and next rating, best first. The last column holds those that left."""
    card, column, size = review.card, sample.source.find(id_), len(review.card.ratings)
    moves = sample.ask(
        "validate/migration", card=card, id=column, by=by.key, keys=list(periods.values()), cuts=rating_cuts(card)
    )
    steps = np.zeros((len(periods), size, size + 1))
    for period, rating, next_period, next_rating, accounts in moves:
        if next_period == period:
            raise DataError(
                f"Column {column.name!r} repeats a value within {list(periods)[int(period)]}. "
                "Migration needs one row for each account and period: select the latest."
            )
        end = size - 1 - int(next_rating) if next_period == period + 1 else size
        steps[int(period), size - 1 - int(rating), end] += accounts
    return steps[:-1]
