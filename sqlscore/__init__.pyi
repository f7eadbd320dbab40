# What __init__.py loads on first use, for editors and type checkers.
from sqlscore.errors import DatabaseError as DatabaseError
from sqlscore.errors import DataError as DataError
from sqlscore.errors import ModelError as ModelError
from sqlscore.errors import SpecError as SpecError
from sqlscore.errors import SqlscoreError as SqlscoreError
from sqlscore.fitting.explore import bin as bin
from sqlscore.fitting.explore import init as init
from sqlscore.fitting.fit import fit as fit
from sqlscore.fitting.revise import calibrate as calibrate
from sqlscore.fitting.revise import refit as refit
from sqlscore.importing.card import import_card as import_card
from sqlscore.model.card import Card as Card
from sqlscore.model.show import show as show
from sqlscore.model.storage import load as load
from sqlscore.scoring.export import export as export
from sqlscore.scoring.proof.verify import verify as verify
from sqlscore.scoring.score import score as score
from sqlscore.validation.comparing.compare import compare as compare
from sqlscore.validation.monitor import monitor as monitor
from sqlscore.validation.report import report as report
from sqlscore.validation.report.bins_chart import plot as plot
from sqlscore.validation.validate import validate as validate

__version__: str
