"""Credit scorecards fitted, scored and proven in SQL."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# Loaded on first use, so that a command imports only the libraries that it needs.
_MODULES = {
    "Card": "model.card",
    "DataError": "errors",
    "DatabaseError": "errors",
    "ModelError": "errors",
    "SpecError": "errors",
    "SqlscoreError": "errors",
    "bin": "fitting.explore",
    "calibrate": "fitting.revise",
    "compare": "comparing.compare",
    "export": "scoring.export",
    "fit": "fitting.fit",
    "import_card": "importing.card",
    "init": "fitting.explore",
    "load": "model.storage",
    "monitor": "validation.monitor",
    "plot": "reporting.bins_chart",
    "refit": "fitting.revise",
    "report": "reporting",
    "score": "scoring.score",
    "show": "model.show",
    "validate": "validation.validate",
    "verify": "scoring.proof.verify",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'sqlscore' has no attribute {name!r}")
    exported = getattr(import_module(f"sqlscore.{_MODULES[name]}"), name)
    if not isinstance(exported, type):
        from sqlscore.signatures import documented

        exported = documented(name, exported)
    return globals().setdefault(name, exported)  # later uses find it without this function


def __dir__() -> list[str]:
    return __all__
