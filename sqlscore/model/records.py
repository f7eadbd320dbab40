"""The base of every piece of immutable data."""

from collections.abc import Mapping
from typing import Any, Self

import msgspec


class Record(msgspec.Struct, frozen=True):
    """Named fields that never change."""

    def replace(self, **fields: Any) -> Self:
        return msgspec.structs.replace(self, **fields)


class Frozen(Record, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A record that is checked, and that round-trips through JSON and TOML."""

    def refuse(self, faults: Mapping[str, object]) -> None:
        """Raise the first message whose condition is true. msgspec adds the path of the field."""
        for fault in filter(faults.get, faults):
            raise ValueError(fault)
