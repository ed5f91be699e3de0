"""How one cell spells a date or a time of day."""

import re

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
_CLOCK = re.compile(
    r"(?i)(?P<hour>[0-2]?\d)(?::?(?P<minute>[0-5]\d)(?::?(?P<seconds>\d\d(?:[.,]\d+)?))?)? ?"
    r"(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>Z|UTC|[A-Z]{1,3}T)? ?"
    r"(?P<offset>[-+](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?"
)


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
    return match.groupdict("") if (match := _CLOCK.fullmatch(text)) else None if text else {}
