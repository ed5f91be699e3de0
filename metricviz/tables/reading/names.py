"""Give every column a name of its own, and leave out those that hold nothing."""

import re
import unicodedata
from collections.abc import Sequence

import pyarrow.compute as pc

from metricviz.tables.finding import Finding
from metricviz.tables.reading.grid import Cells
from metricviz.tables.reading.spelling import Kind, kind_of
from metricviz.wording import joined, listed, quoted

INDEX_NAME = "(index)"
_PANDAS_INDEX = re.compile(r"Unnamed: 0|__index_level_\d+__")


def name_columns(
    header: Sequence[str] | None, is_empty: Sequence[bool], *, starts_with_index: bool = False
) -> tuple[dict[int, str], list[Finding]]:
    """Return the names of the columns to keep, by position."""
    given = [" ".join(unicodedata.normalize("NFC", name).split()) for name in header or []]
    given += [""] * (len(is_empty) - len(given))
    used = [i for i, name in enumerate(given) if name or not is_empty[i]]
    # Nameless empty columns on either side are the table's margins, not columns.
    inside = range(used[0], used[-1] + 1) if used else range(0)

    names: dict[int, str] = {}
    empty, renamed = [], {}
    taken, reserved = set(), set(given)
    for i in inside:
        is_index = _PANDAS_INDEX.fullmatch(given[i]) or (
            starts_with_index and i == inside[0] and not given[i]
        )
        wanted = INDEX_NAME if is_index else given[i] or f"column {i - inside[0] + 1}"
        if is_empty[i]:
            empty.append(wanted)
            continue
        name, copy = wanted, 1
        while name in taken or (name != given[i] and name in reserved):
            copy += 1
            name = f"{wanted} ({copy})"
        taken.add(name)
        names[i] = name
        if header is not None and name != given[i] and not is_index:
            renamed[name] = given[i]
    return names, _findings(empty, renamed)


def could_be_index(column: Cells) -> bool:
    """Row numbers or names: not fractions, and not a few labels over and over."""
    if any(kind_of(cell) is Kind.NUMBER and not cell.isdigit() for cell in column.sample(20)):
        return False
    return 2 * pc.count_distinct(column.text).as_py() > len(column.text)


def _findings(empty: list[str], renamed: dict[str, str]) -> list[Finding]:
    findings = []
    if empty:
        message = f"Left out for holding no values: {listed(empty)}. Fill them in to use them."
        findings.append(Finding("empty", tuple(empty), message))
    if renamed:
        changes = [
            f"{'a repeated ' + quoted(old) if old else 'a nameless column'} is now {quoted(new)}"
            for new, old in renamed.items()
        ]
        message = (
            f"Every column needs a name of its own, so {joined(changes)}. "
            "Edit the header to choose other names."
        )
        findings.append(Finding("renamed", tuple(renamed), message))
    return findings
