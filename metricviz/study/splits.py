"""Ways to deal rows into folds."""

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes

FIRST_STRETCH = 1 / 3  # of the rows. A fit on fewer would say little about one on them all.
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
    from sklearn.model_selection import StratifiedGroupKFold  # slow to load, and seldom needed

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


def time_blocks(times: Floats, n_folds: int) -> Indexes:
    """Each row's block of time: 0 for the earliest rows, and then one for each fold.

    Rows of one time share a block, so few distinct times give fewer blocks.
    """
    places = (pd.Series(times).rank().to_numpy() - 0.5) / len(times)
    blocks = np.floor((places - FIRST_STRETCH) / (1 - FIRST_STRETCH) * n_folds).clip(min=-1)
    return np.unique(blocks, return_inverse=True)[1]
