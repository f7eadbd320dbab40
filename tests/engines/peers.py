"""Fit a card with optbinning and one with scorecardpy, and write each one's points table and its own scores.

Run by the Python that SQLSCORE_PEERS names, which need not have sqlscore: python peers.py ROWS.csv FOLDER
"""

import sys
from pathlib import Path

import pandas as pd
import scorecardpy
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression

SPECIAL = [-9]


def with_optbinning(rows):
    inputs = rows.drop(columns="bad")
    texts = list(inputs.select_dtypes(exclude="number"))
    # Its table prints cuts to two decimals, so they are rounded before it scores with them.
    binning = BinningProcess(list(inputs), categorical_variables=texts, special_codes=SPECIAL, split_digits=2)
    scale = {"pdo": 20, "odds": 50, "scorecard_points": 600}
    card = Scorecard(binning, LogisticRegression(), scaling_method="pdo_odds", scaling_method_params=scale)
    card.fit(inputs, rows["bad"], metric_special="empirical", metric_missing="empirical")
    return card.table(), card.score(inputs)


def with_scorecardpy(rows):
    coded = {name: SPECIAL for name in rows if rows[name].isin(SPECIAL).any()}
    bins = scorecardpy.woebin(rows, y="bad", special_values=coded or None, no_cores=1)
    woe = scorecardpy.woebin_ply(rows.drop(columns="bad"), bins, no_cores=1)
    card = scorecardpy.scorecard(bins, LogisticRegression().fit(woe, rows["bad"]), woe.columns)
    return pd.concat(card.values()), scorecardpy.scorecard_ply(rows, card)["score"]


if __name__ == "__main__":
    source, folder = map(Path, sys.argv[1:])
    for package, fit in {"optbinning": with_optbinning, "scorecardpy": with_scorecardpy}.items():
        table, scores = fit(pd.read_csv(source))
        table.to_csv(folder / f"{package}-card.csv", index=False)
        pd.DataFrame({"score": scores}).to_csv(folder / f"{package}-scores.csv", index=False)
