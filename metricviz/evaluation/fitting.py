"""The one way in which a distance is fitted: on a fold, which passes on its groups."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats
from metricviz.errors import quietly
from metricviz.estimators.by_column import Insisting, components_of, fit_step, mapped_by
from metricviz.evaluation.distances import Recipe, RivalFailed
from metricviz.evaluation.folds import Fold
from metricviz.tables.dataset import Dataset
from metricviz.tables.pairs import PairList


@dataclass(frozen=True, eq=False)
class FittedMap:
    """The pipeline's second step, which takes encoded rows. None leaves them as they are."""

    step: Any = None
    seconds: float = 0.0  # of processor time

    def apply(self, X: Floats) -> Floats:
        return mapped_by(self.step, X)

    @property
    def components(self) -> Floats | None:
        return components_of(self.step)

    @property
    def learned(self) -> Any:
        """The step, less any columns that are insisted on."""
        return self.step.metric_ if isinstance(self.step, Insisting) else self.step


def fit_map(dataset: Dataset, fold: Fold, recipe: Recipe) -> FittedMap:
    if not fold.has_something_to_learn:
        return FittedMap()
    step, start = recipe.step(dataset, fold.encoder.standardise, fold.share), time.thread_time()
    X, targets = _named(fold), fold.targets
    y, groups = (targets.values, targets.kin) if targets else (None, None)
    if isinstance(dataset.target, PairList) and recipe.name == "PairMetric":
        given = dataset.target.take(fold.rows)
        if not given.can_teach:
            return FittedMap()
        X, y = given.fitted_on(fold.X_train)
    try:
        with quietly():  # the findings and the notes on the scores say it
            fit_step(step, X, y, groups)
    except (ValueError, IndexError, np.linalg.LinAlgError) as error:
        if type(step).__module__.startswith("metricviz"):
            raise
        raise RivalFailed(f"it cannot be fitted to this table ({error})") from error
    return FittedMap(step, time.thread_time() - start)


def insisting_on(fitted: FittedMap, fold: Fold, recipe: Recipe) -> FittedMap:
    step = Insisting(fitted.step, recipe.insist).fit_around(fitted.step, _named(fold))
    return FittedMap(step, fitted.seconds)


def _named(fold: Fold) -> pd.DataFrame:
    return pd.DataFrame(fold.X_train, columns=fold.encoder.get_feature_names_out(), copy=False)
