"""The options of validate and monitor. The thresholds are conventions, so all of them can be changed."""

from typing import Annotated

from msgspec import Meta

from sqlscore.model.options import Positive, Rate, Score, Share, Stability, Value, doc


class Checks(Stability, frozen=True, kw_only=True):
    """The options of both commands. Amber or red needs a gap that is both significant and large enough to matter."""

    target: Annotated[str | None, doc("The outcome column; by default the model's.")] = None
    bad: Annotated[tuple[Value, ...], doc("A target value that means bad; by default the model's.")] = ()
    good: Annotated[tuple[Value, ...], doc("A target value that means good; by default the model's.")] = ()
    correlation: Annotated[float, Meta(ge=0, le=0.9), doc("Asset correlation, for the binomial test.")] = 0.0
    p_amber: Annotated[Rate, doc("A p-value below this may be amber.")] = 0.05
    p_red: Annotated[Rate, doc("A p-value below this may be red.")] = 0.01
    pd_amber: Annotated[float, Meta(ge=0), doc("Bads above the forecast by this share may be amber.")] = 0.1
    pd_red: Annotated[float, Meta(ge=0), doc("Bads above the forecast by this share may be red.")] = 0.25
    gini_amber: Annotated[Share, doc("Losing this share of development's Gini may be amber.")] = 0.1
    gini_red: Annotated[Share, doc("Losing this share of development's Gini may be red.")] = 0.2
    max_unseen: Annotated[Share, doc("A larger share of unseen values in a variable is amber.")] = 0.01

    def __post_init__(self) -> None:
        super().__post_init__()
        faults = {
            "p_red is above p_amber": self.p_red > self.p_amber,
            "pd_amber is above pd_red": self.pd_amber > self.pd_red,
            "gini_amber is above gini_red": self.gini_amber > self.gini_red,
        }
        self.refuse(faults)


class Validation(Checks, frozen=True, kw_only=True):
    cutoff: Annotated[Score | None, doc("The lowest approved score; by default the model's.")] = None
    gain: Annotated[Positive | None, doc("What an approved good earns; with --loss, gives profits.")] = None
    loss: Annotated[Positive | None, doc("What an approved bad costs.")] = None
    beta: Annotated[Positive, doc("How many times more recall counts than precision, in F-beta.")] = 1.0
    confidence: Annotated[Rate, doc("Confidence of the upper bounds on a rating's pd.")] = 0.9
    min_auc: Annotated[Share, doc("A lower AUC is amber, and red if its whole interval is lower.")] = 0.6
    min_ratio: Annotated[Share, doc("A segment's approval ratio below this may be amber.")] = 0.8

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.gain is None) != (self.loss is None):
            raise ValueError("profit needs both gain and loss")


class Monitoring(Checks, frozen=True, kw_only=True):
    id: Annotated[str | None, doc("The account's key, for rating migration between the periods of --by.")] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.id and not self.by:
            raise ValueError("id needs by, the periods to follow accounts through")
