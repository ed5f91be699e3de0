"""Why a distance scores as it does, by the user's columns and on hidden rows.

A column's importance is the score that is lost when it is shuffled among the hidden rows, with no
refit. Its match is 1 − (squared difference from neighbours) / (the same from all training rows).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from metricviz.core.arrays import Floats, Indexes, row_blocks
from metricviz.core.moved import nearest_when_moved
from metricviz.core.neighbours import nearest
from metricviz.core.targets import Targets
from metricviz.estimators.by_column import Cosine
from metricviz.study.distances import EUCLIDEAN, Distance, MetricSettings, Recipe
from metricviz.study.fitting import FittedMap, fitted_map
from metricviz.study.folds import Fold
from metricviz.study.intervals import row_weights
from metricviz.study.parallel import map_folds
from metricviz.study.scores import held_out, usable_k
from metricviz.study.study import Study, once_per_scoring
from metricviz.table.pairs import PairMatrix, PairTarget
from metricviz.wording import abridged, counted, listed

COPY_CORRELATION = 0.99
COPY_ROWS = 1_000
MAX_COMPARISONS = 15_000_000  # in a fold, of a shuffled row with a training row
MIN_SHUFFLED_ROWS = 25  # in a fold
STEADY_SHUFFLES = 200  # a fold with fewer rows is shuffled several times
RANKED_ROWS = 200  # the training rows that a hidden row ranks, to be judged by a given matrix
RANKING_COST = 100  # of ranking one of them, in comparisons
CLEAR_LOSS = 3.0  # standard errors, since a table offers many columns
LOOSER = 0.15  # a match this far under Euclidean's is worth a word
N_SHOWN, N_NAMED = 7, 2

Family = tuple[str, ...]  # a column and its near copies


@dataclass(frozen=True, eq=False)
class Why:
    distance: Distance
    measure: str | None  # None where nothing is scored
    columns: pd.DataFrame  # importance, match and euclidean_match, the weightiest column first
    families: dict[str, Family]  # by their first column, in the same order
    clear: frozenset[str]  # the columns whose importance is more than noise
    insisted: tuple[str, ...]
    note: str  # of any sample, and of copies

    def label(self, name: str, length: int = 30) -> str:
        n_copies = len(self.families[name]) - 1
        return abridged(name, length) + (
            f" + {counted(n_copies, 'copy', 'copies')}" if n_copies else ""
        )

    @property
    def given_up(self) -> list[str]:
        """Columns of no clear use that Euclidean distance matches more closely, by how much."""
        idle = self.columns.loc[[name for name in self.families if name not in self.clear]]
        drops = (idle.euclidean_match - idle.match).sort_values(ascending=False, kind="stable")
        return drops.index[drops > LOOSER][:N_NAMED].tolist()

    @property
    def shown(self) -> pd.DataFrame:
        """A line for each leading family, and for those that are given up or insisted on."""
        first = [*self.families][:N_NAMED]
        insisted = [name for name, names in self.families.items() if {*names} & {*self.insisted}]
        wanted = [*dict.fromkeys([*first, *self.given_up, *insisted, *self.families])][:N_SHOWN]
        return self.columns.loc[[name for name in self.families if name in wanted]]


@once_per_scoring
def explain(study: Study, distance: Distance, settings: MetricSettings, k: int) -> Why:
    k, recipe, families = usable_k(study, k), distance.recipe(settings), _families(study)
    match, euclidean = (_match(study, d.recipe(settings), k) for d in (distance, EUCLIDEAN))
    columns = pd.DataFrame({"match": match, "euclidean_match": euclidean}).rename_axis("column")
    measure, clear, notes = None, frozenset[str](), []
    if study.dataset.is_scored:
        family_of = pd.Series({name: at for at, names in enumerate(families) for name in names})
        rows, losses = _losses(study, recipe, k, family_of)
        lost = losses.mean(axis=1)
        by_unit = pd.DataFrame(losses.T - lost).groupby(study.folds.units[rows]).sum()
        errors = np.linalg.norm(by_unit, axis=0) / len(rows)  # a group's rows err together
        places = family_of[columns.index].to_numpy()
        columns.insert(0, "importance", lost[places])
        measure = study.dataset.target.measure.label
        clear = frozenset(columns.index[(lost > CLEAR_LOSS * errors + 1e-9)[places]])
        if (n_rows := len(rows)) < (n_scored := study.folds.n_scored):
            notes.append(f"Importance is measured on {n_rows:,} of the {n_scored:,} hidden rows.")
        matrix = isinstance(study.dataset.target, PairMatrix)
        if matrix and study.folds.training_sizes.max() > RANKED_ROWS:
            notes.append(f"For importance, a hidden row ranks {RANKED_ROWS} sampled training rows.")
    columns = columns.sort_values([*columns], ascending=False, kind="stable")
    leaders = {names[0]: names for names in families}
    leaders = {name: leaders[name] for name in columns.index if name in leaders}
    copies = [names for names in leaders.values() if len(names) > 1]
    if copies and measure:
        example = listed(copies[0][:2])
        notes.append(f"Near copies, such as {example}, are shuffled together and share one figure.")
    return Why(
        distance, measure, columns, leaders, clear, tuple(dict(settings.insist)), " ".join(notes)
    )


@once_per_scoring
def hidden_neighbours(study: Study, recipe: Recipe | None, k: int) -> Indexes:
    """Each scored row's neighbours, from the fold that hid it, with or without a target."""
    if study.dataset.is_scored:
        return held_out(study, recipe).neighbours[:, :k]
    found = np.empty((study.folds.n_scored, k), dtype=np.intp)

    def search(number: int) -> None:
        fold, mapped = study.fold(number), fitted_map(study, recipe, number).apply
        found[fold.test] = fold.train[nearest(mapped(fold.X_train), mapped(fold.X_test), k)]

    map_folds(search, len(study.folds))
    return found


def _match(study: Study, recipe: Recipe | None, k: int) -> pd.Series:
    neighbours, parts = hidden_neighbours(study, recipe, k), []
    for fold in map(study.fold, range(len(study.folds))):
        train, test = fold.X_train, fold.X_test
        found = pd.Index(fold.train).get_indexer(neighbours[fold.test].T.ravel()).reshape(k, -1)
        near = sum(np.sum((test - train[rows]) ** 2, axis=0) for rows in found) / k
        far = np.sum((test - train.mean(axis=0)) ** 2 + train.var(axis=0), axis=0)
        parts.append(pd.DataFrame({"near": near, "far": far}, fold.encoder.owners_))
    sums = pd.concat(parts).groupby(level=0).sum().reindex(study.dataset.feature_columns)
    return (1 - sums.near / sums.far).fillna(1.0)


@once_per_scoring
def _families(study: Study) -> list[Family]:
    """Shuffled alone, a copy would look useless beside its twin, or make a row that cannot exist.

    Columns are compared by Escoufier's RV coefficient, which for two numbers is r².
    """
    names, X = study.dataset.feature_columns, study.X[study.folds.rows[:COPY_ROWS]]
    owners = pd.Index(names).get_indexer(study.feature_owners)
    X = X - X.mean(axis=0)
    lengths = np.sqrt(np.bincount(owners, np.sum(X**2, axis=0)))
    X = (X / (lengths[owners] + 1e-300)).astype(np.float32)
    shared = np.square(X.T @ X)
    if not np.array_equal(owners, np.arange(len(names))):
        owned = sparse.eye_array(len(names), format="csr")[owners]
        shared = owned.T @ shared @ owned
    bars = COPY_CORRELATION * np.sqrt(shared.diagonal())
    families, free = [], np.ones(len(names), dtype=bool)
    while free.any():
        leader = free.argmax()
        alike = shared[leader] > bars[leader] * bars
        alike[leader] = True
        families.append(tuple(names[at] for at in np.flatnonzero(alike & free)))
        free &= ~alike
    return families


def _losses(
    study: Study, recipe: Recipe | None, k: int, family_of: pd.Series
) -> tuple[Indexes, Floats]:
    """Some hidden rows, and for each family the score that they lose with another row's values."""
    folds, target = study.folds, study.dataset.target
    weights = row_weights(folds, target.measure)

    def fold_losses(number: int) -> tuple[Indexes, Floats]:
        fold, fitted = study.fold(number), fitted_map(study, recipe, number)
        owners = family_of[fold.encoder.owners_].to_numpy()
        # The first block is empty, and gives the scores before any shuffle.
        blocks = [np.flatnonzero(owners == at) for at in range(-1, family_of.max() + 1)]
        if isinstance(target, PairTarget):
            scores = _pair_scores(target, folds.rows[fold.test], fold, fitted, blocks)
        else:
            scores = _voted_scores(folds.targets, k, fold, fitted, blocks)
        rows = fold.test[: scores.shape[1]]
        return rows, (scores[0] - scores[1:]) * weights[rows]

    found = map_folds(fold_losses, len(folds), n_cells=len(weights) * study.dataset.n_features)
    return np.hstack([rows for rows, _ in found]), np.hstack([losses for _, losses in found])


def _voted_scores(
    targets: Targets, k: int, fold: Fold, fitted: FittedMap, blocks: list[Indexes]
) -> Floats:
    """(blocks, rows), for as many of the fold's hidden rows as can be afforded."""
    train, n_hidden = fitted.apply(fold.X_train), len(fold.test)
    step, A, asked = fitted.step, fitted.components, fitted.apply(fold.X_test)
    if isinstance(step, Cosine) and len(step.blocks_) == 1 and train.any(axis=1).all():
        # Among rows of length 1, a query finds the same neighbours whatever its own length.
        A, asked = np.eye(fold.X_test.shape[1])[step.blocks_[0]], fold.X_test[:, step.blocks_[0]]
    n_rows = _affordable(fold, len(blocks) * len(train))
    steady = min(STEADY_SHUFFLES, MAX_COMPARISONS // (len(blocks) * len(train)))
    n_shuffles = max(min(steady // n_hidden, n_hidden - 1), 1)
    shifts, rows = np.divmod(np.arange(n_shuffles * n_rows), n_rows)
    # The scored rows are in random order, so a shift is a shuffle that moves every row.
    X, donors = fold.X_test[rows], fold.X_test[rows - 1 - shifts]
    if step is None or A is not None:
        found = nearest_when_moved(train, asked[rows], A, donors - X, blocks, k)
    else:
        found = np.array([nearest(train, test, k) for test in _shuffled(fitted, X, donors, blocks)])
    some_blocks = row_blocks(len(found), found[0].size * targets.values[0].size)
    votes = (targets.predict(fold.train[found[some]])[-1] for some in some_blocks)
    scores = np.vstack([targets.row_scores(vote, fold.test[rows]) for vote in votes], dtype=float)
    return scores.reshape(len(blocks), n_shuffles, n_rows).mean(axis=1)


def _pair_scores(
    target: PairTarget, hidden: Indexes, fold: Fold, fitted: FittedMap, blocks: list[Indexes]
) -> Floats:
    """A listed pair needs both its rows, so only a matrix can be sampled."""
    known, train = fold.rows[:RANKED_ROWS], fitted.apply(fold.X_train[:RANKED_ROWS])
    if isinstance(target, PairMatrix):
        hidden = hidden[
            : _affordable(fold, len(blocks) * len(known) * (RANKING_COST + train.shape[1]))
        ]
    X, donors = fold.X_test[: len(hidden)], fold.X_test[np.arange(len(hidden)) - 1]
    tests = _shuffled(fitted, X, donors, blocks)
    return np.array([target.row_scores(known, train, hidden, test) for test in tests])


def _affordable(fold: Fold, row_cost: float) -> int:
    return min(max(int(MAX_COMPARISONS / row_cost), MIN_SHUFFLED_ROWS), len(fold.test))


def _shuffled(
    fitted: FittedMap, X: Floats, donors: Floats, blocks: list[Indexes]
) -> Iterator[Floats]:
    """The mapped rows, with each block of features in turn taken from the donors."""
    mapped, A = fitted.apply(X), fitted.components
    for block in blocks:
        if A is None:
            yield fitted.apply(np.where(np.isin(np.arange(X.shape[1]), block), donors, X))
        else:
            yield mapped + (donors[:, block] - X[:, block]) @ A[:, block].T
