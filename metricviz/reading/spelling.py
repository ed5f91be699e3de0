"""How one cell spells a number, a date or a missing value, whatever its column holds."""

import math
import re
from enum import Enum, auto
from typing import NamedTuple

from metricviz.reading.units import CURRENCY, total

MISSING_MARKERS = frozenset(
    {"", "?", "??", ".", "..", "...", "…", "-", "--", "---", "–", "—", "−", "\\n"}
    | {"na", "n/a", "n.a.", "n.a", "#n/a", "#na", "<na>", "nan", "-nan", "nat"}
    | {"null", "(null)", "none", "nil", "missing", ":"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)

# These make a cell a number by itself. Any other suffix needs a column that shares it, and a unit
# of one letter needs its space: "4g" is more often a label.
_USUAL_SUFFIX = re.compile(
    rf" ?(?:|%|‰|{CURRENCY}|[kcmµμn]m[²³23]?|m[²³]|[kmµμn]g|[mdµ][lL]|ms|min|sec|°[CF]?|lbs?|oz|ft"
    r"|km/h|m/s|mph|k?Hz|[khM]?Pa|kWh?|mV|ppm|mmHg|kcal|years?|yrs?|days?|hours?)"
    r"| (?:[LKVW]|[a-z]{1,2})"
)
_LETTER = r"""(?:[^\W\d_]|[%‰°$€£¥₹₩₽₺₪¢/'"])"""
_AMOUNT = re.compile(
    rf"(?P<minus>[-+]?) ?(?P<currency>%|{CURRENCY})? ?(?P<late_minus>-?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?)(?P<exponent>[eE][-+]?[0-9]+)?"
    r"(?P<suffix> ?(?:/ ?|out of )(?:5|10|100)"  # a rating, or else a unit
    rf"| ?{_LETTER}(?:{_LETTER}|[. ·]|(?<=/)100|(?<=[mts])\^?[23]){{0,24}})?"
)
_BOUND = re.compile(r"^(?:[<>]=?|[≤≥]) ?")
_OPEN_END = re.compile(
    r"(?i)^(?:under|over|below|above|up to|(?:less|more) than) |(?<=\w) ?\+(?= |$)"
    r"| (?:or|and) (?:more|less|fewer|over|under|above|below|older|up)(?= |$)"
)
_BAND = re.compile(r"(.*?\d[^-]*?) ?(?:-| to ) ?(.*\d.*)")
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):(?=\d\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
_PART = re.compile(r"""(\d+(?:\.\d+)?) ?([a-zA-Z]+|''|['"]|$)[., ]*(?:and )?""")
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_ACCOUNTING_ZERO = re.compile(r"([$€£¥]) *-")
_INFINITIES = {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")}
_TYPOGRAPHY = str.maketrans(
    "−–‐‑’′″”\u00a0\u202f\u2009０１２３４５６７８９．，－％", "----''\"\"   0123456789.,-%"
)
_DIGITS = {
    ".": re.compile(
        r"(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?"  # 12,34,567 too
    ),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d*)?"),
}
_TO_PYTHON = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_NAME = rf"(?P<name>{'|'.join(MONTHS)})(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)?\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>[12]\d{3}|9999|0001)"
_ANY_YEAR = r"(?P<year>\d{4}|\d\d)"
# `first` and `second` are the day and the month in an order that the cell does not show, and
# `number` is a day or a year.
_DAYS = [
    re.compile(rf"(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{pattern}")
    for pattern in (
        rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.]{_DAY}",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)[-/.] ?{_YEAR}",
        r"(?P<first>\d\d|\d(?=/))(?P<mark>[-/.])(?P<second>\d\d|\d(?=/))[-/.](?P<year>\d\d)",
        r"(?P<year>(?:19|20)\d\d)(?:[-/](?=\d\d)|\W?M)(?P<month>[01]?\d)",
        r"(?P<month>[01]\d)[-/](?P<year>(?:19|20)\d\d)",
        rf"{_DAY}[-/. ]*{_NAME}(?:[-/, ]*{_ANY_YEAR})?",
        rf"{_NAME}[-/ ]*{_DAY}[-/, ]+{_ANY_YEAR}",
        rf"{_NAME}[-/, ]*(?:{_YEAR}|(?P<number>\d\d)|{_DAY})",
        rf"{_YEAR}[-/ ]{_NAME}(?:[-/ ]{_DAY})?",
        rf"{_YEAR}\W?(?:Q(?P<quarter>[1-4])|W(?P<week>[0-5]?\d)(?:-(?P<weekday>[1-7]))?)",
        rf"Q(?P<quarter>[1-4])\W?{_YEAR}",
    )
]
_CLOCK_START = re.compile(r"(?:^|[, ]+)(?=\d\d?:)|(?<=\d)[Tt](?=\d)|(?<=^\d{4}-\d\d-\d\d) ")
_TIME_OF_DAY = re.compile(
    r"(?i)(?P<hour>[0-2]?\d)(?::?(?P<minute>[0-5]\d)(?::?(?P<seconds>\d\d(?:[.,]\d+)?))?)? ?"
    r"(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>Z|UTC|[A-Z]{1,3}T)? ?"
    r"(?P<offset>[-+](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?"
)


class Kind(Enum):
    MISSING = auto()
    NUMBER = auto()
    DATE = auto()
    TEXT = auto()


class Number(NamedTuple):
    """A cell's digits under each decimal mark, NaN where that mark makes no sense of them."""

    with_point: float
    with_comma: float
    currency: str = ""
    suffix: str = ""  # with any space before it
    form: str = ""  # "bound" for <5, "open" for 5+, "band" for 4-5, "parts" for 2h 5m, or "clock"
    low: "Number | None" = None  # where a band starts

    def under(self, marks: str) -> float:
        """With the first of these decimal marks that makes sense."""
        first = self.with_comma if marks[0] == "," else self.with_point
        return self.under(marks[1:]) if math.isnan(first) and marks[1:] else first

    @property
    def sign(self) -> str:
        return self.currency + self.suffix.strip()

    @property
    def needs(self) -> str:
        """The only decimal mark that makes sense of it: 2,5 needs a comma, and 1,234 neither."""
        return "," if math.isnan(self.with_point) else "." if math.isnan(self.with_comma) else ""

    @property
    def is_doubtful(self) -> bool:
        """As 1,234 is, which either mark can explain."""
        return self.with_point < self.with_comma or self.with_point > self.with_comma

    @property
    def is_usual(self) -> bool:
        is_single = self.form in ("", "bound") and not (self.currency and self.suffix)
        return is_single and bool(_USUAL_SUFFIX.fullmatch(self.suffix))


def kind_of(cell: str) -> Kind:
    """Of a cell alone. Columns are often named like 0-4, 65+ or 100m, so those are text."""
    if _PLAIN_NUMBER.fullmatch(cell):  # by far the commonest, and much quicker to tell
        return Kind.NUMBER
    if cell.lower() in MISSING_MARKERS:
        return Kind.MISSING
    if (number := parse_number(cell)) and number.is_usual:
        return Kind.NUMBER
    return Kind.DATE if date_fields(cell) else Kind.TEXT


def value_of(cell: str) -> float:
    """The cell's likelier value, where the decimal mark is not known yet."""
    number = parse_number(cell)
    return number.under(".," if "." in cell else ",.") if number and number.is_usual else math.nan


def parse_number(cell: str) -> Number | None:
    if not cell.isascii():
        cell = cell.translate(_TYPOGRAPHY)
    if cell.lower() in _INFINITIES:
        return Number(infinity := float(cell.replace("∞", "inf")), infinity)
    if zero := _ACCOUNTING_ZERO.fullmatch(cell):
        return Number(0.0, 0.0, zero[1])
    if cell.startswith("(") and cell.endswith(")"):  # accountants' negative
        return _amount("-" + cell[1:-1])
    if cell.endswith("-") and ("." in cell or "," in cell):  # 12.50-, but 3- is a grade
        return _amount("-" + cell[:-1])
    if (number := _amount(cell)) and " " not in number.suffix.strip():
        return number
    if len(cell) > 60:  # which spares sentences the slower patterns
        return None
    for form, pattern in ("bound", _BOUND), ("open", _OPEN_END):
        if (rest := pattern.sub("", cell, 1)) != cell:
            return (number := _single(rest)) and number._replace(form=form)
    return _single(cell) or _band(cell)


def _single(cell: str) -> Number | None:
    return _amount(cell) or _clock(cell) or _parts(cell)


def _amount(cell: str) -> Number | None:
    if not (match := _AMOUNT.fullmatch(cell)):
        return None
    minus, currency, late_minus, digits, exponent, suffix = match.groups("")
    if minus and late_minus:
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
        elif exponent or currency in ("$", "£"):
            with_comma = math.nan
    return Number(with_point, with_comma, currency, suffix)


def _clock(cell: str) -> Number | None:
    """31:07 and 1:31:07, in seconds."""
    if not (match := _CLOCK.fullmatch(cell)):
        return None
    days, hours, minutes, seconds = (float(part.replace(",", ".")) for part in match.groups("0"))
    seconds += 60 * (minutes + 60 * (hours + 24 * days))
    return Number(seconds, seconds, suffix=" s", form="clock")


def _parts(cell: str) -> Number | None:
    """2h 50m and 5'11", in the last part's unit."""
    found = None if _PART.sub("", cell) else total(_PART.findall(cell))
    return found and Number(found[0], found[0], suffix=f" {found[1]}", form="parts")


def _band(cell: str) -> Number | None:
    match = _BAND.fullmatch(cell)
    if not (match and (low := _single(match[1])) and (high := _single(match[2]))):
        return None
    # One unit serves both ends of $50-70k, but the k is only the upper end's in $500-1k.
    suffix = low.suffix or (high.suffix if low.under(".,") < high.under(".,") else "")
    currency = low.currency or high.currency
    low = low._replace(currency=currency, suffix=suffix)
    return high._replace(currency=currency, form="band", low=low)


def date_fields(cell: str) -> dict[str, str] | None:
    """The parts of what looks like a date or a time. Which one it is depends on its column."""
    day, clock = day_and_clock(cell[:80])
    of_day, of_clock = day_fields(day), clock_fields(clock)
    return None if of_day is None or of_clock is None else of_day | of_clock or None


def day_and_clock(cell: str) -> tuple[str, str]:
    day, *clock = _CLOCK_START.split(cell, 1)
    return day, "".join(clock)


def day_fields(text: str) -> dict[str, str] | None:
    if match := next(filter(None, (pattern.fullmatch(text) for pattern in _DAYS)), None):
        return {name: part for name, part in match.groupdict().items() if part}
    return None if text else {}


def clock_fields(text: str) -> dict[str, str] | None:
    return match.groupdict("") if (match := _TIME_OF_DAY.fullmatch(text)) else None if text else {}
