"""Seeded tables that mislead a verdict. The target is always the column `y`."""

import numpy as np
import pandas as pd


def _table(X, y, **more):
    return pd.DataFrame(X).add_prefix("x").assign(**more, y=y)


def shuffled_labels(seed):
    rng = np.random.default_rng(seed)
    n_rows, n_features = rng.integers(60, 300), rng.integers(3, 15)
    X = rng.normal(size=(n_rows, n_features)) @ rng.normal(size=(n_features, n_features))
    targets = [
        rng.choice(["a", "b"], n_rows),
        rng.choice(["a", "b", "c"], n_rows),
        rng.choice(["common", "rare"], n_rows, p=[0.85, 0.15]),
        rng.normal(size=n_rows),
    ]
    return _table(X, targets[seed % 4])


def random_walks(seed, n_rows=200):
    walks = np.random.default_rng(seed).normal(size=(n_rows, 7)).cumsum(axis=0)
    return _table(walks[:, 1:], walks[:, 0], day=pd.date_range("2021-01-01", periods=n_rows))


def walks_side_by_side(seed, n_stores=None):
    """Two to thirty stores, whose levels are from 0 to 1,000 steps apart.

    The features are noise for even seeds, and walks of their own for odd ones.
    """
    rng = np.random.default_rng(seed)
    n_stores = n_stores or rng.integers(2, 31)
    n_days = max(rng.integers(200, 600) // n_stores, 30)
    levels = rng.choice([0, 3, 30, 1_000]) * rng.permutation(n_stores)
    y = levels + rng.normal(size=(n_days, n_stores)).cumsum(axis=0)
    X = rng.normal(size=(n_days, n_stores, 3))
    return _table(
        (X.cumsum(axis=0) if seed % 2 else X).reshape(-1, 3),
        y.ravel(),
        day=pd.date_range("2021-01-01", periods=n_days).repeat(n_stores),
        store=np.tile([f"S{number}" for number in range(n_stores)], n_days),
    )


def repeated_subjects(seed):
    """Fifty patients with six visits each. Even seeds have a text code, odd ones four digits."""
    rng = np.random.default_rng(seed)
    patient = rng.permutation(np.repeat(np.arange(50), 6))
    codes = rng.choice(np.arange(1_000, 10_000), 50, replace=False)
    ill = (rng.random(50) < 0.5)[patient] ^ (rng.random(300) < 0.1)
    code = codes[patient] if seed % 2 else np.char.add("P", codes.astype(str))[patient]
    return _table(rng.normal(size=(300, 5)), np.where(ill, "ill", "well"), patient_code=code)


def coded_rows(seed, n_codes, rows_each, n_new=600):
    """A table, more rows of its codes, and rows of new codes. Each code moves the target.

    For odd seeds the features also tell the codes apart, as a patient's measurements do.
    """
    rng = np.random.default_rng(seed)
    traits, effects = rng.normal(size=(n_codes + n_new, 4)), rng.normal(size=n_codes + n_new)
    names, slope = np.char.add("P", rng.permutation(9_000).astype(str)), rng.choice([0, 0.5, 1])

    def rows(codes):
        X = rng.normal(size=(len(codes), 4))
        X = traits[codes] + 0.4 * X if seed % 2 else X
        y = slope * X[:, 0] + effects[codes] + 0.3 * rng.normal(size=len(codes))
        return _table(X, y, code=names[codes])

    known = np.arange(n_codes)
    return (
        rows(known.repeat(rows_each)),
        rows(rng.choice(known, n_new)),
        rows(n_codes + np.arange(n_new)),
    )


def near_duplicates(seed, n_points=100, n_copies=2):
    rng = np.random.default_rng(seed)
    X = np.repeat(rng.normal(size=(n_points, 6)), n_copies, axis=0)
    y = np.repeat(rng.choice(["a", "b"], n_points), n_copies)
    return _table(X + rng.normal(scale=1e-3, size=X.shape), y)


def rings(seed):
    """There is a signal, but no direction matters more than another: Euclidean is right."""
    X = np.random.default_rng(seed).normal(size=(150, 3))
    radii = np.linalg.norm(X, axis=1)
    return _table(X, np.where(radii > np.median(radii), "far", "near"))


def _hidden_contrast(seed, n_rows, n_moved, shift):
    """Ten features share one large factor. One class differs only in the first two's contrast."""
    rng = np.random.default_rng(seed)
    X = rng.normal(scale=3, size=(n_rows, 1)) + rng.normal(scale=0.3, size=(n_rows, 10))
    moved = rng.permutation(n_rows) < n_moved
    X[moved, :2] += [shift, -shift]
    return _table(X, np.where(moved, "moved", "rest"))


def sixty_rows(seed):
    return _hidden_contrast(seed, 60, 30, 1.0)


def imbalanced(seed):
    return _hidden_contrast(seed, 300, 9, 1.3)


def skewed(seed):
    X = np.random.default_rng(seed).normal(size=(200, 20))
    return _table(X, np.exp(1.5 * X[:, 0]))


NULL_KINDS = (shuffled_labels, random_walks, repeated_subjects, near_duplicates, rings)
REAL_GAINS = (sixty_rows, skewed, imbalanced)
