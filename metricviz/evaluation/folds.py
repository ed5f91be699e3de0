"""The rows that are scored, and the folds that every distance shares."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.targets import Targets
from metricviz.errors import InputError
from metricviz.evaluation.preparation import Preparation
from metricviz.tables.dataset import Dataset

MAX_NEIGHBOURS = 25
FOLD_RANGE = (2, 20)
ROW_RANGE = (50, 100_000)


@dataclass(frozen=True)
class Protocol:
    standardise: bool = True
    n_folds: int = 5
    max_rows: int = 5_000
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Fold:
    """`train` and `test` are positions among the scored rows."""

    train: Indexes
    test: Indexes
    X_train: Floats
    X_test: Floats
    targets: Targets  # of the training rows
    share: float  # training rows over all the table's rows: XᵀX, and so λ, grows with it


@dataclass(frozen=True, eq=False)
class Folds:
    dataset: Dataset
    protocol: Protocol
    rows: Indexes  # the dataset's rows that are scored
    targets: Targets
    units: Indexes
    fold_of: Indexes

    def __len__(self) -> int:
        return int(self.fold_of.max()) + 1

    @property
    def training_sizes(self) -> Indexes:
        return len(self.rows) - np.bincount(self.fold_of)

    @property
    def max_k(self) -> int:
        return min(MAX_NEIGHBOURS, int(self.training_sizes.min()))

    def split(self, number: int) -> tuple[Indexes, Indexes]:
        return np.flatnonzero(self.fold_of != number), np.flatnonzero(self.fold_of == number)

    def fold(self, number: int) -> Fold:
        train, test = self.split(number)
        preparation = Preparation.fit(self.dataset, self.rows[train], self.protocol.standardise)
        X = preparation.apply(self.dataset.X[self.rows])
        share = len(train) / len(self.dataset.X)
        return Fold(train, test, X[train], X[test], self.targets.take(train), share)


def make_folds(dataset: Dataset, protocol: Protocol) -> Folds:
    """Seeded and stratified: by class, or by slices of a numeric target."""
    rng = np.random.default_rng(protocol.seed)
    # Numbered as they appear, so that renaming a class leaves the folds alone.
    strata = pd.factorize(dataset.targets.groups())[0]
    rows = stratified_sample(strata, protocol.max_rows, rng)
    units = np.unique(dataset.repeats.units[rows], return_inverse=True)[1]
    n_folds = min(protocol.n_folds, int(units.max()) + 1)
    if n_folds < 2:
        raise InputError(
            f"All {len(rows):,} sampled rows belong to one group, so none can be held out. "
            "Score more rows, or set the group column aside."
        )
    fold_of = _deal(units, strata[rows], n_folds)
    return Folds(dataset, protocol, rows, dataset.targets.take(rows), units, fold_of)


def stratified_sample(strata: Indexes, size: int, rng: np.random.Generator) -> Indexes:
    """At most `size` rows in proportion to the strata.

    They come shuffled, so that tied distances favour no class in a table sorted by class.
    """
    shuffled = rng.permutation(len(strata))
    if size >= len(strata):
        return shuffled
    by_stratum = shuffled[np.argsort(strata[shuffled], kind="stable")]
    return rng.permutation(by_stratum[((np.arange(size) + 0.5) * len(strata) / size).astype(int)])


def _deal(units: Indexes, strata: Indexes, n_folds: int) -> Indexes:
    """Give each unit, largest first within its stratum, to the fold that has the fewest rows."""
    first_rows = np.unique(units, return_index=True)[1]
    sizes = np.bincount(units)
    loads = [0] * n_folds
    fold_of_unit = np.empty(len(sizes), dtype=np.intp)
    for unit in np.lexsort((first_rows, -sizes, strata[first_rows])):
        fold_of_unit[unit] = lightest = loads.index(min(loads))
        loads[lightest] += int(sizes[unit])
    return fold_of_unit[units]
