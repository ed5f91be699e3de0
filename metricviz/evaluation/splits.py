"""Ways to deal rows into folds."""

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes

TIME_GAP = 0.05  # of the rows, on each side of a held-out block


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
    """Each unit, largest first, goes to the fold that has the least of the strata it brings."""
    sizes, totals = np.bincount(units), np.bincount(strata)
    members = np.split(np.argsort(units, kind="stable"), np.cumsum(sizes)[:-1])
    shares, loads = np.zeros((n_folds, len(totals))), np.zeros(n_folds)
    fold_of = np.empty(len(units), dtype=np.intp)
    for rows in sorted(members, key=lambda rows: (-len(rows), rows[0])):
        brought, amounts = strata[rows], 1 / totals[strata[rows]]
        fold = np.lexsort((loads, (shares[:, brought] @ amounts).round(12)))[0]
        np.add.at(shares[fold], brought, amounts)
        loads[fold] += len(rows)
        fold_of[rows] = fold
    return fold_of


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
