"""Rows whose neighbours dispute their label."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.neighbours import nearest
from metricviz.study.distances import Recipe
from metricviz.study.fitting import fitted_map
from metricviz.study.scores import held_out
from metricviz.study.study import Study, once_per_scoring
from metricviz.table.spreadsheet import id_columns, rows_with_cells_csv
from metricviz.table.target import ClassTarget

DISPUTING_NEIGHBOURS = 10
MIN_DISPUTE = 0.9  # the share of a row's neighbours that have another label
MIN_MISS = 3.0  # for numbers: the miss, in root mean squared errors


@dataclass(frozen=True, eq=False)
class Disputes:
    """Firmest first."""

    rows: Indexes  # of the source
    labels: list[str]
    neighbours_say: list[str]
    predicted: np.ndarray  # the same, in the target's own type
    firmness: Floats  # the share of votes against; for numbers, the miss in typical errors
    k: int
    summary: str


@once_per_scoring
def disputes(study: Study, recipe: Recipe | None) -> Disputes:
    """Rows whose neighbours, under a fit that left them out, firmly agree on another label."""
    target, rows, values = study.dataset.target, study.dataset.rows, study.dataset.targets.values
    k = min(DISPUTING_NEIGHBOURS, study.folds.max_k)
    if isinstance(target, ClassTarget):
        # More voters than a class has training rows could never all be right.
        k = max(min(k, int(np.median(np.bincount(values))) // 2), min(3, k))
    neighbours = _neighbours(study, recipe, k)
    predicted = study.dataset.targets.predict(neighbours)[-1]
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
    disputed = disputed[np.lexsort((-agreement[disputed], -firmness[disputed]))]
    n_scored = len(study.folds.rows)
    among = f" Neighbours come from a sample of {n_scored:,} rows."
    return Disputes(
        rows[disputed],
        [target.spell(value) for value in values[disputed]],
        [target.spell(value) for value in predicted[disputed]],
        target.decoded(predicted[disputed]),
        firmness[disputed],
        k,
        f"In {len(disputed):,} of the {len(rows):,} rows, {rule}." + among * (n_scored < len(rows)),
    )


def disputes_csv(study: Study, found: Disputes) -> bytes:
    dataset = study.dataset
    said = found.predicted if found.predicted.ndim == 1 else found.neighbours_say
    told = pd.DataFrame({"neighbours say": said, "firmness": found.firmness})
    kept = [*id_columns(dataset), *dataset.target.names]
    return rows_with_cells_csv(dataset.source, found.rows, kept, told)


def _neighbours(study: Study, recipe: Recipe | None, k: int) -> Indexes:
    """For every row of the data set. Those that are not scored are new to the spare fold."""
    dataset, folds = study.dataset, study.folds
    neighbours = np.empty((len(dataset), k), dtype=np.intp)
    neighbours[folds.scored] = folds.rows[held_out(study, recipe).neighbours[:, :k]]
    if len(others := np.delete(np.arange(len(dataset)), folds.scored)):
        fold, mapped = study.fold(folds.spare), fitted_map(study, recipe, folds.spare).apply
        queries = mapped(fold.encoder.transform(dataset.frame.iloc[others]))
        neighbours[others] = fold.rows[nearest(mapped(fold.X_train), queries, k)]
    return neighbours
