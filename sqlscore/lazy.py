"""Libraries that are slow to import and often not needed. Each loads when a name in it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any


class _Lazy:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self._module), name)


if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    import sqlglot
else:
    np, pd, pa, sqlglot = map(_Lazy, ("numpy", "pandas", "pyarrow", "sqlglot"))

__all__ = ["np", "pa", "pd", "sqlglot"]
