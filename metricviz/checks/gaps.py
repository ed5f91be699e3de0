"""Empty cells, and cells that became empty when a column was made numbers or dates."""

from collections.abc import Iterator

import numpy as np

from metricviz.finding import Finding, Severity
from metricviz.table.dataset import Dataset
from metricviz.table.roles import Role
from metricviz.wording import counted, listed, quoted

MUCH = 0.2
_TREATMENTS = {
    (Role.NUMBER,): "empty or infinite in {}, filled with the median of the known rows.",
    (Role.DATE, Role.VECTOR): "empty in {}, filled with the mean of the known rows.",
    (Role.CATEGORY, Role.TEXT, Role.TAGS): "empty in {}, where empty counts as a value of its own.",
}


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
