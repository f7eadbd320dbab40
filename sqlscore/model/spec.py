"""Everything that decides a fit, or a comparison of fits."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from sqlscore.model.options import Amount, Count, Number, Positive, Rate, Reading, Score, Share, Value, doc
from sqlscore.model.records import Frozen
from sqlscore.model.values import special_letter

MAX_BINS = 250
MAX_VARIABLES = 900

Trend = Literal["auto", "ascending", "descending", "peak", "valley", "none"]
ColumnKind = Literal["categories", "integers", "fractions"]
Method = Literal["woe", "additive", "logit", "fisher"]
Resample = Literal[
    "none", "over", "under", "both", "fisher-under", "smote", "borderline-1", "borderline-2", "mwmote",
    "smoteboost", "easy-ensemble", "balance-cascade",
]  # fmt: skip
ENSEMBLES = ("smoteboost", "easy-ensemble", "balance-cascade")
Bins = Annotated[int, Meta(ge=1, le=MAX_BINS)]

DEFAULTS: dict[str, float] = {
    "max_bins": 11,
    "min_gain": 0.2,
    "max_correlation": 0.8,
    "max_variables": 20,
    "max_noise": 1,
}
RECIPES: dict[str, dict[str, float]] = {
    # A p-value of 0.157 is AIC's rule: a term stays if it adds more than one to the log-likelihood.
    "accurate": {"min_share": 0.005, "min_iv": 0.0005, "max_p": 0.157, "shrinkage": 30, "ridge": 1},
    "textbook": {"min_share": 0.05, "min_iv": 0.02, "max_p": 0.05, "shrinkage": 0, "ridge": 0},
}
# What a method changes in a recipe.
METHOD_DEFAULTS: dict[tuple[str, str], dict[str, float]] = {
    ("woe", "accurate"): {"min_share": 0, "min_gain": 0, "max_p": 0.75, "max_noise": 0.5},
    ("additive", "accurate"): {
        "max_bins": 20,
        "min_gain": 0,
        "max_correlation": 0.99,
        "max_p": 1,
        "max_variables": 30,
        "min_share": 0,
        "max_noise": 0.5,
        "ridge": 2,
    },
    ("fisher", "accurate"): {"min_iv": 0, "max_p": 0.05, "ridge": 0},
    ("fisher", "textbook"): {"min_iv": 0},
}


@dataclass(unsafe_hash=True)
class Sampler:
    """An imbalanced-learn sampler that was given as `resample` in Python. Only its name is saved."""

    name: str  # with the parameters that differ from their defaults, such as ADASYN(n_neighbors=3)
    estimator = None  # the sampler itself, which is not a field, so a loaded card or spec lacks it

    @classmethod
    def of(cls, estimator: Any) -> "Sampler":
        # A parameter such as a frame or a list may hold customers' values, so then only the class is named.
        settings = [value for name, value in vars(estimator).items() if not name.endswith("_")]
        is_plain = all(isinstance(value, int | float | str | None) for value in settings)
        sampler = cls(" ".join(repr(estimator).split()) if is_plain else type(estimator).__name__)
        sampler.estimator = estimator
        return sampler

    def __str__(self) -> str:
        return self.name


class Scale(Frozen, frozen=True, kw_only=True):
    """`points` at `odds` goods to one bad; `pdo` more points double the odds."""

    points: Annotated[float, Meta(ge=-1e6, le=1e6)] = 600.0
    odds: Positive = 50.0
    pdo: Annotated[float, Meta(gt=0, le=1e4)] = 20.0


class RatingRule(Frozen, frozen=True, kw_only=True):
    """Ratings, best first, cut by shares of rows, by lowest scores or by a master scale's highest PDs."""

    names: tuple[str, ...] = ("AAA", "AA", "A", "BBB", "BB", "B", "CCC", "CC", "C")
    shares: tuple[Positive, ...] | None = None
    min_scores: tuple[Score, ...] | None = None
    max_pds: tuple[Rate, ...] | None = None

    def __post_init__(self) -> None:
        if not self.names or len(set(self.names)) < len(self.names):
            raise ValueError("the ratings need names, all different")
        rules = {"shares": self.shares, "min_scores": self.min_scores, "max_pds": self.max_pds}
        given = {key: values for key, values in rules.items() if values is not None}
        if len(given) > 1:
            raise ValueError("give only one of shares, min_scores and max_pds")
        for key, values in given.items():
            wanted = len(self.names) - (key != "shares")
            if len(values) != wanted:
                raise ValueError(f"{len(self.names)} names need {wanted} {key}, not {len(values)}")
        if any(a <= b for a, b in pairwise(self.min_scores or ())):
            raise ValueError("min_scores must fall, from the best rating down")
        if any(a >= b for a, b in pairwise(self.max_pds or ())):
            raise ValueError("max_pds must rise, from the best rating down")


class ColumnSpec(Frozen, frozen=True, kw_only=True):
    """The settings that the user gave for one column."""

    type: Literal["number", "category"] | None = None
    cuts: tuple[Number, ...] | None = None
    groups: tuple[tuple[Value, ...], ...] | None = None
    closed: bool = False  # values outside the groups are unseen, not grouped
    trend: Trend = "auto"
    max_bins: Bins | None = None
    min_share: Share | None = None
    special: tuple[tuple[Value, ...], ...] | None = None  # a single code counts as a group of one
    missing: Value = "own"  # own, riskiest, nearest, or a value whose bin it joins
    unseen: Literal["neutral", "worst", "missing"] = "neutral"
    force: bool = False
    drop: bool = False
    reason: str | None = None
    indicator: Literal["positive", "negative", "interval"] | None = None
    ideal: tuple[Number, ...] | None = None
    layer: str | None = None
    scores: dict[str, Share] | None = None

    def __post_init__(self) -> None:
        values = [value for group in (*(self.groups or ()), *(self.special or ())) for value in group]
        fixed = len(self.cuts) + 1 if self.cuts is not None else len(self.groups or ())
        faults = {
            "cuts must rise": any(a >= b for a, b in pairwise(self.cuts or ())),
            "cuts are for numbers, groups and scores for categories": self.cuts is not None and self.is_category,
            "groups and scores are for categories": self.type == "number" and self.is_category,
            "a value is in two groups or is also special": len(set(values)) < len(values),
            "a group is empty": () in (*(self.groups or ()), *(self.special or ())),
            f"{fixed} bins are set by hand, more than max_bins allows": fixed > (self.max_bins or MAX_BINS),
            "force and drop contradict each other": self.force and self.drop,
            "an interval indicator needs ideal = [low, high]": (self.indicator == "interval" or bool(self.ideal))
            and not (self.ideal and len(self.ideal) == 2 and self.ideal[0] <= self.ideal[1]),
            "ideal is for an interval indicator": bool(self.ideal) and self.indicator in ("positive", "negative"),
        }
        self.refuse(faults)

    @property
    def is_category(self) -> bool:
        return self.type == "category" or self.groups is not None or self.scores is not None

    @property
    def named_values(self) -> list[Value]:
        named = [value for group in (*(self.groups or ()), *(self.special or ())) for value in group]
        named += [name for name in self.scores or () if name != "missing"]
        return named if self.missing in ("own", "riskiest", "nearest") else [*named, self.missing]

    @property
    def is_set_by_user(self) -> bool:
        """Whether the modeller has said how to use the column, which overrules setting it aside."""
        return self.force or self.is_category or self.type is not None or self.cuts is not None or bool(self.max_bins)


UNSPECIFIED = ColumnSpec()


class BinnedOn(Frozen, frozen=True, kw_only=True):
    """The data and the split on which a spec's bins were found. Another split of that data is no fair test of them."""

    rows: int
    bads: int
    split: str
    key_columns: tuple[str, ...] = ()  # whose values drew the hold-out, in a table with no id

    def has_rows_of(self, other: "BinnedOn") -> bool:
        """Whether the counts are so close that these are the same rows, give or take a few."""
        return abs(self.rows - other.rows) <= self.rows / 500 and abs(self.bads - other.bads) <= self.bads / 500 + 1


class Spec(Reading, frozen=True, kw_only=True):
    """The options of a fit. Those left as None take the recipe's value."""

    target: Annotated[str | None, doc("The outcome column.")] = None
    bad: Annotated[tuple[Value, ...], doc("A target value that means bad; not needed for 0/1 or true/false.")] = ()
    good: Annotated[tuple[Value, ...], doc("A target value that means good; other values are then left out.")] = ()
    exclude: Annotated[tuple[str, ...], doc("Leave this column out.")] = ()
    only: Annotated[tuple[str, ...], doc("Consider only the columns named with this option.")] = ()
    force: Annotated[tuple[str, ...], doc("Keep this column in, whatever the screens say.")] = ()
    allow_protected: Annotated[
        bool, doc("Let sex, race, religion, marital status, nationality or disability onto the card.")
    ] = False
    special: Annotated[
        tuple[Number | str, ...], doc("A code, or a letter, with its own bin in each numeric column.")
    ] = ()
    weight: Annotated[str | None, doc("A column of sampling weights.")] = None
    id: Annotated[str | None, doc("The key of the hold-out split; rows that share it stay together.")] = None
    date: Annotated[str | None, doc("A date column, for --holdout-from and the report of drift.")] = None

    holdout: Annotated[float, Meta(ge=0, lt=1), doc("Share of each class kept out of the fit; 0 for none.")] = 0.3
    holdout_from: Annotated[str | None, doc("Hold out the rows from this --date on, such as 2024-01-01.")] = None
    holdout_column: Annotated[str | None, doc("Hold out the rows where this column is 1 or true.")] = None
    seed: Annotated[int, Meta(ge=0, lt=2**32), doc("Seed of the split and of resampling.")] = 0

    method: Annotated[Method, doc("The kind of model.")] = "woe"
    recipe: Annotated[Literal["accurate", "textbook"], doc("The defaults of binning and selection.")] = "accurate"
    max_bins: Annotated[Bins | None, doc("Maximum number of bins of a variable, besides special and missing ones.")] = (
        None
    )
    min_share: Annotated[Share | None, doc("Minimum share of the weight in a bin.")] = None
    min_gain: Annotated[Amount | None, doc("Log-likelihood that each further bin must add.")] = None
    shrinkage: Annotated[Amount | None, doc("Average rows added to each bin.")] = None
    ridge: Annotated[Amount | None, doc("Penalty on squared coefficients.")] = None
    smoothing: Annotated[Amount, doc("Penalty on steps between bins, in additive.")] = 25.0
    clip: Annotated[float, Meta(ge=0, lt=0.5), doc("Share clipped at each end of a raw variable.")] = 0.01

    leak_auc: Annotated[Share, doc("Set aside a column whose own AUC is above this.")] = 0.95
    max_noise: Annotated[Share | None, doc("Highest chance that a variable is noise; 1 turns that screen off.")] = None
    min_iv: Annotated[Amount | None, doc("Minimum information value.")] = None
    max_correlation: Annotated[Share | None, doc("Drop the weaker of two variables correlated above this.")] = None
    max_vif: Annotated[Annotated[float, Meta(ge=1, le=1e9)] | None, doc("Highest variance inflation factor.")] = None
    max_psi: Annotated[Positive | None, doc("Drop a variable with a higher PSI in any training quarter.")] = None
    max_p: Annotated[Share | None, doc("Highest p-value of a coefficient.")] = None
    max_variables: Annotated[
        Annotated[int, Meta(ge=1, le=MAX_VARIABLES)] | None, doc("Maximum number of variables.")
    ] = None
    keep_signs: Annotated[bool, doc("Give a forced variable flat points, and not points against its risk.")] = False
    stepwise: Annotated[bool, doc("Select forward and backward, in place of backward alone.")] = False

    resample: Annotated[
        Resample | Sampler, doc("How to rebalance the training rows; in Python, also an imbalanced-learn sampler.")
    ] = "none"
    ratio: Annotated[Positive, doc("Goods to one bad after resampling.")] = 1.0
    neighbours: Annotated[Count, doc("Neighbours of the SMOTE family.")] = 5
    inference: Annotated[Literal["hard", "fuzzy", "parcelling"], doc("How --rejects get outcomes.")] = "fuzzy"
    uplift: Annotated[Positive, doc("How many times riskier rejects are than similar accepts.")] = 2.0
    reject_share: Annotated[Rate | None, doc("Weight the rejects to this share of all applicants.")] = None

    central_tendency: Annotated[Rate | None, doc("Calibrate pd to this mean.")] = None
    cutoff: Annotated[Score | None, doc("The lowest approved score.")] = None
    reason_reference: Annotated[
        Literal["all", "cutoff"], doc("Reasons compare with all applicants, or with those just above --cutoff.")
    ] = "all"

    # These are tables in a spec file and dicts in Python. They have no command-line flag.
    noise_shares: Annotated[
        dict[ColumnKind, Rate], doc("The share of noise among categories, integers and fractions; else estimated.")
    ] = msgspec.field(default_factory=dict)
    binned_on: Annotated[BinnedOn | None, doc("The rows and the split on which init found the spec's bins.")] = None
    scale: Annotated[Scale, doc("The score's points, odds and pdo; by default 600 at 50:1, and 20.")] = Scale()
    ratings: Annotated[RatingRule, doc("The ratings' names, and their shares, min_scores or max_pds.")] = RatingRule()
    columns: Annotated[
        dict[str, ColumnSpec], doc("Settings for single columns, by name: type, cuts, groups, trend and so on.")
    ] = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        faults = {
            "special takes numbers, and letters such as A": any(
                isinstance(code, str) and not special_letter(code) for code in self.special
            ),
            "holdout_from needs date, the column to compare it with": self.holdout_from and not self.date,
            f"{self.resample} works on WOE bins, so it needs method woe": self.resample in ENSEMBLES
            and self.method != "woe",
            "give holdout_from or holdout_column, not both": self.holdout_from and self.holdout_column,
            "reason_reference 'cutoff' needs a cutoff": self.reason_reference == "cutoff" and self.cutoff is None,
        }
        self.refuse(faults)

    def setting(self, name: str) -> Any:
        """An option's value: the one given, else the method's, else the recipe's."""
        given = getattr(self, name)
        defaults = DEFAULTS | RECIPES[self.recipe] | METHOD_DEFAULTS.get((self.method, self.recipe), {})
        return defaults[name] if given is None else given

    @property
    def goes_by_evidence(self) -> bool:
        """Whether the fit judges columns, bins and coefficients by statistical evidence, and not by fixed rules."""
        return self.recipe == "accurate" and self.method in ("woe", "additive")

    @property
    def split(self) -> str:
        """The rule that holds rows out."""
        if self.holdout_column or self.holdout_from:
            return f"column {self.holdout_column}" if self.holdout_column else f"{self.date} from {self.holdout_from}"
        return f"{self.holdout:g} by {self.id or 'row'}, seed {self.seed}" if self.holdout else "none"

    def is_excluded(self, name: str) -> bool:
        return (
            name in self.exclude
            or self.columns.get(name, UNSPECIFIED).drop
            or bool(self.only and name not in self.only)
        )

    def special_codes(self, name: str) -> list[Value]:
        """A numeric column's own codes, or else those given for every column."""
        groups = self.column(name).special
        return list(self.special) if groups is None else [code for group in groups for code in group]

    def column(self, name: str) -> ColumnSpec:
        column = self.columns.get(name, UNSPECIFIED)
        return column.replace(force=True) if name in self.force and not column.drop else column


SpecSource = Spec | Mapping[str, Any] | str | os.PathLike[str] | None


class Comparing(Frozen, frozen=True, kw_only=True):
    """Each method is fitted with no resampling, and with each resampler that suits it."""

    method: Annotated[tuple[Method, ...], doc("A method to compare; by default logit and woe.")] = ()
    resample: Annotated[
        tuple[Resample | Sampler, ...], doc("A resampler to compare; by default over, under, both, smote.")
    ] = ()
    folds: Annotated[Annotated[int, Meta(ge=2, le=20)] | None, doc("Cross-validate, in place of one hold-out.")] = None
    threshold: Annotated[Rate | None, doc("Call a row bad from this pd up; by default the training bad rate.")] = None
    beta: Annotated[Positive, doc("How many times recall outweighs precision in F-beta.")] = 2.0
    svm: Annotated[bool, doc("Add Shi et al.'s baseline, an RBF support vector machine.")] = False
    paper_order: Annotated[bool, doc("Add the inflated AUC that resampling before the split would claim.")] = False
