"""scikit-learn estimators. They fit as `sqlscore.fit` does, and predict and transform through the scoring SQL."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, column_or_1d, validate_data

from sqlscore.errors import DataError, SpecError, listed, log
from sqlscore.fitting.binning.search import binned
from sqlscore.fitting.decisions import NoVariableError
from sqlscore.fitting.fit import fit
from sqlscore.fitting.histograms.profile import profile
from sqlscore.fitting.sampling.opening import open_sample
from sqlscore.model.bins import value_text
from sqlscore.model.card import Card
from sqlscore.model.parsing import load_spec, spec_values
from sqlscore.model.spec import Spec, SpecSource
from sqlscore.samples.split import hold_out
from sqlscore.scoring.score import score
from sqlscore.warehouse.files.headers import column_names


class _OnTables(BaseEstimator):
    """Turns scikit-learn's X, y and sample_weight into a table and a spec."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags

    def _table(self, X: Any, reset: bool = False) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):
            table = X
        elif hasattr(X, "to_pandas"):
            table = X.to_pandas()
        else:
            # NumPy would turn the numbers in a mixed list into text.
            cells = check_array(X, dtype=object if isinstance(X, list) else None, ensure_all_finite=False)
            table = pd.DataFrame(cells).infer_objects()
        validate_data(self, X, reset=reset, skip_check_array=True)
        names = getattr(self, "feature_names_in_", [f"x{index}" for index in range(table.shape[1])])
        return table.set_axis(column_names(list(names))[0], axis=1)

    def _training(self, X: Any, y: Any, sample_weight: Any) -> tuple[pd.DataFrame, Spec]:
        if y is None:
            raise DataError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        table, options = self._table(X, reset=True), self.get_params(deep=False)
        given, bad = options.pop("spec"), options.pop("bad")
        options.pop("accept_shift", None)
        wanted = [str(getattr(y, "name", None) or "target"), "sample_weight"]
        target, weight = column_names([*table.columns, *wanted])[0][-2:]
        check_consistent_length(table, y, sample_weight)
        added = {target: self._is_bad(y, bad)}
        options |= {"target": target, "bad": (), "good": ()}
        if sample_weight is not None:
            added[weight] = column_or_1d(sample_weight, dtype=float)
            options["weight"] = weight
            if not added[weight].any():
                raise DataError("Every sample weight is zero. Give some rows a positive weight.")
        # scikit-learn holds rows out by itself, and expects an estimator to use even a very strong column.
        defaults = {"holdout": 0, "leak_auc": 1}
        return table.assign(**added), load_spec(defaults | spec_values(given), options)

    def _is_bad(self, y: Any, bad: Any) -> np.ndarray:
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        labels = self.classes_.tolist()
        if len(labels) == 1:
            raise DataError(f"y has one class, {listed(labels)}. A fit needs goods and bads.")
        if len(labels) > 2:
            raise DataError(f"Only binary classification is supported. y holds {listed(labels)}; make it good or bad.")
        if bad is not None and bad not in labels:
            raise SpecError(f"y never holds {bad!r}. Give bad as one of {listed(labels)}.")
        if bad is None and labels != [0, 1]:
            log.warning("%r is taken to mean bad, for points and WOE. If it does not, give bad=%r.", *labels[::-1])
        self.bad_ = labels[1] if bad is None else bad
        return (y == self.bad_).astype(int)


@dataclass(kw_only=True, eq=False, repr=False)
class ScorecardClassifier(_OnTables, ClassifierMixin, BaseEstimator):
    """A scorecard as a binary classifier. After `fit`, `card_` is the card to save, show, export or validate.

    The parameters are those of `sqlscore.fit`, and any other goes in `spec`, a dict or a TOML file's path. One left as
    None takes the spec's value. `bad` is the label that means bad, by default the second of `classes_`. If no variable
    passes the screens, `card_` is None and every row gets the training bad rate.
    """

    bad: Any = None
    method: str | None = None
    recipe: str | None = None
    special: Any = None
    max_bins: int | None = None
    min_share: float | None = None
    min_iv: float | None = None
    max_p: float | None = None
    max_variables: int | None = None
    ridge: float | None = None
    leak_auc: float | None = None
    resample: Any = None
    allow_protected: bool | None = None
    holdout: float | None = None
    seed: int | None = None
    accept_shift: bool = False
    spec: SpecSource = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table, spec = self._training(X, y, sample_weight)
        self.card_: Card | None = None
        try:
            card = fit(table, spec=spec)
            # With the user's own label, the card can be validated on the user's own data.
            labels = dict(zip(self.classes_ == self.bad_, map(value_text, self.classes_.tolist()), strict=True))
            outcomes = tuple(outcome.replace(label=labels[outcome.meaning == "bad"]) for outcome in card.outcomes)
            self.card_ = card.replace(spec=card.spec.replace(bad=(labels[True],)), outcomes=outcomes)
        except NoVariableError as error:
            log.warning("%s Until then, every row gets the training bad rate.", error)
        self.bad_rate_ = float(np.average(table[spec.target], weights=table[spec.weight] if spec.weight else None))
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """The log-odds of the second of `classes_`."""
        check_is_fitted(self, "bad_rate_")
        table = self._table(X)
        if self.card_ and (line := self.card_.calibration):
            of_bad = line.intercept + line.slope * _scored(self.card_, table, accept_shift=self.accept_shift)[
                "score"
            ].to_numpy(float)
        else:
            of_bad = np.full(len(table), logit(self.bad_rate_))
        return of_bad if self.bad_ == self.classes_[1] else -of_bad

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each of `classes_`. That of the bad one is the card's pd."""
        return expit(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: Any) -> np.ndarray:
        """The likelier class. For a lender's cut-off, wrap this in scikit-learn's FixedThresholdClassifier."""
        second = self.decision_function(X) > 0
        return self.classes_[second.astype(int)]


@dataclass(kw_only=True, eq=False, repr=False)
class WoeEncoder(OneToOneFeatureMixin, TransformerMixin, _OnTables):
    """Replaces each value by the weight of evidence of its bin, which is higher for better customers.

    The parameters are as in ScorecardClassifier. After `fit`, `variables_` holds each column's bins. A column that
    cannot be a variable, such as a constant or an identifier, becomes 0, and `set_aside_` says why.
    """

    bad: Any = None
    recipe: str | None = None
    special: Any = None
    max_bins: int | None = None
    min_share: float | None = None
    shrinkage: float | None = None
    allow_protected: bool | None = None
    spec: SpecSource = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table, wanted = self._training(X, y, sample_weight)
        with open_sample(table, wanted, {}) as (sample, spec):
            counted = profile([hold_out(sample, spec)], spec)
        self.variables_ = {variable.name: variable for variable in binned(counted, spec)}
        names = table.columns[: self.n_features_in_]
        self.set_aside_ = {name: counted.decisions.reasons[name] for name in names if name not in self.variables_}
        for name, reason in self.set_aside_.items():
            log.warning("%s: encoded as 0, being %s.", name, reason)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "variables_")
        table = self._table(X)
        woe = np.zeros(table.shape)
        if self.variables_:
            # Score a card whose points are the bin numbers, so that the scoring SQL finds each value's bin.
            numbered = (variable.with_bins(points=range(len(variable.bins))) for variable in self.variables_.values())
            numbers = _scored(Card(variables=tuple(numbered)), table, points=True, accept_shift=True)
            for name, variable in self.variables_.items():
                by_bin = np.array([bin_.woe for bin_ in variable.bins])
                woe[:, table.columns.get_loc(name)] = by_bin[numbers[f"points_{name}"].to_numpy(int)]
        return woe


def _scored(card: Card, table: pd.DataFrame, **options: Any) -> Any:
    return score(card, table[[variable.name for variable in card.variables]], keep=[], **options)
