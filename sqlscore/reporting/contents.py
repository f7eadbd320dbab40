"""What the page and the workbook both hold beside a result: its titles, its card's tables, and how to get it again."""

import shlex
from datetime import date
from typing import Any

import msgspec
import tomlkit

from sqlscore import __version__
from sqlscore.model.parts import PARTS, Rows
from sqlscore.validation.result import Result

SUBJECTS = {"fit": "development", "validate": "validation", "monitor": "monitoring", "compare": "comparison"}
CARD_TABLES = {
    "fit": ("card", "coefficients", "indicators", "layers", "accuracy", "correlation", "screening"),
    "validate": ("card", "screening"),
    "monitor": ("card",),
    "compare": (),
}
SPEC_ONLY = ("method", "resample", "inference", "uplift", "reject_share")
CAPTION = f"With sqlscore {__version__}"


def titles(result: Result) -> tuple[str, str]:
    parts = []
    if card := result.card:
        parts += [f"Card {card.fingerprint}", *([f"Target: {card.spec.target}"] if card.spec.target else [])]
    if data := result.settings.get("data"):
        parts.append(f"Data: {data if len(data) <= 60 else '…' + data[-59:]}")
    parts.append(f"Written {date.today()} by sqlscore {__version__}")
    return f"Scorecard {SUBJECTS[result.kind]} report", " · ".join(parts)


def tables(result: Result) -> dict[str, Rows]:
    """The result's own tables, then the card's."""
    parts = PARTS | {"coefficients": PARTS["variables"]}
    card_tables = {name: parts[name](result.card) for name in CARD_TABLES[result.kind] if result.card}
    return {name: rows for name, rows in (result.tables | card_tables).items() if rows}


def recipe(result: Result) -> dict[str, str]:
    """The command that gives this result again, and any file that it needs, by caption."""
    if result.kind != "fit" or not (card := result.card):
        command, spec = _command(result)
    elif card.screening:
        command = "sqlscore fit DATA --spec spec.toml"
        if "train, accepts only" in card.samples:
            command += " --rejects REJECTS"
        spec = {key: value for key, value in msgspec.to_builtins(card.spec).items() if value != {}}
    else:
        return {"This card was imported": "sqlscore import CARD.csv"}
    return {CAPTION: command} | ({"spec.toml": tomlkit.dumps(spec).strip()} if spec else {})


def _command(result: Result) -> tuple[str, dict[str, Any]]:
    """A command line, and a spec of the settings that have no flag."""
    options, spec = dict(result.settings), {}
    if "against" in result.figures:
        options.setdefault("against", "OTHER_MODEL")
    inputs = ["data"] if result.kind == "compare" else ["model", "data"]
    words = ["sqlscore", result.kind, *(options.pop(name, name.upper()) for name in inputs)]
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif isinstance(value, list | tuple):
            words += [f"--{flag}={item}" for item in value]
        # A comparison's flags --method and --resample take lists, so a single value must have come from its spec.
        elif not isinstance(value, dict) and name not in SPEC_ONLY:
            words.append(f"--{flag}={value}")
        elif value:
            spec[name] = value
    if spec:
        words.append("--spec=spec.toml")
    return shlex.join(words), spec
