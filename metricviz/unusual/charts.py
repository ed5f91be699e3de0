"""All rows' scores with the line between usual and odd, and one spectrum among the others."""

from collections.abc import Sequence

import numpy as np

from metricviz.charts.appearance import Curve
from metricviz.charts.chart import (
    ACCENT,
    ALERT,
    FAINT,
    NEUTRAL,
    Chart,
    axis,
    dots,
    figure,
    line,
    margin,
    plotly_text,
)
from metricviz.charts.curves import along_axis, curves_figure, named_curve
from metricviz.core.arrays import Floats
from metricviz.study.naming import Names
from metricviz.unusual.contrast import Contrast
from metricviz.unusual.oddness import Oddness

MAX_DRAWN = 600  # of the oddest rows, and as many of the others
RING = {"color": ACCENT, "symbol": "circle-open", "size": 13, "line": {"width": 2}}
TICKS = np.array([0, 5, 20, *(10**power for power in range(2, 10))])


def usual_curve_chart(curve: Curve, found: Contrast, name: str) -> Chart:
    low, middle, high = found.band[:, curve.span]
    traces = [
        line(curve.positions, low, FAINT, 0),
        line(curve.positions, high, FAINT, 0, fill="tonexty", fillcolor=FAINT, name="middle 90%"),
        line(curve.positions, middle, NEUTRAL, 1.5, "dot", name="median"),
        named_curve(
            curve, found.numbers[curve.span], name, ALERT, 2, name="this row", showlegend=True
        ),
    ]
    caption = "At each column, nine in ten of the table's rows lie in the band."
    return Chart(f"{name} among the usual curves", curves_figure(curve, traces), caption)


def residual_chart(curve: Curve, found: Contrast, name: str, blamed: Sequence[str]) -> Chart:
    """A spike too small to see on the curve itself is plain once like curves are taken away."""
    residual = (found.numbers - found.expected)[curve.span]
    marked = np.flatnonzero(np.isin(curve.names, blamed))
    traces = [
        named_curve(curve, residual, name, ALERT, 2),
        dots(curve.positions[marked], residual[marked], RING, hoverinfo="skip"),
    ]
    y_axis = axis("difference", zeroline=True, zerolinecolor=NEUTRAL)
    return Chart(
        f"{name}, less the rows most like it",
        figure(traces, height=200, xaxis=along_axis(curve), yaxis=y_axis, margin=margin(64, 48)),
        f"Its curve minus the mean of the {len(found.lookalikes)} nearest by Euclidean distance."
        + (" Rings mark the columns to blame." if len(marked) else ""),
    )


def scores_chart(
    oddness: Oddness, names: Names, line_at: float, rate: float, chosen: int, height: int
) -> Chart:
    """Each point's `customdata` is its row."""
    oddest, others = np.split(oddness.ranking, [MAX_DRAWN])
    step = len(others) // MAX_DRAWN + 1
    rows = np.unique([*oddest, *np.sort(others)[::step], chosen])
    heights, odd, level = (
        _height(oddness.scores[rows]),
        oddness.flagged(rate)[rows],
        float(_height(line_at)),
    )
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
        height,
        xaxis=axis("row", showgrid=False),
        yaxis=axis("score", range=span, **ticks),
        shapes=[rule | {"line": {"color": ALERT, "dash": "dash", "width": 1.5}}],
        margin=margin(52, 44),
    )
    sample = f" The {MAX_DRAWN} oddest are drawn, and a sample of the others." if step > 1 else ""
    return Chart(
        "How odd each row is", drawn, f"Rows above the line are odd. Click one to see it.{sample}"
    )


def _height(scores: Floats | float) -> Floats:
    """High scores are squeezed, so that one wild row leaves the line in view."""
    return np.arcsinh(np.asarray(scores) / 4)
