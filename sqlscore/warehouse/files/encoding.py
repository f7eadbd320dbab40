"""Guessing the encoding of a text file. chardet decides, from the words that are not plain ASCII."""

import codecs
import re
from collections import Counter
from contextlib import suppress
from itertools import filterfalse, islice
from pathlib import Path

BLOCK = 2**16
SAMPLE_BLOCKS = 8
MAX_WORDS = 1000
# The encodings that spreadsheets and databases write. Rarer ones are left out, because chardet would sometimes choose
# them by mistake for a short Western file.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp874", "koi8-r", "cp866", "gb18030", "big5", "cp932", "euc-jp", "cp949"),
)
# Appended to the sample. Without some English around them, chardet takes a few symbols or capitals for Thai or Chinese.
CONTEXT = b" the loan income and purpose of the city"
# In a two-byte encoding, a character's second byte may equal `|`. So after a non-ASCII byte, `|` separates words only
# if a digit follows.
WORD_BREAK = re.compile(rb'[\t\r\n ,;"]+|(?<![\x80-\xff])\||\|(?=\d)')


def guess_encoding(path: Path) -> str | None:
    """The file's likeliest encoding, or None if it is not text."""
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
    """The distinct non-ASCII words of a few blocks. ASCII says nothing of the encoding, and the file may be huge."""
    with path.open("rb") as file:
        if b"\0" in (start := file.read(BLOCK)) and not start.isascii():  # UTF-16 or UTF-32, which cannot be split
            return start
        file.seek(0)
        blocks = filterfalse(bytes.isascii, iter(lambda: file.read(BLOCK) + file.readline(BLOCK), b""))
        lines = [line for block in islice(blocks, SAMPLE_BLOCKS) for line in block.splitlines() if not line.isascii()]
    words = Counter(filterfalse(bytes.isascii, WORD_BREAK.split(b"\n".join(lines))))
    # Amounts like £5 and £6 count as one word, or the currency symbol would dominate the sample.
    distinct = {word.translate(None, b"0123456789.-"): word for word in _without_invalid_utf8(words)}
    return b" ".join(islice(distinct.values(), MAX_WORDS)) + CONTEXT if distinct else b""


def _without_invalid_utf8(words: Counter[bytes]) -> list[bytes]:
    """The words, without those that are invalid UTF-8 if most of the text is valid.

    One bad byte must not make a UTF-8 file look like cp1252. The file is then read as UTF-8, and the error names the
    line with that byte.
    """
    broken = {word for word in words if word.decode(errors="ignore").encode() != word}
    # Two bytes can be valid UTF-8 by chance, as some Chinese characters are in GBK.
    valid = sum(count for word, count in words.items() if word not in broken and len(word) > 2)
    is_mixed = valid >= sum(words[word] for word in broken)
    return [word for word in words if not (is_mixed and word in broken)]
