"""A wide table is counted some columns at a time, since engines limit the size of a query."""

from typing import Any

COLUMNS_PER_QUERY = 100


def in_batches(items: Any, size: int) -> list[Any]:
    return [items[start : start + size] for start in range(0, len(items), size)]
