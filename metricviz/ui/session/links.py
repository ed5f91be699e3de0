"""The app's addresses: each page's path, and a view to and from the query."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from metricviz.core.closed_form import PROJECTIONS
from metricviz.core.spectrum import SOLVERS
from metricviz.estimators.penalized import SCATTERS
from metricviz.examples.catalogue import EXAMPLES, SYNTHETIC
from metricviz.reading.limits import MAX_FEATURES, MAX_ROWS, MIN_ROWS
from metricviz.study.distances import DISTANCES
from metricviz.study.folds import RANGES as SCORING_RANGES
from metricviz.table.roles import Changes, Role
from metricviz.table.target import TASKS
from metricviz.views.view import UPLOAD, ByColumn, View

VERSION = "1"
UNNAMED_TABLE = "breast-cancer"  # what a link with settings but no table has always meant
_KEYS = {"center": "centre", "solver": "route"}  # where a link spells a field otherwise
_FIELDS = {key: name for name, key in _KEYS.items()}
# These tell of an upload's columns, so they stay out of the address and the browser's history.
PRIVATE_FIELDS = ("roles", "task", "row_order", "missing", "insist", "same", "before")

# The bounds of the numeric settings, for links and controls alike.
RANGES: dict[str, tuple[Any, Any]] = {
    "rows": (MIN_ROWS, 20_000),
    "features": (1, 200),
    "responses": (1, 100),
    "noise": (0.0, 3.0),
    "correlation": (0.0, 0.99),
    "draw": (0, 2**31 - 1),
    "pairs": (1, 200_000),
    "penalty": (0.0, 1e300),
    "components": (1, MAX_FEATURES),
    **SCORING_RANGES,
    "row": (1, MAX_ROWS),
    "other": (1, MAX_ROWS),
    "lesson": (1, 10),
    "step": (0, 20),
    "rate": (0.001, 0.5),
}


_flag = {"0": False, "1": True}.__getitem__

TITLES = {
    "data": "Data",
    "closed-form": "Closed form",
    "shrinkage": "Shrinkage",
    "compare": "Compare",
    "neighbours": "Neighbours",
    "unusual": "Unusual rows",
    "lessons": "Lessons",
}


@dataclass(frozen=True)
class ReadLink:
    view: View
    ignored: tuple[str, ...]  # keys that had a bad value


def to_query(view: View) -> dict[str, str]:
    """The settings that differ from the defaults."""
    query = {"v": VERSION, "data": view.data}
    for field in fields(View):
        value = getattr(view, field.name)
        if value != field.default and not (view.is_upload and field.name in PRIVATE_FIELDS):
            query[_KEYS.get(field.name, field.name)] = _SPELLERS.get(field.name, _spell)(value)
    return query


def from_query(query: Mapping[str, str]) -> ReadLink:
    values, ignored = {}, []
    if query.get("v", VERSION) != VERSION:
        return ReadLink(View(), tuple(query))
    for key in filter(_PARSERS.__contains__, query):  # mail programs add keys of their own
        try:
            values[_FIELDS.get(key, key)] = _PARSERS[key](query[key])
        except (KeyError, ValueError):
            ignored.append(key)
    if "data" in ignored:
        values.pop("roles", None)  # they number the columns of some other table
    elif values or "v" in query:
        values.setdefault("data", UNNAMED_TABLE)
    return ReadLink(replace(View(), **values), tuple(ignored))


def number_parser(name: str) -> Callable[[str], Any]:
    low, high = RANGES[name]

    def parse(text: str) -> Any:
        value = type(low)(text)
        if not low <= value <= high:
            raise ValueError(text)
        return value

    return parse


def _spell(value: Any) -> str:
    return str(int(value) if isinstance(value, bool) else value)


def _spell_roles(roles: Changes) -> str:
    return "_".join(f"{position + 1}-{role}" for position, role in roles)


def _spell_by_column(numbers: ByColumn) -> str:
    return ",".join(f"{quote(column, safe=' ')}:{number}" for column, number in numbers)


def _by_column(text: str) -> ByColumn:
    parts = [part.split(":") for part in text.split(",")]
    numbers = tuple((unquote(column), float(number)) for column, number in parts)
    if not all(math.isfinite(number) for _, number in numbers):
        raise ValueError(text)
    return numbers


def _codes(text: str) -> tuple[tuple[str, float | None], ...]:
    parts = ((part, part.removesuffix(":None")) for part in text.split(","))
    return tuple(
        _by_column(part)[0] if part == name else (unquote(name), None) for part, name in parts
    )


def _shares(text: str) -> ByColumn:
    insisted = _by_column(text)
    shares = dict(insisted).values()
    if len(shares) < len(insisted) or min(shares) < 0 or math.fsum(shares) >= 1:
        raise ValueError(text)
    return insisted


def _one_of(choices: Collection[str]) -> Callable[[str], str]:
    return {choice: choice for choice in choices}.__getitem__


def _roles(text: str) -> Changes:
    parts = [part.split("-") for part in text.split("_")]
    return tuple((int(number) - 1, Role(role)) for number, role in parts)


def _matching(pattern: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(text)
        return text

    return parse


_PARSERS: dict[str, Callable[[str], Any]] = {
    **{name: number_parser(name) for name in RANGES},
    **dict.fromkeys(["standardise", "centre", "rivals", "row_order"], _flag),
    **dict.fromkeys(["distance", "left", "right"], _one_of(DISTANCES)),
    "data": _matching("|".join([*EXAMPLES, SYNTHETIC, UPLOAD + "(-[0-9a-f]{8})?"])),
    "roles": _roles,
    "task": _one_of(TASKS),
    "projection": _one_of(PROJECTIONS),
    "route": _one_of(SOLVERS),
    "scatter": _one_of(SCATTERS),
    "panel": _matching("[a-z-]{1,30}"),
    "missing": _codes,
    "insist": _shares,
    "same": lambda text: tuple(map(unquote, text.split(","))),
    "before": str,
}
_SPELLERS: dict[str, Callable[[Any], str]] = {
    "roles": _spell_roles,
    "missing": _spell_by_column,
    "insist": _spell_by_column,
    "same": lambda columns: ",".join(quote(column, safe=" ") for column in columns),
}


def script_of(page: str) -> Path:
    return Path(__file__).parents[1] / "screens" / f"{page.replace('-', '_')}.py"
