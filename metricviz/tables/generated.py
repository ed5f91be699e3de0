"""Small generated tables, each built to show one thing."""

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats

MAX_ECHOES = 8
NOISE_LEVELS = (0.0, 0.25, 0.5, 1.0, 2.0)
MAX_IRRELEVANT = 10
SIGNAL_DIRECTIONS = 2


def two_features(seed: int) -> pd.DataFrame:
    """Three classes that lie side by side along a diagonal."""
    rng = np.random.default_rng(seed)
    classes = np.arange(120) % 3
    along = rng.normal(scale=10, size=120)
    across = classes + rng.normal(scale=0.25, size=120)
    return _labelled({"length": 60 + along + across, "width": 40 + along - across}, classes)


def echoes(seed: int) -> pd.DataFrame:
    """Shade decides the class. Size does not, and is recorded in several units."""
    rng = np.random.default_rng(seed)
    shade, size = rng.uniform(0, 4, size=120), rng.uniform(10, 20, size=120)
    sizes = {f"size, unit {n}": size * n for n in range(1, MAX_ECHOES + 1)}
    return _labelled({"shade": shade, **sizes}, shade.astype(int) % 2)


def faint_noise(seed: int) -> pd.DataFrame:
    """Forty sensors that mix two strong signals, each with a little noise of its own."""
    rng = np.random.default_rng(seed)
    classes = np.arange(150) % 3
    angles = 2 * np.pi * classes / 3
    signals = 3 * np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(size=(150, 2))
    readings = signals @ rng.normal(size=(SIGNAL_DIRECTIONS, 40))
    readings += rng.normal(scale=0.3, size=readings.shape)
    return _labelled(_numbered("sensor", readings), classes)


def fading(seed: int) -> pd.DataFrame:
    """Twelve features whose principal directions have steadily falling spreads."""
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(200, 12))
    rotation = np.linalg.qr(rng.normal(size=(12, 12)))[0]
    features = hidden * np.geomspace(10, 0.1, 12) @ rotation
    return _labelled(_numbered("feature", features), hidden[:, 1] + hidden[:, 3] > 0)


def far_from_zero(seed: int) -> pd.DataFrame:
    """Brightness is large and irrelevant; thin bands of tint decide the class."""
    rng = np.random.default_rng(seed)
    brightness, tint = rng.normal(30, 1, size=120), rng.uniform(-4, 4, size=120)
    return _labelled({"brightness": brightness, "tint": tint}, np.floor(tint).astype(int) % 2)


def uneven_units(seed: int) -> pd.DataFrame:
    """Correlated features in very different units, and one response at each level of noise."""
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(100, 8)).cumsum(axis=1)
    response, noise = features @ rng.normal(size=8), rng.normal(size=100)
    responses = {
        noisy_response(level): response / response.std() + level * noise for level in NOISE_LEVELS
    }
    return pd.DataFrame(_numbered("feature", features * np.geomspace(1, 1000, 8)) | responses)


def noisy_response(level: float) -> str:
    return f"response, noise {level:g}"


def chequerboard(seed: int) -> pd.DataFrame:
    """Each class has several clusters in two features. The other features are irrelevant."""
    rng = np.random.default_rng(seed)
    squares = rng.integers(3, size=(300, 2))
    places = squares + rng.normal(scale=0.17, size=(300, 2))
    irrelevant = rng.normal(size=(300, MAX_IRRELEVANT))
    columns = _numbered("position", places) | _numbered("irrelevant", irrelevant)
    return _labelled(columns, squares.sum(axis=1) % 2)


def _numbered(stem: str, values: Floats) -> dict[str, Floats]:
    return {f"{stem} {number}": column for number, column in enumerate(values.T, start=1)}


def _labelled(columns: dict[str, Floats], classes: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({**columns, "class": np.array(["A", "B", "C"])[classes.astype(int)]})
