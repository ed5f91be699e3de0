"""All rows' scores with the line between usual and odd, and one spectrum among the others."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from metricviz.charts.appearance import Curve
from metricviz.charts.chart import (
    ACCENT,
    ALERT,
    NEUTRAL,
    Chart,
    axis,
    curves_figure,
    dots,
    figure,
    named_curve,
    plotly_text,
)
from metricviz.core.arrays import Floats
from metricviz.study.naming import Names
from metricviz.unusual.oddness import Oddness

MAX_DRAWN = 600  # of the oddest rows, and as many of the others
RING = {"color": ACCENT, "symbol": "circle-open", "size": 13, "line": {"width": 2}}
TICKS = np.array([0, 5, 20, *(10**power for power in range(2, 10))])


def residual_chart(curve: Curve, values: Floats, name: str, blamed: Sequence[str]) -> Chart:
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


def scores_chart(oddness: Oddness, names: Names, line_at: float, rate: float, chosen: int) -> Chart:
    """Each point's `customdata` is its row."""
    oddest, others = np.split(oddness.ranking, [MAX_DRAWN])
    step = len(others) // MAX_DRAWN + 1
    rows = np.unique([*oddest, *np.sort(others)[::step], chosen])
    heights, odd = _height(oddness.scores[rows]), oddness.flagged(rate)[rows]
    level = float(_height(line_at))
    hovers = np.array([plotly_text(name, 48) for name in names.take(rows)])
    looks = [
        (~odd, {"color": NEUTRAL, "size": 6, "opacity": 0.6}),
        (odd, {"color": ALERT, "size": 8, "symbol": "diamond"}),
        (rows == chosen, RING | {"size": 18}),
    ]
    traces = [
        dots(rows[part] + 1, heights[part], marker, customdata=rows[part].tolist())
        | {"text": hovers[part].tolist(), "hoverinfo": "text"}
        | {"unselected": {"marker": {"opacity": marker.get("opacity", 1)}}}
        for part, marker in looks
    ]
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": level, "y1": level}
    ticks = {"tickvals": _height(TICKS), "ticktext": [f"{tick:,}" for tick in TICKS]}
    span = [heights.min() - 0.1, max(heights.max(), level) + 0.25]
    drawn = figure(
        traces,
        180 if odd.any() else 300,
        xaxis=axis("row", showgrid=False),
        yaxis=axis("score", range=span, **ticks),
        shapes=[rule | {"line": {"color": ALERT, "dash": "dash", "width": 1.5}}],
        margin={"l": 52, "r": 12, "t": 12, "b": 44},
    )
    sample = " Ordinary rows are sampled." if step > 1 else ""
    return Chart(
        "How odd each row is", drawn, f"Rows above the line are odd. Click one to see it.{sample}"
    )


def _height(scores: Floats | float) -> Floats:
    """High scores are squeezed, so that one wild row leaves the line in view."""
    return np.arcsinh(np.asarray(scores) / 4)
