"""The spellings that mean one value, whichever file, frame or table holds it."""

import re
import struct
from string import ascii_uppercase
from unicodedata import normalize

# All are compared without case.
MISSING_WORDS = ("na", "n/a", "#n/a", "nan", "null", "?", ".", "<na>", "\\n")
TRUE_WORDS = ("true", "t", "yes", "y", "1", "1.0")
FALSE_WORDS = ("false", "f", "no", "n", "0", "0.0")

# SAS's special missing values, and the numbers that carry them from a file's reader to their bins.
LETTER_CODES = {f".{letter}": float(f"-9.{place}e307") for place, letter in enumerate(f"{ascii_uppercase}_", 101)}
LETTERS = {code: letter for letter, code in LETTER_CODES.items()}


def special_letter(value: object) -> str | None:
    """A special missing value as SAS writes it, `.A`, from `A`, `a` or `.a`. None for any other value."""
    letter = f".{value.strip().removeprefix('.').upper()}" if isinstance(value, str) else None
    return letter if letter in LETTER_CODES else None


def as_float32(number: float) -> float:
    """What a 32-bit column holds for a number: 0.699999988079071 for 0.7."""
    return struct.unpack("f", struct.pack("f", number))[0] if abs(number) < 3e38 else number


def as_written(number: float) -> float:
    """The decimal that a 32-bit fraction stands for: 0.7 for 0.699999988079071. Other numbers are unchanged."""
    if number % 1 == 0 or as_float32(number) != number:
        return number
    shortened = (float(f"{number:.{digits}g}") for digits in range(1, 10))
    return next((short for short in shortened if as_float32(short) == number), number)


def text_forms(text: str) -> tuple[str, ...]:
    """The ways in which a table may store a category: `2` as `2.0`, and `é` as one character or two."""
    if re.fullmatch(r"-?(0|[1-9]\d{0,13})(\.\d{1,6})?", text, re.ASCII):
        return repr(float(text)), repr(float(text)).removesuffix(".0")
    return accent_forms(text)


def accent_forms(text: str) -> tuple[str, str]:
    """The text with its accents joined to their letters, and with them as separate marks."""
    return normalize("NFC", text), normalize("NFD", text)
