"""Which classes a distance's neighbours take for each other."""

from dataclasses import dataclass

import numpy as np

from metricviz.study.distances import Recipe
from metricviz.study.scores import held_out
from metricviz.study.study import Study, once_per_scoring

MAX_CLASSES = 20


@dataclass(frozen=True, eq=False)
class Confusion:
    classes: list[str]
    n_classes: int
    counts: np.ndarray  # (true, predicted)


@once_per_scoring
def confusion(study: Study, recipe: Recipe | None, k: int) -> Confusion:
    """Of held-out predictions, among the largest classes where there are many."""
    targets, target = study.folds.targets, study.dataset.target
    true = study.folds.scored_targets.values
    predicted = targets.predict(held_out(study, recipe).neighbours[:, :k])[-1]
    shown = np.sort(np.argsort(-np.bincount(true), kind="stable")[:MAX_CLASSES])
    counts = (true[:, None] == shown).T.astype(int) @ (predicted[:, None] == shown)
    return Confusion([*map(target.spell, shown)], len(np.unique(target.strata())), counts)
