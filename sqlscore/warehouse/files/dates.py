"""The spellings of dates, times and zones."""

_NAME = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*"
_YEAR = r"(?:\d\d|\d{4})"
TIME = r"[ T:]\d\d?:\d\d.*$"
ZONE = r"([T:]\d+(?:\.\d+)?(?: ?[AP]M)?) ?(?:[-+]\d\d(?::?\d\d)?|[A-Za-z][\w/]*)"  # the group is the end of the time
DATE = (
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d{{4}}[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]{_YEAR}|\d\d?[-/]\d{{4}}"
    rf"|(?:\d\d?[-/. ]*)?{_NAME}[-/. ]*(?:\d\d?[-/, ]+)?{_YEAR}|\d{{4}}[-/ ]{_NAME}(?:[-/ ]\d\d?)?)(?:{TIME})?"
)


def _formats(*forms: str) -> list[str]:
    """Each form with short and long years and month names. %y comes first, since %Y would read 18 as 18 AD."""
    spelled = (
        form.replace("%Y", year).replace("%b", name) for year in ("%y", "%Y") for form in forms for name in ("%b", "%B")
    )
    return list(dict.fromkeys(spelled))


# These apply once the time is cut off and every run of separators is a hyphen.
_UNAMBIGUOUS = [
    *_formats("%d-%b-%Y", "%d%b%Y", "%b-%d-%Y", "%b-%Y", "%b%Y"),
    "%Y-%m-%d",
    "%Y-%m",
    "%m-%Y",
    "%Y-%b-%d",
    "%Y-%b",
]
# The formats for each order of a date that is all digits.
ORDERS = {
    "dmy": _formats("%d-%m-%Y") + _UNAMBIGUOUS,
    "mdy": _formats("%m-%d-%Y") + _UNAMBIGUOUS,
    "ymd": ["%y-%m-%d", *_UNAMBIGUOUS],
}
NOT_YEAR_FIRST = r"^\d-\d+-"  # %y would take the 5 of 5/1/18 for 2005
