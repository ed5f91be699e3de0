"""Whether neighbours say anything at all about the target."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.neighbours import nearest
from metricviz.core.targets import Classes
from metricviz.evaluation.folds import Folds
from metricviz.evaluation.intervals import Estimate

# In standard errors. The best of several distances is taken, so two would often be luck.
MIN_EVIDENCE = 2.5


def has_signal(folds: Folds, neighbour_sets: Iterable[Indexes]) -> bool:
    """Under some distance, held-out rows resemble their neighbours more than chance allows.

    That shows with far fewer rows than a lead over the commonest class does. In time folds they
    must also outdo the rows nearest in time: features that drift are a clock, and no more.
    """
    chance: Floats | float = 0.0
    found_sets = list(neighbour_sets)
    if folds.times is not None:
        by_clock = _resemblance(folds, _nearest_in_time(folds, found_sets[0].shape[1]))
        chance = by_clock if by_clock.mean() > 0 else 0.0
    return any(
        Estimate(_resemblance(folds, found) - chance, folds).evidence >= MIN_EVIDENCE
        for found in found_sets
    )


def _resemblance(folds: Folds, neighbours: Indexes) -> Floats:
    """For each row, how much more its neighbours are like it than its training rows at large."""
    targets, resemblance = folds.targets, np.empty(len(neighbours))
    if isinstance(targets, Classes):
        codes = targets.values
        for train, test in map(folds.parts, range(len(folds))):
            shares = np.bincount(codes[train], minlength=targets.n_classes) / len(train)
            voters = codes[neighbours[test]]
            agree = np.mean(voters == codes[test, None], axis=1)
            # Both sides are centred, so that neighbours of the commonest class gain nothing.
            resemblance[test] = (
                agree - shares[codes[test]] - shares[voters].mean(axis=1) + shares @ shares
            )
        return resemblance
    ranks = pd.DataFrame(targets.values).rank(pct=True).to_numpy()
    for train, test in map(folds.parts, range(len(folds))):
        centred = ranks - ranks[train].mean(axis=0)
        resemblance[test] = np.sum(centred[test] * centred[neighbours[test]].mean(axis=1), axis=1)
    return resemblance


def _nearest_in_time(folds: Folds, k: int) -> Indexes:
    times = np.asarray(folds.times)[:, None]
    neighbours = np.empty((len(times), k), dtype=np.intp)
    for train, test in map(folds.parts, range(len(folds))):
        neighbours[test] = train[nearest(times[train], times[test], k)]
    return neighbours
