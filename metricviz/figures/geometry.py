"""Pictures of rows and their neighbours."""

import numpy as np

from metricviz.analysis.metrics.geometry import FlatView, Regions
from metricviz.analysis.metrics.points import MAX_POINTS
from metricviz.core.arrays import Floats, Indexes
from metricviz.evaluation.distances import Distance
from metricviz.figures.chart import (
    Chart,
    Spec,
    axis,
    dots,
    figure,
    line,
    margin,
    plotly_text,
    translucent,
)
from metricviz.figures.palette import colour_of
from metricviz.figures.points import GROUP_COLOURS, group_traces, hover_names, sample_note

MIN_REACH = 1.0  # of a close-up, in standard deviations of the widest direction


def _shown(points: Floats) -> Indexes:
    """The scored rows come shuffled, so the first ones are a random sample."""
    return np.arange(min(len(points), MAX_POINTS))


def _flat_axes(view: FlatView, focus: Floats | None = None) -> Spec:
    """With `focus`, the frame closes in on those points."""
    first, second = (
        f"direction {number}: {share:.0%} of variance"
        for number, share in enumerate(view.shares, 1)
    )
    axes = {
        "margin": margin(left=40, bottom=40, top=44),
        "xaxis": axis(first, showticklabels=False, showgrid=False),
        "yaxis": axis(second, showticklabels=False, showgrid=False, scaleanchor="x"),
    }
    if focus is not None:
        reach = max(0.8 * np.ptp(focus, axis=0).max(), MIN_REACH)
        for name, middle in zip("xy", (focus.min(axis=0) + focus.max(axis=0)) / 2, strict=True):
            axes[f"{name}axis"]["range"] = [middle - reach, middle + reach]
    return axes


def links(starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """x and y of separate segments, for one trace."""
    points = np.stack([starts, ends, np.full_like(ends, np.nan)], axis=1).reshape(-1, 2)
    return points[:, 0], points[:, 1]


def flat_chart(view: FlatView, distance: Distance) -> Chart:
    rows = _shown(view.points)
    bias = "; the metric was fitted on these rows, which flatters it"
    return Chart(
        distance.label,
        figure(group_traces(view.points, view.groups, rows), height=400, **_flat_axes(view)),
        f"The two widest directions under this distance hold {view.shares.sum():.0%} of the "
        f"variance{bias if distance.needs_target else ''}." + sample_note(len(rows), view.groups),
    )


def neighbour_chart(
    view: FlatView, rows: Indexes, points: Floats, changed: np.ndarray, distance: Distance
) -> Chart:
    """`rows` of the source and their `points`: first the row, then its neighbours."""
    shown, centre, ends = _shown(view.points), points[0], points[1:]

    def rings(places: Indexes, symbol: str, size: int) -> Spec:
        marker = {
            "color": colour_of(distance),
            "symbol": symbol,
            "size": size,
            "line": {"width": 2},
        }
        return dots(
            points[places, 0],
            points[places, 1],
            marker,
            customdata=(rows[places] + 1).tolist(),
            text=hover_names(view.groups.row_names, rows[places]),
            hovertemplate="%{text}<extra></extra>",
        )

    traces = [
        *group_traces(view.points, view.groups, shown, size=6, opacity=0.55),
        line(*links(np.broadcast_to(centre, ends.shape), ends), colour_of(distance), 1.5),
        rings(1 + np.flatnonzero(~changed), "circle-open", 13),
        rings(1 + np.flatnonzero(changed), "square-open", 13),
        rings(np.array([0]), "star-open", 22),
    ]
    for trace in traces:
        trace["unselected"] = {"marker": {"opacity": trace.get("marker", {}).get("opacity", 1)}}
    return Chart(
        distance.label,
        figure(traces, height=330, **_flat_axes(view, points)),
        "A close-up: the star is the row and squares are neighbours that changed; they are found "
        "in all dimensions, so they need not look nearest here. Click a point to inspect it."
        + sample_note(len(shown), view.groups),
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
