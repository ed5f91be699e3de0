"""The local metric: weigh the features, whiten within classes, then reshape on near pairs."""

from dataclasses import dataclass

import numpy as np

from metricviz.core.arrays import Floats, Indexes, centred
from metricviz.core.local_pairs import FITTING_DECAY, NearPairs, near_pairs
from metricviz.core.local_solve import diagonal_change, full_change
from metricviz.core.spectrum import within_spectrum
from metricviz.core.targets import Classes, Targets
from metricviz.errors import InputError

MAX_ANCHORS = 1_000
PENALTIES = (1e3, 10.0, 3.0, 1.0, 0.3, 0.1, 0.03, 0.003)


@dataclass(frozen=True)
class LocalFit:
    components: Floats
    penalty: float


def fit_local(X: Floats, targets: Targets, k: int, rng: np.random.Generator) -> LocalFit:
    ranges = np.ptp(X, axis=0)
    if not ranges.any():
        raise InputError("Every feature is constant, so all rows are alike. Add one that varies.")
    scales = np.divide(1, ranges, out=np.zeros_like(ranges), where=ranges > 0)
    rows, _ = centred(X)

    def anchors() -> Indexes:
        return rng.permutation(len(X))[:MAX_ANCHORS]

    def wanted(pairs: NearPairs) -> Floats:
        if isinstance(targets, Classes):
            return pairs.mismatches / 2
        means = (pairs.weights(FITTING_DECAY) * pairs.mismatches).sum(axis=1, keepdims=True)
        return pairs.mismatches / (2 * (means + means.mean()) + 1e-300)

    for _ in range(3):
        pairs = near_pairs(rows * scales, targets, anchors(), k)
        scales *= np.exp(np.clip(2 * diagonal_change(pairs, wanted(pairs)), -1, 1))
    spectrum = within_spectrum(rows * scales, targets.groups())
    points, fixed = spectrum.coordinates(rows * scales), anchors()
    unit = spectrum.eigenvalues.mean() or 1.0
    penalty = min(
        PENALTIES,
        key=lambda p: near_pairs(
            points * spectrum.scales(p * unit), targets, fixed, k
        ).mean_mismatch(),
    )
    mapping = spectrum.components(penalty * unit).T * scales[:, None]
    mapping = mapping[:, np.argsort(-(rows @ mapping).var(axis=0))]
    for _ in range(5):
        pairs = near_pairs(rows @ mapping, targets, anchors(), k)
        values, axes = np.linalg.eigh(full_change(pairs, wanted(pairs), 100))
        mapping[:, :100] = mapping[:, :100] @ axes * np.exp(np.clip(2 * values, -1, 1))
    return LocalFit(mapping.T, penalty)
