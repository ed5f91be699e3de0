"""A sample of pairs, followed through the closed form: wanted, fitted, repaired and mapped."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.charts.groups import point_groups
from metricviz.charts.plane import FlatView, flattened
from metricviz.core.arrays import Floats, Indexes, row_dots
from metricviz.core.closed_form import ROUNDING, Eigenform
from metricviz.core.pairs import count_pairs, sample_pairs
from metricviz.explore.closed_form import Projected, projected, raw_fit
from metricviz.study.distances import DISTANCES, MetricSettings
from metricviz.study.fitting import fitted_map
from metricviz.study.naming import own_names
from metricviz.study.study import Study
from metricviz.table.pairs import PairList, PairMatrix
from metricviz.wording import abridged, rounded

MAX_ROWS = 300
MAX_PAIRS = 200
MAX_FITTED_PAIRS = 50  # drawn beside those, where the fit has only a sample
QUICK_WORK = 1.1e7  # about a second, for a fit and its folds


@dataclass(frozen=True, eq=False)
class Regression:
    """A fit, and the sample of pairs that is drawn."""

    raw: Eigenform  # B
    loss: float
    repaired: Projected
    pairs: Indexes
    in_fit: np.ndarray
    wanted: Floats
    constant: float | None = None  # added to vᵀBv, where the regression has one

    @property
    def n_negative(self) -> int:
        return int(np.sum(self.raw.eigenvalues < 0))


@dataclass(frozen=True, eq=False)
class FollowedPairs:
    """Each array has one entry for each of the sample's pairs."""

    fit: Regression
    names: np.ndarray  # (pairs, 2)
    reasons: list[str]  # words that lead up to the wanted distance
    furthest_in: list[str]  # the user's column in which the two rows differ most
    euclidean: Floats
    terms: Floats  # (pairs, eigenvalues): what each of B's directions adds to vᵀBv
    final: Floats  # ‖Av‖²
    before: FlatView
    after: FlatView
    ends_before: Floats  # (pairs, 2 rows, 2 directions)
    ends_after: Floats

    @property
    def fitted(self) -> Floats:
        return self.terms.sum(axis=1) + (self.fit.constant or 0)


def is_quick(study: Study, n_pairs: int | None, projection: str) -> bool:
    """Whether this fit may be made before anybody has asked for it."""
    n_rows, rank = len(study.X), min(study.X.shape)
    # The solver is slowest where there are about as many pairs as unknowns.
    is_tight = n_pairs and 1 / 4 < n_pairs / count_pairs(rank + 1) < 4
    work = (n_rows / 20 + (n_pairs or 0) * (10 if is_tight else 1)) * rank**2
    return work * (10 if projection == "optimal" else 1) <= QUICK_WORK


def follow_pairs(study: Study, choice: MetricSettings, projection: str) -> FollowedPairs:
    X, dataset, rows = study.X, study.dataset, study.folds.rows[:MAX_ROWS]
    before = flattened(X[rows], point_groups(study))
    if isinstance(dataset.target, PairList):
        fit = _on_given_pairs(study, dataset.target, before, choice.seed)
    else:
        fit = _on_targets(study, before, choice, projection)
    A, ends = fit.repaired.components, X[fit.pairs.ravel()]
    differences = ends[::2] - ends[1::2]
    after = flattened(X[rows] @ A.T, before.groups)
    by_column = pd.DataFrame(differences.T**2).groupby(np.array(study.encoder.owners_)).sum()
    return FollowedPairs(
        fit=fit,
        names=np.reshape(own_names(study).take(dataset.rows[fit.pairs.ravel()]), (-1, 2)),
        reasons=_reasons(study, fit),
        furthest_in=by_column.idxmax().tolist(),
        euclidean=row_dots(differences, differences),
        terms=(differences @ fit.raw.directions) ** 2 * fit.raw.eigenvalues,
        final=np.sum((differences @ A.T) ** 2, axis=1),
        before=before,
        after=after,
        ends_before=before.place(ends).reshape(-1, 2, 2),
        ends_after=after.place(ends @ A.T).reshape(-1, 2, 2),
    )


def _on_targets(
    study: Study, view: FlatView, choice: MetricSettings, projection: str
) -> Regression:
    """It draws the same pairs for every fit, so that they can be watched, and a few of its own."""
    raw, rows = raw_fit(study, choice), study.folds.rows[:MAX_ROWS]
    pairs = rows[sample_pairs(len(rows), MAX_PAIRS, np.random.default_rng(0))]
    pairs = np.sort(pairs[_long_one_first(study, view, pairs)])[:, ::-1]  # the fit's order of two
    in_fit = np.ones(len(pairs), dtype=bool)
    if raw.pairs is not None:
        both = pd.DataFrame(np.vstack([pairs, raw.pairs[:MAX_FITTED_PAIRS]]))
        pairs, code = both.drop_duplicates().to_numpy(), np.array([len(study.X), 1])
        in_fit = np.isin(pairs @ code, raw.pairs @ code)
    B = Eigenform(raw.eigenvalues, raw.fit.raw.directions)
    repaired = projected(study, choice, projection)
    wanted = (study.targets or study.dataset.targets).squared_distances(pairs)
    return Regression(B, raw.relative_loss, repaired, pairs, in_fit, wanted)


def _on_given_pairs(study: Study, given: PairList, view: FlatView, seed: int) -> Regression:
    """The pair metric keeps neither its constant nor its loss, so both are of the drawn pairs."""
    distance = DISTANCES["pairs"]
    metric = fitted_map(study, distance.recipe(MetricSettings(seed=seed))).learned
    drawn = np.random.default_rng(0).permutation(len(given.pairs))[:MAX_PAIRS]
    drawn = drawn[_long_one_first(study, view, given.pairs[drawn])]
    pairs, wanted = given.pairs[drawn], given.distances[drawn] ** 2
    V, B, A = study.X[pairs[:, 0]] - study.X[pairs[:, 1]], metric.raw_metric_, metric.components_
    misses = [wanted - row_dots(V @ form, V) for form in (B, A.T @ A)]
    raw_loss, loss = (float(miss.var() / (np.mean(wanted**2) or 1)) for miss in misses)
    raw = _descending(B)
    repaired = Projected(distance, A, _descending(A.T @ A).eigenvalues, loss, True)
    everyone = np.ones(len(pairs), dtype=bool)
    return Regression(raw, raw_loss, repaired, pairs, everyone, wanted, float(misses[0].mean()))


def _descending(B: Floats) -> Eigenform:
    values, directions = np.linalg.eigh(B)
    values[np.abs(values) < ROUNDING * np.abs(values).max()] = 0
    return Eigenform(values[::-1], directions[:, ::-1])


def _long_one_first(study: Study, view: FlatView, pairs: Indexes) -> Indexes:
    """An order of the pairs. The first is picked out at the start, so it must be easy to see."""
    first, second = (view.place(study.X[side]) for side in pairs.T)
    by_length = np.argsort(np.linalg.norm(first - second, axis=1))
    return np.roll(np.arange(len(pairs)), -by_length[int(0.85 * len(pairs))])


def _reasons(study: Study, fit: Regression) -> list[str]:
    target, gaps = study.dataset.target, np.sqrt(fit.wanted)
    if isinstance(target, PairMatrix):
        given = target.distances[*fit.pairs.T]
        return [
            f"You gave them {rounded(value)}, and the map {rounded(gap)}, so"
            for value, gap in zip(given, gaps, strict=True)
        ]
    if isinstance(target, PairList):
        if target.judged:
            return [f"You judged them {'unlike' if gap else 'alike'}, so" for gap in gaps]
        return [f"You gave them {rounded(gap)}, so" for gap in gaps]
    if len(target.names) > 1:
        return [f"Their targets are {rounded(gap)} apart, so" for gap in gaps]
    return [
        f"Their targets are {' and '.join(abridged(target.spell(one), 16) for one in both)}, so"
        for both in study.dataset.targets.values[fit.pairs]
    ]
