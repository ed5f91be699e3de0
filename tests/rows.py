"""Tables with named rows, for the tests of rows that are alike, odd or new."""

import io

import numpy as np
import pandas as pd


def mixed_rows(n_rows, seed=0):
    """Numbers that go together, categories and gaps. Every seed draws from the same source."""
    rng = np.random.default_rng(seed)
    classes, a = rng.integers(2, size=n_rows), rng.normal(size=n_rows)
    columns = {
        "id": [f"s{seed}-{number}" for number in range(n_rows)],
        "a": (a + 5 * classes).round(4),
        "b": (a + 0.5 * rng.normal(size=n_rows)).round(4),
        "c": np.where(rng.random(n_rows) < 0.1, np.nan, rng.lognormal(size=n_rows).round(4)),
        "colour": rng.choice(["red", "blue", "grün", None], n_rows, p=[0.5, 0.3, 0.15, 0.05]),
        "size": rng.choice(["big", "small"], n_rows),
        "label": np.array(["no", "yes"])[classes],
    }
    return pd.DataFrame(columns)


def spectra(n_rows, seed=0):
    """Three broad peaks on a baseline, at 40 wavelengths. The first peak's height is the fat."""
    rng = np.random.default_rng(seed)
    heights = rng.uniform(0.5, 1.5, size=(n_rows, 3))
    peaks = np.exp(-(((np.arange(40) - np.array([[8], [20], [31]])) / 6) ** 2))
    values = 2 + heights @ peaks + 0.3 * rng.normal(size=(n_rows, 1))
    values += 0.001 * rng.normal(size=values.shape)
    frame = pd.DataFrame(values.round(5), columns=[f"{1100 + 2 * n} nm" for n in range(40)])
    frame.insert(0, "sample", [f"m{seed}-{number}" for number in range(n_rows)])
    return frame.assign(fat=(30 * heights[:, 0] + rng.normal(size=n_rows)).round(2))


def read_csv(content, **options):
    return pd.read_csv(io.BytesIO(content), encoding="utf-8-sig", **options)
