"""The temporary folder, which only some work needs."""

import os
import secrets
import tempfile
from pathlib import Path

SCRATCH_REMEDY = "Free some space there, or set TMPDIR to a folder that you can write to."


def scratch_folder() -> Path:
    """An unused name in the temporary folder. Nothing is created, so a full disk stops only the work that needs it."""
    try:
        parent = tempfile.gettempdir()
    except OSError:  # no candidate could be written to
        parent = os.environ.get("TMPDIR") or "/tmp"
    return Path(parent) / f"sqlscore-{secrets.token_hex(8)}"
