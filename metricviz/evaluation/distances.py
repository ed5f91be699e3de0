"""Every distance, described once. The evaluation, figures, pages and snippet read this list."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from metricviz.core.arrays import Floats
from metricviz.core.targets import Classes, Targets
from metricviz.errors import InputError
from metricviz.estimators.local import MAX_SAMPLES

NCA_MAX_ROWS = 5_000  # it holds several n×n matrices
NCA_MAX_FEATURES = 500
OPTIMAL_MAX_RANK = 300  # each of its hundreds of steps decomposes a matrix of this size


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

    def fit(self, X: Floats, targets: Targets, share: float = 1.0) -> Any:
        """Fit on this share of the table's rows. A fixed λ shrinks with XᵀX."""
        arguments = dict(self.arguments)
        if isinstance(arguments.get("penalty"), float):
            arguments["penalty"] *= share
        estimator = getattr(import_module(self.module), self.estimator)(**arguments)
        try:
            return estimator.fit(X, targets.values)
        except InputError:
            raise
        except (ValueError, IndexError, np.linalg.LinAlgError) as error:
            if self.module == "metricviz":
                raise
            raise InputError(
                f"{self.estimator} cannot be fitted to this table ({error}). Switch the rivals off."
            ) from error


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
    colour: str
    symbol: str  # a Plotly marker, so that colour never stands alone
    summary: str
    recipe: Callable[[MetricSettings], Recipe | None]  # None leaves the rows as they are
    rival: bool = False
    max_rows: float = np.inf
    max_features: float = np.inf
    max_rank: float = np.inf
    fitted_rows: float = np.inf  # it is fitted on a sample where there are more

    def fitted_on(self, n_rows: int) -> str:
        if n_rows > self.fitted_rows:
            return f"a seeded sample of {self.fitted_rows:,} of the {n_rows:,} rows"
        return "all rows"

    def obstacle(self, n_rows: int, n_features: int, targets: Targets) -> str | None:
        """Why this distance cannot be scored on such a table, if it cannot."""
        if self.rival and not isinstance(targets, Classes):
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


# Simplest first: the verdict prefers an earlier one to a later one that is no clearly better.
# The colours are Okabe and Ito's, with two of Paul Tol's.
DISTANCES = {
    distance.name: distance
    for distance in [
        Distance(
            "euclidean",
            "Euclidean",
            "#8A8F98",
            "circle",
            "The straight-line distance. Nothing is learned.",
            lambda settings: None,
        ),
        Distance(
            "mahalanobis",
            "Mahalanobis",
            "#E69F00",
            "square",
            "Gives every direction of the data the same spread, the faint ones too.",
            lambda settings: _recipe("PenalizedMahalanobis", penalty=0),
        ),
        Distance(
            "penalized_mahalanobis",
            "Penalized Mahalanobis",
            "#0072B2",
            "diamond",
            "Evens out the strong directions, while λ keeps the faint ones faint.",
            lambda settings: _penalized(settings, "total"),
        ),
        Distance(
            "closed_form",
            "Closed form, clipped",
            "#D55E00",
            "triangle-up",
            "Least squares over pairs of rows, with negative eigenvalues set to zero.",
            _closed_form,
        ),
        Distance(
            "closed_form_optimal",
            "Closed form, optimal",
            "#CC79A7",
            "triangle-down",
            "The valid metric that fits the same pairs best.",
            lambda settings: _closed_form(settings, projection="optimal"),
            max_rank=OPTIMAL_MAX_RANK,
        ),
        Distance(
            "penalized_within",
            "Penalized within-class",
            "#56B4E9",
            "cross",
            "Shrinks the directions in which rows of one class differ.",
            lambda settings: _penalized(settings, "within"),
        ),
        Distance(
            "local",
            "Local metric",
            "#009E73",
            "star",
            "Within-class whitening, then a few rounds of least squares on near pairs only.",
            lambda settings: _recipe("LocalMetric", random_state=settings.seed),
            fitted_rows=MAX_SAMPLES,
        ),
        Distance(
            "lda",
            "LDA",
            "#999933",
            "pentagon",
            "scikit-learn's linear discriminant analysis.",
            lambda settings: _recipe("LinearDiscriminantAnalysis", "sklearn.discriminant_analysis"),
            rival=True,
        ),
        Distance(
            "nca",
            "NCA",
            "#AA4499",
            "x",
            "scikit-learn's neighbourhood components analysis.",
            lambda settings: _recipe(
                "NeighborhoodComponentsAnalysis", "sklearn.neighbors", random_state=settings.seed
            ),
            rival=True,
            max_rows=NCA_MAX_ROWS,
            max_features=NCA_MAX_FEATURES,
        ),
    ]
}
EUCLIDEAN = DISTANCES["euclidean"]
BY_SCATTER = {"total": DISTANCES["penalized_mahalanobis"], "within": DISTANCES["penalized_within"]}
BY_PROJECTION = {"clip": DISTANCES["closed_form"], "optimal": DISTANCES["closed_form_optimal"]}
