"""Columns that give the target away on their own, with a few exceptions at most."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.tables.dataset import Dataset
from metricviz.tables.finding import Finding, Severity
from metricviz.tables.roles import Role
from metricviz.tables.target import ClassTarget
from metricviz.wording import listed, quoted

# Errors, as shares of those that guessing makes. A good measurement can come close to the first;
# a label that agrees with the target as well as the second is nearly always a copy of it.
MAX_MEASUREMENT_ERROR, MAX_LABEL_ERROR = 0.05, 0.12
MAX_RANK_ERROR, MAX_TRIMMED_ERROR, TRIMMED_SHARE = 0.02, 0.002, 0.04
FEW_VALUES = 10
MIN_EVIDENCE = 8  # rows outside the commonest class; more with many columns, to rule out luck
MAX_SUSPECTS = 3


def leak_findings(
    dataset: Dataset, scored: Indexes, units: Indexes, in_time: bool
) -> Iterator[Finding]:
    if not dataset.has_target:
        return
    # One row of each unit: a copy would give its twin away in every column.
    rows = scored[np.sort(np.unique(units, return_index=True)[1])]
    evidence = MIN_EVIDENCE + np.log2(len(dataset.feature_columns))
    values = dataset.targets.values[rows]
    test: _ClassLeaks | _NumberLeaks = (
        _ClassLeaks(values, evidence)
        if isinstance(dataset.target, ClassTarget)
        else _NumberLeaks(values, evidence, in_time)
    )
    columns = dict(zip(dataset.numbers, dataset.number_values(rows).T, strict=True))
    for name in dataset.categories:
        codes = pd.factorize(dataset.frame[name].iloc[rows])[0]
        columns[name] = np.where(codes < 0, np.nan, codes)

    leaks, how = [], []
    for name, column in columns.items():
        empty, is_label = np.isnan(column), name in dataset.categories
        known = np.flatnonzero(~empty)
        if empty.any() and test.gives_away(empty.astype(float), np.arange(len(rows)), True):
            how.append(f"Whether {quoted(name)} is empty {test.describe(empty)}.")
        elif len(known) < len(rows) / 2 or not test.gives_away(column, known, is_label):
            continue
        leaks.append(name)
    if len(leaks) > MAX_SUSPECTS:
        yield Finding(
            "leak",
            tuple(leaks),
            f"Each of {listed(leaks)} alone predicts the target almost perfectly. They are kept. "
            "With so many, the task may simply be easy; check that none derives from the target.",
        )
    elif leaks:
        opening = f"The target can be told almost perfectly from {listed(leaks)} alone."
        closing = (
            "It is kept, so the scores may be too good. Set it aside if it derives from the "
            "target, or is not known when you predict."
        )
        message = " ".join([opening, *how, closing])
        yield Finding("leak", tuple(leaks), message, Severity.SERIOUS, Role.ASIDE)


class _ClassLeaks:
    def __init__(self, classes: np.ndarray, evidence: float) -> None:
        self.classes, self.evidence = classes, evidence

    def gives_away(self, column: Floats, rows: Indexes, is_label: bool) -> bool:
        order = rows[np.argsort(column[rows], kind="stable")]
        values, classes = column[order], self.classes[order]
        sizes = np.bincount(classes)
        has_classmate = sizes[classes] > 1
        guessing = has_classmate.sum() - sizes.max()
        if guessing < self.evidence:
            return False
        levels = np.cumsum(np.diff(values, prepend=values[0]) != 0)
        if is_label or levels[-1] < max(FEW_VALUES, len(sizes)):
            errors = len(classes) - _commonest_counts(levels, classes).sum()
            alone = np.sum(np.bincount(levels) == 1)  # a row cannot vouch for itself
            return bool(errors + alone <= MAX_LABEL_ERROR * guessing)
        # An exception differs from both its neighbours, and they from one of theirs.
        changes = np.diff(classes[has_classmate]) != 0
        errors = max(changes.sum() - (np.sum(sizes > 1) - 1), 0) / 2
        return bool(errors <= MAX_MEASUREMENT_ERROR * guessing)

    def describe(self, empty: np.ndarray) -> str:
        share = _commonest_counts(empty.astype(np.intp), self.classes).sum() / len(empty)
        return f"matches the target in {share:.1%} of rows"


def _commonest_counts(levels: Indexes, classes: Indexes) -> Indexes:
    """For each level, the rows of its commonest class."""
    n_classes = classes.max() + 1
    cells, counts = np.unique(levels * n_classes + classes, return_counts=True)
    commonest = np.zeros(levels.max() + 1, dtype=np.intp)
    np.maximum.at(commonest, cells // n_classes, counts)
    return commonest


class _NumberLeaks:
    def __init__(self, responses: np.ndarray, evidence: float, in_time: bool) -> None:
        self.in_time = in_time
        self.ranks, self.evidence = pd.DataFrame(responses).rank().to_numpy(), evidence

    def gives_away(self, column: Floats, rows: Indexes, is_label: bool) -> bool:
        """Whether some target's ranks follow from the nearest value, or from a steady trend."""
        order = rows[np.argsort(column[rows], kind="stable")]
        deviations = self.ranks[order] - self.ranks[order].mean(axis=0)
        total = np.sum(deviations**2, axis=0)
        if len(order) < 2 * self.evidence or not total.all():
            return False
        gaps = np.diff(column[order], prepend=-np.inf, append=np.inf)
        nearest = np.arange(len(order)) + np.where(gaps[:-1] <= gaps[1:], -1, 1)
        places = np.arange(len(order)) - (len(order) - 1) / 2
        trend = np.outer(places, places @ deviations / (places @ places))
        # In a series, the nearest value of any column that drifts is merely the row before.
        for guess in [trend] if self.in_time else [trend, deviations[nearest]]:
            errors = (deviations - guess) ** 2
            kept = int(len(order) * (1 - 2 * TRIMMED_SHARE))  # each exception spoils two rows
            trimmed = np.partition(errors, kept, axis=0)[:kept].sum(axis=0)
            if np.any(errors.sum(axis=0) <= MAX_RANK_ERROR * total):
                return True
            # A target with one very common value leaves little once a few rows are trimmed.
            spread = np.partition(deviations**2, kept, axis=0)[:kept].sum(axis=0)
            if np.any((trimmed <= MAX_TRIMMED_ERROR * total) & (spread > total / 2)):
                return True
        return False

    def describe(self, empty: np.ndarray) -> str:
        return "all but settles the target"
