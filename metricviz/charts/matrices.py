"""Heat maps."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from metricviz.charts.chart import DIVERGING, Spec, axis, categories, figure, label_width, margin
from metricviz.core.arrays import Floats

MAX_NUMBERED = 6


def _root_scale() -> list[list[float | str]]:
    """Colour follows the signed square root, so that a few huge cells do not bleach the rest."""
    shades = np.linspace(-1, 1, 21)
    colours = sample_colorscale([colour for _, colour in DIVERGING], (shades + 1) / 2)
    return [list(stop) for stop in zip((shades * np.abs(shades) + 1) / 2, colours, strict=True)]


def feature_matrix(
    values: Floats, names: Sequence[str], limit: float, lift_small: bool = False
) -> go.Figure:
    labels = categories(names)
    cells = {
        "type": "heatmap",
        **{"x": labels, "y": labels, "z": values, "zmin": -(limit or 1), "zmax": limit or 1},
        "colorscale": _root_scale() if lift_small else DIVERGING,
        "texttemplate": "%{z:.3~r}" if len(values) <= MAX_NUMBERED else "",
        "hovertemplate": "%{y} × %{x}: %{z:.3g}<extra></extra>",
        "colorbar": {"thickness": 10, "outlinewidth": 0, "exponentformat": "e"},
    }
    size = 11 if len(names) > 12 else 13
    width, upright = label_width(labels, size), len(names) > 12 or max(map(len, labels)) > 4
    ticks = Spec(type="category", showgrid=False, tickfont={"size": size})
    bottom = width + 44 if upright else 56
    return figure(
        [cells],
        height=bottom + int(np.clip(150 + 11 * len(names), 280, 480)),
        margin=margin(left=width + 12, bottom=bottom, right=70),
        xaxis=axis("feature", tickangle=-90 if upright else 0, **ticks),
        yaxis=axis("", autorange="reversed", **ticks),
    )
