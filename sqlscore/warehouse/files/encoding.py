"""The encoding of a text file. chardet tells it, from the words that are not plain ASCII."""

import codecs
import re
from collections import Counter
from contextlib import suppress
from itertools import filterfalse, islice
from pathlib import Path

BLOCK = 2**16
SAMPLE_BLOCKS = 8
MAX_WORDS = 1000
# What spreadsheets and databases write. Each rarer candidate would only win short Western files by mistake.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp874", "koi8-r", "cp866", "gb18030", "big5", "cp932", "euc-jp", "cp949"),
)
# A few symbols or capitals alone look like Thai or Chinese. Beside some English they read as Western text.
CONTEXT = b" the loan income and purpose of the city"
# The second byte of a character may look like a bar, so not every bar is a break.
WORD_BREAK = re.compile(rb'[\t\r\n ,;"]+|(?<![\x80-\xff])\||\|(?=\d)')


def guess_encoding(path: Path) -> str | None:
    """None if the file is not text."""
    if not (sample := _sample(path)):
        return "utf-8"
    import chardet

    guess = chardet.detect(sample, include_encodings=ENCODINGS, compat_names=False, no_match_encoding=None)
    return guess["encoding"] and codecs.lookup(guess["encoding"]).name.removesuffix("-sig")


def undecodable_line(path: Path, encoding: str) -> int:
    with path.open(encoding=encoding, errors="replace") as text, suppress(UnicodeError):  # UTF-16 with no mark
        return next((number for number, line in enumerate(text, 1) if "\ufffd" in line), 1)
    return 1


def _sample(path: Path) -> bytes:
    """Plain ASCII says nothing, and a file may not fit in memory."""
    with path.open("rb") as file:
        if b"\0" in (start := file.read(BLOCK)) and not start.isascii():  # UTF-16 or UTF-32, which cannot be split
            return start
        file.seek(0)
        blocks = filterfalse(bytes.isascii, iter(lambda: file.read(BLOCK) + file.readline(BLOCK), b""))
        lines = [line for block in islice(blocks, SAMPLE_BLOCKS) for line in block.splitlines() if not line.isascii()]
    words = Counter(filterfalse(bytes.isascii, WORD_BREAK.split(b"\n".join(lines))))
    # Amounts like £5 and £6 count as one word, or their symbol would outweigh all else.
    distinct = {word.translate(None, b"0123456789.-"): word for word in _without_stray_bytes(words)}
    return b" ".join(islice(distinct.values(), MAX_WORDS)) + CONTEXT if distinct else b""


def _without_stray_bytes(words: Counter[bytes]) -> list[bytes]:
    """One stray byte must not get a UTF-8 file read as cp1252. Left out of the sample, it is refused by its line."""
    broken = {word for word in words if word.decode(errors="ignore").encode() != word}
    # Two bytes can be valid UTF-8 by chance, as some Chinese characters are in GBK.
    sound = sum(count for word, count in words.items() if word not in broken and len(word) > 2)
    is_mixed = sound >= sum(words[word] for word in broken)
    return [word for word in words if not (is_mixed and word in broken)]
