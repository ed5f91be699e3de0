"""Column names: a unique one for each column that holds something, and their match in new rows."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metricviz.core.arrays import Indexes
from metricviz.errors import InputError
from metricviz.finding import Finding
from metricviz.labels import name_key
from metricviz.reading.grid import Column, is_empty, sample
from metricviz.reading.notes import note
from metricviz.reading.spelling import Kind, kind_of
from metricviz.wording import joined, listed, quoted

INDEX_NAME = "(index)"
_PANDAS_INDEX = re.compile(r"Unnamed: 0|__index_level_\d+__")


def name_columns(
    header: Sequence[str] | None, columns: Sequence[Column]
) -> tuple[dict[int, str], list[Finding]]:
    """Return the names of the columns to keep, by position."""
    are_empty = list(map(_holds_nothing, columns))
    given = [" ".join(normalize("NFC", name).split()) for name in header or []]
    given = (given + [""] * len(columns))[: len(columns)]
    # Nameless empty columns on either side are the table's margins, not columns.
    used = [i for i, name in enumerate(given) if name or not are_empty[i]] or [0]

    wanted = {i: given[i] or f"column {i - used[0] + 1}" for i in range(used[0], used[-1] + 1)}
    for i in wanted:
        is_corner = header is not None and i == used[0] and not given[i]
        if _PANDAS_INDEX.fullmatch(given[i]) or (is_corner and _could_be_index(columns[i])):
            wanted[i] = INDEX_NAME
    # A name that the file gives comes before one that was made up.
    kept = sorted((i for i in wanted if not are_empty[i]), key=lambda i: wanted[i] != given[i])
    names = dict(sorted(zip(kept, column_names(wanted[i] for i in kept), strict=True)))

    empty, renamed = [wanted[i] for i in wanted if are_empty[i]], {}
    for i, name in names.items():
        if header is not None and name != given[i] and wanted[i] != INDEX_NAME:
            old = f"a repeated {quoted(given[i])}" if given[i] else "a nameless column"
            renamed[name] = f"{old} is now {quoted(name)}"
    findings = [note("empty", empty, what=listed(empty))] if empty else []
    if renamed:
        findings.append(note("renamed", renamed, what=joined(list(renamed.values()))))
    return names, findings


def _holds_nothing(column: Column) -> bool:
    return is_empty(column) if isinstance(column, pa.ChunkedArray) else pd.isna(column).all()


def _could_be_index(column: Column) -> bool:
    """Row numbers or names: not fractions, and not a few labels over and over."""
    return (
        isinstance(column, pa.ChunkedArray)
        and all(cell.isdigit() or kind_of(cell) is not Kind.NUMBER for cell in sample(column, 20))
        and 2 * pc.count_distinct(column).as_py() > len(column)
    )


def column_names(labels: Iterable[Hashable]) -> list[str]:
    """Unique text for any column labels. A repeat is numbered: size, size (2)."""
    texts = [" ".join(map(str, own)) if isinstance(own, tuple) else str(own) for own in labels]
    stems = [text.strip().encode(errors="replace").decode() for text in texts]
    if len(taken := {*stems}) == len(stems):
        return stems
    names, copies = [], Counter[str]()
    for stem in stems:
        copies[stem] += 1
        while copies[stem] > 1 and f"{stem} ({copies[stem]})" in taken:
            copies[stem] += 1
        names.append(f"{stem} ({copies[stem]})" if copies[stem] > 1 else stem)
    return names


def require_columns(missing: Sequence[str], where: str, hint: str = "") -> None:
    if missing:
        lack, them = ("is no column", "it") if len(missing) == 1 else ("are no columns", "them")
        raise InputError(
            f"There {lack} {listed(missing)} in {where}, and the first table uses {them} among its "
            f"features. Add {them}, with empty cells where the value is unknown, or set {them} "
            f"aside in the first table.{hint}"
        )


def positions_of(present: Sequence[str], wanted: Sequence[str]) -> Indexes:
    """By name, or else by a name that differs only in case or spacing. −1 where there is none."""
    positions = pd.Index(present).get_indexer(wanted)
    if (positions < 0).any():
        taken = set(positions)
        loose = {name_key(name): i for i, name in enumerate(present) if i not in taken}
        for absent in np.flatnonzero(positions < 0).tolist():
            positions[absent] = loose.pop(name_key(wanted[absent]), -1)
    return positions
