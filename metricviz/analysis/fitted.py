"""A distance's fits, each made once, and the pipeline that a user is handed."""

from copy import deepcopy
from dataclasses import replace
from typing import Any

from sklearn.pipeline import Pipeline

from metricviz.analysis.study import Study, once_per_scoring, once_per_table
from metricviz.estimators.base import check_count
from metricviz.estimators.by_column import Insisting, Shortened
from metricviz.evaluation.distances import Recipe
from metricviz.evaluation.fitting import FittedMap, fit_map, insisting_on

__all__ = ["FittedMap", "fitted_map", "fitted_pipeline"]

SHORTEN_THEMSELVES = ("ClosedFormMetric", "LocalMetric", "PenalizedMahalanobis", "PairMetric")


def fitted_map(study: Study, recipe: Recipe | None, number: int | None = None) -> FittedMap:
    """On the training rows of the fold with this number, or else on the whole table."""
    if recipe is None:
        return FittedMap()
    return (_fit_once if number is None else _fit_for_folds)(study, recipe, number)


def _fit(study: Study, recipe: Recipe, number: int | None) -> FittedMap:
    if not recipe.insist:
        return fit_map(study.dataset, study.fold(number), recipe)
    learned = replace(recipe, insist=()) if recipe.estimator else None
    return insisting_on(fitted_map(study, learned, number), study.fold(number), recipe)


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
