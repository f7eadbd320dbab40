"""Timestamps with a time zone. The column passes through unchanged, and its dates are those of its own zone."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import field

from sqlscore.warehouse.dialects import Sql
from sqlscore.warehouse.duck import Duck
from sqlscore.warehouse.engine import Column
from sqlscore.warehouse.files.local import Local
from sqlscore.warehouse.render import macros

TYPED: Any = macros(Duck.dialect, "files/typed")


class Zoned(Local, frozen=True, kw_only=True):
    local_dates: Mapping[str, Sql] = field(default_factory=dict)  # by column

    def date_column(self, name: str) -> Column:
        column = self.find(name)
        if column.name in self.local_dates:
            return Column(column.name, "date", "DATE", self.local_dates[column.name])
        return super().date_column(name)


def local_date(instant: Sql, zone: str) -> Sql:
    """Arrow names a zone like Europe/Berlin, or gives its offset like +05:30."""
    if offset := re.fullmatch(r"([-+])(\d\d):?(\d\d)?", zone):
        minutes = 60 * int(offset[2]) + int(offset[3] or 0)
        return TYPED.date_at_offset(instant, -minutes if offset[1] == "-" else minutes)
    return TYPED.date_in_zone(instant, zone)
