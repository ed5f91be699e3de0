"""Every distance, described once. The evaluation, figures, pages and snippet read this list."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np

from metricviz.core.arrays import Floats
from metricviz.core.targets import Classes, Targets
from metricviz.errors import InputError
from metricviz.estimators.local import MAX_SAMPLES
from metricviz.tables.target import ClassTarget, Target

NCA_MAX_ROWS = 5_000  # it holds several n×n matrices
NCA_MAX_FEATURES = 500
MANY_FEATURES = 100  # past it, the folds take short cuts
SCORING_TOLERANCE = 1e-4
OPTIMAL_MAX_RANK = 300  # each of its hundreds of steps decomposes a matrix of this size


class RivalFailed(InputError):
    """An estimator from another library refused the rows."""

    def __str__(self) -> str:
        return f"That distance is of no use here: {self.args[0]}. Choose another."


@dataclass(frozen=True)
class MetricSettings:
    """What users choose of the methods. The shrinkage settings belong to the chosen scatter."""

    n_pairs: int | None = None  # None: all pairs
    penalty: float | None = None  # None: tuned on the training rows
    n_components: int | None = None
    center: bool = True
    solver: str = "auto"
    scatter: str = "total"
    seed: int = 0


@dataclass(frozen=True)
class Recipe:
    """An estimator and its arguments. Equal recipes give equal fits, so it is also a cache key."""

    module: str
    estimator: str
    arguments: tuple[tuple[str, Any], ...]

    @property
    def ignores_turning(self) -> bool:
        """Whether it finds the same neighbours after the rows are centred and rotated."""
        chosen = {name for name, _ in self.arguments}
        return self.estimator == "PenalizedMahalanobis" and not chosen & {"center", "solver"}

    def for_a_score(self) -> "Recipe":
        """With a tolerance that suits a score. On many features, the last digits take most time."""
        if ("projection", "optimal") not in self.arguments:
            return self
        return replace(self, arguments=(*self.arguments, ("tol", SCORING_TOLERANCE)))

    def arguments_for(self, targets: Targets | None, share: float = 1.0) -> dict[str, Any]:
        """For a fit on this share of the table's rows. A fixed λ shrinks with XᵀX."""
        arguments = dict(self.arguments)
        if isinstance(arguments.get("penalty"), float):
            arguments["penalty"] *= share
        if self.module == "metricviz" and targets is not None:
            arguments["target"] = "classes" if isinstance(targets, Classes) else "numeric"
        tuned = arguments.get("penalty") == "auto"
        if tuned and isinstance(targets, Classes) and targets.is_imbalanced():
            arguments["class_weight"] = "balanced"
        return arguments

    def fit(self, X: Floats, targets: Targets | None, share: float = 1.0) -> Any:
        estimator = getattr(import_module(self.module), self.estimator)
        step = estimator(**self.arguments_for(targets, share))
        try:
            return step.fit(X, None if targets is None else targets.values)
        except (ValueError, IndexError, np.linalg.LinAlgError) as error:
            if self.module == "metricviz":
                raise
            raise RivalFailed(f"it cannot be fitted to this table ({error})") from error


def _recipe(estimator: str, module: str = "metricviz", **arguments: Any) -> Recipe:
    return Recipe(module, estimator, tuple(arguments.items()))


def _closed_form(settings: MetricSettings, **arguments: str) -> Recipe:
    if settings.n_pairs is None:
        return _recipe("ClosedFormMetric", **arguments)
    return _recipe(
        "ClosedFormMetric", pairs=settings.n_pairs, random_state=settings.seed, **arguments
    )


def _penalized(settings: MetricSettings, scatter: str) -> Recipe:
    arguments: dict[str, Any] = {"penalty": "auto", "scatter": scatter}
    if settings.scatter == scatter:
        for name in ("penalty", "n_components", "center", "solver"):
            if getattr(settings, name) != getattr(MetricSettings, name):
                arguments[name] = getattr(settings, name)
    return _recipe("PenalizedMahalanobis", **arguments)


@dataclass(frozen=True)
class Distance:
    name: str
    label: str
    summary: str
    recipe: Callable[[MetricSettings], Recipe | None]  # None leaves the rows as they are
    usual_gain: float = 0.0  # over Euclidean on new rows, as a share of Euclidean's error
    gain_spread: float = 0.07  # how far its own gain strays from that, in the same unit
    cost: float = 1.0  # about how long it takes to score, so that a progress bar moves evenly
    needs_target: bool = True
    linear: bool = True  # it has a matrix B
    rival: bool = False
    max_rows: float = np.inf
    max_features: float = np.inf
    max_rank: float = np.inf
    fitted_rows: float = np.inf  # it is fitted on a sample where there are more

    def fitted_on(self, n_rows: int) -> str:
        if n_rows > self.fitted_rows:
            return f"a seeded sample of {self.fitted_rows:,} of the {n_rows:,} rows"
        return "all rows"

    def obstacle(self, n_rows: int, n_features: int, target: Target) -> str | None:
        """Why this distance cannot be scored on such a table, if it cannot."""
        if self.needs_target and not target.names:
            return f"{self.label} is left out: it needs a target."
        if self.rival and not isinstance(target, ClassTarget):
            return f"{self.label} is left out: it needs classes."
        if n_rows > self.max_rows or n_features > self.max_features:
            return (
                f"{self.label} is left out: it is too slow past {self.max_rows:,} rows or "
                f"{self.max_features:,} features."
            )
        if min(n_rows, n_features) > self.max_rank:
            return (
                f"{self.label} is left out: it is too slow when both the rows and the features "
                f"pass {self.max_rank:,}."
            )
        return None


# Simplest first.
# The usual gains are about the medians over the design tables that docs/advice.md names.
DISTANCES = {
    distance.name: distance
    for distance in [
        Distance(
            "euclidean",
            "Euclidean",
            "The straight-line distance. Nothing is learned.",
            lambda settings: None,
            needs_target=False,
        ),
        Distance(
            "cosine",
            "Cosine",
            "Compares the rows' directions from the origin, and ignores their lengths.",
            lambda settings: _recipe("Normalizer", "sklearn.preprocessing"),
            needs_target=False,
            gain_spread=0.15,
            linear=False,
        ),
        Distance(
            "mahalanobis",
            "Mahalanobis",
            "Gives every direction of the data the same spread, the faint ones too.",
            lambda settings: _recipe("PenalizedMahalanobis", penalty=0),
            usual_gain=-0.2,
            gain_spread=0.4,
            needs_target=False,
        ),
        Distance(
            "penalized_mahalanobis",
            "Penalized Mahalanobis",
            "Evens out the strong directions, while λ keeps the faint ones faint.",
            lambda settings: _penalized(settings, "total"),
            usual_gain=0.02,
            cost=3,
            needs_target=False,
        ),
        Distance(
            "closed_form",
            "Closed form, clipped",
            "Least squares over pairs of rows, with negative eigenvalues set to zero.",
            _closed_form,
            usual_gain=0.06,
            cost=3,
        ),
        Distance(
            "closed_form_optimal",
            "Closed form, optimal",
            "The valid metric that fits the same pairs best.",
            lambda settings: _closed_form(settings, projection="optimal"),
            usual_gain=0.05,
            cost=6,
            max_rank=OPTIMAL_MAX_RANK,
        ),
        Distance(
            "penalized_within",
            "Penalized within-class",
            "Shrinks the directions in which rows of one class differ.",
            lambda settings: _penalized(settings, "within"),
            usual_gain=0.08,
            cost=3,
        ),
        Distance(
            "local",
            "Local metric",
            "Within-class whitening, then a few rounds of least squares on near pairs only.",
            lambda settings: _recipe("LocalMetric", random_state=settings.seed),
            usual_gain=0.25,
            cost=8,
            fitted_rows=MAX_SAMPLES,
        ),
        Distance(
            "lda",
            "LDA",
            "scikit-learn's linear discriminant analysis.",
            lambda settings: _recipe("LinearDiscriminantAnalysis", "sklearn.discriminant_analysis"),
            rival=True,
        ),
        Distance(
            "nca",
            "NCA",
            "scikit-learn's neighbourhood components analysis.",
            lambda settings: _recipe(
                "NeighborhoodComponentsAnalysis", "sklearn.neighbors", random_state=settings.seed
            ),
            rival=True,
            cost=30,
            max_rows=NCA_MAX_ROWS,
            max_features=NCA_MAX_FEATURES,
        ),
    ]
}
EUCLIDEAN = DISTANCES["euclidean"]
BY_SCATTER = {"total": DISTANCES["penalized_mahalanobis"], "within": DISTANCES["penalized_within"]}
BY_PROJECTION = {"clip": DISTANCES["closed_form"], "optimal": DISTANCES["closed_form_optimal"]}
