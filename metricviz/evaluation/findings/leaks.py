"""Columns that give the target away on their own."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats
from metricviz.evaluation.folds import Folds
from metricviz.tables.finding import Finding, Severity
from metricviz.wording import listed

MAX_ERROR = 0.02  # as a share of the error that guessing makes
MAX_FLAG_ERROR = 0.1  # for a column of two values, where each slip also misleads a neighbour
MIN_EVIDENCE = 8  # rows outside the commonest class; more with many columns, to rule out luck
MAX_SUSPECTS = 3


def leak_findings(folds: Folds) -> Iterator[Finding]:
    dataset = folds.dataset
    # One row of each unit: a copy would give its twin away in every column.
    picked = np.sort(np.unique(folds.units, return_index=True)[1])
    rows, target = folds.rows[picked], folds.targets.values[picked]
    X = dataset.X[rows]
    columns = dict(zip(dataset.numbers, X.T, strict=False))
    start = len(dataset.numbers)
    for category in dataset.categories:
        width = len(category.indicated)
        columns[category.name] = X[:, start : start + width] @ np.arange(1.0, width + 1)
        start += width

    error = _class_error if dataset.has_classes else _rank_error
    if not dataset.has_classes:
        target = pd.DataFrame(target).rank().to_numpy()
    evidence = MIN_EVIDENCE + np.log2(len(columns))

    def gives_away(column: Floats) -> bool:
        known = np.flatnonzero(~np.isnan(column))
        order = known[np.argsort(column[known], kind="stable")]
        if len(order) < max(len(column) / 2, evidence):
            return False
        is_flag = np.count_nonzero(np.diff(column[order])) == 1
        limit = MAX_FLAG_ERROR if is_flag else MAX_ERROR
        return error(column[order], target[order], evidence) <= limit

    leaks = []
    for name, column in columns.items():
        missing = np.isnan(column)
        if gives_away(column) or (missing.any() and gives_away(missing.astype(float))):
            leaks.append(name)
    if len(leaks) > MAX_SUSPECTS:
        yield Finding(
            "leak",
            tuple(leaks),
            f"Each of {listed(leaks)} alone predicts the target almost perfectly. They are kept. "
            "With so many, the task may simply be easy; check that none derives from the target.",
        )
    elif leaks:
        yield Finding(
            "leak",
            tuple(leaks),
            f"The target can be told almost perfectly from {listed(leaks)} alone. It is kept, so "
            "the scores may be too good. Set it aside if it derives from the target, or is not "
            "known when you predict. If it numbers the subjects, make it a group.",
            Severity.SERIOUS,
        )


def _nearest_in_order(values: Floats) -> np.ndarray:
    """For sorted values, the position of each one's nearest other."""
    gaps = np.diff(values, prepend=-np.inf, append=np.inf)
    return np.arange(len(values)) + np.where(gaps[:-1] <= gaps[1:], -1, 1)


def _class_error(values: Floats, classes: np.ndarray, evidence: float, /) -> float:
    """Leave-one-out 1-NN errors on this column, over those of guessing."""
    sizes = np.bincount(classes)
    has_classmate = sizes[classes] > 1
    guessing = has_classmate.sum() - sizes.max()
    if guessing < evidence:
        return 1.0
    return float(np.sum((classes != classes[_nearest_in_order(values)]) & has_classmate) / guessing)


def _rank_error(values: Floats, ranks: np.ndarray, evidence: float, /) -> float:
    """The unexplained share of the best-predicted target's ranks, by 1-NN or by a steady trend."""
    deviations = ranks - ranks.mean(axis=0)
    total = np.sum(deviations**2, axis=0)
    if len(values) < 2 * evidence or not total.all():
        return 1.0
    by_neighbour = np.sum((ranks - ranks[_nearest_in_order(values)]) ** 2, axis=0) / total
    places = np.arange(len(values)) - (len(values) - 1) / 2
    by_trend = 1 - (places @ deviations) ** 2 / (total * (places @ places))
    return float(min(by_neighbour.min(), by_trend.min()))
