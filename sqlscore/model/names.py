"""What a column's name suggests, for the cases that its values cannot decide. Patterns match a name's `words`."""

import re
from collections.abc import Iterable

_PARTY = r"(cust(omer)?|client|borrower|applicant|person|member|user|party|obligor|acc(oun)?t|loan|contract|card)"
_NUMBER = r"(id|key|no|nr|num|number|ref)"

KEY = re.compile(rf"(^| )(id|key|uuid|guid)$|^id |^({_PARTY}|app(lication)?) ?{_NUMBER}$")
MAYBE_KEY = re.compile(rf"\b({_NUMBER}|idx|index|row|rownum|seq|serial)\b|^(column|unnamed)$")  # if it is unique
PARTY_KEY = re.compile(rf"^(sk )?(id|(?!loan$){_PARTY} ?{_NUMBER}?|id {_PARTY})$|\b{_PARTY} {_NUMBER}$")
PERSONAL = re.compile(r"\b(e ?mail|phone|mobile|(sur|first|last)?name|address|ssn|iban|passport)\b")
CODE = re.compile(
    rf"\b(naics|nace|mcc)\b|\b(zip(code)?|post(al)? ?code|sic|code|cd|type|id|key|(branch|dealer|region)( {_NUMBER})?)$"
)
DATE = re.compile(r"^(date|dt|year of) |(?<!\bto )\b(date|dt|dob|datetime|timestamp)$")
# An amount, a count or a length of time, whatever else the name says: `mobile_spend`, `months_at_branch`.
QUANTITY = re.compile(
    r"\b(since|until|days|months|years|diff|count|cnt|population|to date)\b|\b(per|by|at) (?!utc|ts|unix|epoch|ms)"
    r"|(\b(amount|amt|income|inc|salary|wages?|balance|bal|limit|price|value|debt|payment|rent|revenue|turnover|spend"
    r"|bill|assets|cost|savings|exposure|principal|mileage|score|paid)\b|(?<!of )\bloan$)"
    rf"(?!.*\b({_NUMBER}|code|cd|type|date|dt|at|on|ts|timestamp|datetime)$)"
)
PROTECTED = {
    "sex": re.compile(r"\b(sex[eo]?|\w*gender|(is)?(fe)?male|pregnan\w*)\b"),
    "race": re.compile(rf"\b({_PARTY}?race|racial|ethnic\w*|caste)\b"),
    "religion": re.compile(r"\b(religio\w*|(?<!good )faith|creed)\b"),
    "marital status": re.compile(r"\b(marital\w*|marriage|married|divorced|widowed|(family|civil) status)\b"),
    "nationality": re.compile(
        r"\b(na[tc]ionality|national origin|(?<!senior )citizen\w*|foreigner|foreign (worker|national|born)|immigra\w*"
        r"|country of (birth|origin)|(birth|native) country)\b"
    ),
    "disability": re.compile(rf"^((is|{_PARTY}) )?disabled\b|\b(disabilit|handicap)"),
}
SENSITIVE = {
    "age": re.compile(
        r"\b((?<!state of )(?<!city of )birth\w*|dob|senior"
        r"|(?<!file )(?<!account )(?<!loan )(?<!vehicle )age(?! (of )?(oldest|newest|account|file|loan|vehicle)))\b"
    ),
    "geography": re.compile(
        r"\b(zip(code)?|post ?code|postal|state|city|town|county|region|district|province|country)\b"
    ),
    "a spouse's details": re.compile(r"\b(spouse|mate)\b"),
}
# Categories that reveal an attribute, whatever the column's name. A column needs two of them, and few others.
PROTECTED_VALUES = {
    "sex": re.compile(r"m|f|male|female|man|woman|mrs?\.?|ms\.?|miss|(fe)?male ?[:,-].*"),
    "race": re.compile(r"caucasian|asian|hispanic.*|latin[oa]|.*african american|black|white|native american"),
    "religion": re.compile(r"christian|catholic|protestant|muslim|islam|jewish|hindu|buddhist|sikh|atheist"),
    "marital status": re.compile(r"(un|never )?married|single( / not married)?|divorced|widow(ed|er)?|separated"),
}
COLOURS = {"black", "white"}
UNSTATED = {"u", "x", "xna", "n", "unknown", "other", "not stated"}


def words(name: str) -> str:
    """`ApprovalDate2` and `approval_date` as `approval date`."""
    return re.sub(r"[\W_\d]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name).strip().lower()


def suggests(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.search(words(name)))


def attribute(name: str, patterns: dict[str, re.Pattern[str]]) -> str | None:
    """The first attribute of a person that the name suggests."""
    return next((attribute for attribute, pattern in patterns.items() if suggests(pattern, name)), None)


def protected_attribute(name: str, categories: Iterable[object]) -> str | None:
    """The attribute that the categories show, or else that the name suggests."""
    texts = {category.casefold() for category in categories if isinstance(category, str)} - UNSTATED
    for shown, pattern in PROTECTED_VALUES.items():
        matches = set(filter(pattern.fullmatch, texts))
        # M and F among other letters could equally mean monthly and fortnightly.
        needed = len(texts) if matches <= {"m", "f"} else len(texts) / 2
        if len(matches) >= max(2, needed) and not matches <= COLOURS:
            return shown
    return attribute(name, PROTECTED)
