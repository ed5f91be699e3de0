"""A sample of pairs, followed through the closed form: wanted, fitted, repaired and mapped."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.analysis.metrics.closed_form import PairChoice, Projected, RawFit, projected, raw_fit
from metricviz.analysis.metrics.geometry import FlatView, flattened
from metricviz.analysis.metrics.points import point_groups
from metricviz.analysis.rows.naming import own_names
from metricviz.analysis.study import Study
from metricviz.core.arrays import Floats, Indexes, row_dots
from metricviz.core.pairs import count_pairs, sample_pairs

MAX_ROWS = 300
MAX_PAIRS = 200
MAX_FITTED_PAIRS = 50  # drawn beside those, where the fit has only a sample
QUICK_WORK = 1.1e7  # about a second, for a fit and its folds


@dataclass(frozen=True, eq=False)
class FollowedPairs:
    """Each array has one entry for each of the sample's pairs."""

    raw: RawFit
    repaired: Projected
    names: np.ndarray  # (pairs, 2)
    targets: list[str]  # of the two rows, in words; none where there are several targets
    furthest_in: list[str]  # the user's column in which the two rows differ most
    in_fit: np.ndarray
    wanted: Floats
    euclidean: Floats
    terms: Floats  # (pairs, eigenvalues): what each of B's directions adds to vᵀBv
    final: Floats  # ‖Av‖²
    before: FlatView
    after: FlatView
    ends_before: Floats  # (pairs, 2 rows, 2 directions)
    ends_after: Floats

    @property
    def fitted(self) -> Floats:
        return self.terms.sum(axis=1)


def is_quick(study: Study, n_pairs: int | None, projection: str) -> bool:
    """Whether this fit may be made before anybody has asked for it."""
    n_rows, rank = len(study.X), min(study.X.shape)
    # The solver is slowest where there are about as many pairs as unknowns.
    is_tight = n_pairs and 1 / 4 < n_pairs / count_pairs(rank + 1) < 4
    work = (n_rows / 20 + (n_pairs or 0) * (10 if is_tight else 1)) * rank**2
    return work * (10 if projection == "optimal" else 1) <= QUICK_WORK


def follow_pairs(study: Study, choice: PairChoice, projection: str) -> FollowedPairs:
    raw, repaired = raw_fit(study, choice), projected(study, choice, projection)
    X, dataset, rows = study.X, study.dataset, study.folds.rows[:MAX_ROWS]
    before = flattened(X[rows], point_groups(study))
    pairs, in_fit = _sample(rows, before.points, raw.pairs)
    differences = X[pairs[:, 0]] - X[pairs[:, 1]]
    mapped, ends = X[rows] @ repaired.components.T, X[pairs.ravel()]
    moved = differences @ repaired.components.T
    after = flattened(mapped, before.groups)
    by_column = pd.DataFrame(differences.T**2).groupby(np.array(study.encoder.owners_)).sum()
    return FollowedPairs(
        raw=raw,
        repaired=repaired,
        names=np.reshape(own_names(study).take(dataset.rows[pairs.ravel()]), (-1, 2)),
        targets=[
            " and ".join(map(dataset.target.spell, both))
            for both in dataset.targets.values[pairs]
            if len(dataset.target.names) == 1
        ],
        furthest_in=by_column.idxmax().tolist(),
        in_fit=in_fit,
        wanted=dataset.targets.squared_distances(pairs),
        euclidean=row_dots(differences, differences),
        terms=(differences @ raw.fit.raw.directions) ** 2 * raw.eigenvalues,
        final=row_dots(moved, moved),
        before=before,
        after=after,
        ends_before=before.place(ends).reshape(-1, 2, 2),
        ends_after=after.place(ends @ repaired.components.T).reshape(-1, 2, 2),
    )


def _sample(rows: Indexes, points: Floats, fitted: Indexes | None) -> tuple[Indexes, np.ndarray]:
    """The same pairs for every fit, so that they can be watched; then a few that this fit used."""
    drawn = sample_pairs(len(rows), MAX_PAIRS, np.random.default_rng(0))
    # The first is picked out at the start, so it should be long enough to see.
    lengths = np.linalg.norm(points[drawn[:, 0]] - points[drawn[:, 1]], axis=1)
    drawn = np.roll(drawn, -np.argsort(lengths)[int(0.85 * len(drawn))], axis=0)
    pairs = np.sort(rows[drawn])[:, ::-1]  # as in the fit, the later row is first
    if fitted is None:
        return pairs, np.ones(len(pairs), dtype=bool)
    pairs = pd.DataFrame(np.vstack([pairs, fitted[:MAX_FITTED_PAIRS]])).drop_duplicates().to_numpy()
    code = np.array([1 + max(pairs.max(), fitted.max()), 1])
    return pairs, np.isin(pairs @ code, fitted @ code)
