"""Are neighbours the right tool? Two models on the advised distance, and two that need none."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from metricviz.core.arrays import Floats
from metricviz.core.interruption import checkpoint
from metricviz.evaluation.distances import Recipe
from metricviz.evaluation.folds import Fold
from metricviz.tables.target import ClassTarget, Measure, Target


@dataclass(frozen=True)
class Model:
    name: str
    label: str
    ours: bool  # it works on the advised distance, and `predictor()` may choose it


MODELS = {
    model.name: model
    for model in [
        Model("neighbours", "Tuned neighbours", ours=True),
        Model("kernel", "Kernel", ours=True),
        Model("linear", "Linear model", ours=False),
        Model("boosting", "Boosted trees", ours=False),
    ]
}


def model_step(name: str, target: Target) -> Any:
    """An unfitted last step. Where balanced accuracy is the measure, every model aims at it."""
    if isinstance(target, ClassTarget):
        return _classifier(
            name, "balanced" if target.measure == Measure.BALANCED_ACCURACY else None
        )
    return _regressor(name, several=len(target.names) > 1)


def _classifier(name: str, class_weight: str | None) -> Any:
    # Imported here: the default comparison needs none of them, and they are slow to load.
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from metricviz.estimators.kernel import KernelClassifier
    from metricviz.estimators.voting import TunedNeighboursClassifier

    return {
        "neighbours": TunedNeighboursClassifier(class_weight=class_weight),
        "kernel": KernelClassifier(class_weight=class_weight),
        "linear": make_pipeline(
            StandardScaler(), LogisticRegression(max_iter=1_000, class_weight=class_weight)
        ),
        # Early stopping would hold out rows by class, which fails on a class of one row.
        "boosting": HistGradientBoostingClassifier(
            class_weight=class_weight, early_stopping=False, random_state=0
        ),
    }[name]


def _regressor(name: str, several: bool) -> Any:
    from sklearn.ensemble import HistGradientBoostingRegressor
    from sklearn.linear_model import RidgeCV
    from sklearn.multioutput import MultiOutputRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from metricviz.estimators.kernel import KernelRegressor
    from metricviz.estimators.voting import TunedNeighboursRegressor

    boosting = HistGradientBoostingRegressor(random_state=0)
    return {
        "neighbours": TunedNeighboursRegressor(),
        "kernel": KernelRegressor(),
        "linear": make_pipeline(StandardScaler(), RidgeCV(np.geomspace(1e-4, 1e4, 17))),
        "boosting": MultiOutputRegressor(boosting) if several else boosting,
    }[name]


def predict_fold(
    fold: Fold, target: Target, recipe: Recipe | None, names: tuple[str, ...]
) -> dict[str, np.ndarray]:
    """Each model's encoded predictions for the fold's held-out rows."""
    assert fold.targets is not None
    values = fold.targets.values
    shape = (len(fold.test), *values.shape[1:])
    if not fold.has_something_to_learn:
        return dict.fromkeys(names, np.broadcast_to(fold.targets.baseline(), shape))
    y = values[:, 0] if values.shape[1:] == (1,) else values
    plain: tuple[Floats, Floats] = (fold.X_train, fold.X_test)
    mapped = plain
    if recipe is not None and any(MODELS[name].ours for name in names):
        metric = recipe.fit(fold.X_train, fold.targets, fold.share)
        mapped = (metric.transform(fold.X_train), metric.transform(fold.X_test))
    predictions = {}
    for name in names:
        checkpoint()
        (train, test), step = mapped if MODELS[name].ours else plain, model_step(name, target)
        with threadpool_limits(1, user_api="openmp"):  # the folds already fill the cores
            predictions[name] = step.fit(train, y).predict(test).reshape(shape)
    return predictions
