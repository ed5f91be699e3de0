"""What a learned metric found, by name, and whom it confuses with whom."""

from dataclasses import dataclass

import numpy as np

from metricviz.analysis.fitted import fitted_map
from metricviz.analysis.scoring.scores import held_out
from metricviz.analysis.study import Study, once_per_scoring, once_per_table
from metricviz.core.arrays import Floats, with_fixed_signs
from metricviz.evaluation.distances import Recipe
from metricviz.wording import abridged

N_COMBINATIONS = 3
N_TERMS = 4
MAX_CLASSES = 20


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
def explain(study: Study, recipe: Recipe | None) -> Explanation:
    names, spreads = study.feature_names, study.X.std(axis=0)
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


@once_per_scoring
def confusion(study: Study, recipe: Recipe | None, k: int) -> Confusion:
    """Of held-out predictions, among the largest classes where there are many."""
    targets, target = study.folds.targets, study.dataset.target
    true, predicted = (
        targets.groups(),
        targets.predict(held_out(study, recipe).neighbours[:, :k])[-1],
    )
    shown = np.sort(np.argsort(-np.bincount(true), kind="stable")[:MAX_CLASSES])
    counts = (true[:, None] == shown).T.astype(int) @ (predicted[:, None] == shown)
    return Confusion(
        [target.spell(code) for code in shown], len(np.unique(target.strata())), counts
    )
