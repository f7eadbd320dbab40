"""The text of a model file: versioned JSON, laid out so that it diffs well."""

import hashlib
import json
from typing import Any

import msgspec

from sqlscore.model.card_data import CardData

FORMAT = 2


def model_text(card: CardData) -> str:
    head = {"format": FORMAT, "fingerprint": card.fingerprint, "checksum": checksum_of(card)}
    content = msgspec.to_builtins(card)
    content["variables"] = [
        {key: value for key, value in variable.items() if value != {}} for variable in content["variables"]
    ]
    return _layout(head | content, "") + "\n"


def checksum_of(card: CardData) -> str:
    """A hash of the calibration and the reasons' reference points.

    The fingerprint leaves these out, because their last digits differ between engines.
    """
    content = (card.calibration, [variable.reference for variable in card.variables])
    return hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:16]


def _layout(value: Any, indent: str) -> str:
    """JSON with one line for each bin, rating or verdict."""
    inner = indent + "  "
    if isinstance(value, list | tuple) and any(isinstance(item, dict) for item in value):
        return "[\n" + ",\n".join(inner + _layout(item, inner) for item in value) + f"\n{indent}]"
    nested = isinstance(value, dict) and (len(indent) <= 2 or "bins" in value or {"counts", "totals"} & value.keys())
    if nested and value:
        lines = (f"{inner}{_layout(key, inner)}: {_layout(item, inner)}" for key, item in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    return json.dumps(value, ensure_ascii=False)
