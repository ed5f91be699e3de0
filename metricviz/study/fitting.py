"""The one way in which a distance is fitted, and the pipeline that a user is handed."""

import time
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from metricviz.core.arrays import Floats
from metricviz.errors import quietly
from metricviz.estimators.base import check_count
from metricviz.estimators.by_column import Insisting, Shortened, components_of, fit_step, mapped_by
from metricviz.study.distances import Recipe, RivalFailed
from metricviz.study.folds import Fold
from metricviz.study.study import Study, once_per_scoring, once_per_table
from metricviz.table.dataset import Dataset
from metricviz.table.pairs import PairList

SHORTEN_THEMSELVES = (
    "ClosedFormMetric",
    "LocalMetric",
    "Mahalanobis",
    "PenalizedMahalanobis",
    "PairMetric",
)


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


def _learn(dataset: Dataset, fold: Fold, recipe: Recipe) -> FittedMap:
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


def _named(fold: Fold) -> pd.DataFrame:
    return pd.DataFrame(fold.X_train, columns=fold.encoder.get_feature_names_out(), copy=False)


def fitted_map(study: Study, recipe: Recipe | None, number: int | None = None) -> FittedMap:
    """On the training rows of the fold with this number, or else on the whole table."""
    if recipe is None:
        return FittedMap()
    return (_fit_once if number is None else _fit_for_folds)(study, recipe, number)


def _fit(study: Study, recipe: Recipe, number: int | None) -> FittedMap:
    if not recipe.insist:
        return _learn(study.dataset, study.fold(number), recipe)
    plain = fitted_map(study, replace(recipe, insist=()) if recipe.estimator else None, number)
    step = Insisting(plain.step, recipe.insist).fit_around(plain.step, _named(study.fold(number)))
    return FittedMap(step, plain.seconds)


_fit_once, _fit_for_folds = once_per_table(_fit), once_per_scoring(_fit)


def fitted_pipeline(
    study: Study, recipe: Recipe | None, n_components: int | None = None
) -> Pipeline:
    """A copy, so that nothing the user does with it changes another result."""
    check_count("n_components", n_components, none_for_all=True)
    if n_components and recipe and recipe.name in SHORTEN_THEMSELVES and not recipe.insist:
        recipe, n_components = recipe.with_arguments(n_components=n_components), None
    fitted = fitted_map(study, recipe)
    encoder, step = deepcopy((study.encoder, fitted.step))
    del encoder._sklearn_output_config  # from here on the user's own setting holds
    if isinstance(step, Insisting) or getattr(step, "columns", None):
        encoder.set_output(transform="pandas")
    steps: list[tuple[str, Any]] = [("encoder", encoder), ("metric", step or "passthrough")]
    if n_components:
        steps.append(("shorten", Shortened(n_components).fit(fitted.apply(study.X))))
    return Pipeline(steps)
