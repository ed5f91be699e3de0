"""Heat maps."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from metricviz.core.arrays import Floats
from metricviz.figures.chart import DIVERGING, Spec, axis, categories, figure

MAX_NUMBERED = 6


def signed_cells(values: Floats, limit: float, **more: object) -> Spec:
    return {
        "type": "heatmap",
        "z": values,
        "zmin": -limit,
        "zmax": limit,
        "colorscale": DIVERGING,
        "texttemplate": "%{z:.3~r}" if len(values) <= MAX_NUMBERED else "",
        "hovertemplate": "%{y} × %{x}: %{z:.3g}<extra></extra>",
        "colorbar": {"thickness": 10, "outlinewidth": 0, "exponentformat": "e"},
        **more,
    }


def feature_matrix(values: Floats, names: Sequence[str], limit: float | None = None) -> go.Figure:
    labels = categories(names)
    limit = limit or float(np.abs(values).max()) or 1.0
    small = {"tickfont": {"size": 11}} if len(names) > 12 else {}
    return figure(
        [signed_cells(values, limit, x=labels, y=labels)],
        height=int(np.clip(200 + 14 * len(names), 340, 600)),
        xaxis=axis("feature", type="category", showgrid=False, **small),
        yaxis=axis("feature", type="category", showgrid=False, autorange="reversed", **small),
    )
