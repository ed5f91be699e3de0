"""One row beside the usual values of the table, and beside the rows that are most like it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.charts.appearance import day_or_moment, undrawn_columns
from metricviz.charts.tables import spelt
from metricviz.core.arrays import Floats, Indexes
from metricviz.core.neighbours import nearest
from metricviz.estimators.parts import EMPTY_LEVEL
from metricviz.reading.cells import as_labels
from metricviz.study.study import Study, once_per_scoring
from metricviz.table.roles import Role
from metricviz.unusual.oddness import summarised_oddness, target_values
from metricviz.wording import rounded

N_LOOKALIKES = 5
BAND = (0.05, 0.5, 0.95)

Line = tuple[str, str, str]  # the row's value, what is usual, and what the rows like it have


@dataclass(frozen=True, eq=False)
class Contrast:
    """The arrays have one entry for each numeric feature, in its own units."""

    numbers: Floats
    band: Floats  # (3, numbers): the ordinary rows' quantiles at `BAND`
    lookalikes: Indexes  # of the source: the ordinary rows nearest to it by Euclidean distance
    expected: Floats  # their mean
    lines: dict[
        str, Line
    ]  # for every number, a numeric target, and the other features that a cell can hold


def contrast(study: Study, own: int) -> Contrast:
    """`own` is the row's place in the source."""
    dataset, (ordinary, band, spreads) = study.dataset, _usual(study)
    row = dataset.source.frame.iloc[[own]]
    point = study.encoder.transform(row) / spreads
    k = min(N_LOOKALIKES + 1, len(ordinary))
    places = ordinary[nearest(study.X[ordinary] / spreads, point, k)[0]]
    places = places[dataset.rows[places] != own][:N_LOOKALIKES]
    numbers = study.encoder.numbers_of(row)[0]
    expected = pd.DataFrame(dataset.number_values(places)).mean().to_numpy()
    lines = dict(zip(dataset.numbers, map(_number_line, numbers, band.T, expected), strict=True))
    for name, value in zip(
        dataset.target.names, *target_values(study, np.array([own])), strict=False
    ):
        cells = dataset.frame[name]
        usual = cells.iloc[ordinary].quantile(list(BAND)).to_numpy()
        lines[name] = _number_line(value, usual, cells.iloc[places].mean())
    for name in set(undrawn_columns(study)) - set(lines):
        cells = dataset.frame[name]
        lines[name] = _other_line(
            dataset.features[name], row[name], cells.iloc[ordinary], cells.iloc[places]
        )
    return Contrast(numbers, band, dataset.rows[places], expected, lines)


@once_per_scoring
def _usual(study: Study) -> tuple[Indexes, Floats, Floats]:
    """The rows that are not flagged, their band, and their spread in each encoded feature."""
    oddness, rows = summarised_oddness(study), np.sort(study.folds.rows)
    ordinary = rows[~np.isin(study.dataset.rows[rows], oddness.rows[oddness.flagged()])]
    values = pd.DataFrame(study.dataset.number_values(ordinary))
    band = values.quantile(list(BAND)).to_numpy() if values.size else np.empty((len(BAND), 0))
    spreads = study.X[ordinary].std(axis=0)
    return ordinary, band, np.where(spreads > 0, spreads, np.inf)


def _number_line(value: float, band: Floats, mean: float) -> Line:
    usual = [float(f"{number:.4g}") for number in (band[0], band[-1], mean)]
    own, low, high, alike = (text or EMPTY_LEVEL for text in spelt(pd.Series([value, *usual])))
    own += " ▲" if value > band[-1] else " ▼" if value < band[0] else ""
    return own, f"{low} to {high}", alike


def _other_line(kind: Role, own: pd.Series, known: pd.Series, alike: pd.Series) -> Line:
    if kind == Role.DATE:
        low, _, high = map(day_or_moment, known.quantile(list(BAND), interpolation="nearest"))
        middle = day_or_moment(alike.quantile(0.5, interpolation="nearest"))
        return day_or_moment(own.iloc[0]) or EMPTY_LEVEL, f"{low} to {high}", middle
    own, known, alike = (as_labels(cells).fillna(EMPTY_LEVEL) for cells in (own, known, alike))
    share = f"{rounded(100 * (known == own.iloc[0]).mean(), 2)}% have this"
    commonest = alike.value_counts(sort=False).idxmax()  # of equally common ones, the nearest
    return own.iloc[0], "" if kind == Role.TEXT else share, commonest
