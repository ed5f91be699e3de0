"""Empty cells, and cells that became empty when a column was made numbers or dates."""

from collections.abc import Iterator

import numpy as np

from metricviz.finding import Finding, Severity
from metricviz.reading.cells import is_text
from metricviz.table.dataset import Dataset, converted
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
    for name, cells in dataset.source.frame.items():
        made = {"f": Role.NUMBER, "M": Role.DATE}.get(dataset.frame[name].dtype.kind)
        if made and is_text(cells):
            lost = cells[converted(dataset.source, str(name), made).isna()].dropna()
            if len(lost):
                yield Finding(
                    "stray_text",
                    (str(name),),
                    f"{quoted(str(name))} is used as {made}s, but {len(lost):,} of its "
                    f"{cells.count():,} cells hold text such as {listed(lost.unique()[:3])}. Those "
                    "count as missing. Correct them, or make the column a category.",
                    Severity.WARNING,
                )
