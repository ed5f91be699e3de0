"""The known rows that are nearest to a row, under a metric fitted on the whole table."""

from dataclasses import dataclass

import numpy as np

from metricviz.analysis.fitted import fitted_map
from metricviz.analysis.study import Study
from metricviz.core.arrays import Floats, Indexes, row_blocks
from metricviz.core.neighbours import nearest
from metricviz.evaluation.distances import Recipe

MAX_COMPARED_PAIRS = 2_500_000_000  # past it, a search among all rows would take minutes


@dataclass(frozen=True, eq=False)
class Alike:
    """One row for each query, nearest first."""

    rows: Indexes  # of the source
    distances: Floats
    note: str  # empty unless the search was among a sample


def nearest_known(
    study: Study, recipe: Recipe | None, queries: Floats, k: int, own: Indexes | None = None
) -> Alike:
    """`queries` are encoded. `own` are their rows in the source, which are then no neighbours."""
    dataset, metric = study.dataset, fitted_map(study, recipe)
    known, note = np.arange(len(dataset)), ""
    if len(known) * len(queries) > MAX_COMPARED_PAIRS and len(study.folds.rows) < len(known):
        known = np.sort(study.folds.rows)
        note = f"Nearest rows are sought among a sample of {len(known):,} of the {len(dataset):,}."
    reference, mapped = metric.apply(study.X[known]), metric.apply(queries)
    k = min(k, len(known) - (own is not None))
    found = nearest(reference, mapped, k + (own is not None))
    if own is not None:
        itself = dataset.rows[known[found]] == own[:, None]
        found = np.take_along_axis(found, np.argsort(itself, axis=1, kind="stable")[:, :k], axis=1)
    distances = np.empty(found.shape)
    for block in row_blocks(len(found), k * reference.shape[1]):
        distances[block] = np.linalg.norm(reference[found[block]] - mapped[block, None], axis=2)
    return Alike(dataset.rows[known[found]], distances, note)


def nearest_to_own(study: Study, recipe: Recipe | None, k: int) -> Alike:
    """For every row of the source, also those with no target."""
    frame = study.dataset.source.frame
    X = study.X if len(frame) == len(study.dataset) else study.encoder.transform(frame)
    return nearest_known(study, recipe, X, k, own=np.arange(len(frame)))
