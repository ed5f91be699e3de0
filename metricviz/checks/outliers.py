"""A few cells far from all others: codes such as −999, slips, or totals among the rows."""

from collections.abc import Iterator

import numpy as np

from metricviz.core.arrays import Floats, Indexes
from metricviz.finding import Finding, Severity
from metricviz.table.dataset import Dataset
from metricviz.table.target import NumericTarget
from metricviz.wording import joined, numbered, quoted, rounded

FAR = 20  # times the range of the middle 80%
GAP = 5  # times as far as any other cell, so that a long tail raises no alarm
SAMPLED_ROWS = 10_000


def outlier_findings(dataset: Dataset) -> Iterator[Finding]:
    columns = dict(zip(dataset.numbers, dataset.number_values().T, strict=True))
    if isinstance(dataset.target, NumericTarget):
        columns |= zip(dataset.target.names, dataset.targets.values.T, strict=True)
    places = {}
    for name, values in columns.items():
        if len(rows := _far_rows(values)):
            where = numbered("row", (dataset.rows[rows] + 1).tolist())
            places[name] = f"{quoted(name)} ({rounded(values[rows[0]])}; {where})"
    if places:
        yield Finding(
            "outlier",
            tuple(places),
            f"A few cells lie far from all others in {joined(list(places.values()))}. They are "
            "kept, and squeeze the other rows together. Empty them if they are slips or codes "
            "for missing, and delete rows that are totals.",
            Severity.WARNING,
        )


def _far_rows(values: Floats) -> Indexes:
    none = np.array([], dtype=np.intp)
    sample = values[:: len(values) // SAMPLED_ROWS + 1]
    sample = np.sort(sample[~np.isnan(sample)])
    if not len(sample):
        return none
    low, middle, high = sample[len(sample) * np.array([1, 5, 9]) // 10]
    reach = FAR * (high - low)
    if not 0 < reach < max(np.fmax.reduce(values) - middle, middle - np.fmin.reduce(values)):
        return none
    gaps = np.abs(values - middle)
    far = np.flatnonzero(gaps > reach)
    return far if gaps[far].min() > GAP * gaps[gaps <= reach].max() else none
