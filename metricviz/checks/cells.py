"""Cells that are no measurements: gaps, codes such as −999, values far from all others, slips."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from metricviz.core.arrays import Indexes
from metricviz.finding import Finding, Severity
from metricviz.table.dataset import Dataset
from metricviz.table.isolated import MIN_CELLS, far_cells
from metricviz.table.roles import Role
from metricviz.table.target import NumericTarget
from metricviz.wording import counted, joined, listed, numbered, quoted, rounded

MAX_STRAY_SHARE = 0.1
MAX_CLASS_CODES = 10

MUCH = 0.2
_TREATMENTS = {
    (Role.NUMBER,): "empty or infinite in {}, filled with the median of the known rows.",
    (Role.DATE, Role.VECTOR): "empty in {}, filled with the mean of the known rows.",
    (Role.CATEGORY, Role.TEXT, Role.TAGS): "empty in {}, where empty counts as a value of its own.",
}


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


def gap_findings(dataset: Dataset) -> Iterator[Finding]:
    yield from _lost_text(dataset)
    n_left_out = len(dataset.source.frame) - len(dataset)
    if n_left_out:
        yield Finding(
            "missing",
            dataset.target.names,
            f"{counted(n_left_out, 'row')} with no value in the target "
            f"{listed(dataset.target.names)}. Left out of the analysis. Fill in the target to "
            "use them.",
            Severity.WARNING,
        )
    infinite = dict(
        zip(dataset.numbers, np.isnan(dataset.number_values()).sum(axis=0), strict=True)
    )
    counts = dataset.frame[dataset.feature_columns].isna().sum().to_dict() | infinite
    for name in dataset.coded.keys() & counts.keys():  # another finding tells of these
        counts[name] = max(0, counts[name] - sum(dataset.coded[name].values()))
    sentences, columns, much = [], [], []
    for kinds, treatment in _TREATMENTS.items():
        if names := [name for name in dataset.of_kind(*kinds) if counts[name]]:
            cells = counted(sum(counts[name] for name in names), "cell")
            sentences.append(f"{cells} {treatment.format(listed(names))}")
            columns += names
            if Role.CATEGORY not in kinds:
                much += [name for name in names if counts[name] > MUCH * len(dataset)]
    if much:
        sentences.append(
            f"Over {MUCH:.0%} is filled in for {listed(much)}: consider setting it aside."
        )
    if columns:
        severity = Severity.WARNING if much else Severity.NOTE
        yield Finding("missing", tuple(columns), " ".join(sentences), severity)


def _lost_text(dataset: Dataset) -> Iterator[Finding]:
    source = dataset.source
    for name, reading in dataset.readings.items():
        is_forced = reading.kind not in ("text", source.profile_of[name].kind)
        if is_forced and len(strays := source.read(name, reading).strays):
            cells = source.written.get(name, source.frame[name])
            examples = listed(map(str, cells.iloc[strays].unique()[:3]))
            yield Finding(
                "stray_text",
                (name,),
                f"{quoted(name)} is used as {reading.kind}s, but {len(strays):,} of its "
                f"{cells.count():,} cells hold text such as {examples}. Those count as missing. "
                "Correct them, or make the column a category.",
                Severity.WARNING,
            )
