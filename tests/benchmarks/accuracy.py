"""Hold-out AUC on public credit data: accuracy.py TOOL [BOOK].

TOOL is woe or additive (sqlscore's methods, on their defaults), optbinning, optbinning-all (no IV screen), stumps
(LightGBM with two leaves: additive, unconstrained) or lightgbm. BOOK is plain, noisy or small, as docs/performance.md
describes. Every tool gets the same frames and folds, from the sets marked `benchmark` in SQLSCORE_DATA/manifest.toml.
Prints CSV. baselines.csv holds the peers' figures.
"""

import os
import sys
import tomllib
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

FOLDS = 5
MAX_LEVELS = 100
NOISE_COLUMNS = 100
SMALL_BOOK_BADS = 80
Result = tuple[np.ndarray, int]


def read(folder: Path, entry: dict) -> pd.DataFrame:
    target = entry["target"]
    rows = pd.read_csv(
        folder / entry["file"],
        sep=entry.get("sep", ","),
        na_values=entry.get("na"),
        dtype={target: str},
        low_memory=False,
    )
    if "good" in entry:
        rows = rows[rows[target].isin(entry["good"] + entry["bad"])]
    bad = rows.pop(target).isin(entry["bad"]).astype(int)
    rows = rows.drop(columns=[name or "Unnamed: 0" for name in entry["exclude"]])
    for name in list(rows):
        text = not pd.api.types.is_numeric_dtype(rows[name])
        if text and rows[name].dropna().str.endswith("%").all():
            rows[name] = rows[name].str.rstrip("%").astype(float)
        elif rows[name].nunique() < 2 or (text and rows[name].nunique() > MAX_LEVELS):
            del rows[name]
    unnamed = rows.set_axis([f"x{place}" for place in range(rows.shape[1])], axis=1)  # so that no rule on names applies
    return unnamed.assign(bad=bad).reset_index(drop=True)


def with_noise(rows: pd.DataFrame) -> pd.DataFrame:
    names = [f"x{rows.shape[1] + place}" for place in range(NOISE_COLUMNS)]
    return rows.join(pd.DataFrame(np.random.default_rng(0).normal(size=(len(rows), NOISE_COLUMNS)), columns=names))


def splits(rows: pd.DataFrame, book: str) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    if book == "small":
        share = SMALL_BOOK_BADS / rows["bad"].sum()
        masks = [np.random.default_rng(seed).random(len(rows)) < share for seed in range(FOLDS)]
    else:
        fold = (np.arange(len(rows)) * 2654435761 % 2**32 >> 8) % FOLDS
        masks = [fold != k for k in range(FOLDS)]
    rows = with_noise(rows) if book == "noisy" else rows
    return ((rows[is_training], rows[~is_training]) for is_training in masks)


def ours(method: str, train: pd.DataFrame, test: pd.DataFrame, special: list) -> Result:
    import sqlscore

    try:
        card = sqlscore.fit(train, target="bad", method=method, holdout=0, special=special)
    except sqlscore.DataError:  # a refusal counts as an AUC of 0.5
        return np.zeros(len(test)), 0
    return -sqlscore.score(card, test)["score"].to_numpy(float), len(card.variables)


def optbinning(min_iv: float, train: pd.DataFrame, test: pd.DataFrame, special: list) -> Result:
    from optbinning import BinningProcess, Scorecard
    from sklearn.linear_model import LogisticRegression

    names = [name for name in train if name != "bad"]
    text = [name for name in names if not pd.api.types.is_numeric_dtype(train[name])]
    process = BinningProcess(
        names,
        categorical_variables=text,
        special_codes=special or None,
        selection_criteria={"iv": {"min": min_iv}} if min_iv else None,
    )
    card = Scorecard(process, LogisticRegression(max_iter=500))
    card.fit(train[names], train["bad"], metric_missing="empirical", metric_special="empirical")
    return card.predict_proba(test[names])[:, 1], int(card.binning_process_.get_support().sum())


def lightgbm(leaves: int, trees: int, rate: float, train: pd.DataFrame, test: pd.DataFrame, _: list) -> Result:
    from lightgbm import LGBMClassifier

    both = pd.concat([train, test]).drop(columns="bad")
    both = both.astype({name: "category" for name in both if not pd.api.types.is_numeric_dtype(both[name])})
    both.columns = [f"c{index}" for index in range(both.shape[1])]
    model = LGBMClassifier(num_leaves=leaves, n_estimators=trees, learning_rate=rate, verbose=-1, n_jobs=1)
    model.fit(both[: len(train)], train["bad"])
    return model.predict_proba(both[len(train) :])[:, 1], int((model.feature_importances_ > 0).sum())


TOOLS = {
    "woe": partial(ours, "woe"),
    "additive": partial(ours, "additive"),
    "optbinning": partial(optbinning, 0.02),
    "optbinning-all": partial(optbinning, 0),
    "stumps": partial(lightgbm, 2, 500, 0.1),
    "lightgbm": partial(lightgbm, 15, 250, 0.03),
}


def main(tool: str, book: str = "plain") -> None:
    folder, table = Path(os.environ["SQLSCORE_DATA"]), []
    print("tool,set,auc,variables")
    for name, entry in tomllib.loads((folder / "manifest.toml").read_text()).items():
        if not entry.get("benchmark"):
            continue
        figures = []
        for train, test in splits(read(folder, entry), book):
            risk, variables = TOOLS[tool](train, test, entry.get("special", []))
            figures.append((roc_auc_score(test["bad"], risk), variables))
        table.append(np.mean(figures, axis=0))
        print("{},{},{:.4f},{:.1f}".format(tool, name, *table[-1]), flush=True)
    print("{},mean,{:.4f},{:.1f}".format(tool, *np.mean(table, axis=0)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*sys.argv[1:])
