"""Kernel ridge regression whose penalty is chosen by leave-one-out, in closed form."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from metricviz.core.arrays import Floats, Indexes, row_blocks

PENALTIES = np.logspace(1, -4, 11)


@dataclass(frozen=True)
class KernelFit:
    centres: Floats
    width: float
    penalty: float
    coefficients: Floats
    left_out: Floats

    def predict(self, X: Floats) -> Floats:
        blocks = row_blocks(len(X), len(self.centres), 256)
        return np.vstack(
            [np.exp(-cdist(X[b], self.centres) / self.width) @ self.coefficients for b in blocks]
        )


def fit_kernel(X: Floats, T: Floats, landmarks: Indexes | None) -> KernelFit:
    centres = X if landmarks is None else X[landmarks]
    distances = cdist(centres, centres)
    width = 2 * float(np.median(distances[distances > 0])) if distances.any() else 1.0
    eigenvalues, axes = np.linalg.eigh(np.exp(-distances / width))
    kept = eigenvalues > 1e-10 * eigenvalues[-1]
    to_features = axes[:, kept] / np.sqrt(eigenvalues[kept])
    features = np.exp(-cdist(X, centres) / width) @ to_features
    eigenvalues, axes = np.linalg.eigh(features.T @ features)
    features = features @ axes
    fits = []
    for penalty in PENALTIES:
        weights = features.T @ T / (eigenvalues + penalty)[:, None]
        leverages = features**2 @ (1 / (eigenvalues + penalty))
        left_out = T - (T - features @ weights) / (1 - leverages)[:, None]
        fits.append(KernelFit(centres, width, penalty, to_features @ (axes @ weights), left_out))
    return min(fits, key=lambda fit: float(np.sum((fit.left_out - T) ** 2)))
