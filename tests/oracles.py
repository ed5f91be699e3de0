"""The slow, literal formulas that the fast paths are tested against."""

import numpy as np
from scipy.spatial.distance import cdist


def all_pairs(n_rows):
    return np.column_stack(np.triu_indices(n_rows, 1))


def one_hot(labels):
    return (np.asarray(labels)[:, None] == np.unique(labels)).astype(float)


def pair_terms(X, Y, pairs=None):
    """The differences of X, and the squared distances of Y, over the pairs."""
    first, second = (all_pairs(len(X)) if pairs is None else pairs).T
    Y = np.reshape(Y, (len(X), -1))
    return X[first] - X[second], np.sum((Y[first] - Y[second]) ** 2, axis=1)


def least_squares_metric(X, Y, pairs=None):
    """Ordinary least squares on the features v_a² and 2·v_a·v_b."""
    differences, wanted = pair_terms(X, Y, pairs)
    a, b = np.triu_indices(X.shape[1])
    features = differences[:, a]
    features *= differences[:, b]
    features *= np.where(a == b, 1, 2)
    B = np.zeros((X.shape[1], X.shape[1]))
    B[a, b] = B[b, a] = np.linalg.lstsq(features, wanted, rcond=None)[0]
    return B


def clipped(B):
    eigenvalues, Q = np.linalg.eigh(B)
    return Q @ np.diag(np.maximum(eigenvalues, 0)) @ Q.T


def pair_residuals(B, X, Y, pairs=None):
    differences, wanted = pair_terms(X, Y, pairs)
    return np.sum((differences @ B) * differences, axis=1) - wanted


def relative_loss(B, X, Y, pairs=None):
    return np.sum(pair_residuals(B, X, Y, pairs) ** 2) / np.sum(pair_terms(X, Y, pairs)[1] ** 2)


def penalized_inverse(X, penalty, center=True, labels=None):
    if labels is not None:
        X = X - np.array([X[labels == label].mean(axis=0) for label in labels])
    elif center:
        X = X - X.mean(axis=0)
    return np.linalg.inv(X.T @ X + penalty * np.eye(X.shape[1]))


def nearest_rows(reference, queries, k, own=None):
    distances = cdist(queries, reference, "sqeuclidean")
    if own is not None:
        distances[np.arange(len(queries)), own] = np.inf
    return np.argsort(distances, axis=1, kind="stable")[:, :k]


def relative_error(found, expected):
    return np.linalg.norm(found - np.asarray(expected)) / np.linalg.norm(expected)
