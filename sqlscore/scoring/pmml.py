"""A card as a PMML 4.4 Scorecard. The document itself is templates/score/pmml.xml.j2."""

import re
from html import escape

import jinja2
from markupsafe import Markup

from sqlscore import __version__
from sqlscore.errors import ModelError, SpecError
from sqlscore.model.bins import number_text
from sqlscore.model.card import Card
from sqlscore.model.options import Output
from sqlscore.scoring.query import can_explain
from sqlscore.warehouse.dialects import TEMPLATES

# Line breaks and tabs are written as entities. A parser would turn them into spaces, and `indent` would pad them.
ENTITIES = {ord(space): f"&#{ord(space)};" for space in "\t\n\r\x85\u2028\u2029"}


def pmml_document(card: Card, output: Output) -> str:
    if output.points or output.keep is not None:
        raise SpecError("PMML gives score, pd, rating and reasons only. Leave out --points and --keep.")
    reasons = min(output.reasons or 4, len(card.variables)) if can_explain(card, output.reasons) else 0

    def unused(name: str) -> str:
        """A name for an output that no input has, since PMML keeps both in one namespace."""
        return unused(f"output_{name}") if any(variable.name == name for variable in card.variables) else name

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        finalize=_xml,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.get_template("score/pmml.xml.j2")
    return template.render(card=card, reasons=reasons, unused=unused, version=__version__)


def _xml(value: float | str) -> str:
    if isinstance(value, Markup):
        return value
    text = value if isinstance(value, str) else number_text(value)
    if illegal := re.search("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", text):
        raise ModelError(f"The card holds the character {illegal[0]!r}, which XML cannot carry. Export it as SQL.")
    return Markup(escape(text).translate(ENTITIES))
