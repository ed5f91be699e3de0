"""The local metric: weigh the features, whiten within classes, then reshape on near pairs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from metricviz.core.arrays import Floats, Indexes, centred
from metricviz.core.local_pairs import NearPairs, near_pairs
from metricviz.core.local_solve import diagonal_change, full_change
from metricviz.core.spectrum import Spectrum, within_spectrum
from metricviz.core.targets import Targets
from metricviz.errors import InputError

MAX_ANCHORS = 1_000
MAX_RESHAPED = 100  # directions, the widest after whitening
ROUNDS = 6
# Multiples of the mean within-class eigenvalue. A tie goes to the first, the nearest to Euclidean.
PENALTIES = (1e3, 10.0, 3.0, 1.0, 0.3, 0.1, 0.03, 0.003)


@dataclass(frozen=True)
class LocalFit:
    components: Floats
    penalty: float


def fit_local(X: Floats, targets: Targets, k: int, rng: np.random.Generator) -> LocalFit:
    rows, mean = centred(X)
    spreads = rows.std(axis=0)
    varies = spreads > 4 * np.spacing(np.abs(mean))
    if not varies.any():
        raise InputError("Every feature is constant, so all rows are alike. Add one that varies.")
    rows, scales = rows[:, varies], 1 / spreads[varies]

    def new_anchors() -> Indexes:
        return rng.permutation(len(X))[:MAX_ANCHORS]

    def pairs_among(points: Floats) -> NearPairs:
        return near_pairs(points, targets, new_anchors(), k)

    scales *= _stretch(diagonal_change(pairs_among(rows * scales)))
    rows *= scales

    spectrum = within_spectrum(rows, targets.groups())
    coordinates, anchors = spectrum.coordinates(rows), new_anchors()
    penalty = min(
        PENALTIES,
        key=lambda candidate: near_pairs(
            coordinates * _whitening(spectrum, candidate), targets, anchors, k
        ).mean_mismatch(),
    )
    whitening = _whitening(spectrum, penalty)
    widest = np.argsort(-coordinates.std(axis=0) * whitening, kind="stable")
    mapping = (spectrum.directions * whitening * scales[:, None])[:, widest]

    leading, rest = _reshape((coordinates * whitening)[:, widest], pairs_among)
    mapping[:, :MAX_RESHAPED] = mapping[:, :MAX_RESHAPED] @ leading
    mapping[:, MAX_RESHAPED:] *= rest
    components = np.zeros((mapping.shape[1], len(varies)))
    components[:, varies] = mapping.T
    return LocalFit(components, penalty)


def _whitening(spectrum: Spectrum, penalty: float) -> Floats:
    return spectrum.scales(penalty * (spectrum.eigenvalues.mean() or 1.0))


def _stretch(change: Floats) -> Floats:
    """Positive whatever the change, so nothing needs clipping; and bounded, so no round leaps."""
    return np.exp(np.clip(2 * change, -1, 1))


def _reshape(points: Floats, pairs_among: Callable[[Floats], NearPairs]) -> tuple[Floats, float]:
    """The map of the leading columns, and the factor for the rest.

    Each round picks the neighbours anew and solves again. Late rounds overfit a small table, so
    the result is the mean of the metrics along the way, each at a total variance of 1.
    """
    start = points[:, :MAX_RESHAPED].copy()
    path = [(np.eye(start.shape[1]), 1 / points.var(axis=0).sum())]
    for _ in range(ROUNDS):
        changes, axes = np.linalg.eigh(full_change(pairs_among(points), MAX_RESHAPED))
        so_far = path[-1][0] @ axes * _stretch(changes)
        points[:, :MAX_RESHAPED] = start @ so_far
        path.append((so_far, 1 / points.var(axis=0).sum()))
    mean_metric = np.mean([weight * step @ step.T for step, weight in path], axis=0)
    eigenvalues, axes = np.linalg.eigh(mean_metric)
    rest = float(np.sqrt(np.mean([weight for _, weight in path])))
    return (axes * np.sqrt(eigenvalues))[:, ::-1], rest
