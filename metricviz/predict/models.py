"""The kinds of model: those that work on a distance, and two that need none."""

from typing import Any

import numpy as np

from metricviz.table.target import ClassTarget, Measure, Target

USUAL_ROUNDS = 100
MAX_TREES = 1_000  # boosting grows one in each round for each class or target
MIN_ROUNDS = 20

MODELS = {
    "neighbours": "Tuned neighbours",
    "kernel": "Kernel (fading neighbours)",
    "linear": "Linear model",
    "boosting": "Boosted trees",
}
OURS, OTHERS = ("neighbours", "kernel"), ("linear", "boosting")  # ours use the advised distance


def boosting_rounds(target: Target) -> int:
    """Fewer where the classes or targets are many, and 0 where too few would be left."""
    n_outputs = len(target.labels) if isinstance(target, ClassTarget) else len(target.names)
    rounds = min(USUAL_ROUNDS, MAX_TREES // n_outputs)
    return rounds if rounds >= MIN_ROUNDS else 0


def model_step(name: str, target: Target) -> Any:
    """An unfitted last step. Where balanced accuracy is the measure, every model aims at it."""
    rounds = boosting_rounds(target) or MIN_ROUNDS
    boosting = {"max_iter": rounds, "learning_rate": 0.1 * (USUAL_ROUNDS / rounds) ** 0.5}
    if isinstance(target, ClassTarget):
        balanced = target.measure == Measure.BALANCED_ACCURACY
        return _classifier(name, "balanced" if balanced else None, boosting)
    return _regressor(name, len(target.names) > 1, boosting)


def _classifier(name: str, class_weight: str | None, boosting: dict[str, float]) -> Any:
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
            class_weight=class_weight, early_stopping=False, random_state=0, **boosting
        ),
    }[name]


def _regressor(name: str, several: bool, boosting: dict[str, float]) -> Any:
    from sklearn.ensemble import HistGradientBoostingRegressor
    from sklearn.linear_model import RidgeCV
    from sklearn.multioutput import MultiOutputRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from metricviz.estimators.kernel import KernelRegressor
    from metricviz.estimators.voting import TunedNeighboursRegressor

    trees = HistGradientBoostingRegressor(random_state=0, **boosting)
    return {
        "neighbours": TunedNeighboursRegressor(),
        "kernel": KernelRegressor(),
        "linear": make_pipeline(StandardScaler(), RidgeCV(np.geomspace(1e-4, 1e4, 17))),
        "boosting": MultiOutputRegressor(trees) if several else trees,
    }[name]
