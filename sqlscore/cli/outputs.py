"""Where a command's result goes when -o is left out."""

import hashlib
import shutil
import sys
from pathlib import Path
from typing import Any

import sqlscore
from sqlscore.errors import DataError, ModelError, SqlscoreError, log
from sqlscore.model.card import Card
from sqlscore.model.disk import replacing
from sqlscore.model.scratch import SCRATCH_REMEDY, scratch_folder


def save_keeping_earlier(card: Card, path: Path) -> None:
    """Save under the default name. If a different file is already there, keep a copy of it first."""
    with replacing(path) as scratch:
        card.save(scratch)
        if path.is_file() and path.read_bytes() not in (b"", scratch.read_bytes()):
            kept = _kept_name(path)
            with replacing(kept) as copy:
                shutil.copy2(path, copy)
            log.warning("The earlier %s is kept as %s.", path, kept)


def _kept_name(path: Path) -> Path:
    """model.FINGERPRINT.json, numbered if that is taken: models that differ only in pd share a fingerprint."""
    content = path.read_bytes()
    try:
        fingerprint = sqlscore.load(path).fingerprint
    except ModelError:  # damaged, from a newer release, or no model at all
        fingerprint = hashlib.sha256(content).hexdigest()[:16]
    kept, number = path.with_stem(f"{path.stem}.{fingerprint}"), 1
    while kept.exists() and not (kept.is_file() and kept.read_bytes() == content):
        number += 1
        kept = path.with_stem(f"{path.stem}.{fingerprint}-{number}")
    return kept


def print_scores(options: dict[str, Any]) -> None:
    """Print the scores only once all are ready, so that a pipeline never receives a partial result."""
    folder = scratch_folder()
    no_space = DataError(
        f"Printing scores needs scratch space in {folder.parent}, which is full or cannot be written. "
        f"{SCRATCH_REMEDY} With -o FILE, none is needed."
    )
    try:
        try:
            folder.mkdir(mode=0o700)
        except OSError:
            raise no_space from None
        try:
            sqlscore.score(**options, output=folder / "scores.csv")
        except SqlscoreError as error:
            if folder.name in str(error):
                raise no_space from None
            raise
        with (folder / "scores.csv").open("rb") as scores:
            shutil.copyfileobj(scores, sys.stdout.buffer)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
