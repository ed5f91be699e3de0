"""What a learned metric found, by name, and whom it confuses with whom."""

from dataclasses import dataclass

import numpy as np

from metricviz.analysis.comparison import held_out
from metricviz.analysis.study import Study, once_per_protocol, once_per_table
from metricviz.core.arrays import Floats, with_fixed_signs
from metricviz.evaluation.distances import Recipe
from metricviz.wording import abridged

N_COMBINATIONS = 3
N_TERMS = 4
MAX_CLASSES = 20


@dataclass(frozen=True, eq=False)
class LinearMap:
    """Fitted on all rows. No components means the identity."""

    components: Floats | None
    origin: Floats

    def apply(self, X: Floats) -> Floats:
        return X if self.components is None else (X - self.origin) @ self.components.T


@dataclass(frozen=True)
class Combination:
    formula: str
    stretch: float


@dataclass(frozen=True, eq=False)
class Explanation:
    """A stretch is the length of a step of one standard deviation, over the average feature's."""

    names: list[str]
    stretches: Floats
    most_stretched: tuple[Combination, ...]
    least_stretched: tuple[Combination, ...]


@dataclass(frozen=True, eq=False)
class Confusion:
    classes: list[str]
    n_classes: int
    counts: np.ndarray  # (true, predicted)


@once_per_table
def fitted_map(study: Study, recipe: Recipe | None) -> LinearMap:
    X = study.X
    origin = np.zeros(X.shape[1])
    if recipe is None:
        return LinearMap(None, origin)
    metric = recipe.fit(X, study.dataset.targets)
    if hasattr(metric, "components_"):
        return LinearMap(metric.components_, getattr(metric, "mean_", origin))
    n_outputs = metric.transform(X[:1]).shape[1]  # LDA
    return LinearMap(metric.scalings_[:, :n_outputs].T, metric.xbar_)


@once_per_table
def explain(study: Study, recipe: Recipe | None) -> Explanation:
    names, spreads = study.dataset.feature_names, study.X.std(axis=0)
    components = fitted_map(study, recipe).components
    if components is None:
        return Explanation(names, spreads / np.sqrt(np.mean(spreads**2)), (), ())
    steps = components * spreads
    steps /= np.sqrt(np.sum(steps**2) / len(names)) or 1.0
    _, stretches, rows = np.linalg.svd(steps, full_matrices=False)
    directions = with_fixed_signs(rows.T).T
    count = max(min(N_COMBINATIONS, len(stretches) // 2), 1)

    def combinations(numbers: range) -> tuple[Combination, ...]:
        return tuple(Combination(_formula(directions[i], names), stretches[i]) for i in numbers)

    last = len(stretches) - 1
    return Explanation(
        names,
        np.linalg.norm(steps, axis=0),
        combinations(range(min(count, len(stretches)))),
        combinations(range(last, max(last - count, count - 1), -1)),
    )


def _formula(direction: Floats, names: list[str]) -> str:
    order = np.argsort(-np.abs(direction), kind="stable")
    large = order[np.abs(direction[order]) >= 0.25 * np.abs(direction).max()]
    terms = [
        f"{'−' if direction[i] < 0 else '+'} {abs(direction[i]):.2f} × {abridged(names[i], 40)}"
        for i in large[:N_TERMS]
    ]
    return " ".join(terms).removeprefix("+ ") + (" …" if len(terms) < len(names) else "")


@once_per_protocol
def confusion(study: Study, recipe: Recipe | None, k: int) -> Confusion:
    """Of held-out predictions, among the largest classes where there are many."""
    targets, names = study.folds.targets, study.dataset.class_names
    true, predicted = (
        targets.groups(),
        targets.predict(held_out(study, recipe).neighbours[:, :k])[-1],
    )
    shown = np.sort(np.argsort(-np.bincount(true), kind="stable")[:MAX_CLASSES])
    counts = (true[:, None] == shown).T.astype(int) @ (predicted[:, None] == shown)
    return Confusion([names[i] for i in shown], len(names), counts)
