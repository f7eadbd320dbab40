"""Reading a model file of any format, and checking that it is intact."""

import os
from typing import Any

import msgspec

from sqlscore.errors import ModelError
from sqlscore.model.bins import Notation
from sqlscore.model.card import Card
from sqlscore.model.cautions import with_cautions
from sqlscore.model.disk import PathLike, read_text
from sqlscore.model.file_format import FORMAT, checksum_of
from sqlscore.model.findings import finding

MAX_MODEL_BYTES = 50_000_000
Model = Card | PathLike


def load(model: Model) -> Card:
    """The card in a model file. A card is returned as it is."""
    if isinstance(model, Card):
        return model
    if not isinstance(model, str | os.PathLike):
        raise ModelError(f"Expected a card or the path of a model file, not {type(model).__name__}.")
    remedy = "Restore it from a copy, or fit again."
    try:
        content = msgspec.json.decode(read_text(model, "model", MAX_MODEL_BYTES, ModelError), type=dict)
        version, fingerprint, checksum = (content.pop(key, None) for key in ("format", "fingerprint", "checksum"))
        if isinstance(version, int) and version > FORMAT:
            raise ModelError(
                f"Model {model} has format {version}, newer than this release's {FORMAT}. Upgrade sqlscore."
            )
        if version not in range(1, FORMAT + 1):
            raise ModelError(f"{model} is not a sqlscore model: it names no format. Give a file saved by fit.")
        card = _from_format_1(content) if version == 1 else msgspec.convert(content, Card)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ModelError(f"Model {model} is damaged or is not a model: {error}. {remedy}") from None
    if card.fingerprint != fingerprint:
        raise ModelError(f"Model {model} was damaged or edited: its bins and points fail its fingerprint. {remedy}")
    if checksum_of(card) != checksum:
        raise ModelError(f"Model {model} was damaged or edited: its pd or reasons fail its checksum. {remedy}")
    return card


def _from_format_1(content: dict[str, Any]) -> Card:
    """Upgrade format 1, which kept findings as plain text, and the notation of numbers only in the spec."""
    codes = {"a likely leak": "leak", "the wrong sign": "wrong-sign", "were inferred": "inferred-rejects"}
    findings = (
        finding(next((code for phrase, code in codes.items() if phrase in note), "note"), note)
        for note in msgspec.convert(content.pop("notes", []), list[str])
    )
    card = msgspec.convert(content, Card)
    notation = Notation(decimal=card.spec.decimal, percent=card.spec.percent)
    variables = (
        variable.replace(notation=notation) if variable.kind == "number" else variable for variable in card.variables
    )
    return with_cautions(card.replace(variables=tuple(variables), findings=tuple(findings)))
