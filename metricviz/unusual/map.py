"""The rows that the pictures of unusual rows draw, and their places on a flat map."""

from dataclasses import dataclass

import numpy as np

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.spectrum import total_spectrum
from metricviz.unusual.oddness import OwnOddness

MAX_DRAWN = 600  # of the oddest rows, and as many of the others


@dataclass(frozen=True, eq=False)
class OddMap:
    rows: Indexes  # of the source
    points: Floats  # (rows, 2)
    n_oddest: int  # drawn in full; the others are a sample. 0 where all rows are drawn


def odd_map(oddness: OwnOddness, chosen: int) -> OddMap:
    """In the core's units, the two directions in which the drawn rows differ most."""
    oddest, others = np.split(oddness.ranking, [MAX_DRAWN])
    step = -(-len(others) // MAX_DRAWN) or 1
    rows = np.sort(np.concatenate([oddest, np.sort(others)[::step]]))
    standardised = oddness.yardstick.core.rulers[0].standardised
    spectrum = total_spectrum(standardised(oddness.X[rows])).top(2)
    rows = np.union1d(rows, [chosen])
    points = spectrum.coordinates(standardised(oddness.X[rows]))
    return OddMap(
        rows, np.pad(points, [(0, 0), (0, 2 - points.shape[1])]), len(oddest) * (step > 1)
    )
