"""One module a method. Each has `fit(training) -> Fitted`."""

from sqlscore.fitting.design import Design
from sqlscore.fitting.profile import Profile
from sqlscore.model.bins import Variable
from sqlscore.model.card import Accuracy, Estimate, Indicator
from sqlscore.model.records import Record
from sqlscore.model.spec import Spec


class Training(Profile, frozen=True, kw_only=True):
    """What a method starts from: the rows, resampled if asked, and the variables that passed the first screens."""

    real: Profile  # before resampling
    variables: list[Variable]
    spec: Spec


class Fitted(Record, frozen=True):
    """Variables with points. A method records in the screening why it dropped each of the others."""

    variables: list[Variable]
    estimates: tuple[Estimate, ...]
    design: Design  # may hold the rows' bins already, which spares a scan
    decimals: int = 0
    bounds: tuple[int, int] | None = None
    indicators: tuple[Indicator, ...] = ()
    accuracy: tuple[Accuracy, ...] = ()
