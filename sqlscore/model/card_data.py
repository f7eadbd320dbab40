"""What a card holds, as plain data: integer points per variable, a map from their sum to pd, and rating cuts."""

import hashlib
import math
from itertools import pairwise
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from sqlscore.model.bins import Points, Variable, Weight
from sqlscore.model.findings import Finding
from sqlscore.model.options import Decimals, Number, Share
from sqlscore.model.records import Frozen
from sqlscore.model.spec import MAX_VARIABLES, BinnedOn, ColumnKind, Scale, Spec

INTERCEPT = "(intercept)"
# For each column of few values, the common ones with their shares of the rows.
CommonValues = dict[str, tuple[tuple[Number | str, Share], ...]]


class Calibration(Frozen, frozen=True, kw_only=True):
    """The log-odds of bad are intercept + slope * score."""

    intercept: Number
    slope: Number

    @classmethod
    def of(cls, scale: Scale) -> "Calibration":
        factor = scale.pdo / math.log(2)
        return cls(intercept=scale.points / factor - math.log(scale.odds), slope=-1 / factor)

    def pd(self, score: float) -> float:
        return 1 / (1 + math.exp(min(max(-self.intercept - self.slope * score, -700), 700)))


class Rating(Frozen, frozen=True, kw_only=True):
    name: str
    min_total: Points | None = None  # None for the last rating, which takes all lower totals


class ScoreCounts(Frozen, frozen=True, kw_only=True):
    """Weighted goods and bads at each total of points, in rising order."""

    rows: int
    totals: tuple[Points, ...]
    goods: tuple[Weight, ...]
    bads: tuple[Weight, ...]
    effective_rows: tuple[float, float] | None = None  # Kish's effective goods and bads, if rows have weights

    def __post_init__(self) -> None:
        if not len(self.totals) == len(self.goods) == len(self.bads) or not sum(self.goods) + sum(self.bads):
            raise ValueError("score counts are empty or differ in length")


class Performance(Frozen, frozen=True, kw_only=True):
    """How the score did on one sample: train, hold-out, or train with inferred rejects."""

    counts: ScoreCounts
    auc: Number | None = None
    ks: Number | None = None


class Estimate(Frozen, frozen=True, kw_only=True):
    """One coefficient of the log-odds of bad. A raw variable may have several: its slope, indicators, levels."""

    term: str
    variable: str | None = None
    coefficient: Number
    std_error: Number | None = None
    p_value: Number | None = None
    weight: Number | None = None


class Verdict(Frozen, frozen=True, kw_only=True):
    """Why a column is in or out, with the figure that each screen saw."""

    variable: str
    kept: bool
    reason: str
    remedy: str | None = None  # how to overrule it
    iv: Number | None = None
    chance_p: Number | None = None  # the p-value of the column before binning
    noise: Number | None = None  # the chance that it is noise, given all the columns that were tried
    psi: Number | None = None
    correlation: Number | None = None
    vif: Number | None = None
    wald: Number | None = None
    p_value: Number | None = None


class Indicator(Frozen, frozen=True, kw_only=True):
    """A standardised input of the Fisher method, kept or not."""

    indicator: str
    variable: str
    standardisation: str
    inferred: bool
    layer: str | None = None
    wald: Number | None = None
    p_value: Number | None = None
    weight: Number | None = None
    reason: str


class Accuracy(Frozen, frozen=True, kw_only=True):
    """The share of each class that the Fisher method's logit gets right, calling bad from `threshold` up."""

    sample: str
    threshold: Number
    bads: Number
    goods: Number


class Outcome(Frozen, frozen=True, kw_only=True):
    """A label of the target, and what the fit took it to mean."""

    label: str
    kind: Literal["number", "text", "boolean"] = "number"  # of the column that held it
    meaning: Literal["good", "bad", "indeterminate"]
    rows: int


class CardData(Frozen, frozen=True, kw_only=True):
    """The fields of a card. `Card` adds saving and the notebook view."""

    variables: Annotated[tuple[Variable, ...], Meta(min_length=1, max_length=MAX_VARIABLES)]
    decimals: Decimals = 0
    bounds: tuple[Points, Points] | None = None  # the total is clipped to these
    calibration: Calibration | None = None  # only an imported card may lack this, or ratings
    ratings: tuple[Rating, ...] = ()
    spec: Spec = msgspec.field(default_factory=Spec)
    outcomes: tuple[Outcome, ...] = ()
    estimates: tuple[Estimate, ...] = ()
    samples: dict[str, Performance] = msgspec.field(default_factory=dict)
    screening: tuple[Verdict, ...] = ()
    correlation: dict[str, tuple[Number, ...]] = msgspec.field(default_factory=dict)
    indicators: tuple[Indicator, ...] = ()
    accuracy: tuple[Accuracy, ...] = ()
    common_values: CommonValues = msgspec.field(default_factory=dict)  # for the batch check
    binned_on: BinnedOn | None = None
    noise_shares: dict[ColumnKind, Share] = msgspec.field(default_factory=dict)  # among the columns that were tried
    findings: tuple[Finding, ...] = ()

    def __post_init__(self) -> None:
        if len({variable.name for variable in self.variables}) < len(self.variables):
            raise ValueError("two variables have one name")
        cuts = [rating.min_total for rating in self.ratings if rating.min_total is not None]
        if self.ratings and [rating.min_total for rating in self.ratings] != [*cuts, None]:
            raise ValueError("only the last rating is open-ended")
        if any(a < b for a, b in pairwise(cuts)):
            raise ValueError("the ratings are out of order")
        if self.calibration and self.calibration.slope >= 0:
            raise ValueError("pd does not fall as the score rises")
        if any(len(row) != len(self.correlation) for row in self.correlation.values()):
            raise ValueError("the correlation matrix is not square")

    @property
    def fingerprint(self) -> str:
        """A hash of what decides scores and ratings. It covers no sums of floats, so it is the same on every engine."""
        terms = [
            (v.name, v.kind, v.curve, [(b.kind, b.low, b.high, b.values, b.missing, b.points) for b in v.bins])
            for v in self.variables
        ]
        content = (terms, self.decimals, self.bounds, self.ratings, msgspec.structs.astuple(self.spec.scale))
        return hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:16]

    @property
    def notes(self) -> tuple[str, ...]:
        """The findings as plain text."""
        return tuple(map(str, self.findings))

    @property
    def total_range(self) -> tuple[int, int]:
        lows, highs = zip(*(variable.points_range for variable in self.variables), strict=True)
        return self.bounds or (sum(lows), sum(highs))

    @property
    def is_on_scale(self) -> bool:
        """Whether pd is what the scale's points, odds and PDO say, rather than a later calibration."""
        return self.calibration == Calibration.of(self.spec.scale)

    def score_of(self, total: int) -> float:
        """A total, or a variable's points, as users see it."""
        return total / 10**self.decimals if self.decimals else total

    def rating_of(self, total: int) -> str | None:
        return next(
            (rating.name for rating in self.ratings if rating.min_total is None or total >= rating.min_total), None
        )
