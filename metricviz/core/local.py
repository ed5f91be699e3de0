"""The local metric: weigh the features, whiten within classes, then reshape on near pairs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from metricviz.core.arrays import Floats, Indexes, centred, with_fixed_signs
from metricviz.core.local_pairs import WIDE_COLUMNS, NearPairs, near_pairs
from metricviz.core.local_solve import diagonal_change, full_change
from metricviz.core.penalty import TUNING_ANCHORS
from metricviz.core.spectrum import Spectrum, group_sums, within_spectrum
from metricviz.core.targets import Targets
from metricviz.errors import InputError

MAX_ANCHORS = 1_000
MAX_RESHAPED = 100  # directions, the widest after whitening
ROUNDS = 6
# Multiples of the mean within-class eigenvalue. A tie goes to the first, the nearest to Euclidean.
PENALTIES = (1e3, 10.0, 3.0, 1.0, 0.3, 0.1, 0.03, 0.003)
SPREAD_WEIGHT = 0.1


@dataclass(frozen=True)
class LocalFit:
    components: Floats
    penalty: float


def fit_local(
    X: Floats, targets: Targets, k: int, rng: np.random.Generator, standardise: bool = True
) -> LocalFit:
    rows, mean = centred(X)
    spreads = rows.std(axis=0)
    varies = spreads > 4 * np.spacing(np.abs(mean))
    if not varies.any():
        raise InputError("Every feature is constant, so all rows are alike. Add one that varies.")
    if not standardise:
        spreads[:] = spreads.max()
    rows, scales = rows[:, varies], 1 / spreads[varies]
    if len(scales) > WIDE_COLUMNS:  # picking columns left each row scattered in memory
        rows = np.ascontiguousarray(rows)

    def new_anchors() -> Indexes:
        return rng.permutation(len(X))[:MAX_ANCHORS]

    def pairs_among(points: Floats) -> NearPairs:
        return near_pairs(points, targets, new_anchors(), k)

    scales *= _stretch(diagonal_change(pairs_among(rows * scales)))
    rows *= scales

    spectrum = within_spectrum(rows, targets.groups())
    coordinates = spectrum.coordinates(rows)
    anchors = new_anchors()[:TUNING_ANCHORS]
    penalty = _best_penalty(spectrum, coordinates, targets, anchors, k)
    whitening = _whitening(spectrum, penalty)
    widest = np.argsort(-coordinates.std(axis=0) * whitening, kind="stable")
    mapping = (spectrum.directions * whitening * scales[:, None])[:, widest]

    leading, rest = _reshape((coordinates * whitening)[:, widest], pairs_among)
    mapping[:, :MAX_RESHAPED] = mapping[:, :MAX_RESHAPED] @ leading
    mapping[:, MAX_RESHAPED:] *= rest
    components = np.zeros((mapping.shape[1], len(varies)))
    components[:, varies] = mapping.T
    return LocalFit(components, penalty)


def most_useful(components: Floats, X: Floats, targets: Targets, n_components: int) -> Floats:
    """The leading rows of a rotation of the map, which by itself changes no distance.

    A direction counts by how far apart it puts the classes' means, and a little by its whole
    spread: the fit also stretches directions in which classes differ in shape alone.
    """
    points, groups = centred(X)[0] @ components.T, targets.groups()
    between = group_sums(points, groups) / np.sqrt(np.maximum(np.bincount(groups), 1))[:, None]
    axes = np.linalg.eigh(between.T @ between + SPREAD_WEIGHT * (points.T @ points))[1]
    return with_fixed_signs(components.T @ axes[:, ::-1][:, :n_components]).T


def _best_penalty(
    spectrum: Spectrum, coordinates: Floats, targets: Targets, anchors: Indexes, k: int
) -> float:
    points = coordinates.astype(np.float32 if coordinates.shape[1] > WIDE_COLUMNS else np.float64)

    def mismatch(penalty: float) -> float:
        whitened = points * _whitening(spectrum, penalty).astype(points.dtype)
        return near_pairs(whitened, targets, anchors, k).mean_mismatch()

    return min(PENALTIES, key=mismatch)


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
