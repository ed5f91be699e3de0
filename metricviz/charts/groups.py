"""Rows as points, marked by their group with both a colour and a shape."""

from typing import Any

import numpy as np

from metricviz.charts.chart import Spec
from metricviz.charts.picture import dots
from metricviz.core.arrays import Floats, Indexes
from metricviz.study.naming import own_names
from metricviz.study.study import Study, once_per_scoring
from metricviz.table.pairs import PairMatrix
from metricviz.table.target import ClassTarget
from metricviz.wording import abridged

# Apart from the distances' colours, which always mean a distance.
COLOURS = (
    *("#6B7FE3", "#EE7A5F", "#2FB3A5", "#C4A32E", "#B36BD1"),
    *("#7FA845", "#E56FA6", "#A07855", "#4FA3C7", "#7C8894"),
)
SYMBOLS = (
    *("circle", "x", "triangle-up", "square", "diamond"),
    *("cross", "triangle-down", "star", "pentagon", "hourglass"),
)
MAX_GROUPS = len(COLOURS)
NAME_LENGTH = 26


def group_dots(study: Study, points: Floats, size: float = 7, **style: Any) -> list[Spec]:
    """`points` are those of the first rows of the sample."""
    looks, codes = point_groups(study)
    x, y, codes = points[:, 0], points[:, 1], codes[: len(points)]
    return [
        dots(x[codes == code], y[codes == code], size=size, opacity=0.8, **(look | style))
        for code, look in enumerate(looks)
    ]


@once_per_scoring
def point_groups(study: Study) -> tuple[list[Spec], Indexes]:
    """Each group's look, and each sampled row's group: its class, or its third by the first target
    or by a dissimilarity."""
    dataset, target = study.dataset, study.dataset.target
    if isinstance(target, ClassTarget):
        names, codes = class_groups(target)
    elif isinstance(target, PairMatrix):
        remotest = target.distances.sum(axis=1).argmax()
        name = abridged(own_names(study)[dataset.rows[remotest]], 14)
        names, codes = (f"like {name}", "middle", "unlike"), _thirds(target.distances[remotest])
    elif dataset.has_target:
        names = (f"low {abridged(target.names[0], 14)}", "middle", "high")
        codes = _thirds(dataset.targets.values[:, 0])
    else:
        return [{"colour": COLOURS[0]}], np.zeros_like(study.folds.rows)
    looks = [
        {"name": name, "colour": colour, "symbol": symbol}
        for name, colour, symbol in zip(names, COLOURS, SYMBOLS, strict=False)
    ]
    return looks, codes[study.folds.rows]


def class_groups(target: ClassTarget) -> tuple[tuple[str, ...], Indexes]:
    """The groups' names, and each row's group. Of many classes, the small ones share one."""
    names, codes = _told_apart(target.class_names), target.classes.values
    if len(names) <= MAX_GROUPS:
        return names, codes
    largest = np.sort(np.argsort(-target.shares, kind="stable")[: MAX_GROUPS - 1])
    recoded = np.full(len(names), len(largest))
    recoded[largest] = np.arange(len(largest))
    return (*(names[i] for i in largest), "other classes"), recoded[codes]


def _told_apart(names: tuple[str, ...]) -> tuple[str, ...]:
    """Long names lose the words with which they all start or end, before any that differ."""
    if max(map(len, names)) > NAME_LENGTH:
        words = [name.split(" ") for name in names]
        start, end = (_n_shared([each[::way] for each in words]) for way in (1, -1))
        names = tuple(" ".join(each[start : len(each) - end] or each) for each in words)
    return tuple(abridged(name, NAME_LENGTH) for name in names)


def _n_shared(words: list[list[str]]) -> int:
    return next((n for n, each in enumerate(zip(*words, strict=False)) if len(set(each)) > 1), 0)


def _thirds(values: np.ndarray) -> Indexes:
    return np.searchsorted(np.quantile(values, [1 / 3, 2 / 3]), values)
