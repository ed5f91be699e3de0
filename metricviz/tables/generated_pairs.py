"""A generated table that comes with a matrix of dissimilarities in place of a target."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

N_BLENDS = 80
OTHER_READINGS = ("colour", "cloudiness", "density", "vitamin C", "potassium", "fibre")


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
