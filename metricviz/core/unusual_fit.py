"""The migration of detectors that were saved in formats 1 and 2, whose files name this module."""

import numpy as np

from metricviz.core.arrays import Floats, Indexes


class KnownRows:
    """One fold's fit: the rows of all the other folds, standardised."""

    _rows: Floats
    _mean: Floats
    _spreads: Floats  # infinite for a constant column


def saved_rows(fits: list[KnownRows], folds: Indexes) -> Floats:
    """The known rows in their own units. Any two of the fits hold them all."""
    X = np.empty((len(folds), len(fits[0]._mean)))
    for fold, fit in enumerate(fits[:2]):
        X[folds != fold] = fit._rows * np.nan_to_num(fit._spreads, posinf=0) + fit._mean
    # Rounding noise must not part values that were equal, nor move a zero.
    units = np.exp2(np.frexp(np.abs(X).max(axis=0))[1] - 40)
    return np.rint(X / units) * units
