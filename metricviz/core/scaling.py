"""Classical scaling: points whose distances are given ones, as nearly as any points' can be."""

import numpy as np
from scipy.linalg import hadamard

from metricviz.core.arrays import Floats

MAX_DIMENSIONS = 64
# Noise gives eigenvalues of both signs, so the most negative one shows how far it reaches. It is
# larger on large dissimilarities, which gives them long tails: up to this many times their median.
NOISE_REACH = 10.0


def scaled_points(distances: Floats) -> Floats:
    """Turned so that all columns have one variance. Whatever then weighs the columns equally
    weighs the principal axes by their variances."""
    eigenvalues, axes = np.linalg.eigh(_products(distances))
    noise = min(NOISE_REACH * np.median(np.abs(eigenvalues)), -eigenvalues[0])
    keep = eigenvalues > max(noise, 1e-12 * eigenvalues[-1])
    keep[:-MAX_DIMENSIONS], keep[-1] = False, True
    width = 1 << max(int(keep.sum()) - 1, 0).bit_length()
    turn = hadamard(width)[: keep.sum()] / np.sqrt(width)
    return axes[:, keep] * np.sqrt(eigenvalues[keep]) @ turn


def non_euclidean_share(distances: Floats) -> float:
    """The negative eigenvalues' share of them all, by size. No set of points holds that part."""
    eigenvalues = np.linalg.eigvalsh(_products(distances))
    return float(-eigenvalues[eigenvalues < 0].sum() / (np.abs(eigenvalues).sum() or 1))


def _products(distances: Floats) -> Floats:
    products = -0.5 * distances**2
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    return products
