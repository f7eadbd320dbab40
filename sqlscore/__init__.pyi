# Written by tests/generated.py, for editors. Do not edit.
# ruff: noqa
# fmt: off
import pandas as pd
from typing import Any, Literal
from collections.abc import Iterable
from collections.abc import Mapping
from datetime import date
from os import PathLike
from sqlscore.errors import DataError as DataError
from sqlscore.errors import DatabaseError as DatabaseError
from sqlscore.errors import ModelError as ModelError
from sqlscore.errors import SpecError as SpecError
from sqlscore.errors import SqlscoreError as SqlscoreError
from sqlscore.model.card import Card as Card
from sqlscore.model.spec import Spec
from sqlscore.reporting.charts import Chart
from sqlscore.scoring.proof.findings import Verification
from sqlscore.validation.result import Result

__version__: str

def bin(
    data: Any,
    target: str | None = None,
    *,
    spec: Spec | str | Mapping[str, Any] | PathLike[str] | None = None,
    bad: bool | float | str | Iterable[bool | float | str] = (),
    good: bool | float | str | Iterable[bool | float | str] = (),
    exclude: str | Iterable[str] = (),
    only: str | Iterable[str] = (),
    force: str | Iterable[str] = (),
    allow_protected: bool = False,
    special: float | str | Iterable[float | str] = (),
    weight: str | None = None,
    id: str | None = None,
    date: str | None = None,
    holdout: float = 0.3,
    holdout_from: date | int | str | None = None,
    holdout_column: str | None = None,
    seed: int = 0,
    method: Literal['additive', 'fisher', 'logit', 'woe'] = 'woe',
    recipe: Literal['accurate', 'textbook'] = 'accurate',
    max_bins: int | None = None,
    min_share: float | None = None,
    min_gain: float | None = None,
    shrinkage: float | None = None,
    ridge: float | None = None,
    smoothing: float = 25.0,
    clip: float = 0.01,
    leak_auc: float = 0.95,
    max_noise: float | None = None,
    min_iv: float | None = None,
    max_correlation: float | None = None,
    max_vif: float | None = None,
    max_psi: float | None = None,
    max_p: float | None = None,
    max_variables: int | None = None,
    keep_signs: bool = False,
    stepwise: bool = False,
    resample: Any | Literal['balance-cascade', 'borderline-1', 'borderline-2', 'both', 'easy-ensemble', 'fisher-under', 'mwmote', 'none', 'over', 'smote', 'smoteboost', 'under'] = 'none',
    ratio: float = 1.0,
    neighbours: int = 5,
    inference: Literal['fuzzy', 'hard', 'parcelling'] = 'fuzzy',
    uplift: float = 2.0,
    reject_share: float | None = None,
    central_tendency: float | None = None,
    cutoff: float | None = None,
    reason_reference: Literal['all', 'cutoff'] = 'all',
    noise_shares: Mapping[str, Any] | None = None,
    binned_on: Mapping[str, Any] | None = None,
    scale: Mapping[str, Any] | None = None,
    ratings: Mapping[str, Any] | None = None,
    columns: Mapping[str, Any] | None = None,
    sep: str | None = None,
    decimal: Literal[',', '.'] | None = None,
    percent: Literal['fraction', 'number'] | None = None,
    encoding: str | None = None,
    header: bool = True,
    skip: int | None = None,
    sheet: str | None = None,
    date_format: str | None = None,
    db: Any = None,
    log_sql: str | PathLike[str] | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
) -> pd.DataFrame:
    """Bin every usable column over all rows, with no hold-out, and return a row for each bin.

    The counts, WOE and IV are computed in SQL, with no shrinkage. The arguments are those of `fit`.

    Parameters
    ----------
    data
        A file's path, a pandas, Polars or Arrow table, or with `db` a table's name or a SELECT.
    target : default None
        The outcome column.
    spec : default None
        The path of a TOML spec, or a dict with the same keys. Keyword options overrule it.
    bad : default ()
        A target value that means bad; not needed for 0/1 or true/false.
    good : default ()
        A target value that means good; other values are then left out.
    exclude : default ()
        Leave this column out.
    only : default ()
        Consider only the columns named with this option.
    force : default ()
        Keep this column in, whatever the screens say.
    allow_protected : default False
        Let sex, race, religion, marital status, nationality or disability onto the card.
    special : default ()
        A code, or a letter, with its own bin in each numeric column.
    weight : default None
        A column of sampling weights.
    id : default None
        The key of the hold-out split; rows that share it stay together.
    date : default None
        A date column, for --holdout-from and the report of drift.
    holdout : default 0.3
        Share of each class kept out of the fit; 0 for none.
    holdout_from : default None
        Hold out the rows from this --date on, such as 2024-01-01.
    holdout_column : default None
        Hold out the rows where this column is 1 or true.
    seed : default 0
        Seed of the split and of resampling.
    method : default 'woe'
        The kind of model.
    recipe : default 'accurate'
        The defaults of binning and selection.
    max_bins : default None
        Maximum number of bins of a variable, besides special and missing ones.
    min_share : default None
        Minimum share of the weight in a bin.
    min_gain : default None
        Log-likelihood that each further bin must add.
    shrinkage : default None
        Average rows added to each bin.
    ridge : default None
        Penalty on squared coefficients.
    smoothing : default 25.0
        Penalty on steps between bins, in additive.
    clip : default 0.01
        Share clipped at each end of a raw variable.
    leak_auc : default 0.95
        Set aside a column whose own AUC is above this.
    max_noise : default None
        Highest chance that a variable is noise; 1 turns that screen off.
    min_iv : default None
        Minimum information value.
    max_correlation : default None
        Drop the weaker of two variables correlated above this.
    max_vif : default None
        Highest variance inflation factor.
    max_psi : default None
        Drop a variable with a higher PSI in any training quarter.
    max_p : default None
        Highest p-value of a coefficient.
    max_variables : default None
        Maximum number of variables.
    keep_signs : default False
        Give a forced variable flat points, and not points against its risk.
    stepwise : default False
        Select forward and backward, in place of backward alone.
    resample : default 'none'
        How to rebalance the training rows; in Python, also an imbalanced-learn sampler.
    ratio : default 1.0
        Goods to one bad after resampling.
    neighbours : default 5
        Neighbours of the SMOTE family.
    inference : default 'fuzzy'
        How --rejects get outcomes.
    uplift : default 2.0
        How many times riskier rejects are than similar accepts.
    reject_share : default None
        Weight the rejects to this share of all applicants.
    central_tendency : default None
        Calibrate pd to this mean.
    cutoff : default None
        The lowest approved score.
    reason_reference : default 'all'
        Reasons compare with all applicants, or with those just above --cutoff.
    noise_shares : default None
        The share of noise among categories, integers and fractions; else estimated.
    binned_on : default None
        The rows and the split on which init found the spec's bins.
    scale : default None
        The score's points, odds and pdo; by default 600 at 50:1, and 20.
    ratings : default None
        The ratings' names, and their shares, min_scores or max_pds.
    columns : default None
        Settings for single columns, by name: type, cuts, groups, trend and so on.
    sep : default None
        Field separator of a text file.
    decimal : default None
        Decimal mark of numbers written as text.
    percent : default None
        Read 83.7% as the number 83.7, or as 0.837.
    encoding : default None
        Encoding of a text file, such as cp1252.
    header : default True
        Whether the file has a row of column names.
    skip : default None
        Lines above the header.
    sheet : default None
        Sheet of a workbook.
    date_format : default None
        Spelling of dates written as text, such as %d/%m/%Y.
    db : default None
        A DuckDB file or a SQLAlchemy URL; DATA is then a table or a SELECT.
    log_sql : default None
        Record every SQL statement in this file.
    threads : default None
        Threads for DuckDB and NumPy.
    memory_limit : default None
        Memory for the whole process, such as 2GB.
    """

def calibrate(
    model: Card | str | PathLike[str],
    central_tendency: float | None = None,
    *,
    spec: Spec | str | Mapping[str, Any] | PathLike[str] | None = None,
) -> Card:
    """Return the card with its mean pd moved to `central_tendency`, or with the `[ratings]` of `spec`.

    Its points stay. It needs no data, since it works from the training counts in the card.

    Parameters
    ----------
    model
        A `Card`, or the path of a model file.
    central_tendency : default None
        Calibrate pd to this mean.
    spec : default None
        The path of a TOML spec, or a dict with the same keys. Keyword options overrule it.
    """

def compare(
    data: Any,
    target: str | None = None,
    *,
    spec: Spec | str | Mapping[str, Any] | PathLike[str] | None = None,
    method: Literal['additive', 'fisher', 'logit', 'woe'] | Iterable[Literal['additive', 'fisher', 'logit', 'woe']] = (),
    resample: Any | Literal['balance-cascade', 'borderline-1', 'borderline-2', 'both', 'easy-ensemble', 'fisher-under', 'mwmote', 'none', 'over', 'smote', 'smoteboost', 'under'] | Iterable[Any | Literal['balance-cascade', 'borderline-1', 'borderline-2', 'both', 'easy-ensemble', 'fisher-under', 'mwmote', 'none', 'over', 'smote', 'smoteboost', 'under']] = (),
    folds: int | None = None,
    threshold: float | None = None,
    beta: float = 2.0,
    svm: bool = False,
    paper_order: bool = False,
    bad: bool | float | str | Iterable[bool | float | str] = (),
    good: bool | float | str | Iterable[bool | float | str] = (),
    exclude: str | Iterable[str] = (),
    only: str | Iterable[str] = (),
    force: str | Iterable[str] = (),
    allow_protected: bool = False,
    special: float | str | Iterable[float | str] = (),
    weight: str | None = None,
    id: str | None = None,
    date: str | None = None,
    holdout: float = 0.3,
    holdout_from: date | int | str | None = None,
    holdout_column: str | None = None,
    seed: int = 0,
    recipe: Literal['accurate', 'textbook'] = 'accurate',
    max_bins: int | None = None,
    min_share: float | None = None,
    min_gain: float | None = None,
    shrinkage: float | None = None,
    ridge: float | None = None,
    smoothing: float = 25.0,
    clip: float = 0.01,
    leak_auc: float = 0.95,
    max_noise: float | None = None,
    min_iv: float | None = None,
    max_correlation: float | None = None,
    max_vif: float | None = None,
    max_psi: float | None = None,
    max_p: float | None = None,
    max_variables: int | None = None,
    keep_signs: bool = False,
    stepwise: bool = False,
    ratio: float = 1.0,
    neighbours: int = 5,
    inference: Literal['fuzzy', 'hard', 'parcelling'] = 'fuzzy',
    uplift: float = 2.0,
    reject_share: float | None = None,
    central_tendency: float | None = None,
    cutoff: float | None = None,
    reason_reference: Literal['all', 'cutoff'] = 'all',
    noise_shares: Mapping[str, Any] | None = None,
    binned_on: Mapping[str, Any] | None = None,
    scale: Mapping[str, Any] | None = None,
    ratings: Mapping[str, Any] | None = None,
    columns: Mapping[str, Any] | None = None,
    sep: str | None = None,
    decimal: Literal[',', '.'] | None = None,
    percent: Literal['fraction', 'number'] | None = None,
    encoding: str | None = None,
    header: bool = True,
    skip: int | None = None,
    sheet: str | None = None,
    date_format: str | None = None,
    db: Any = None,
    log_sql: str | PathLike[str] | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
) -> Result:
    """Fit each method with and without each resampler, and test every fit on the same rows, which are never resampled.

    `data`, `target` and `spec` are as in `fit`, and so are the options, except for these:

    - `method`: the methods to compare; by default logit and woe.
    - `resample`: the resamplers, by name or as imbalanced-learn samplers; by default over, under, both and smote.
      Each method is also fitted with no resampling, which is its baseline.
    - `folds`: cross-validate with this many folds, in place of one hold-out.
    - `threshold`: the pd from which a row is predicted bad; by default the training bad rate.
    - `beta`: how many times recall outweighs precision in F-beta.
    - `svm`: add an RBF support vector machine as a baseline.
    - `paper_order`: add the inflated AUC that resampling before the split would claim.

    The result has a row for each method and resampler, with the AUC and its 95% interval, the error rates at the
    threshold, and DeLong's paired test against the baseline. `to_frame()` gives them as a table. No card is kept:
    call `fit` with the options that you choose.

    Parameters
    ----------
    data
        A file's path, a pandas, Polars or Arrow table, or with `db` a table's name or a SELECT.
    target : default None
        The outcome column.
    spec : default None
        The path of a TOML spec, or a dict with the same keys. Keyword options overrule it.
    method : default ()
        A method to compare; by default logit and woe.
    resample : default ()
        A resampler to compare; by default over, under, both, smote.
    folds : default None
        Cross-validate, in place of one hold-out.
    threshold : default None
        Call a row bad from this pd up; by default the training bad rate.
    beta : default 2.0
        How many times recall outweighs precision in F-beta.
    svm : default False
        Add Shi et al.'s baseline, an RBF support vector machine.
    paper_order : default False
        Add the inflated AUC that resampling before the split would claim.
    bad : default ()
        A target value that means bad; not needed for 0/1 or true/false.
    good : default ()
        A target value that means good; other values are then left out.
    exclude : default ()
        Leave this column out.
    only : default ()
        Consider only the columns named with this option.
    force : default ()
        Keep this column in, whatever the screens say.
    allow_protected : default False
        Let sex, race, religion, marital status, nationality or disability onto the card.
    special : default ()
        A code, or a letter, with its own bin in each numeric column.
    weight : default None
        A column of sampling weights.
    id : default None
        The key of the hold-out split; rows that share it stay together.
    date : default None
        A date column, for --holdout-from and the report of drift.
    holdout : default 0.3
        Share of each class kept out of the fit; 0 for none.
    holdout_from : default None
        Hold out the rows from this --date on, such as 2024-01-01.
    holdout_column : default None
        Hold out the rows where this column is 1 or true.
    seed : default 0
        Seed of the split and of resampling.
    recipe : default 'accurate'
        The defaults of binning and selection.
    max_bins : default None
        Maximum number of bins of a variable, besides special and missing ones.
    min_share : default None
        Minimum share of the weight in a bin.
    min_gain : default None
        Log-likelihood that each further bin must add.
    shrinkage : default None
        Average rows added to each bin.
    ridge : default None
        Penalty on squared coefficients.
    smoothing : default 25.0
        Penalty on steps between bins, in additive.
    clip : default 0.01
        Share clipped at each end of a raw variable.
    leak_auc : default 0.95
        Set aside a column whose own AUC is above this.
    max_noise : default None
        Highest chance that a variable is noise; 1 turns that screen off.
    min_iv : default None
        Minimum information value.
    max_correlation : default None
        Drop the weaker of two variables correlated above this.
    max_vif : default None
        Highest variance inflation factor.
    max_psi : default None
        Drop a variable with a higher PSI in any training quarter.
    max_p : default None
        Highest p-value of a coefficient.
    max_variables : default None
        Maximum number of variables.
    keep_signs : default False
        Give a forced variable flat points, and not points against its risk.
    stepwise : default False
        Select forward and backward, in place of backward alone.
    ratio : default 1.0
        Goods to one bad after resampling.
    neighbours : default 5
        Neighbours of the SMOTE family.
    inference : default 'fuzzy'
        How --rejects get outcomes.
    uplift : default 2.0
        How many times riskier rejects are than similar accepts.
    reject_share : default None
        Weight the rejects to this share of all applicants.
    central_tendency : default None
        Calibrate pd to this mean.
    cutoff : default None
        The lowest approved score.
    reason_reference : default 'all'
        Reasons compare with all applicants, or with those just above --cutoff.
    noise_shares : default None
        The share of noise among categories, integers and fractions; else estimated.
    binned_on : default None
        The rows and the split on which init found the spec's bins.
    scale : default None
        The score's points, odds and pdo; by default 600 at 50:1, and 20.
    ratings : default None
        The ratings' names, and their shares, min_scores or max_pds.
    columns : default None
        Settings for single columns, by name: type, cuts, groups, trend and so on.
    sep : default None
        Field separator of a text file.
    decimal : default None
        Decimal mark of numbers written as text.
    percent : default None
        Read 83.7% as the number 83.7, or as 0.837.
    encoding : default None
        Encoding of a text file, such as cp1252.
    header : default True
        Whether the file has a row of column names.
    skip : default None
        Lines above the header.
    sheet : default None
        Sheet of a workbook.
    date_format : default None
        Spelling of dates written as text, such as %d/%m/%Y.
    db : default None
        A DuckDB file or a SQLAlchemy URL; DATA is then a table or a SELECT.
    log_sql : default None
        Record every SQL statement in this file.
    threads : default None
        Threads for DuckDB and NumPy.
    memory_limit : default None
        Memory for the whole process, such as 2GB.
    """

def export(
    model: Card | str | PathLike[str],
    *,
    dialect: str = 'duckdb',
    table: str | None = None,
    as_: Literal['check', 'correlation', 'dbt', 'monitor', 'pmml', 'ratings', 'select', 'table', 'view', 'woe'] = 'view',
    name: str | None = None,
    owner_rights: bool = False,
    by: str | None = None,
    period: Literal['month', 'quarter', 'year'] | None = None,
    weight: str | None = None,
    psi_amber: float = 0.1,
    psi_red: float = 0.25,
    psi_chance: float = 0.001,
    keep: str | Iterable[str] | None = None,
    points: bool = False,
    reasons: int = 0,
) -> str:
    """Write the SQL that scores a table, ready to deploy. It connects to no database.

    `as_` chooses the form: a view, a SELECT, a table, a dbt model, a query that checks the SQL, a view that monitors
    stability, a PMML document, or a development table: woe, correlation or ratings.
    `dialect` names the engine, and `table` the table that the SQL reads.

    Args:
        model: A card, or the path of a saved one.

    Returns:
        The text of the file.

    Parameters
    ----------
    model
        A `Card`, or the path of a model file.
    dialect : default 'duckdb'
        The SQL dialect, such as postgres, mysql, trino, spark or bigquery.
    table : default None
        The table or SELECT that the SQL reads.
    as_ : default 'view'
        What to write.
    name : default None
        The view or table to create; by default TABLE_scored.
    owner_rights : default False
        Let a view read with its owner's rights and row policies.
    by : default None
        Check each value or period of this column separately.
    period : default None
        Group the dates of --by into this period.
    weight : default None
        A column of sampling weights, for the checks.
    psi_amber : default 0.1
        A PSI from here up is amber, unless chance explains it.
    psi_red : default 0.25
        A PSI from here up is red, unless chance explains it.
    psi_chance : default 0.001
        Chance of a false PSI alarm in a period; 1 judges by PSI alone.
    keep : default None
        Pass only this input column through.
    points : default False
        Add each variable's points.
    reasons : default 0
        Add this many adverse-action reasons.
    """

def fit(
    data: Any,
    target: str | None = None,
    *,
    spec: Spec | str | Mapping[str, Any] | PathLike[str] | None = None,
    rejects: Any = None,
    bad: bool | float | str | Iterable[bool | float | str] = (),
    good: bool | float | str | Iterable[bool | float | str] = (),
    exclude: str | Iterable[str] = (),
    only: str | Iterable[str] = (),
    force: str | Iterable[str] = (),
    allow_protected: bool = False,
    special: float | str | Iterable[float | str] = (),
    weight: str | None = None,
    id: str | None = None,
    date: str | None = None,
    holdout: float = 0.3,
    holdout_from: date | int | str | None = None,
    holdout_column: str | None = None,
    seed: int = 0,
    method: Literal['additive', 'fisher', 'logit', 'woe'] = 'woe',
    recipe: Literal['accurate', 'textbook'] = 'accurate',
    max_bins: int | None = None,
    min_share: float | None = None,
    min_gain: float | None = None,
    shrinkage: float | None = None,
    ridge: float | None = None,
    smoothing: float = 25.0,
    clip: float = 0.01,
    leak_auc: float = 0.95,
    max_noise: float | None = None,
    min_iv: float | None = None,
    max_correlation: float | None = None,
    max_vif: float | None = None,
    max_psi: float | None = None,
    max_p: float | None = None,
    max_variables: int | None = None,
    keep_signs: bool = False,
    stepwise: bool = False,
    resample: Any | Literal['balance-cascade', 'borderline-1', 'borderline-2', 'both', 'easy-ensemble', 'fisher-under', 'mwmote', 'none', 'over', 'smote', 'smoteboost', 'under'] = 'none',
    ratio: float = 1.0,
    neighbours: int = 5,
    inference: Literal['fuzzy', 'hard', 'parcelling'] = 'fuzzy',
    uplift: float = 2.0,
    reject_share: float | None = None,
    central_tendency: float | None = None,
    cutoff: float | None = None,
    reason_reference: Literal['all', 'cutoff'] = 'all',
    noise_shares: Mapping[str, Any] | None = None,
    binned_on: Mapping[str, Any] | None = None,
    scale: Mapping[str, Any] | None = None,
    ratings: Mapping[str, Any] | None = None,
    columns: Mapping[str, Any] | None = None,
    sep: str | None = None,
    decimal: Literal[',', '.'] | None = None,
    percent: Literal['fraction', 'number'] | None = None,
    encoding: str | None = None,
    header: bool = True,
    skip: int | None = None,
    sheet: str | None = None,
    date_format: str | None = None,
    db: Any = None,
    log_sql: str | PathLike[str] | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
) -> Card:
    """Fit a scorecard, and return it as a `Card`.

    `data` is a file, a frame, or a table or query in `db`. `target` names the column of outcomes. `spec` is a spec
    file or a dict of the same keys, which the options overrule. `rejects` holds declined applications, whose outcomes
    are inferred. Findings are logged as warnings and kept in `card.findings`.

    Parameters
    ----------
    data
        A file's path, a pandas, Polars or Arrow table, or with `db` a table's name or a SELECT.
    target : default None
        The outcome column.
    spec : default None
        The path of a TOML spec, or a dict with the same keys. Keyword options overrule it.
    rejects : default None
        Declined applications, given like `data`. Their outcomes are inferred.
    bad : default ()
        A target value that means bad; not needed for 0/1 or true/false.
    good : default ()
        A target value that means good; other values are then left out.
    exclude : default ()
        Leave this column out.
    only : default ()
        Consider only the columns named with this option.
    force : default ()
        Keep this column in, whatever the screens say.
    allow_protected : default False
        Let sex, race, religion, marital status, nationality or disability onto the card.
    special : default ()
        A code, or a letter, with its own bin in each numeric column.
    weight : default None
        A column of sampling weights.
    id : default None
        The key of the hold-out split; rows that share it stay together.
    date : default None
        A date column, for --holdout-from and the report of drift.
    holdout : default 0.3
        Share of each class kept out of the fit; 0 for none.
    holdout_from : default None
        Hold out the rows from this --date on, such as 2024-01-01.
    holdout_column : default None
        Hold out the rows where this column is 1 or true.
    seed : default 0
        Seed of the split and of resampling.
    method : default 'woe'
        The kind of model.
    recipe : default 'accurate'
        The defaults of binning and selection.
    max_bins : default None
        Maximum number of bins of a variable, besides special and missing ones.
    min_share : default None
        Minimum share of the weight in a bin.
    min_gain : default None
        Log-likelihood that each further bin must add.
    shrinkage : default None
        Average rows added to each bin.
    ridge : default None
        Penalty on squared coefficients.
    smoothing : default 25.0
        Penalty on steps between bins, in additive.
    clip : default 0.01
        Share clipped at each end of a raw variable.
    leak_auc : default 0.95
        Set aside a column whose own AUC is above this.
    max_noise : default None
        Highest chance that a variable is noise; 1 turns that screen off.
    min_iv : default None
        Minimum information value.
    max_correlation : default None
        Drop the weaker of two variables correlated above this.
    max_vif : default None
        Highest variance inflation factor.
    max_psi : default None
        Drop a variable with a higher PSI in any training quarter.
    max_p : default None
        Highest p-value of a coefficient.
    max_variables : default None
        Maximum number of variables.
    keep_signs : default False
        Give a forced variable flat points, and not points against its risk.
    stepwise : default False
        Select forward and backward, in place of backward alone.
    resample : default 'none'
        How to rebalance the training rows; in Python, also an imbalanced-learn sampler.
    ratio : default 1.0
        Goods to one bad after resampling.
    neighbours : default 5
        Neighbours of the SMOTE family.
    inference : default 'fuzzy'
        How --rejects get outcomes.
    uplift : default 2.0
        How many times riskier rejects are than similar accepts.
    reject_share : default None
        Weight the rejects to this share of all applicants.
    central_tendency : default None
        Calibrate pd to this mean.
    cutoff : default None
        The lowest approved score.
    reason_reference : default 'all'
        Reasons compare with all applicants, or with those just above --cutoff.
    noise_shares : default None
        The share of noise among categories, integers and fractions; else estimated.
    binned_on : default None
        The rows and the split on which init found the spec's bins.
    scale : default None
        The score's points, odds and pdo; by default 600 at 50:1, and 20.
    ratings : default None
        The ratings' names, and their shares, min_scores or max_pds.
    columns : default None
        Settings for single columns, by name: type, cuts, groups, trend and so on.
    sep : default None
        Field separator of a text file.
    decimal : default None
        Decimal mark of numbers written as text.
    percent : default None
        Read 83.7% as the number 83.7, or as 0.837.
    encoding : default None
        Encoding of a text file, such as cp1252.
    header : default True
        Whether the file has a row of column names.
    skip : default None
        Lines above the header.
    sheet : default None
        Sheet of a workbook.
    date_format : default None
        Spelling of dates written as text, such as %d/%m/%Y.
    db : default None
        A DuckDB file or a SQLAlchemy URL; DATA is then a table or a SELECT.
    log_sql : default None
        Record every SQL statement in this file.
    threads : default None
        Threads for DuckDB and NumPy.
    memory_limit : default None
        Memory for the whole process, such as 2GB.
    """

def import_card(
    table: Any,
    *,
    data: Any = None,
    target: str | None = None,
    spec: Spec | str | Mapping[str, Any] | PathLike[str] | None = None,
    decimals: int | None = None,
    bad: bool | float | str | Iterable[bool | float | str] = (),
    good: bool | float | str | Iterable[bool | float | str] = (),
    exclude: str | Iterable[str] = (),
    only: str | Iterable[str] = (),
    force: str | Iterable[str] = (),
    allow_protected: bool = False,
    special: float | str | Iterable[float | str] = (),
    weight: str | None = None,
    id: str | None = None,
    date: str | None = None,
    holdout: float = 0.3,
    holdout_from: date | int | str | None = None,
    holdout_column: str | None = None,
    seed: int = 0,
    method: Literal['additive', 'fisher', 'logit', 'woe'] = 'woe',
    recipe: Literal['accurate', 'textbook'] = 'accurate',
    max_bins: int | None = None,
    min_share: float | None = None,
    min_gain: float | None = None,
    shrinkage: float | None = None,
    ridge: float | None = None,
    smoothing: float = 25.0,
    clip: float = 0.01,
    leak_auc: float = 0.95,
    max_noise: float | None = None,
    min_iv: float | None = None,
    max_correlation: float | None = None,
    max_vif: float | None = None,
    max_psi: float | None = None,
    max_p: float | None = None,
    max_variables: int | None = None,
    keep_signs: bool = False,
    stepwise: bool = False,
    resample: Any | Literal['balance-cascade', 'borderline-1', 'borderline-2', 'both', 'easy-ensemble', 'fisher-under', 'mwmote', 'none', 'over', 'smote', 'smoteboost', 'under'] = 'none',
    ratio: float = 1.0,
    neighbours: int = 5,
    inference: Literal['fuzzy', 'hard', 'parcelling'] = 'fuzzy',
    uplift: float = 2.0,
    reject_share: float | None = None,
    central_tendency: float | None = None,
    cutoff: float | None = None,
    reason_reference: Literal['all', 'cutoff'] = 'all',
    noise_shares: Mapping[str, Any] | None = None,
    binned_on: Mapping[str, Any] | None = None,
    scale: Mapping[str, Any] | None = None,
    ratings: Mapping[str, Any] | None = None,
    columns: Mapping[str, Any] | None = None,
    sep: str | None = None,
    decimal: Literal[',', '.'] | None = None,
    percent: Literal['fraction', 'number'] | None = None,
    encoding: str | None = None,
    header: bool = True,
    skip: int | None = None,
    sheet: str | None = None,
    date_format: str | None = None,
    db: Any = None,
    log_sql: str | PathLike[str] | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
) -> Card:
    """A card from a file or frame of variable, bin and points. Reference `data` adds reasons and monitoring.

    Options on how to read a file are for `table`; the spec's are for `data`.

    Parameters
    ----------
    table
        A file or a frame with the columns variable, bin and points.
    data : default None
        A file's path, a pandas, Polars or Arrow table, or with `db` a table's name or a SELECT.
    target : default None
        The outcome column.
    spec : default None
        The path of a TOML spec, or a dict with the same keys. Keyword options overrule it.
    decimals : default None
        Round points to this many decimals; else as written, up to 4.
    bad : default ()
        A target value that means bad; not needed for 0/1 or true/false.
    good : default ()
        A target value that means good; other values are then left out.
    exclude : default ()
        Leave this column out.
    only : default ()
        Consider only the columns named with this option.
    force : default ()
        Keep this column in, whatever the screens say.
    allow_protected : default False
        Let sex, race, religion, marital status, nationality or disability onto the card.
    special : default ()
        A code, or a letter, with its own bin in each numeric column.
    weight : default None
        A column of sampling weights.
    id : default None
        The key of the hold-out split; rows that share it stay together.
    date : default None
        A date column, for --holdout-from and the report of drift.
    holdout : default 0.3
        Share of each class kept out of the fit; 0 for none.
    holdout_from : default None
        Hold out the rows from this --date on, such as 2024-01-01.
    holdout_column : default None
        Hold out the rows where this column is 1 or true.
    seed : default 0
        Seed of the split and of resampling.
    method : default 'woe'
        The kind of model.
    recipe : default 'accurate'
        The defaults of binning and selection.
    max_bins : default None
        Maximum number of bins of a variable, besides special and missing ones.
    min_share : default None
        Minimum share of the weight in a bin.
    min_gain : default None
        Log-likelihood that each further bin must add.
    shrinkage : default None
        Average rows added to each bin.
    ridge : default None
        Penalty on squared coefficients.
    smoothing : default 25.0
        Penalty on steps between bins, in additive.
    clip : default 0.01
        Share clipped at each end of a raw variable.
    leak_auc : default 0.95
        Set aside a column whose own AUC is above this.
    max_noise : default None
        Highest chance that a variable is noise; 1 turns that screen off.
    min_iv : default None
        Minimum information value.
    max_correlation : default None
        Drop the weaker of two variables correlated above this.
    max_vif : default None
        Highest variance inflation factor.
    max_psi : default None
        Drop a variable with a higher PSI in any training quarter.
    max_p : default None
        Highest p-value of a coefficient.
    max_variables : default None
        Maximum number of variables.
    keep_signs : default False
        Give a forced variable flat points, and not points against its risk.
    stepwise : default False
        Select forward and backward, in place of backward alone.
    resample : default 'none'
        How to rebalance the training rows; in Python, also an imbalanced-learn sampler.
    ratio : default 1.0
        Goods to one bad after resampling.
    neighbours : default 5
        Neighbours of the SMOTE family.
    inference : default 'fuzzy'
        How --rejects get outcomes.
    uplift : default 2.0
        How many times riskier rejects are than similar accepts.
    reject_share : default None
        Weight the rejects to this share of all applicants.
    central_tendency : default None
        Calibrate pd to this mean.
    cutoff : default None
        The lowest approved score.
    reason_reference : default 'all'
        Reasons compare with all applicants, or with those just above --cutoff.
    noise_shares : default None
        The share of noise among categories, integers and fractions; else estimated.
    binned_on : default None
        The rows and the split on which init found the spec's bins.
    scale : default None
        The score's points, odds and pdo; by default 600 at 50:1, and 20.
    ratings : default None
        The ratings' names, and their shares, min_scores or max_pds.
    columns : default None
        Settings for single columns, by name: type, cuts, groups, trend and so on.
    sep : default None
        Field separator of a text file.
    decimal : default None
        Decimal mark of numbers written as text.
    percent : default None
        Read 83.7% as the number 83.7, or as 0.837.
    encoding : default None
        Encoding of a text file, such as cp1252.
    header : default True
        Whether the file has a row of column names.
    skip : default None
        Lines above the header.
    sheet : default None
        Sheet of a workbook.
    date_format : default None
        Spelling of dates written as text, such as %d/%m/%Y.
    db : default None
        A DuckDB file or a SQLAlchemy URL; DATA is then a table or a SELECT.
    log_sql : default None
        Record every SQL statement in this file.
    threads : default None
        Threads for DuckDB and NumPy.
    memory_limit : default None
        Memory for the whole process, such as 2GB.
    """

def init(
    data: Any,
    target: str | None = None,
    *,
    spec: Spec | str | Mapping[str, Any] | PathLike[str] | None = None,
    bad: bool | float | str | Iterable[bool | float | str] = (),
    good: bool | float | str | Iterable[bool | float | str] = (),
    exclude: str | Iterable[str] = (),
    only: str | Iterable[str] = (),
    force: str | Iterable[str] = (),
    allow_protected: bool = False,
    special: float | str | Iterable[float | str] = (),
    weight: str | None = None,
    id: str | None = None,
    date: str | None = None,
    holdout: float = 0.3,
    holdout_from: date | int | str | None = None,
    holdout_column: str | None = None,
    seed: int = 0,
    method: Literal['additive', 'fisher', 'logit', 'woe'] = 'woe',
    recipe: Literal['accurate', 'textbook'] = 'accurate',
    max_bins: int | None = None,
    min_share: float | None = None,
    min_gain: float | None = None,
    shrinkage: float | None = None,
    ridge: float | None = None,
    smoothing: float = 25.0,
    clip: float = 0.01,
    leak_auc: float = 0.95,
    max_noise: float | None = None,
    min_iv: float | None = None,
    max_correlation: float | None = None,
    max_vif: float | None = None,
    max_psi: float | None = None,
    max_p: float | None = None,
    max_variables: int | None = None,
    keep_signs: bool = False,
    stepwise: bool = False,
    resample: Any | Literal['balance-cascade', 'borderline-1', 'borderline-2', 'both', 'easy-ensemble', 'fisher-under', 'mwmote', 'none', 'over', 'smote', 'smoteboost', 'under'] = 'none',
    ratio: float = 1.0,
    neighbours: int = 5,
    inference: Literal['fuzzy', 'hard', 'parcelling'] = 'fuzzy',
    uplift: float = 2.0,
    reject_share: float | None = None,
    central_tendency: float | None = None,
    cutoff: float | None = None,
    reason_reference: Literal['all', 'cutoff'] = 'all',
    noise_shares: Mapping[str, Any] | None = None,
    binned_on: Mapping[str, Any] | None = None,
    scale: Mapping[str, Any] | None = None,
    ratings: Mapping[str, Any] | None = None,
    columns: Mapping[str, Any] | None = None,
    sep: str | None = None,
    decimal: Literal[',', '.'] | None = None,
    percent: Literal['fraction', 'number'] | None = None,
    encoding: str | None = None,
    header: bool = True,
    skip: int | None = None,
    sheet: str | None = None,
    date_format: str | None = None,
    db: Any = None,
    log_sql: str | PathLike[str] | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
) -> str:
    """Return the text of a spec, in TOML, that holds the bins which `fit` finds with these arguments.

    Edit its cuts and groups, then give it to `fit` as `spec`. Unedited, it gives the same card.

    Parameters
    ----------
    data
        A file's path, a pandas, Polars or Arrow table, or with `db` a table's name or a SELECT.
    target : default None
        The outcome column.
    spec : default None
        The path of a TOML spec, or a dict with the same keys. Keyword options overrule it.
    bad : default ()
        A target value that means bad; not needed for 0/1 or true/false.
    good : default ()
        A target value that means good; other values are then left out.
    exclude : default ()
        Leave this column out.
    only : default ()
        Consider only the columns named with this option.
    force : default ()
        Keep this column in, whatever the screens say.
    allow_protected : default False
        Let sex, race, religion, marital status, nationality or disability onto the card.
    special : default ()
        A code, or a letter, with its own bin in each numeric column.
    weight : default None
        A column of sampling weights.
    id : default None
        The key of the hold-out split; rows that share it stay together.
    date : default None
        A date column, for --holdout-from and the report of drift.
    holdout : default 0.3
        Share of each class kept out of the fit; 0 for none.
    holdout_from : default None
        Hold out the rows from this --date on, such as 2024-01-01.
    holdout_column : default None
        Hold out the rows where this column is 1 or true.
    seed : default 0
        Seed of the split and of resampling.
    method : default 'woe'
        The kind of model.
    recipe : default 'accurate'
        The defaults of binning and selection.
    max_bins : default None
        Maximum number of bins of a variable, besides special and missing ones.
    min_share : default None
        Minimum share of the weight in a bin.
    min_gain : default None
        Log-likelihood that each further bin must add.
    shrinkage : default None
        Average rows added to each bin.
    ridge : default None
        Penalty on squared coefficients.
    smoothing : default 25.0
        Penalty on steps between bins, in additive.
    clip : default 0.01
        Share clipped at each end of a raw variable.
    leak_auc : default 0.95
        Set aside a column whose own AUC is above this.
    max_noise : default None
        Highest chance that a variable is noise; 1 turns that screen off.
    min_iv : default None
        Minimum information value.
    max_correlation : default None
        Drop the weaker of two variables correlated above this.
    max_vif : default None
        Highest variance inflation factor.
    max_psi : default None
        Drop a variable with a higher PSI in any training quarter.
    max_p : default None
        Highest p-value of a coefficient.
    max_variables : default None
        Maximum number of variables.
    keep_signs : default False
        Give a forced variable flat points, and not points against its risk.
    stepwise : default False
        Select forward and backward, in place of backward alone.
    resample : default 'none'
        How to rebalance the training rows; in Python, also an imbalanced-learn sampler.
    ratio : default 1.0
        Goods to one bad after resampling.
    neighbours : default 5
        Neighbours of the SMOTE family.
    inference : default 'fuzzy'
        How --rejects get outcomes.
    uplift : default 2.0
        How many times riskier rejects are than similar accepts.
    reject_share : default None
        Weight the rejects to this share of all applicants.
    central_tendency : default None
        Calibrate pd to this mean.
    cutoff : default None
        The lowest approved score.
    reason_reference : default 'all'
        Reasons compare with all applicants, or with those just above --cutoff.
    noise_shares : default None
        The share of noise among categories, integers and fractions; else estimated.
    binned_on : default None
        The rows and the split on which init found the spec's bins.
    scale : default None
        The score's points, odds and pdo; by default 600 at 50:1, and 20.
    ratings : default None
        The ratings' names, and their shares, min_scores or max_pds.
    columns : default None
        Settings for single columns, by name: type, cuts, groups, trend and so on.
    sep : default None
        Field separator of a text file.
    decimal : default None
        Decimal mark of numbers written as text.
    percent : default None
        Read 83.7% as the number 83.7, or as 0.837.
    encoding : default None
        Encoding of a text file, such as cp1252.
    header : default True
        Whether the file has a row of column names.
    skip : default None
        Lines above the header.
    sheet : default None
        Sheet of a workbook.
    date_format : default None
        Spelling of dates written as text, such as %d/%m/%Y.
    db : default None
        A DuckDB file or a SQLAlchemy URL; DATA is then a table or a SELECT.
    log_sql : default None
        Record every SQL statement in this file.
    threads : default None
        Threads for DuckDB and NumPy.
    memory_limit : default None
        Memory for the whole process, such as 2GB.
    """

def load(
    model: Card | str | PathLike[str],
) -> Card:
    """The card in a model file. A card is returned as it is.

    Parameters
    ----------
    model
        A `Card`, or the path of a model file.
    """

def monitor(
    model: Card | str | PathLike[str],
    data: Any,
    *,
    id: str | None = None,
    by: str | None = None,
    period: Literal['month', 'quarter', 'year'] | None = None,
    weight: str | None = None,
    psi_amber: float = 0.1,
    psi_red: float = 0.25,
    psi_chance: float = 0.001,
    target: str | None = None,
    bad: bool | float | str | Iterable[bool | float | str] = (),
    good: bool | float | str | Iterable[bool | float | str] = (),
    correlation: float = 0.0,
    p_amber: float = 0.05,
    p_red: float = 0.01,
    pd_amber: float = 0.1,
    pd_red: float = 0.25,
    gini_amber: float = 0.1,
    gini_red: float = 0.2,
    max_unseen: float = 0.01,
    db: Any = None,
    log_sql: str | PathLike[str] | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
    sep: str | None = None,
    decimal: Literal[',', '.'] | None = None,
    percent: Literal['fraction', 'number'] | None = None,
    encoding: str | None = None,
    header: bool = True,
    skip: int | None = None,
    sheet: str | None = None,
    date_format: str | None = None,
) -> Result:
    """Check, period by period, whether the rows that a card scores are still like its development rows.

    It gives the PSI of the score and of each variable in each period of `by`. It also tests outcomes where the data has
    the target, and follows accounts between ratings where `id` names their key.

    Args:
        model: A card, or the path of a saved one.
        data: A file's path, a frame, or with `db` a table's name or a SELECT. It needs no outcomes.

    Returns:
        A Result, with a `status` of green, amber or red, a `verdict` and `findings`. `result["stability"]` gives
        the PSIs, and `result["periods"]` a row for each period.

    Parameters
    ----------
    model
        A `Card`, or the path of a model file.
    data
        A file's path, a pandas, Polars or Arrow table, or with `db` a table's name or a SELECT.
    id : default None
        The account's key, for rating migration between the periods of --by.
    by : default None
        Check each value or period of this column separately.
    period : default None
        Group the dates of --by into this period.
    weight : default None
        A column of sampling weights, for the checks.
    psi_amber : default 0.1
        A PSI from here up is amber, unless chance explains it.
    psi_red : default 0.25
        A PSI from here up is red, unless chance explains it.
    psi_chance : default 0.001
        Chance of a false PSI alarm in a period; 1 judges by PSI alone.
    target : default None
        The outcome column; by default the model's.
    bad : default ()
        A target value that means bad; by default the model's.
    good : default ()
        A target value that means good; by default the model's.
    correlation : default 0.0
        Asset correlation, for the binomial test.
    p_amber : default 0.05
        A p-value below this may be amber.
    p_red : default 0.01
        A p-value below this may be red.
    pd_amber : default 0.1
        Bads above the forecast by this share may be amber.
    pd_red : default 0.25
        Bads above the forecast by this share may be red.
    gini_amber : default 0.1
        Losing this share of development's Gini may be amber.
    gini_red : default 0.2
        Losing this share of development's Gini may be red.
    max_unseen : default 0.01
        A larger share of unseen values in a variable is amber.
    db : default None
        A DuckDB file or a SQLAlchemy URL; DATA is then a table or a SELECT.
    log_sql : default None
        Record every SQL statement in this file.
    threads : default None
        Threads for DuckDB and NumPy.
    memory_limit : default None
        Memory for the whole process, such as 2GB.
    sep : default None
        Field separator of a text file.
    decimal : default None
        Decimal mark of numbers written as text.
    percent : default None
        Read 83.7% as the number 83.7, or as 0.837.
    encoding : default None
        Encoding of a text file, such as cp1252.
    header : default True
        Whether the file has a row of column names.
    skip : default None
        Lines above the header.
    sheet : default None
        Sheet of a workbook.
    date_format : default None
        Spelling of dates written as text, such as %d/%m/%Y.
    """

def plot(
    model: Card | str | PathLike[str],
    variable: str,
) -> Chart:
    """Draw a variable's training count and bad rate in each bin.

    Args:
        model: A card, or the path of a saved one.
        variable: The name of one of its variables.

    Returns:
        A matplotlib Figure, which a notebook shows and `savefig` saves.

    Parameters
    ----------
    model
        A `Card`, or the path of a model file.
    variable
        The name of one of the card's variables.
    """

def refit(
    model: Card | str | PathLike[str],
    data: Any,
    *,
    rejects: Any = None,
    target: str | None = None,
    bad: bool | float | str | Iterable[bool | float | str] | None = None,
    good: bool | float | str | Iterable[bool | float | str] | None = None,
    exclude: str | Iterable[str] | None = None,
    only: str | Iterable[str] | None = None,
    force: str | Iterable[str] | None = None,
    allow_protected: bool | None = None,
    special: float | str | Iterable[float | str] | None = None,
    weight: str | None = None,
    id: str | None = None,
    date: str | None = None,
    holdout: float | None = None,
    holdout_from: date | int | str | None = None,
    holdout_column: str | None = None,
    seed: int | None = None,
    method: Literal['additive', 'fisher', 'logit', 'woe'] | None = None,
    recipe: Literal['accurate', 'textbook'] | None = None,
    max_bins: int | None = None,
    min_share: float | None = None,
    min_gain: float | None = None,
    shrinkage: float | None = None,
    ridge: float | None = None,
    smoothing: float | None = None,
    clip: float | None = None,
    leak_auc: float | None = None,
    max_noise: float | None = None,
    min_iv: float | None = None,
    max_correlation: float | None = None,
    max_vif: float | None = None,
    max_psi: float | None = None,
    max_p: float | None = None,
    max_variables: int | None = None,
    keep_signs: bool | None = None,
    stepwise: bool | None = None,
    resample: Any | Literal['balance-cascade', 'borderline-1', 'borderline-2', 'both', 'easy-ensemble', 'fisher-under', 'mwmote', 'none', 'over', 'smote', 'smoteboost', 'under'] | None = None,
    ratio: float | None = None,
    neighbours: int | None = None,
    inference: Literal['fuzzy', 'hard', 'parcelling'] | None = None,
    uplift: float | None = None,
    reject_share: float | None = None,
    central_tendency: float | None = None,
    cutoff: float | None = None,
    reason_reference: Literal['all', 'cutoff'] | None = None,
    noise_shares: Mapping[str, Any] | None = None,
    binned_on: Mapping[str, Any] | None = None,
    scale: Mapping[str, Any] | None = None,
    ratings: Mapping[str, Any] | None = None,
    columns: Mapping[str, Any] | None = None,
    sep: str | None = None,
    decimal: Literal[',', '.'] | None = None,
    percent: Literal['fraction', 'number'] | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip: int | None = None,
    sheet: str | None = None,
    date_format: str | None = None,
    db: Any = None,
    log_sql: str | PathLike[str] | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
) -> Card:
    """Return a card with new WOE, coefficients and points from `data`, on the variables and bins of `model`.

    `model` is a card or its file. The options overrule those that it was fitted with.

    An option of the fit that is left as None keeps the model's value.

    Parameters
    ----------
    model
        A `Card`, or the path of a model file.
    data
        A file's path, a pandas, Polars or Arrow table, or with `db` a table's name or a SELECT.
    rejects : default None
        Declined applications, given like `data`. Their outcomes are inferred.
    target : default None
        The outcome column.
    bad : default None
        A target value that means bad; not needed for 0/1 or true/false.
    good : default None
        A target value that means good; other values are then left out.
    exclude : default None
        Leave this column out.
    only : default None
        Consider only the columns named with this option.
    force : default None
        Keep this column in, whatever the screens say.
    allow_protected : default None
        Let sex, race, religion, marital status, nationality or disability onto the card.
    special : default None
        A code, or a letter, with its own bin in each numeric column.
    weight : default None
        A column of sampling weights.
    id : default None
        The key of the hold-out split; rows that share it stay together.
    date : default None
        A date column, for --holdout-from and the report of drift.
    holdout : default None
        Share of each class kept out of the fit; 0 for none.
    holdout_from : default None
        Hold out the rows from this --date on, such as 2024-01-01.
    holdout_column : default None
        Hold out the rows where this column is 1 or true.
    seed : default None
        Seed of the split and of resampling.
    method : default None
        The kind of model.
    recipe : default None
        The defaults of binning and selection.
    max_bins : default None
        Maximum number of bins of a variable, besides special and missing ones.
    min_share : default None
        Minimum share of the weight in a bin.
    min_gain : default None
        Log-likelihood that each further bin must add.
    shrinkage : default None
        Average rows added to each bin.
    ridge : default None
        Penalty on squared coefficients.
    smoothing : default None
        Penalty on steps between bins, in additive.
    clip : default None
        Share clipped at each end of a raw variable.
    leak_auc : default None
        Set aside a column whose own AUC is above this.
    max_noise : default None
        Highest chance that a variable is noise; 1 turns that screen off.
    min_iv : default None
        Minimum information value.
    max_correlation : default None
        Drop the weaker of two variables correlated above this.
    max_vif : default None
        Highest variance inflation factor.
    max_psi : default None
        Drop a variable with a higher PSI in any training quarter.
    max_p : default None
        Highest p-value of a coefficient.
    max_variables : default None
        Maximum number of variables.
    keep_signs : default None
        Give a forced variable flat points, and not points against its risk.
    stepwise : default None
        Select forward and backward, in place of backward alone.
    resample : default None
        How to rebalance the training rows; in Python, also an imbalanced-learn sampler.
    ratio : default None
        Goods to one bad after resampling.
    neighbours : default None
        Neighbours of the SMOTE family.
    inference : default None
        How --rejects get outcomes.
    uplift : default None
        How many times riskier rejects are than similar accepts.
    reject_share : default None
        Weight the rejects to this share of all applicants.
    central_tendency : default None
        Calibrate pd to this mean.
    cutoff : default None
        The lowest approved score.
    reason_reference : default None
        Reasons compare with all applicants, or with those just above --cutoff.
    noise_shares : default None
        The share of noise among categories, integers and fractions; else estimated.
    binned_on : default None
        The rows and the split on which init found the spec's bins.
    scale : default None
        The score's points, odds and pdo; by default 600 at 50:1, and 20.
    ratings : default None
        The ratings' names, and their shares, min_scores or max_pds.
    columns : default None
        Settings for single columns, by name: type, cuts, groups, trend and so on.
    sep : default None
        Field separator of a text file.
    decimal : default None
        Decimal mark of numbers written as text.
    percent : default None
        Read 83.7% as the number 83.7, or as 0.837.
    encoding : default None
        Encoding of a text file, such as cp1252.
    header : default None
        Whether the file has a row of column names.
    skip : default None
        Lines above the header.
    sheet : default None
        Sheet of a workbook.
    date_format : default None
        Spelling of dates written as text, such as %d/%m/%Y.
    db : default None
        A DuckDB file or a SQLAlchemy URL; DATA is then a table or a SELECT.
    log_sql : default None
        Record every SQL statement in this file.
    threads : default None
        Threads for DuckDB and NumPy.
    memory_limit : default None
        Memory for the whole process, such as 2GB.
    """

def report(
    subject: Card | Result | str | PathLike[str],
    path: str | PathLike[str],
) -> None:
    """Write a report as a self-contained HTML page or an Excel workbook.

    Args:
        subject: A card or the path of a saved one, for a report on its development; or the Result that validate,
            monitor or compare returned.
        path: The file to write. Its ending, .html or .xlsx, chooses the format.

    Parameters
    ----------
    subject
        A card, a model file, or the result of `validate`, `monitor` or `compare`.
    path
        The file to write, ending in .html or .xlsx.
    """

def score(
    model: Card | str | PathLike[str],
    data: Any,
    *,
    output: str | PathLike[str] | None = None,
    into: str | None = None,
    replace: bool = False,
    keep: str | Iterable[str] | None = None,
    points: bool = False,
    reasons: int = 0,
    accept_shift: bool = False,
    db: Any = None,
    log_sql: str | PathLike[str] | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
    sep: str | None = None,
    decimal: Literal[',', '.'] | None = None,
    percent: Literal['fraction', 'number'] | None = None,
    encoding: str | None = None,
    header: bool = True,
    skip: int | None = None,
    sheet: str | None = None,
    date_format: str | None = None,
) -> Any:
    """Score every row of a file, a frame or a table, or one application given as a dict.

    Args:
        model: A card, or the path of a saved one.
        data: A file's path, a frame, a dict, or with `db` a table's name or a SELECT.
        output: Write the scores to this .csv, .tsv, .parquet, .csv.gz or .tsv.gz file.
        into: Write the scores to this new table in `db`. No row leaves the database.
        replace: Let `into` replace a table that exists.

    Returns:
        The input columns, followed by score, pd, rating, flags, and any points and reasons that were asked for.
        A dict gives a dict, and other data a DataFrame. With `output` or `into`, None.

    Raises:
        DataError: If the batch is too unlike the training rows to be right, as when its units have changed.
            `accept_shift=True` scores it anyway.

    Parameters
    ----------
    model
        A `Card`, or the path of a model file.
    data
        A file's path, a pandas, Polars or Arrow table, or with `db` a table's name or a SELECT.
    output : default None
        Write the scores to this .csv, .tsv or .parquet file.
    into : default None
        Create this table in the database, so that no row leaves it.
    replace : default False
        Let `into` replace a table that exists.
    keep : default None
        Pass only this input column through.
    points : default False
        Add each variable's points.
    reasons : default 0
        Add this many adverse-action reasons.
    accept_shift : default False
        Go on with a batch that looks unlike the training rows.
    db : default None
        A DuckDB file or a SQLAlchemy URL; DATA is then a table or a SELECT.
    log_sql : default None
        Record every SQL statement in this file.
    threads : default None
        Threads for DuckDB and NumPy.
    memory_limit : default None
        Memory for the whole process, such as 2GB.
    sep : default None
        Field separator of a text file.
    decimal : default None
        Decimal mark of numbers written as text.
    percent : default None
        Read 83.7% as the number 83.7, or as 0.837.
    encoding : default None
        Encoding of a text file, such as cp1252.
    header : default True
        Whether the file has a row of column names.
    skip : default None
        Lines above the header.
    sheet : default None
        Sheet of a workbook.
    date_format : default None
        Spelling of dates written as text, such as %d/%m/%Y.
    """

def show(
    model: Card | str | PathLike[str],
    part: str = 'card',
) -> pd.DataFrame:
    """One part of a card as a DataFrame: card, variables, ratings, findings, screening, performance and so on.

    Parameters
    ----------
    model
        A `Card`, or the path of a model file.
    part : default 'card'
        The name of the table to return.
    """

def validate(
    model: Card | str | PathLike[str],
    data: Any,
    *,
    against: Card | str | PathLike[str] | None = None,
    cutoff: float | None = None,
    gain: float | None = None,
    loss: float | None = None,
    beta: float = 1.0,
    confidence: float = 0.9,
    min_auc: float = 0.6,
    min_ratio: float = 0.8,
    by: str | None = None,
    period: Literal['month', 'quarter', 'year'] | None = None,
    weight: str | None = None,
    psi_amber: float = 0.1,
    psi_red: float = 0.25,
    psi_chance: float = 0.001,
    target: str | None = None,
    bad: bool | float | str | Iterable[bool | float | str] = (),
    good: bool | float | str | Iterable[bool | float | str] = (),
    correlation: float = 0.0,
    p_amber: float = 0.05,
    p_red: float = 0.01,
    pd_amber: float = 0.1,
    pd_red: float = 0.25,
    gini_amber: float = 0.1,
    gini_red: float = 0.2,
    max_unseen: float = 0.01,
    db: Any = None,
    log_sql: str | PathLike[str] | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
    sep: str | None = None,
    decimal: Literal[',', '.'] | None = None,
    percent: Literal['fraction', 'number'] | None = None,
    encoding: str | None = None,
    header: bool = True,
    skip: int | None = None,
    sheet: str | None = None,
    date_format: str | None = None,
) -> Result:
    """Test a card on labelled rows: its ranking, its PD, its stability since development, and its cut-off.

    Args:
        model: A card, or the path of a saved one.
        data: Rows with outcomes: a file's path, a frame, or with `db` a table's name or a SELECT.
        against: Another card, to compare with on the same rows.

    Returns:
        A Result, with a `status` of green, amber or red, a `verdict` and `findings`. `result["auc"]` gives a figure,
        and `result["ratings"]` a table. Rows that the card was fitted on get their figures, but no status.

    Parameters
    ----------
    model
        A `Card`, or the path of a model file.
    data
        A file's path, a pandas, Polars or Arrow table, or with `db` a table's name or a SELECT.
    against : default None
        Another card or model file to compare with: a paired AUC test and swap sets.
    cutoff : default None
        The lowest approved score; by default the model's.
    gain : default None
        What an approved good earns; with --loss, gives profits.
    loss : default None
        What an approved bad costs.
    beta : default 1.0
        How many times more recall counts than precision, in F-beta.
    confidence : default 0.9
        Confidence of the upper bounds on a rating's pd.
    min_auc : default 0.6
        A lower AUC is amber, and red if its whole interval is lower.
    min_ratio : default 0.8
        A segment's approval ratio below this may be amber.
    by : default None
        Check each value or period of this column separately.
    period : default None
        Group the dates of --by into this period.
    weight : default None
        A column of sampling weights, for the checks.
    psi_amber : default 0.1
        A PSI from here up is amber, unless chance explains it.
    psi_red : default 0.25
        A PSI from here up is red, unless chance explains it.
    psi_chance : default 0.001
        Chance of a false PSI alarm in a period; 1 judges by PSI alone.
    target : default None
        The outcome column; by default the model's.
    bad : default ()
        A target value that means bad; by default the model's.
    good : default ()
        A target value that means good; by default the model's.
    correlation : default 0.0
        Asset correlation, for the binomial test.
    p_amber : default 0.05
        A p-value below this may be amber.
    p_red : default 0.01
        A p-value below this may be red.
    pd_amber : default 0.1
        Bads above the forecast by this share may be amber.
    pd_red : default 0.25
        Bads above the forecast by this share may be red.
    gini_amber : default 0.1
        Losing this share of development's Gini may be amber.
    gini_red : default 0.2
        Losing this share of development's Gini may be red.
    max_unseen : default 0.01
        A larger share of unseen values in a variable is amber.
    db : default None
        A DuckDB file or a SQLAlchemy URL; DATA is then a table or a SELECT.
    log_sql : default None
        Record every SQL statement in this file.
    threads : default None
        Threads for DuckDB and NumPy.
    memory_limit : default None
        Memory for the whole process, such as 2GB.
    sep : default None
        Field separator of a text file.
    decimal : default None
        Decimal mark of numbers written as text.
    percent : default None
        Read 83.7% as the number 83.7, or as 0.837.
    encoding : default None
        Encoding of a text file, such as cp1252.
    header : default True
        Whether the file has a row of column names.
    skip : default None
        Lines above the header.
    sheet : default None
        Sheet of a workbook.
    date_format : default None
        Spelling of dates written as text, such as %d/%m/%Y.
    """

def verify(
    model: Card | str | PathLike[str],
    data: Any = None,
    *,
    view: str | None = None,
    sample: int = 5000,
    rows_only: bool = False,
    accept_shift: bool = False,
    db: Any = None,
    log_sql: str | PathLike[str] | None = None,
    threads: int | None = None,
    memory_limit: str | None = None,
    sep: str | None = None,
    decimal: Literal[',', '.'] | None = None,
    percent: Literal['fraction', 'number'] | None = None,
    encoding: str | None = None,
    header: bool = True,
    skip: int | None = None,
    sheet: str | None = None,
    date_format: str | None = None,
) -> Verification:
    """Check that the scoring SQL gives the card's answers on a database, without writing anything there.

    It always scores made-up rows that reach every bin and cut, and compares them with answers worked out in Python.
    `db` names the database; by default it is DuckDB.

    Args:
        model: A card, or the path of a saved one.
        data: Real rows to check too: a file's path, a frame, or with `db` a table's name or a SELECT.
        view: A deployed view or table in `db`. All its rows are checked, and so is a view's SQL.

    Returns:
        A Verification, which is true if nothing differs. Its `checks` and `mismatches` are DataFrames.

    Raises:
        DataError: If nothing differs, but part of `view` or `data` could not be checked.

    Parameters
    ----------
    model
        A `Card`, or the path of a model file.
    data : default None
        A file's path, a pandas, Polars or Arrow table, or with `db` a table's name or a SELECT.
    view : default None
        Also check this deployed view or table.
    sample : default 5000
        Real rows to fetch and score in Python too.
    rows_only : default False
        Check the rows of --view, and not its SQL.
    accept_shift : default False
        Go on with a batch that looks unlike the training rows.
    db : default None
        A DuckDB file or a SQLAlchemy URL; DATA is then a table or a SELECT.
    log_sql : default None
        Record every SQL statement in this file.
    threads : default None
        Threads for DuckDB and NumPy.
    memory_limit : default None
        Memory for the whole process, such as 2GB.
    sep : default None
        Field separator of a text file.
    decimal : default None
        Decimal mark of numbers written as text.
    percent : default None
        Read 83.7% as the number 83.7, or as 0.837.
    encoding : default None
        Encoding of a text file, such as cp1252.
    header : default True
        Whether the file has a row of column names.
    skip : default None
        Lines above the header.
    sheet : default None
        Sheet of a workbook.
    date_format : default None
        Spelling of dates written as text, such as %d/%m/%Y.
    """
