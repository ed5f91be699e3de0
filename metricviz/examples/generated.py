"""Small generated tables, each built to show one thing."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from metricviz.core.arrays import Floats

MAX_ECHOES = 8
NOISE_LEVELS = (0.0, 0.25, 0.5, 1.0, 2.0)
MAX_IRRELEVANT = 10
SIGNAL_DIRECTIONS = 2

N_BLENDS = 80
OTHER_READINGS = ("colour", "cloudiness", "density", "vitamin C", "potassium", "fibre")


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


def visits(seed: int) -> pd.DataFrame:
    """Fifty patients, seen six times each. Most of what the tests measure is who the patient is."""
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(50), 6)
    traits = rng.normal(size=(50, 6))
    unwell = 0.6 * traits[:, 0] + rng.normal(size=50) > 0
    results = traits[patient] + rng.normal(scale=0.35, size=(300, 6))
    outcome = np.where(unwell[patient] ^ (rng.random(300) < 0.05), "unwell", "well")
    codes = np.char.add("P", rng.choice(np.arange(1000, 10_000), 50, replace=False).astype(str))
    columns = {"code": codes[patient], **_numbered("test", results.round(2)), "outcome": outcome}
    return pd.DataFrame(columns)


def cafes(seed: int) -> pd.DataFrame:
    """Eighty made-up cafés. Harbour East is very large; Mill West is odd only in its rent."""
    rng = np.random.default_rng(seed)
    places = "Abbey Bridge Castle Dock Ferry Garden Harbour Lake Market Meadow Mill Museum"
    places += " Orchard Park Quarry River Square Station Theatre Tower"
    names = [f"{a} {b}" for a in places.split() for b in ("North", "East", "South", "West")]
    size, footfall, comfort = rng.uniform(-1.7, 1.7, size=(3, 80))
    large, dear = names.index("Harbour East"), names.index("Mill West")
    size[[large, dear]], footfall[[large, dear]], comfort[dear] = (4.0, 0.0), (3.5, 0.0), 0.0

    def measured(mean: float, spread: float, value: Floats) -> Floats:
        return (mean + spread * (value + rng.normal(scale=0.1, size=80))).round()

    rent = 0.7 * size + 0.7 * footfall
    rent[dear] += 1.3
    columns = {
        "floor area": measured(110, 30, size),
        "seats": measured(48, 13, 0.95 * size - 0.3 * comfort),
        "staff hours": measured(260, 55, 0.7 * size + 0.7 * footfall),
        "passers-by": measured(5200, 1500, footfall),
        "cups a day": measured(420, 110, 0.5 * size + 0.85 * footfall),
        "minutes stayed": measured(31, 7, 0.9 * comfort - 0.4 * footfall),
        "rent": measured(4100, 900, rent),
    }
    return pd.DataFrame({"café": names, **columns})


def _numbered(stem: str, values: Floats) -> dict[str, Floats]:
    return {f"{stem} {number}": column for number, column in enumerate(values.T, start=1)}


def _labelled(columns: dict[str, Floats], classes: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({**columns, "class": np.array(["A", "B", "C"])[classes.astype(int)]})


def kiosks(seed: int) -> pd.DataFrame:
    """Sixty-four made-up cafés, then twenty station kiosks with few staff and a high rent."""
    size, other = np.random.default_rng(seed).normal(size=(2, 84))
    kiosk = np.arange(84) >= 64
    hours = np.where(kiosk, -1.5 + 0.3 * size, size)
    rent = np.where(kiosk, 4.5 + 0.3 * other, 0.9 * size + 0.4 * other)
    return pd.DataFrame({"staff hours": 260 + 55 * hours, "rent": 4100 + 900 * rent}).round()


def tasted_blends(seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A panel rates how unlike two juices taste. It senses only sugar against acid, and tannin."""
    rng = np.random.default_rng(seed)
    names = [f"blend {number}" for number in range(1, N_BLENDS + 1)]
    readings = rng.normal(size=(N_BLENDS, 3 + len(OTHER_READINGS)))
    tastes = np.column_stack([readings[:, 0] - readings[:, 1], readings[:, 2]])
    ratings = pdist(tastes) * rng.lognormal(sigma=0.15, size=N_BLENDS * (N_BLENDS - 1) // 2)
    table = pd.DataFrame((50 + 10 * readings).round(1))
    table.columns = ["sugar", "acid", "tannin", *OTHER_READINGS]
    table.insert(0, "blend", names)
    return table, pd.DataFrame(squareform(ratings).round(2), names, names)


def wave(seed: int) -> pd.DataFrame:
    """Thirty noisy heights of a wave. Each feature is a bump at one place along the line."""
    rng = np.random.default_rng(seed)
    positions = np.linspace(0, 1, 30)
    heights = true_wave(positions) + rng.normal(scale=0.5, size=30)
    return pd.DataFrame(
        {"position": positions, **_numbered("bump", bumps(positions)), "height": heights}
    )


def true_wave(positions: Floats) -> Floats:
    return np.sin(8 * positions)


def bumps(positions: Floats) -> Floats:
    return np.exp(-(((positions[:, None] - np.linspace(0, 1, 20)) / 0.12) ** 2))
