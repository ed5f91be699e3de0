"""All rows' scores with the line between usual and odd, and the same rows on a map."""

from collections.abc import Sequence

import numpy as np

from metricviz.analysis.rows.unusual import OwnOddness
from metricviz.analysis.rows.unusual_map import OddMap
from metricviz.core.arrays import Floats
from metricviz.figures.chart import (
    ACCENT,
    ALERT,
    NEUTRAL,
    Chart,
    Spec,
    axis,
    dots,
    figure,
    margin,
    note,
    plotly_text,
)

HEIGHT = 290
TICKS = np.array([-2, 0, 2, 5, 10, 20, 50, *(10**power for power in range(2, 10))])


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
