"""Parsing a bin's label as a person or another package wrote it. An unreadable one raises ValueError with a remedy."""

import ast
import json
import math
import re
from decimal import Decimal

from sqlscore.model.records import Record

PLAIN = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?|inf(?:inity)?)"
NUMBER = rf"(?:[-+]?[1-9]\d{{0,2}}(?:,\d{{3}})+(?:\.\d+)?|{PLAIN})"
QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
ARRAY = re.compile(r"(?:<\w+>\s*)?\[(.*?)](?:\s*(?:Length|Categories)\b.*)?", re.DOTALL)
BRACKETS = re.compile(rf"([\[(]) ?({PLAIN}) ?[,;~] ?({PLAIN}) ?([\])])")
DOTTED = r"[1-9]\d{0,2}(?:\.\d{3})+"
EITHER_WAY = re.compile(r"(?<![\d.])[1-9]\d{0,2}[.,]\d{3}(?![\d.])")  # 1.250 may hold decimals or thousands
SIGNS = {0x2264: "<=", 0x2265: ">=", 0x2212: "-", 0x2013: "-", 0x2014: "-", 0x221E: "inf"}  # typographers' signs
# Each spelling of a range, rewritten as comparisons, in this order.
REWRITES = {
    r"^low\b": "-inf",
    r"\bhigh$": "inf",
    rf"^({NUMBER}) ?< ?- ?< ?({NUMBER})$": r">\1 <\2",
    rf"^({NUMBER}) ?< ?- ?({NUMBER})$": r">\1 <=\2",
    rf"^({NUMBER}) ?<(=?) ?(?:x|value|\.\.\.)": r">\2\1 ",
    r"\b(?:x|value)\b|\.\.\.": "",
    rf"^({NUMBER}) ?(?:-|to) ?(?:<|under) ?({NUMBER})$": r">=\1 <\2",
    rf"^({NUMBER}) ?(?:-|to|~) ?({NUMBER})$": r">=\1 <=\2",
    rf"^({NUMBER}) ?(?:\+|(?:or|and|&) (?:more|over|above|up|higher|older))$": r">=\1",
    rf"^({NUMBER}) (?:or|and|&) (?:less|fewer|under|below|lower|younger)$": r"<=\1",
    r"up to|at most": "<=",
    r"at least|from": ">=",
    r"under|below|less than": "<",
    r"over|above|(?:more|greater) than": ">",
}
COMPARISONS = re.compile(rf"(?:(>=?) ?({NUMBER}))? ?(?:and|&|,|to)? ?(?:(<=?) ?({NUMBER}))?")
MISSING = ("missing", "missing value", "missing values", "null", "nan", "(blank)", "_missing_", "is null")
UNSEEN = ("unseen", "else", "otherwise", "all other", "all others", "any other", "_unknown_")
# toad and SAS Enterprise Miner join these to a bin with a comma.
JOINED_KEYWORD = re.compile(
    r", ?(?=(?:nan|_missing_|_unknown_)(?:,|$))|(?<=^nan),|(?<=^_missing_),|(?<=^_unknown_),", re.I
)
SMBINNING = re.compile(rf"\d\d (?:(Miss)|((?:<=|>) {PLAIN})|= ('.*'))")  # after the bin's number
QUOTED_LIST = re.compile(r"'[^']*'(?: ?, ?'[^']*')*")


class Span(Record, frozen=True):
    """A range as written. Its ends are Decimals, which keep the number of digits that they were written with."""

    low: Decimal
    high: Decimal
    holds_low: bool = True
    holds_high: bool = True

    @property
    def is_empty(self) -> bool:
        return self.low > self.high or (self.low == self.high and not (self.holds_low and self.holds_high))

    def __contains__(self, value: Decimal) -> bool:
        at_end = (value == self.low and self.holds_low) or (value == self.high and self.holds_high)
        return at_end or self.low < value < self.high


class Label(Record, frozen=True):
    """What one label lists. `words` may be numbers, ranges or categories; `texts` were quoted, so are categories."""

    words: list[str]
    texts: list[str]
    missing: bool = False
    unseen: bool = False
    special: bool = False
    generated: bool = False  # written by another package, so it holds no typing mistakes


def read_label(label: str, strict: bool) -> Label:
    """Parse a label. With `strict`, only the syntax of `sqlscore show` applies, and any other text is a category."""
    if not strict and (listed := _array(label)):
        return listed
    if not strict and (numbered := SMBINNING.fullmatch(label)):
        label = "missing" if numbered[1] else numbered[2] or numbered[3]
    if not strict and QUOTED_LIST.fullmatch(label):
        return Label([], re.findall("'([^']*)'", label), generated=True)
    special = re.match(r"special(?:: |$)" if strict else r"(?i)special(?: values?| codes?)?(?::\s*|$)", label)
    label = label[special.end() :] if special else label
    grouped = not strict and "%,%" in label
    parts = label.split("%,%") if grouped else re.findall(r' *"(?:[^"\\]|\\.)*" *(?=\||$)|[^|]+', label)
    if not (strict or grouped):
        parts = [
            piece for part in parts for piece in ([part] if '"' in part else JOINED_KEYWORD.split(part.strip(" ")))
        ]
    words: list[str] = []
    texts, missing, unseen = [], False, False
    for part in filter(None, (part.strip(" ") for part in parts)):
        if part.lower() in MISSING[: 1 if strict else None]:
            missing = True
        elif part.lower() in UNSEEN[: 1 if strict else None]:
            unseen = True
        elif not grouped and re.fullmatch(r'"(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"', part):
            texts.append(json.loads(part, strict=False))
        elif not strict and re.fullmatch(rf"{PLAIN}(, {PLAIN})+", part):
            words += part.split(", ")
        else:
            words.append(part)
    return Label(words, texts, missing, unseen, special=bool(special), generated=grouped)


def with_decimal_points(text: str) -> str:
    """Rewrite 1.234,5 as 1234.5. The single comma of [25,35) stays, since it separates the two ends."""
    text = re.sub(rf"(?<![\d.]){DOTTED}(?![\d.])", lambda match: match[0].replace(".", ""), text)
    return text if BRACKETS.fullmatch(text) else re.sub(r"(?<=\d),(?=\d)", ".", text)


def read_number(word: str) -> Decimal | None:
    word = word.translate(SIGNS).strip().lower()
    if not re.fullmatch(NUMBER, word):
        return None
    number = Decimal(word.replace(",", ""))
    return number if abs(float(number)) <= 1e300 else Decimal(math.copysign(math.inf, number))


def read_span(word: str, variable: str) -> Span | None:
    text = " ".join(word.translate(SIGNS).lower().split())
    if match := BRACKETS.fullmatch(text):
        opening, low, high, closing = match.groups()
        return _span(low, high, opening == "[", closing == "]")
    text = re.sub(rf"(?<![\w.]){re.escape(variable.lower())}(?= ?[<>]|$)", "x", text) if variable[0].isalpha() else text
    for pattern, replacement in REWRITES.items():
        text = re.sub(pattern, replacement, text)
    match = COMPARISONS.fullmatch(" ".join(text.split()))
    if not match or not any(match.groups()):
        return None
    above, low, below, high = match.groups()
    return _span(low or "-inf", high or "inf", above == ">=", below == "<=")


def _span(low: str, high: str, holds_low: bool, holds_high: bool) -> Span | None:
    start, end = read_number(low), read_number(high)
    if start is None or end is None:
        return None
    return Span(start, end, holds_low and start.is_finite(), holds_high and end.is_finite())


def _array(label: str) -> Label | None:
    """The printed form of a list, or of a NumPy or pandas array."""
    match = ARRAY.fullmatch(label)
    if not match or BRACKETS.fullmatch(" ".join(label.lower().split())):
        return None
    items = re.findall(rf"{QUOTED}|[^\s,]+", re.sub(rf"np\.\w+\(({QUOTED}|[^()]*)\)", r"\1", match[1]))
    if "..." in items:
        raise ValueError("the list was cut short when it was printed. Write every value, with | between them")
    words, texts, missing = [], [], False
    for item in items:
        if re.fullmatch(QUOTED, item):
            try:
                texts.append(ast.literal_eval(item))
            except SyntaxError:
                return None
        elif item.lower() in ("nan", "none", "<na>"):
            missing = True
        elif re.fullmatch(rf"{PLAIN}|true|false", item.lower()):
            words.append(item)
        else:
            return None
    return Label(words, texts, missing, generated=True) if items else None
