"""How one cell spells a number, a date or a missing value."""

import math
import re
from enum import Enum, auto
from typing import NamedTuple

MISSING_MARKERS = frozenset(
    {"?", "??", ".", "..", "...", "…", "-", "--", "---", "–", "—", "−", "\\n"}
    | {"na", "n/a", "n.a.", "n.a", "#n/a", "#na", "<na>", "nan", "-nan", "nat"}
    | {"null", "(null)", "none", "nil", "missing"}
)

_SIGN = r"%|‰|(?:US|R|A|C|CA|AU|NZ|HK)?\$|[€£¥₹₩₽₺₪¢]|USD|EUR|GBP|CHF|JPY|CAD|AUD|kr\.?|zł|Kč"
# A unit of one letter needs its space: "4g" and "2s" are more often labels.
_UNIT = (
    r"[kcmµμn]m[²³23]?|m[²³]|[kmµμn]g|[mdµ][lL]|ms|min|sec|°[CF]?|lbs?|oz|ft|km/h|m/s|mph"
    r"|k?Hz|[khM]?Pa|kWh?|mV|ppm|mmHg|kcal|years?|yrs?|days?|hours?|(?<= )(?:[mgslLhKVW]|in)"
)
_NUMBER = re.compile(
    rf"(?P<minus>[-+]?) ?(?P<before>{_SIGN})? ?(?P<late_minus>-?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?)(?P<exponent>[eE][-+]?[0-9]+)?"
    rf" ?(?P<after>{_SIGN}|{_UNIT})?"
)
_ACCOUNTING_ZERO = re.compile(r"([$€£¥]) *-")
_INFINITY = re.compile(r"[-+]?(?:inf|infinity|∞)", re.IGNORECASE)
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

_MONTH = (
    r"(?:jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|märz?|apr(?:il)?|ma[yi]|jun[ei]?|jul[yi]?"
    r"|aug(?:ust)?|sep(?:t|tember)?|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?)\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_CALENDAR_DAY = "|".join(
    [
        r"[12]\d{3}[-/.][01]?\d[-/.][0-3]?\d",
        r"[0-3]?\d(?:[-/]|\. ?)[0-3]?\d(?:[-/]|\. ?)[12]\d{3}",
        r"[0-3]?\d/[0-3]?\d/\d\d|[0-3]\d[-.][0-3]\d[-.]\d\d",
        r"(?:19|20)\d\d[-/](?:0[1-9]|1[0-2])|(?:0[1-9]|1[0-2])[-/](?:19|20)\d\d",
        rf"{_DAY}[-/ ]?{_MONTH}[-/, ]*(?:\d\d){{1,2}}",
        rf"{_MONTH}[-/ ]{_DAY}[-/, ]+(?:\d\d){{1,2}}",
        rf"{_MONTH}[- ](?:\d\d){{1,2}}|\d{{1,2}}-{_MONTH}",
        r"\d{4}年\d{1,2}月\d{1,2}日",
    ]
)
_CLOCK = r"[0-2]?\d:[0-5]\d(?::[0-5]\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\.?)?"
_ZONE = r" ?(?:Z|UTC|GMT|[A-Z]{1,3}T)? ?(?:[-+]\d\d(?::?\d\d)?)?"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_DATE = re.compile(
    rf"(?:{_WEEKDAY})?(?:{_CALENDAR_DAY})(?:[T, ]+{_CLOCK}{_ZONE})?|{_CLOCK}{_ZONE}"
    rf"|\d{{8}}T\d{{6}}{_ZONE}",
    re.IGNORECASE,
)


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


def kind_of(cell: str) -> Kind:
    if is_missing(cell):
        return Kind.MISSING
    if parse_number(cell):
        return Kind.NUMBER
    return Kind.DATE if is_date(cell) else Kind.TEXT


def is_missing(cell: str) -> bool:
    return not cell or cell.lower() in MISSING_MARKERS


def is_date(cell: str) -> bool:
    return _DATE.fullmatch(cell) is not None


def parse_number(cell: str) -> Number | None:
    if not cell.isascii():
        cell = cell.translate(_TYPOGRAPHY)
    if cell.startswith("(") and cell.endswith(")"):  # accountants' negative
        cell = "-" + cell[1:-1]
    elif cell.endswith("-"):
        if zero := _ACCOUNTING_ZERO.fullmatch(cell):
            return Number(0.0, 0.0, zero[1])
        if "." in cell or "," in cell:  # ledgers write 12.50-, while 3- is more often a grade
            cell = "-" + cell[:-1]
    match = _NUMBER.fullmatch(cell)
    if match is None:
        if not _INFINITY.fullmatch(cell):
            return None
        infinity = -math.inf if cell.startswith("-") else math.inf
        return Number(infinity, infinity)
    minus, before, late_minus, digits, exponent, after = match.groups("")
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
    if exponent and "," in digits and "." not in digits:  # a mantissa has no thousands
        with_point = math.nan
    elif "." in digits and exponent:
        with_comma = math.nan
    elif before in ("$", "£") and with_point != with_comma and not math.isnan(with_point):
        with_comma = math.nan  # "$1,234" is written only where the mark is a point
    return Number(with_point, with_comma, before or after)
