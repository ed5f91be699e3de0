"""Pictures of rows and their neighbours."""

import numpy as np

from metricviz.charts.chart import Chart, Spec, axis, figure, margin, plotly_text, translucent
from metricviz.charts.groups import MAX_POINTS
from metricviz.charts.plane import FlatView, Regions
from metricviz.charts.points import GROUP_COLOURS, group_traces, sample_note
from metricviz.core.arrays import Floats, Indexes
from metricviz.study.distances import Distance


def _shown(points: Floats) -> Indexes:
    """The scored rows come shuffled, so the first ones are a random sample."""
    return np.arange(min(len(points), MAX_POINTS))


def _flat_axes(view: FlatView) -> Spec:
    first, second = (
        f"direction {number}: {share:.0%} of variance"
        for number, share in enumerate(view.shares, 1)
    )
    return {
        "margin": margin(left=40, bottom=40, top=44),
        "xaxis": axis(first, showticklabels=False, showgrid=False),
        "yaxis": axis(second, showticklabels=False, showgrid=False, scaleanchor="x"),
    }


def flat_chart(view: FlatView, distance: Distance) -> Chart:
    rows = _shown(view.points)
    bias = "; the metric was fitted on these rows, which flatters it"
    is_taught = distance.needs_target or distance.needs_pairs
    return Chart(
        distance.label,
        figure(group_traces(view.points, view.groups, rows), height=400, **_flat_axes(view)),
        f"The two widest directions under this distance hold {view.shares.sum():.0%} of the "
        f"variance{bias if is_taught else ''}." + sample_note(len(rows), view.groups),
    )


def regions_chart(regions: Regions, distance: Distance) -> Chart:
    n_groups, rows = len(regions.groups.names), _shown(regions.points)
    scale = [
        [edge / n_groups, translucent(colour, 0.25)]
        for number, colour in enumerate(GROUP_COLOURS[:n_groups])
        for edge in (number, number + 1)
    ]
    shading = {
        "type": "heatmap",
        "x": regions.x,
        "y": regions.y,
        "z": regions.predicted,
        "zmin": -0.5,
        "zmax": n_groups - 0.5,
        "colorscale": scale,
        "showscale": False,
        "hoverinfo": "skip",
    }
    x_axis, y_axis = (
        axis(plotly_text(name, 40), showgrid=False, range=[values[0], values[-1]])
        for name, values in zip(regions.names, (regions.x, regions.y), strict=True)
    )
    traces = [shading, *group_traces(regions.points, regions.groups, rows, opacity=1)]
    return Chart(
        distance.label,
        figure(traces, height=400, xaxis=x_axis, yaxis=y_axis),
        "A new row is given the group whose shade it lands on."
        + sample_note(len(rows), regions.groups),
    )
