"""Finding the column that a user means."""

import difflib
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metricviz.errors import InputError
from metricviz.labels import name_key
from metricviz.table.source import Source
from metricviz.wording import listed, quoted


def find_column(source: Source, label: Hashable) -> str:
    """By its name. In a file, a number from 1 will do where no column has that name."""
    for name, original in source.given.columns.items() if source.given else ():
        if original == label:
            return name
    given, names = str(label).strip(), list(source.frame.columns)
    numbered = source.given is None
    if given in names:
        return given
    if name_key(given) in map(name_key, source.empty_columns):
        unsaved = (found.message for found in source.findings if found.code == "unsaved_formulas")
        remedy = next(unsaved, "Fill it in, or choose another column.")
        raise InputError(f"The column {quoted(given)} is empty. {remedy}")
    if numbered and given.isdecimal() and 1 <= int(given) <= len(names):
        return names[int(given) - 1]
    alike = [name for name in names if name_key(name) == name_key(given)]
    if len(alike) == 1:
        return alike[0]
    if names and source.frame[names[0]].eq(given).sum() == 1:
        raise InputError(
            f"{quoted(given)} is a row, not a column, so the table needs turning. Transpose it, "
            "so that each measurement is a column and each case a row."
        )
    close = difflib.get_close_matches(given, names, n=1)
    hint = f"Did you mean {quoted(close[0])}?" if close else f"The columns are {listed(names)}."
    remedy = f" Give a name, or a number from 1 to {len(names):,}." if numbered else ""
    raise InputError(f"There is no column {quoted(given)}. {hint}{remedy}{source.sheet_hint}")


def require_columns(missing: Sequence[str], where: str, hint: str = "") -> None:
    if missing:
        lack, them = ("is no column", "it") if len(missing) == 1 else ("are no columns", "them")
        raise InputError(
            f"There {lack} {listed(missing)} in {where}, and the first table uses {them} among its "
            f"features. Add {them}, with empty cells where the value is unknown, or set {them} "
            f"aside in the first table.{hint}"
        )


def positions_of(present: Sequence[str], wanted: Sequence[str]) -> NDArray[np.intp]:
    """By name, or else by a name that differs only in case or spacing. −1 where there is none."""
    positions = pd.Index(present).get_indexer(wanted)
    if (positions < 0).any():
        taken = set(positions)
        loose = {name_key(name): i for i, name in enumerate(present) if i not in taken}
        for absent in np.flatnonzero(positions < 0).tolist():
            positions[absent] = loose.pop(name_key(wanted[absent]), -1)
    return positions
