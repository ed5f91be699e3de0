"""Scores with their intervals, as a chart."""

from dataclasses import astuple

import numpy as np
import plotly.graph_objects as go

from metricviz.charts.chart import (
    ACCENT,
    Spec,
    axis,
    dots,
    figure,
    label_width,
    margin,
    note,
    translucent,
)
from metricviz.core.arrays import Floats
from metricviz.core.interval import Interval


def dots_with_intervals(
    labels: list[str],
    intervals: list[Interval],
    colours: list[str],
    symbols: list[str],
    xaxis: Spec,
    *behind: Spec,
    marked: int | None = None,
) -> go.Figure:
    places, left = np.arange(len(labels)), xaxis["range"][0]
    mean, low, high = np.array([astuple(interval) for interval in intervals]).T
    off_axis, printed = mean < left, [f"{value:z.3f}".replace("-", "−") for value in mean]
    traces = [
        *behind,
        {
            "type": "bar",
            "orientation": "h",
            "base": low,
            "x": high - low,
            "y": places,
            "width": 0.08,
            "marker": {"color": colours, "line": {"width": 0}},
            "showlegend": False,
            "hoverinfo": "skip",
        },
        dots(
            np.where(off_axis, left, mean),
            places,
            {"color": colours, "symbol": np.where(off_axis, "arrow-left", symbols), "size": 13},
            text=printed,
            cliponaxis=False,
            customdata=np.column_stack([low, high]),
            hovertemplate="%{text} (%{customdata[0]:.3f} to %{customdata[1]:.3f})<extra></extra>",
        ),
    ]
    label_room = label_width(labels, 13) + 8
    marks: Spec = {}
    if marked is not None:
        labels = [*labels[:marked], f"<b>{labels[marked]}</b> · advised", *labels[marked + 1 :]]
        band: Spec = {"type": "rect", "layer": "below", "line": {"width": 0}, "xref": "paper"}
        band |= {"x0": 0, "x1": 1, "y0": marked - 0.5, "y1": marked + 0.5}
        marks["shapes"] = [band | {"fillcolor": translucent(ACCENT, 0.16)}]
    return figure(
        traces,
        height=64 + 27 * len(labels),
        **marks,
        xaxis=xaxis,
        margin=margin(left=label_room, right=60),
        annotations=[
            note(text, 1, place, xref="paper", xanchor="left") for place, text in enumerate(printed)
        ],
        yaxis=axis(
            "", tickvals=places, ticktext=labels, range=[len(labels) - 0.5, -0.5], showgrid=False
        ),
    )


def padded(ends: Floats) -> list[float]:
    room = 0.08 * max(np.ptp(ends), 0.01)
    return [float(ends.min() - room), float(ends.max() + room)]
