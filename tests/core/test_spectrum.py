"""Each route to a spectrum gives what the singular value decomposition does."""

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from metricviz.core.spectrum import checked_gram_axes, total_spectrum, within_spectrum
from tests.oracles import relative_error

rng = np.random.default_rng(0)
GROUPS = np.arange(60) % 3
NORMAL = rng.normal(size=(60, 150)) + GROUPS[:, None] * rng.normal(size=150)
ON_AXES = np.linalg.svd(NORMAL - NORMAL.mean(axis=0), full_matrices=False)[0][:, :59]
TABLES = {
    "wide": NORMAL,
    "wide with twins": np.vstack([NORMAL[:30]] * 2),
    "one-hot": np.eye(4)[rng.integers(4, size=(60, 5))].reshape(60, -1),
    "on its axes": ON_AXES * rng.permutation(np.geomspace(1, 1e-2, 59)),
    "a column gives the group": np.column_stack([NORMAL[:, :4], GROUPS]),
    "one faint column": NORMAL[:, :5] * [1, 1, 1, 1, 1e-7],
    "wide with a faint row": np.vstack([NORMAL[:59], NORMAL[2] + 1e-6 * NORMAL[59]]),
}


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("within", [False, True])
def test_every_route_matches_the_singular_values(name, within):
    X = TABLES[name]
    rows = X - X.mean(axis=0)
    rank = np.linalg.matrix_rank(rows)
    if within:
        rows = X - np.array([X[group == GROUPS].mean(axis=0) for group in GROUPS])
    spectrum = within_spectrum(X, GROUPS) if within else total_spectrum(X)
    V, singular = spectrum.directions, np.linalg.svd(rows, compute_uv=False)[:rank]
    assert np.sqrt(spectrum.eigenvalues) == pytest.approx(singular, rel=1e-7, abs=1e-12)
    assert relative_error(V.T @ V, np.eye(rank)) < 1e-9
    assert relative_error(V * spectrum.eigenvalues @ V.T, rows.T @ rows) < 1e-9
    assert relative_error(spectrum.coordinates(X) @ V.T + spectrum.mean, X) < 1e-9


@pytest.mark.parametrize("name", TABLES)
def test_the_gram_route_is_refused_only_for_faint_directions(name):
    rows = TABLES[name] - TABLES[name].mean(axis=0)
    assert (checked_gram_axes(rows) is None) == ("faint" in name)


def test_the_top_within_class_directions_are_fisher_s_on_a_tall_table():
    rng, y = np.random.default_rng(1), np.arange(6000) % 3
    X = (rng.normal(size=(6000, 6)) + rng.normal(size=(3, 6))[y]) * [9, 5, 3, 2, 1, 1]
    expected = LinearDiscriminantAnalysis().fit(X, y).scalings_
    for n_components in (1, 2):
        top = within_spectrum(X, y).top(n_components)
        assert subspace_angles(top.directions, expected[:, :n_components]).max() < 0.01
    residuals = (X - np.array([X[y == c].mean(axis=0) for c in range(3)])[y]) @ top.directions
    assert relative_error(residuals.T @ residuals, np.diag(top.eigenvalues)) < 1e-9
