"""All rows' scores with the line between usual and odd, and the same rows on a map."""

from collections.abc import Sequence

import numpy as np

from metricviz.charts.appearance import Curve
from metricviz.charts.chart import (
    ACCENT,
    ALERT,
    FAINT,
    NEUTRAL,
    Chart,
    Spec,
    axis,
    dots,
    figure,
    line,
    margin,
    note,
    plotly_text,
)
from metricviz.charts.curves import along_axis, curves_figure, named_curve
from metricviz.core.arrays import Floats
from metricviz.unusual.contrast import Contrast
from metricviz.unusual.map import OddMap
from metricviz.unusual.oddness import OwnOddness

HEIGHT = 290
TICKS = np.array([-2, 0, 2, 5, 10, 20, 50, *(10**power for power in range(2, 10))])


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
    ring = {"color": ACCENT, "symbol": "circle-open", "size": 13, "line": {"width": 2}}
    traces = [
        named_curve(curve, residual, name, ALERT, 2),
        dots(curve.positions[marked], residual[marked], ring, hoverinfo="skip"),
    ]
    y_axis = axis("difference", zeroline=True, zerolinecolor=NEUTRAL)
    return Chart(
        f"{name}, less the rows most like it",
        figure(traces, height=200, xaxis=along_axis(curve), yaxis=y_axis, margin=margin(64, 48)),
        f"Its curve minus the mean of the {len(found.lookalikes)} nearest by Euclidean distance."
        + (" Rings mark the columns to blame." if len(marked) else ""),
    )


def odd_charts(
    oddness: OwnOddness, drawn: OddMap, names: Sequence[str], rate: float, chosen: int
) -> tuple[Chart, Chart]:
    """Each point's `customdata` is its row."""
    scores, odd = oddness.scores[drawn.rows], oddness.flagged(rate)[drawn.rows]
    hovers = np.array(
        [
            f"{plotly_text(name, 48)}<br>score {score:z.1f}"
            for name, score in zip(names, scores, strict=True)
        ]
    )

    def traces(x: Floats, y: Floats) -> list[Spec]:
        usual = {"color": NEUTRAL, "size": 6, "opacity": 0.6}
        apart = {"color": ALERT, "size": 8, "symbol": "diamond"}
        ring = {"color": ACCENT, "symbol": "circle-open", "size": 18, "line": {"width": 3}}
        return [
            dots(x[part], y[part], marker, customdata=drawn.rows[part].tolist())
            | {"text": hovers[part].tolist(), "hoverinfo": "text"}
            | {"unselected": {"marker": {"opacity": marker.get("opacity", 1)}}}
            for part, marker in [(~odd, usual), (odd, apart), (drawn.rows == chosen, ring)]
        ]

    level = float(_height(oddness.line(rate)))
    heights = _height(scores)
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": level, "y1": level}
    by_row = figure(
        traces(drawn.rows.astype(float) + 1, heights),
        HEIGHT,
        xaxis=axis("row", showgrid=False),
        yaxis=axis(
            "score",
            tickvals=_height(TICKS),
            ticktext=[f"{t:,}".replace("-", "−") for t in TICKS.tolist()],
        )
        | {"range": [heights.min() - 0.1, max(heights.max(), level) + 0.2]},
        shapes=[rule | {"line": {"color": ALERT, "dash": "dash", "width": 1.5}}],
        annotations=[
            note(text, 1, level, xref="paper", xanchor="right", yanchor=anchor)
            for text, anchor in [("odd", "bottom"), ("usual", "top")]
        ],
        margin=margin(52, 48),
    )
    bare = axis("", showticklabels=False, showgrid=False, showline=True, mirror=True)
    bare["linecolor"] = NEUTRAL
    flat = figure(traces(*drawn.points.T), HEIGHT, xaxis=bare, yaxis=bare, margin=margin(8, 8))
    sample = f" The {drawn.n_oddest:,} oddest are drawn, and a sample of the others."
    return (
        Chart(
            "How odd each row is",
            by_row,
            "Click a point to look at its row. The scale squeezes high scores."
            + sample * bool(drawn.n_oddest),
        ),
        Chart("The same rows on a map", flat, "A flat map can hide what makes a row odd."),
    )


def _height(scores: Floats | float) -> Floats:
    """High scores are squeezed, so that one wild row leaves the line in view."""
    return np.arcsinh(np.asarray(scores) / 4)
