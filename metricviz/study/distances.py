"""Every distance, described once. The evaluation, figures, pages and snippet read this list."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np

from metricviz.errors import InputError
from metricviz.estimators.by_column import Shares
from metricviz.estimators.local import MAX_SAMPLES
from metricviz.table.dataset import Dataset
from metricviz.table.target import ClassTarget, Measure, Target

NCA_MAX_ROWS = 5_000  # it holds several n×n matrices
NCA_MAX_FEATURES = 500
MANY_FEATURES = 100  # past it, the optimal projection's last digits take most time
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
    insist: Shares = ()  # of every distance


@dataclass(frozen=True)
class Recipe:
    """An estimator and its arguments. Equal recipes give equal fits, so it is also a cache key."""

    estimator: str | None  # its import path, so that it is loaded only on demand. None: Euclidean
    arguments: tuple[tuple[str, Any], ...] = ()
    insist: Shares = ()

    @property
    def name(self) -> str:
        return (self.estimator or "").rpartition(".")[2]

    def with_arguments(self, **arguments: Any) -> "Recipe":
        return replace(self, arguments=tuple((dict(self.arguments) | arguments).items()))

    def step(self, dataset: Dataset, standardised: bool, share: float = 1.0) -> Any:
        """Unfitted, for this share of the rows. Whatever else it depends on is the whole table's,
        so the step that is handed over is the one that every fold fits."""
        assert self.estimator is not None
        step = getattr(import_module(self.estimator.rpartition(".")[0]), self.name)()
        target, known = dataset.target, step.get_params()
        settled = {
            "target": target.learned_as or "auto",
            "columns": dataset.vectors,
            "standardise": not (standardised and dataset.has_blocks),
        }
        arguments = {name: settled[name] for name in settled if name in known} | dict(
            self.arguments
        )
        if isinstance(penalty := arguments.get("penalty"), float):
            arguments["penalty"] = penalty * share  # a fixed λ shrinks with XᵀX
        if penalty == "auto" and not target.learned_as:
            arguments["penalty"] = "largest"
        elif penalty == "auto" and target.measure == Measure.BALANCED_ACCURACY:
            arguments["class_weight"] = "balanced"
        if arguments.get("projection") == "optimal" and dataset.n_features > MANY_FEATURES:
            arguments.setdefault("tol", SCORING_TOLERANCE)
        return step.set_params(**arguments)


def _recipe(estimator: str, module: str = "metricviz", **arguments: Any) -> Recipe:
    return Recipe(f"{module}.{estimator}", tuple(arguments.items()))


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
    _recipe: Callable[[MetricSettings], Recipe | None]
    cost: float = 1.0  # about how long it takes to score, so that a progress bar moves evenly
    needs_target: bool = True
    needs_pairs: bool = False  # a list of them
    linear: bool = True  # it has a matrix B
    rival: bool = False
    max_rows: float = np.inf
    max_features: float = np.inf
    max_rank: float = np.inf
    fitted_rows: float = np.inf  # it is fitted on a sample where there are more

    def recipe(self, settings: MetricSettings) -> Recipe | None:
        """None leaves the rows as they are."""
        recipe = self._recipe(settings)
        if not settings.insist:
            return recipe
        return replace(recipe or Recipe(None), insist=settings.insist)

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (self.name,)

    def applies_to(self, target: Target) -> bool:
        """One that does not is never mentioned."""
        return not self.needs_pairs or (target.task == "pairs" and not target.learned_as)

    def fitted_on(self, n_rows: int) -> str:
        if n_rows > self.fitted_rows:
            return f"a seeded sample of {self.fitted_rows:,} of the {n_rows:,} rows"
        return "all rows"

    def obstacle(self, n_rows: int, n_features: int, target: Target) -> str | None:
        """Why this distance cannot be scored on such a table, if it cannot."""
        if not self.applies_to(target):
            return f"{self.label} is left out: it needs a list of pairs."
        if self.needs_target and not target.learned_as:
            needs = "a target" if target.task == "none" else "a value for every pair"
            return f"{self.label} is left out: it needs {needs}."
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


def _named(name: str) -> Distance:
    return DISTANCES[name]


# Simplest first.
DISTANCES = {
    distance.name: distance
    for distance in [
        Distance(
            "euclidean",
            "Euclidean",
            "It is the straight line between two rows, with nothing learned.",
            lambda settings: None,
            needs_target=False,
        ),
        Distance(
            "cosine",
            "Cosine",
            "It compares the directions of two rows, and ignores their lengths.",
            lambda settings: _recipe("Cosine", "metricviz.estimators.by_column"),
            needs_target=False,
            linear=False,
        ),
        Distance(
            "mahalanobis",
            "Mahalanobis",
            "It gives every direction of the data the same spread, the faint ones too.",
            lambda settings: _recipe("Mahalanobis", "metricviz.estimators.penalized", penalty=0),
            needs_target=False,
        ),
        Distance(
            "penalized_mahalanobis",
            "Penalized Mahalanobis",
            "It stops related columns from counting twice, while λ keeps faint noise faint.",
            lambda settings: _penalized(settings, "total"),
            cost=3,
            needs_target=False,
        ),
        Distance(
            "closed_form",
            "Closed form, clipped",
            "It uses least squares to put two rows as far apart as their targets are.",
            _closed_form,
            cost=3,
        ),
        Distance(
            "closed_form_optimal",
            "Closed form, optimal",
            "It is the valid distance that best puts two rows as far apart as their targets are.",
            lambda settings: _closed_form(settings, projection="optimal"),
            cost=6,
            max_rank=OPTIMAL_MAX_RANK,
        ),
        Distance(
            "penalized_within",
            "Penalized within-class",
            "It shrinks the differences that are usual between rows with like targets.",
            lambda settings: _penalized(settings, "within"),
            cost=3,
        ),
        Distance(
            "local",
            "Local metric",
            "It learns from near pairs of rows which differences change the target, stretches "
            "those and shrinks the rest.",
            lambda settings: _recipe("LocalMetric", random_state=settings.seed),
            cost=8,
            fitted_rows=MAX_SAMPLES,
        ),
        Distance(
            "pairs",
            "Pair metric",
            "It shrinks the differences seen in your near pairs, and stretches those in far ones.",
            lambda settings: _recipe("PairMetric", random_state=settings.seed),
            cost=8,
            needs_target=False,
            needs_pairs=True,
        ),
        Distance(
            "lda",
            "LDA",
            "It is scikit-learn's linear discriminant analysis.",
            lambda settings: _recipe("LinearDiscriminantAnalysis", "sklearn.discriminant_analysis"),
            rival=True,
        ),
        Distance(
            "nca",
            "NCA",
            "It is scikit-learn's neighbourhood components analysis.",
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
FAVOURITES = ("local", "pairs")  # the first that a table allows usually wins on new rows
BY_SCATTER = {"total": DISTANCES["penalized_mahalanobis"], "within": DISTANCES["penalized_within"]}
BY_PROJECTION = {"clip": DISTANCES["closed_form"], "optimal": DISTANCES["closed_form_optimal"]}
