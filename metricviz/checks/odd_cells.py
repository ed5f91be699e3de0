"""Numbers that are no measurements: codes such as −999, cells far from all others, and slips."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from metricviz.core.arrays import Indexes
from metricviz.finding import Finding, Severity
from metricviz.table.dataset import Dataset
from metricviz.table.isolated import MIN_CELLS, far_cells
from metricviz.table.target import NumericTarget
from metricviz.wording import counted, joined, listed, numbered, quoted, rounded

MAX_STRAY_SHARE = 0.1
MAX_CLASS_CODES = 10


def code_findings(dataset: Dataset) -> Iterator[Finding]:
    given = dataset.source.missing
    if given:
        places = [
            f"{'no code' if code is None else rounded(code, 12)} counts as empty in {quoted(name)}"
            for name, code in given
        ]
        message = f"As you asked, {joined(places)}."
        yield Finding("given_missing", tuple(name for name, _ in given), message)
    if made := {name: codes for name, codes in dataset.coded.items() if codes}:
        places = [
            f"{code} in {counted(count, 'cell')} of {quoted(name)}"
            for name, codes in made.items()
            for code, count in codes.items()
        ]
        message = (
            f"Some values lie so far from all others that they count as empty cells: "
            f"{joined(places)}. If they are real, keep them (--missing COLUMN=none)."
        )
        yield Finding(
            "missing_code", (*made,), message, Severity.WARNING, missing=(None,) * len(made)
        )
    counts: dict[float, dict[str, int]] = defaultdict(dict)
    for name in _measured(dataset):
        for code in dataset.source.codes(name):
            if not (code.is_plain or {(name, None), (name, code.value)} & {*given}):
                counts[code.value][name] = code.n_cells
    for value, held in counts.items():
        if sum(held.values()) >= MIN_CELLS:
            places = [f"{counted(count, 'cell')} of {quoted(name)}" for name, count in held.items()]
            yield Finding(
                "missing_code",
                tuple(held),
                f"The value {rounded(value, 12)} fills {joined(places)}, and lies apart from all "
                "other values there. It now counts as a measurement. If it stands for an unknown "
                f"value, treat it as missing (--missing COLUMN={value:.12g}).",
                Severity.SERIOUS
                if value and {*held} & {*dataset.target.names}
                else Severity.WARNING,
                missing=(value,) * len(held),
            )


def outlier_findings(dataset: Dataset) -> Iterator[Finding]:
    names, places = _measured(dataset), {}
    values = dataset.finite(names)
    for place, rows in far_cells(values).items():
        example, name = rounded(values[rows[0], place]), names[place]
        places[name] = f"{quoted(name)} ({example}; {_where(dataset, rows)})"
    if places:
        yield Finding(
            "outlier",
            tuple(places),
            f"A few cells lie far from all others in {joined(list(places.values()))}. They are "
            "kept, and squeeze the other rows together. Empty them if they are slips or codes "
            "for missing, and delete rows that are totals.",
            Severity.WARNING,
        )


def slip_findings(dataset: Dataset) -> Iterator[Finding]:
    """A target of class codes with a few other numbers in it, as when cells have slid sideways."""
    target = dataset.target
    if not isinstance(target, NumericTarget) or len(target.names) > 1:
        return
    values = target.responses.values[:, 0]
    stray = np.flatnonzero(values % 1)
    codes = np.unique(np.delete(values, stray))
    # Half stars among whole ones are a scale; slipped measurements are seldom round.
    are_slips = len(stray) <= MAX_STRAY_SHARE * len(values) and (values % 0.5).any()
    if are_slips and 2 <= len(codes) <= MAX_CLASS_CODES:
        yield Finding(
            "slipped_cells",
            target.names,
            f"The target {listed(target.names)} holds the codes {joined([*map(rounded, codes)])}, "
            f"but other numbers in {_where(dataset, stray)}, such as {rounded(values[stray[0]])}. "
            "It is therefore scored as a number. If the codes are classes, cells have slipped "
            "there: mend those rows.",
            Severity.SERIOUS,
        )


def _measured(dataset: Dataset) -> list[str]:
    targets = dataset.target.names if isinstance(dataset.target, NumericTarget) else ()
    return [*targets, *dataset.numbers]


def _where(dataset: Dataset, rows: Indexes) -> str:
    rows, lines = dataset.rows[rows], dataset.source.lines
    return numbered("row", [*rows + 1]) if lines is None else numbered("line", [*lines[rows]])
