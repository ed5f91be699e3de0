"""Ways to deal rows into folds."""

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold

from metricviz.core.arrays import Floats, Indexes

TIME_GAP = 0.05  # of the rows, on each side of a held-out block
N_STRETCHES = 10


def stratified_sample(strata: Indexes, size: int, rng: np.random.Generator) -> Indexes:
    """At most `size` rows in proportion to the strata.

    They come shuffled, so that tied distances favour no class in a table sorted by class.
    """
    shuffled = rng.permutation(len(strata))
    if size >= len(strata):
        return shuffled
    by_stratum = shuffled[np.argsort(strata[shuffled], kind="stable")]
    return rng.permutation(by_stratum[((np.arange(size) + 0.5) * len(strata) / size).astype(int)])


def deal_rows(units: Indexes, strata: Indexes, n_folds: int) -> Indexes:
    """For units that are nearly all single rows: stratum by stratum, to the emptiest fold."""
    first_rows = np.unique(units, return_index=True)[1]
    sizes = np.bincount(units)
    loads = [0] * n_folds
    fold_of_unit = np.empty(len(sizes), dtype=np.intp)
    for unit in np.lexsort((first_rows, -sizes, strata[first_rows])):
        fold_of_unit[unit] = lightest = loads.index(min(loads))
        loads[lightest] += int(sizes[unit])
    return fold_of_unit[units]


def deal_groups(units: Indexes, strata: Indexes, n_folds: int) -> Indexes:
    """scikit-learn warns of a stratum that cannot reach every fold, so those join the largest."""
    sizes = np.bincount(strata)
    strata = np.where(sizes[strata] < n_folds, sizes.argmax(), strata)
    fold_of = np.empty(len(units), dtype=np.intp)
    for number, (_, test) in enumerate(StratifiedGroupKFold(n_folds).split(units, strata, units)):
        fold_of[test] = number
    return fold_of


def stretches(times: Floats, units: Indexes) -> Indexes:
    """Tenths of the rows in order of time. A unit goes whole to the tenth of its middle."""
    middles = pd.Series(times).rank().groupby(units).transform("median").to_numpy()
    return ((middles - 0.5) * N_STRETCHES / len(times)).astype(np.intp)


def time_blocks(times: Floats, n_folds: int) -> tuple[Indexes, list[Indexes]]:
    """Each row's block, and each block's training rows: those beyond a gap on either side.

    Rows of one time share a block, so few distinct times give fewer blocks.
    """
    places = (pd.Series(times).rank().to_numpy() - 0.5) / len(times)
    fold_of = np.unique((places * n_folds).astype(np.intp), return_inverse=True)[1]
    gap = max(TIME_GAP, 1.5 / len(times))
    training = []
    for number in range(fold_of.max() + 1):
        inside = places[fold_of == number]
        training.append(
            np.flatnonzero((places < inside.min() - gap) | (places > inside.max() + gap))
        )
    return fold_of, training
