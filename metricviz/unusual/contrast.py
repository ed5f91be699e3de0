"""One row beside the usual values of the table, and beside the rows that are most like it."""

import numpy as np
import pandas as pd

from metricviz.charts.appearance import Curve, undrawn_columns
from metricviz.charts.chart import ACCENT, ALERT, Chart, curves_figure, dots, named_curve
from metricviz.charts.tables import Columns, spelt
from metricviz.core.arrays import Floats, Indexes
from metricviz.core.neighbours import nearest
from metricviz.study.study import Study
from metricviz.unusual.oddness import judges, own_values, summarised_oddness

N_LOOKALIKES = 5
MAX_COLUMNS = 100
RING = {"color": ACCENT, "symbol": "circle-open", "size": 13, "line": {"width": 2}}


def lookalikes(study: Study, row: int) -> Indexes:
    """The nearest ordinary rows of the source, by Euclidean distance on the detector's scales."""
    others, units = np.setdiff1d(_ordinary(study), [row]), judges(study).features.units
    points = np.nan_to_num(units(own_values(study, np.append(row, others))))
    return others[nearest(points[1:], points[:1], min(N_LOOKALIKES, len(others)))[0]]


def contrast(study: Study, row: int, alike: Indexes, culprits: tuple[str, ...]) -> Columns:
    """A line for each column that no picture shows, after those to blame."""
    frame, ordinary, lines = study.dataset.source.frame, _ordinary(study), []
    names = dict.fromkeys([*culprits, *undrawn_columns(study)])
    for name in [name for name in names if name not in study.dataset.vectors][:MAX_COLUMNS]:
        own, usual, near = (frame[name].iloc[rows] for rows in ([row], ordinary, alike))
        if own.dtype.kind in "fM":
            common = " to ".join(spelt(usual.quantile([0.05, 0.95], interpolation="nearest")))
            theirs = spelt(near.quantile([0.5], interpolation="nearest"))[0]
        else:
            common = f"{np.mean(np.equal(spelt(usual), spelt(own))):.0%} have this"
            theirs = pd.Series(spelt(near)).value_counts(sort=False).idxmax()  # the nearest of ties
        lines.append((f"● {name}" if name in culprits else name, spelt(own)[0], common, theirs))
    headings = ["Column", "This row", "Usual", "Rows like it"]
    return [(heading, [line[at] for line in lines]) for at, heading in enumerate(headings)]


def residual_chart(curve: Curve, values: Floats, name: str, blamed: tuple[str, ...]) -> Chart:
    """A spike too small to see on the first curve is plain once the like ones are taken away."""
    residual = values[0] - pd.DataFrame(values[1:]).mean().to_numpy()
    marked = np.isin(curve.names, blamed)
    traces = [
        named_curve(curve, residual, name, ALERT, 2),
        dots(curve.positions[marked], residual[marked], RING, hoverinfo="skip"),
    ]
    caption = "Its curve, minus the mean of the rows like it. A ring marks a column to blame."
    return Chart(
        f"{name}, less the rows like it", curves_figure(curve, traces, "difference"), caption
    )


def _ordinary(study: Study) -> Indexes:
    oddness = summarised_oddness(study)
    return np.setdiff1d(study.dataset.rows[study.folds.rows], oddness.rows[oddness.flagged()])
