"""The SQL for each variable's bin, which validation and the monitoring view both count."""

from collections.abc import Mapping, Sequence

from sqlscore.model.bins import Variable
from sqlscore.warehouse.dialects import Dialect, Sql
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.render import macros


def bin_numbers(dialect: Dialect, variables: Sequence[Variable], columns: Mapping[str, Column]) -> list[Sql]:
    """For each variable, the number of a row's bin, over the columns that the `rows` macro gives."""
    bins, sample = macros(dialect, "macros/bins"), macros(dialect, "macros/sample")
    return [
        bins.bin_number(variable, sample.x(index), columns[variable.name].unparseable)
        for index, variable in enumerate(variables)
    ]
