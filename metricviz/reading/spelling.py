"""How one cell spells a number, a date or a missing value."""

import math
import re
from enum import Enum, auto
from typing import NamedTuple

MISSING_MARKERS = frozenset(
    {"", "?", "??", ".", "..", "...", "…", "-", "--", "---", "–", "—", "−", "\\n"}
    | {"na", "n/a", "n.a.", "n.a", "#n/a", "#na", "<na>", "nan", "-nan", "nat"}
    | {"null", "(null)", "none", "nil", "missing", ":"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
BOUNDS = frozenset({"<", ">", "<=", ">=", "≤", "≥"})

_SIGN = r"%|‰|(?:US|R|A|C|CA|AU|NZ|HK)?\$|[€£¥₹₩₽₺₪¢]|USD|EUR|GBP|CHF|JPY|CAD|AUD|kr\.?|zł|Kč"
# A unit of one letter, or a flag as in "44.4 p", needs its space: "4g" is more often a label.
_UNIT = (
    r"[kcmµμn]m[²³23]?|m[²³]|[kmµμn]g|[mdµ][lL]|ms|min|sec|°[CF]?|lbs?|oz|ft|km/h|m/s|mph"
    r"|k?Hz|[khM]?Pa|kWh?|mV|ppm|mmHg|kcal|years?|yrs?|days?|hours?|(?<= )(?:[LKVW]|[a-z]{1,2})"
)
_NUMBER = re.compile(
    rf"(?P<bound>[<>]=?|[≤≥])? ?(?P<minus>[-+]?) ?(?P<before>{_SIGN})? ?(?P<late_minus>-?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?)(?P<exponent>[eE][-+]?[0-9]+)?"
    rf" ?(?P<after>{_SIGN}|{_UNIT})?"
)
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_ACCOUNTING_ZERO = re.compile(r"([$€£¥]) *-")
_INFINITIES = {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")}
_TYPOGRAPHY = str.maketrans(
    "−–‐‑’\u00a0\u202f\u2009０１２３４５６７８９．，－％", "----'   0123456789.,-%"
)
_DIGITS = {
    ".": re.compile(
        r"(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?"  # 12,34,567 too
    ),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?"),
}
_TO_PYTHON = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}

# Only the look of a date or time. Whether it is one, and which, is left to pandas.
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = (
    r"[12]\d{3}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?[12]\d{3}|\d\d?/\d\d?/\d\d"
    r"|\d\d[-.]\d\d[-.]\d\d|(?:19|20)\d\d[-/][01]\d|[01]\d[-/](?:19|20)\d\d|\d{8}(?=T)"
    rf"|(?:\d\d?\w{{0,2}}[-/. ]*)?{MONTH}(?:[-/, ]*\d+(?:st|nd|rd|th)?){{1,2}}|\d\d?-{MONTH}"
    r"|[12]\d{3}\W?(?:Q[1-4]|M(?:0?[1-9]|1[0-2])|W[0-5]?\d(?:-[1-7])?)|Q[1-4]\W?[12]\d{3}"
)
_CLOCK = r"[0-2]?\d:[0-5]\d(?:[:.,]\d+)* ?(?:[ap]\.?m\.?)? ?(?:Z|UTC|[A-Z]{1,3}T)? ?(?:[-+][\d:]+)?"
WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_DATE = re.compile(rf"(?:{WEEKDAY})?(?:{_DAY})(?:[T, ]+{_CLOCK}|T\d{{6}}Z?)?|{_CLOCK}", re.I)


class Kind(Enum):
    MISSING = auto()
    NUMBER = auto()
    DATE = auto()
    TEXT = auto()


class Number(NamedTuple):
    """A cell's value under each decimal mark, NaN where that mark makes no sense of it."""

    with_point: float
    with_comma: float
    sign: str = ""


NO_NUMBER = Number(math.nan, math.nan)


def kind_of(cell: str) -> Kind:
    if _PLAIN_NUMBER.fullmatch(cell):  # by far the commonest, and much quicker to tell
        return Kind.NUMBER
    if cell.lower() in MISSING_MARKERS:
        return Kind.MISSING
    if parse_number(cell):
        return Kind.NUMBER
    return Kind.DATE if _DATE.fullmatch(cell) else Kind.TEXT


def value_of(cell: str) -> float:
    """The cell's likelier value, where the decimal mark is not known yet."""
    point, comma, _ = parse_number(cell) or NO_NUMBER
    return point if math.isnan(comma) or ("." in cell and not math.isnan(point)) else comma


def parse_number(cell: str) -> Number | None:
    if not cell.isascii():
        cell = cell.translate(_TYPOGRAPHY)
    if cell.startswith("(") and cell.endswith(")"):  # accountants' negative
        cell = "-" + cell[1:-1]
    elif cell.endswith("-") and ("." in cell or "," in cell):  # 12.50-, but 3- is a grade
        cell = "-" + cell[:-1]
    elif zero := _ACCOUNTING_ZERO.fullmatch(cell):
        return Number(0.0, 0.0, zero[1])
    if cell.lower() in _INFINITIES:
        return Number(infinity := float(cell.replace("∞", "inf")), infinity)
    if not (match := _NUMBER.fullmatch(cell)):
        return None
    bound, minus, before, late_minus, digits, exponent, after = match.groups("")
    if (minus and late_minus) or (before and after):
        return None
    with_point, with_comma = (
        float(minus + late_minus + digits.translate(_TO_PYTHON[mark]) + exponent)
        if _DIGITS[mark].fullmatch(digits)
        else math.nan
        for mark in ".,"
    )
    if math.isnan(with_point) and math.isnan(with_comma):
        return None
    # A mantissa has no thousands, and "$1,234" is written only where the mark is a point.
    if with_point < with_comma or with_point > with_comma:
        if exponent and "," in digits:
            with_point = math.nan
        elif exponent or before in ("$", "£"):
            with_comma = math.nan
    return Number(with_point, with_comma, bound or before or after)
