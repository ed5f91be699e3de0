"""How far rows lie from their nearest known rows, under the whole inverse (XᵀX + λI)⁻¹.

With V spanning the known rows, distance² = Σ (vᵀVⱼ)²/(dⱼ+λ) + ‖v − VVᵀv‖²/λ. The second term is
what exposes a contaminant in wide data: a direction in which no known row has ever varied.
"""

from dataclasses import dataclass, replace

import numpy as np

from metricviz.core.arrays import Floats, Indexes, centred, row_dots
from metricviz.core.neighbours import nearest_under_scalings
from metricviz.core.spectrum import total_spectrum

# λ = 0 is taken as its limit, in which leaving the span outweighs all else but is still ranked.
SMALLEST_PENALTY = 1e-14
# Distances far under this share of the cloud's radius count alike, so a duplicate's log is finite.
RESOLUTION = 0.01
SAME_VALUE = 1e-12  # a relative difference that is only rounding


@dataclass(frozen=True)
class Placed:
    """Some rows, located among the known ones at each λ."""

    rows: Floats  # standardised
    coordinates: Floats  # (rows, rank)
    outside: Floats  # (rows, columns): the part that the known rows do not span
    neighbours: Indexes  # (λ, rows, k)
    remoteness: Floats  # (λ, rows): the log of the mean distance to those neighbours


class KnownRows:
    """Standardised rows and their spectrum.

    Every λ here is for each row: the matrix inverted is XᵀX + nλI. So λ means the same in a fold,
    a sample and the whole table, and 1 is the mean eigenvalue.
    """

    def __init__(self, X: Floats) -> None:
        rows, self._mean = centred(X)
        spreads = rows.std(axis=0)
        self._constant = spreads <= SAME_VALUE * np.abs(self._mean)
        self._spreads = np.where(self._constant, np.inf, spreads)
        rows /= self._spreads
        spectrum = total_spectrum(rows, center=False)
        self.variances = spectrum.eigenvalues / len(X)
        self._directions = spectrum.directions
        self._rows = rows
        self._coordinates = rows @ self._directions

    def place(self, X: Floats, penalties: Floats, k: int) -> Placed:
        rows = self._standardised(X)
        coordinates = rows @ self._directions
        outside = np.zeros_like(rows)
        if len(self.variances) < rows.shape[1]:
            outside = rows - coordinates @ self._directions.T
        penalties = np.maximum(penalties, SMALLEST_PENALTY)
        weights = 1 / (self.variances + penalties[:, None])
        # The part outside is as far from one known row as from another: it picks no neighbour.
        neighbours = nearest_under_scalings(self._coordinates, coordinates, np.sqrt(weights), k)
        beyond = row_dots(outside, outside) / penalties[:, None]
        total = np.zeros_like(beyond)
        for number, weight in enumerate(weights):
            for found in neighbours[number].T:
                squares = self._coordinates[found]
                squares -= coordinates
                squares *= squares
                total[number] += np.sqrt(squares @ weight + beyond[number])
        radii = np.sqrt(weights @ self.variances) if len(self.variances) else np.ones(len(weights))
        remoteness = np.log1p(total / (k * RESOLUTION * radii[:, None]))
        return Placed(rows, coordinates, outside, neighbours, remoteness)

    def with_city_block(self, placed: Placed) -> Placed:
        """Add one more remoteness: by Σ|v|, from the neighbours at the last λ.

        Squares favour one large difference. This notices a row that is a little off everywhere.
        """
        neighbours = placed.neighbours[-1]
        total = sum(np.abs(self._rows[found] - placed.rows).sum(axis=1) for found in neighbours.T)
        n_varying = max(int(np.sum(~self._constant)), 1)
        remoteness = np.log1p(total / (neighbours.shape[1] * RESOLUTION * n_varying))
        return replace(placed, remoteness=np.vstack([placed.remoteness, remoteness]))

    def column_shares(self, placed: Placed, penalties: Floats, chosen: Indexes) -> Floats:
        """Each column's share of the squared distance from a row to its neighbours' centre.

        Row i is judged at penalties[chosen[i]]. The symmetric root of the inverse whitens without
        rotating, so its squared entries belong to columns, are never negative, and add up.
        """
        penalty = np.maximum(penalties, SMALLEST_PENALTY)[chosen, None]
        neighbours = placed.neighbours[chosen, np.arange(len(chosen))]
        centres = sum(self._coordinates[found] for found in neighbours.T) / neighbours.shape[1]
        inside = (placed.coordinates - centres) / np.sqrt(self.variances + penalty)
        return shares_of(inside @ self._directions.T + placed.outside / np.sqrt(penalty))

    def _standardised(self, X: Floats) -> Floats:
        rows = (X - self._mean) / self._spreads
        # A constant column has no spread to measure by, and its units must not matter. Any other
        # value gets √n, the standard score of a row that is alone among n in differing.
        usual = self._mean[self._constant]
        differs = np.abs(X[:, self._constant] - usual) > 10 * SAME_VALUE * np.abs(usual)
        rows[:, self._constant] = differs * np.sqrt(len(self._coordinates))
        return rows


def shares_of(differences: Floats) -> Floats:
    """Each entry's share of its row's squared length; zeros for a row of no length."""
    squares = differences**2
    totals = squares.sum(axis=1, keepdims=True)
    return np.divide(squares, totals, out=np.zeros_like(squares), where=totals > SAME_VALUE)
