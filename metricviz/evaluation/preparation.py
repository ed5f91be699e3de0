"""Imputing and scaling, learned from training rows alone."""

from dataclasses import dataclass

import numpy as np
from sklearn.preprocessing import StandardScaler

from metricviz.core.arrays import Floats, Indexes
from metricviz.tables.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Preparation:
    fill: Floats
    shift: Floats
    scale: Floats

    @classmethod
    def fit(cls, dataset: Dataset, rows: Indexes | slice, standardise: bool) -> "Preparation":
        """Medians fill the gaps. Indicators stay 0 or 1: scaled, a rare level would dominate."""
        X, n_numbers = dataset.X[rows], len(dataset.numbers)
        fill, shift, scale = np.zeros(X.shape[1]), np.zeros(X.shape[1]), np.ones(X.shape[1])
        numbers = np.array(X[:, :n_numbers], order="F")
        missing = np.isnan(numbers)
        for column in np.flatnonzero(dataset.has_gaps[:n_numbers] & ~missing.all(axis=0)):
            fill[column] = np.median(numbers[~missing[:, column], column])
        np.copyto(numbers, fill[:n_numbers], where=missing)
        if standardise and n_numbers:
            scaler = StandardScaler().fit(numbers)
            shift[:n_numbers], scale[:n_numbers] = scaler.mean_, scaler.scale_
        return cls(fill, shift, scale)

    def apply(self, X: Floats) -> Floats:
        prepared = np.array(X, order="C")
        np.copyto(prepared, self.fill, where=np.isnan(prepared))
        prepared -= self.shift
        prepared /= self.scale
        return prepared
