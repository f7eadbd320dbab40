"""Bins that list their values with commas, as toad and SAS write them. A category may hold a comma too."""

import re
from collections import Counter

from sqlscore.importing.labels import Label, read_number, read_span
from sqlscore.importing.table import Row

UNSPACED_COMMA = re.compile(r",(?! )")
LIST_NOTE = "A bin with commas stands for its whole text and for each part (to keep it one category, put it in quotes)"
WHOLE_NOTE = (
    "A bin with a comma is one category, since other bins have its parts (to list several, write | between them)"
)


def with_listed_categories(labels: dict[Row, Label]) -> tuple[dict[Row, Label], list[str]]:
    """Let each label match its whole text and each of its comma-separated parts. Also returns a note that says so."""
    typed = {row: label for row, label in labels.items() if not label.generated}
    words = [word for label in typed.values() for word in label.words if "," in word]
    if not words:
        return labels, []
    # If any bin joins categories like `a,b`, then a comma followed by a space is part of a category's name.
    comma = UNSPACED_COMMA if any(map(UNSPACED_COMMA.search, words)) else re.compile(",")
    listed = labels | {row: label.replace(words=_with_parts(label.words, comma)) for row, label in typed.items()}
    counts = Counter(value for label in listed.values() for value in {*label.words, *label.texts})
    if max(counts.values()) > 1:  # as in `Portland, OR` and `Portland, ME`
        return labels, [WHOLE_NOTE]
    return listed, [LIST_NOTE]


def with_listed_numbers(label: Label, variable: str) -> Label:
    """Split `0-2,9` into a range and a number. A comma that could be a thousands separator is not split at."""
    words = []
    for word in label.words:
        is_whole = read_number(word) is not None or read_span(word, variable) or re.search(r"\d,\d{3}\b|[\[(]", word)
        words += [word] if is_whole else [part.strip() for part in word.split(",")]
    return label.replace(words=words)


def _with_parts(words: list[str], comma: re.Pattern[str]) -> list[str]:
    parts = (part.strip(" ") for word in words for part in comma.split(word))
    return list(dict.fromkeys([*filter(None, parts), *words]))
