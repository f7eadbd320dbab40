"""A driver's error as one line, with a remedy and without a password."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

from sqlscore.errors import DatabaseError, SqlscoreError

LONGEST_CAUSE = 300
REMEDIES = {
    r"authenticat|access denied for user.*using password|role .* does not exist": "Check the user and the password.",
    r"denied|permission|privilege|read.?only": "Ask the database's owner for the right.",
    r"already exists": "Choose another name: --replace drops only a table that you may read.",
    r"connection.*(lost|closed|fail|refused)|(lost|closed|terminating).* connection|can't connect|gone away": (
        "Check that the server is up, and try again."
    ),
    r"does ?n.t exist|no such|not.found|cannot be found|unknown.(table|database)": "Check the name.",
}


@contextmanager
def translating(context: str, db: Any) -> Iterator[None]:
    """Turn a driver's error into one line without the password that `db` may hold."""
    try:
        yield
    except SqlscoreError:
        raise
    except Exception as error:  # drivers share no base class, and may raise socket or Java errors too
        cause = _cause(getattr(error, "orig", None) or error)
        for password in _passwords(db):
            cause = re.sub(rf"(?<!\w){re.escape(password)}(?!\w)", "***", cause)
        cause = " ".join(cause.split())[:LONGEST_CAUSE].rstrip(". ")
        remedy = next((text for sign, text in REMEDIES.items() if re.search(sign, cause, re.IGNORECASE)), "")
        raise DatabaseError(f"{context}: {cause}. {remedy}".rstrip()) from None


def _cause(error: BaseException) -> str:
    """A driver's message, without its code, its quotation of our SQL, or a stack trace."""
    numbered = len(error.args) == 2 and isinstance(error.args[0], int)
    text = str(error.args[1] if numbered else getattr(error, "message", None) or error)
    text = re.sub(r"^An error occurred while calling \S+\n: ", "", text.strip())
    return text.partition("\n")[0] or "the connection is closed"


def _passwords(db: Any) -> list[str]:
    url = getattr(getattr(db, "engine", db), "url", db)
    text = url.render_as_string(hide_password=False) if hasattr(url, "render_as_string") else url
    matches = (
        re.findall(r"://[^:/]*:([^@]+)@|(?:pass\w*|pwd|token)=([^&]+)", text, re.I) if isinstance(text, str) else []
    )
    return [form for pair in matches for secret in pair if secret for form in (secret, unquote(secret))]
