"""The options of a comparison."""

from typing import Annotated

from msgspec import Meta

from sqlscore.model.options import Positive, doc
from sqlscore.model.records import Frozen
from sqlscore.model.spec import Method, Rate, Resample


class Comparing(Frozen, frozen=True, kw_only=True):
    """Each method is fitted with no resampling, and with each resampler that suits it."""

    method: Annotated[tuple[Method, ...], doc("A method to compare; by default logit and woe.")] = ()
    resample: Annotated[tuple[Resample, ...], doc("A resampler to compare; by default over, under, both, smote.")] = ()
    folds: Annotated[Annotated[int, Meta(ge=2, le=20)] | None, doc("Cross-validate, in place of one hold-out.")] = None
    threshold: Annotated[Rate | None, doc("Call a row bad from this pd up; by default the training bad rate.")] = None
    beta: Annotated[Positive, doc("How many times recall outweighs precision in F-beta.")] = 2.0
    svm: Annotated[bool, doc("Add Shi et al.'s baseline, an RBF support vector machine.")] = False
    paper_order: Annotated[bool, doc("Add the inflated AUC that resampling before the split would claim.")] = False
