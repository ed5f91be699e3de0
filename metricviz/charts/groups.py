"""The rows that scatter plots show, and the groups that mark them."""

from dataclasses import dataclass

import numpy as np

from metricviz.core.arrays import Indexes
from metricviz.study.naming import Names, own_names
from metricviz.study.study import Study, once_per_scoring
from metricviz.table.pairs import PairMatrix
from metricviz.table.target import ClassTarget
from metricviz.wording import abridged

MAX_GROUPS = 10
MAX_POINTS = 1_000


@dataclass(frozen=True, eq=False)
class PointGroups:
    """For each scored row: its class, or its third by the first target or by a dissimilarity."""

    names: tuple[str, ...]
    codes: Indexes
    table_rows: Indexes  # as users count them, from 1
    n_rows: int  # in the whole data set
    row_names: Names


@once_per_scoring
def point_groups(study: Study) -> PointGroups:
    dataset, folds = study.dataset, study.folds
    target = dataset.target
    names: tuple[str, ...]
    if isinstance(target, PairMatrix):
        remotest = target.distances.sum(axis=1).argmax()
        codes = _thirds(target.distances[remotest, folds.rows])
        name = abridged(own_names(study)[dataset.rows[remotest]], 14)
        names = (f"like {name}", "middle", "unlike")
    elif not dataset.has_target:
        codes, names = np.zeros(len(folds.rows), dtype=np.intp), ("rows",)
    elif isinstance(target, ClassTarget):
        names, codes = class_groups(target)
        codes = codes[folds.rows]
    else:
        codes = _thirds(folds.targets.values[:, 0])
        names = (f"low {abridged(target.names[0], 14)}", "middle", "high")
    table_rows = dataset.rows[folds.rows] + 1
    return PointGroups(names, codes, table_rows, len(dataset), own_names(study))


def class_groups(target: ClassTarget) -> tuple[tuple[str, ...], Indexes]:
    """The groups' names, and each row's group. Of many classes, the small ones share one."""
    names, codes = target.class_names, target.classes.values
    if len(names) <= MAX_GROUPS:
        return names, codes
    largest = np.sort(np.argsort(-target.shares, kind="stable")[: MAX_GROUPS - 1])
    recoded = np.full(len(names), len(largest))
    recoded[largest] = np.arange(len(largest))
    return (*(names[i] for i in largest), "other classes"), recoded[codes]


def _thirds(values: np.ndarray) -> Indexes:
    return np.searchsorted(np.quantile(values, [1 / 3, 2 / 3]), values)
