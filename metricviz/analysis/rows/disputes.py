"""Rows whose neighbours dispute their label."""

from dataclasses import dataclass

import numpy as np

from metricviz.analysis.scoring.scores import held_out
from metricviz.analysis.study import Study, once_per_scoring
from metricviz.core.arrays import Floats, Indexes
from metricviz.evaluation.distances import Recipe
from metricviz.tables.target import ClassTarget

DISPUTING_NEIGHBOURS = 10
MIN_DISPUTE = 0.9  # the share of a row's neighbours that have another label
MIN_MISS = 3.0  # for numbers: the miss, in root mean squared errors


@dataclass(frozen=True, eq=False)
class Disputes:
    """Firmest first."""

    rows: Indexes  # of the source
    labels: list[str]
    neighbours_say: list[str]
    firmness: Floats  # the share of votes against; for numbers, the miss in typical errors
    k: int
    summary: str


@once_per_scoring
def disputes(study: Study, recipe: Recipe | None) -> Disputes:
    """Scored rows whose held-out neighbours firmly agree on something else than their label."""
    folds, target = study.folds, study.dataset.target
    values = folds.targets.values
    k = min(DISPUTING_NEIGHBOURS, folds.max_k)
    if isinstance(target, ClassTarget):
        # More voters than a class has training rows could never all be right.
        k = max(min(k, int(np.median(np.bincount(values))) // 2), min(3, k))
    neighbours = held_out(study, recipe).neighbours[:, :k]
    predicted = folds.targets.predict(neighbours)[-1]
    if isinstance(target, ClassTarget):
        firmness = np.mean(values[neighbours] != values[:, None], axis=1)
        agreement = np.mean(values[neighbours] == predicted[:, None], axis=1)
        disputed = np.flatnonzero((predicted != values) & (firmness >= MIN_DISPUTE))
        least = "all" if (k - 1) / k < MIN_DISPUTE else f"at least {k - 1} of the"
        rule = f"{least} {k} held-out neighbours have another label"
    else:
        misses = predicted - values
        firmness = np.max(np.abs(misses) / (np.sqrt(np.mean(misses**2, axis=0)) + 1e-300), axis=1)
        disputed, agreement = np.flatnonzero(firmness >= MIN_MISS), firmness
        rule = (
            f"the mean of {k} held-out neighbours misses the target by at least {MIN_MISS:g} times "
            "its typical (root mean squared) error"
        )
    rows = study.dataset.rows[folds.rows]
    disputed = disputed[np.lexsort((rows[disputed], -agreement[disputed], -firmness[disputed]))]
    return Disputes(
        rows[disputed],
        [target.spell(value) for value in values[disputed]],
        [target.spell(value) for value in predicted[disputed]],
        firmness[disputed],
        k,
        f"In {len(disputed):,} of the {len(rows):,} scored rows, {rule}.",
    )
