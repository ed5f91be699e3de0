"""Every row at its distance from a picked one, against its target. `funnel.js` draws it.

Under a good distance the rows form a funnel, whose tip is at the picked row's own target.
"""

import numpy as np

from metricviz.charts.chart import Spec
from metricviz.charts.groups import class_groups
from metricviz.charts.picture import scale, spanning
from metricviz.core.arrays import Floats, Indexes
from metricviz.study.naming import own_names
from metricviz.study.study import Study
from metricviz.table.pairs import PairList, PairMatrix
from metricviz.table.target import ClassTarget, NumericTarget
from metricviz.wording import rounded

MAX_ROWS = 1_000
REACH = 2.5  # of the picture, in median distances, as in the script
SEEN_STEPS = 50  # at least, on the vertical axis of a picture that is shared
JITTER = 0.3  # of a strip's height, to either side


def funnel_stage(
    study: Study,
    row: int,
    distances: Floats,
    nearest: Indexes,
    barred: np.ndarray | None = None,
    title: str = "",
) -> Spec:
    """The picture under any one distance. A click on a row reports its number as `row`.

    `row` and `nearest` are positions in the source. `distances` and `barred` have an entry for
    each of the data set's rows, and `barred` marks those that may not be neighbours.
    """
    dataset = study.dataset
    own, near = np.flatnonzero(dataset.rows == row), np.searchsorted(dataset.rows, nearest)
    sample = np.random.default_rng(0).permutation(len(dataset))[:MAX_ROWS]
    places = np.r_[own, near, np.setdiff1d(sample, np.r_[own, near])]
    rows = funnel_rows(study, places, n_origins=1)
    if "heights" not in rows:  # with no target, every row of the source is in the data set
        rows["heights"] = [relative(np.linalg.norm(study.X[places] - study.X[own], axis=1))]
    return {
        "stage": "rows",
        "table": dataset.source.name,
        "title": title or f"Every row, by its distance from {own_names(study)[row]}",
        "rows": rows,
        "picked": 0 if len(own) else None,
        "distances": relative(distances)[places].round(3),
        "nearest": len(own) + np.arange(len(near)),
        "barred": [] if barred is None else np.flatnonzero(barred[places]),
        "caption": f"{len(places):,} of the {len(dataset):,} rows are drawn."
        if len(places) < len(dataset)
        else "",
    }


def relative(distances: Floats) -> Floats:
    """Over their median. The picked row and its copies do not count."""
    return distances / np.median(distances[distances > 0]) if distances.any() else distances


def funnel_rows(study: Study, places: Indexes, n_origins: int) -> Spec:
    """What no distance changes, for these rows of the data set: names, and the vertical axis.

    `heights` holds one list. With given pairs, it holds one for each of the first `n_origins`
    rows, as the picked one. With no target there is none, and Euclidean distance stands in.
    """
    dataset, target = study.dataset, study.dataset.target
    in_source = dataset.rows[places]
    rows: Spec = {"names": own_names(study).take(in_source), "numbers": in_source + 1}
    jitter = np.random.default_rng(0).uniform(-JITTER, JITTER, len(dataset))[places]
    if isinstance(target, ClassTarget):
        labels, codes = class_groups(target)
        axis = scale(target.names[0], len(labels) - 0.5, -0.5, ticks=[*enumerate(labels)])
        heights = (codes[places] + jitter)[None].round(3)
        rows["kind"] = "classes"
        rows["labels"] = np.take(target.class_names, target.classes.values[places])
    elif isinstance(target, NumericTarget):
        heights = target.responses.values[places, :1].T
        axis = spanning(target.names[0], heights)
        rows["kind"] = "numbers"
    elif isinstance(target, PairMatrix):
        heights = target.distances[np.ix_(places[:n_origins], places)]
        heights = heights.round(3 - int(np.log10(heights.max() or 1)))  # to keep the page light
        axis, rows["kind"] = spanning("given dissimilarity", heights), "pairs"
    elif isinstance(target, PairList):
        axis, heights = _listed_pairs(target.take(places), n_origins, jitter)
        rows["kind"] = "pairs"
    else:
        return rows | {"kind": "none", "axis": scale("Euclidean distance", -0.1, 3)}
    return rows | {"axis": axis, "heights": heights}


def anonymous(rows: Spec, heights: Floats) -> Spec:
    """The rows with no names, at heights that are rounded to what can be seen.

    The axis is rounded too, since its ends would give the least and the largest target away.
    """
    ends = rows["axis"]["range"]
    digits = -int(np.floor(np.log10(np.ptp(ends) / SEEN_STEPS)))
    heights = np.clip(heights, *sorted(ends)).round(digits)
    axis = rows["axis"] | {"range": np.round(ends, digits)}
    return {"kind": rows["kind"], "axis": axis, "heights": [heights]}


def _listed_pairs(target: PairList, n_origins: int, jitter: Floats) -> tuple[Spec, Floats]:
    """Rows that are in no pair with the picked one get a strip above the others."""
    given = np.full((target.n_rows, target.n_rows), np.nan)
    given[*target.pairs.T] = given[*target.pairs.T[::-1]] = target.distances
    top = float(target.distances.max(initial=0)) or 1.0
    ends = ("alike", "unlike") if target.judged else ("0", rounded(top))
    axis = scale("your pairs", -0.1, 2, ticks=[*enumerate(ends), (1.6, "no pair")])
    return axis, np.where(np.isnan(given), 1.6 + jitter, given / top)[:n_origins].round(2)
