"""A row's neighbours: on a map, as curves, and what makes up a distance."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from metricviz.charts.appearance import Curve
from metricviz.charts.chart import (
    ALERT,
    FAINT,
    FONT_SIZE,
    NEUTRAL,
    Chart,
    Spec,
    axis,
    categories,
    colour_of,
    dots,
    figure,
    label_width,
    line,
    margin,
    plotly_text,
)
from metricviz.charts.curves import along_axis, curves_figure, named_curve
from metricviz.charts.groups import MAX_POINTS
from metricviz.charts.plane import FlatView
from metricviz.charts.points import group_traces, hover_names
from metricviz.core.arrays import Floats, Indexes
from metricviz.study.distances import Distance

MAX_BARS = 8
MAP_HEIGHT = 150
MIN_REACH = 0.2  # of a close-up, in standard deviations of the widest direction


def neighbour_chart(
    view: FlatView, rows: Indexes, points: Floats, changed: np.ndarray, distance: Distance
) -> Chart:
    """`rows` of the source and their `points`: first the row, then its neighbours."""
    shown, colour = np.arange(min(len(view.points), MAX_POINTS)), colour_of(distance)

    def rings(places: Indexes, symbol: str, size: int) -> Spec:
        return dots(
            points[places, 0],
            points[places, 1],
            {"color": colour, "symbol": symbol, "size": size, "line": {"width": 2}},
            customdata=(rows[places] + 1).tolist(),
            text=hover_names(view.groups.row_names, rows[places]),
            hovertemplate="%{text}<extra></extra>",
        )

    spokes = np.insert(points[1:], np.arange(len(points) - 1), points[0], axis=0)
    traces = [
        *group_traces(view.points, view.groups, shown, size=6, opacity=0.55),
        line(spokes[:, 0], spokes[:, 1], colour, 1.5),
        rings(1 + np.flatnonzero(~changed), "circle-open", 13),
        rings(1 + np.flatnonzero(changed), "square-open", 13),
        rings(np.array([0]), "star-open", 22),
    ]
    for trace in traces:
        trace["unselected"] = {"marker": {"opacity": trace.get("marker", {}).get("opacity", 1)}}
    reach = max(0.7 * np.ptp(points, axis=0).max(), MIN_REACH)
    bare = {"showticklabels": False, "showgrid": False, "zeroline": False, "fixedrange": True}
    framed = bare | {"showline": True, "mirror": True, "linecolor": FAINT}
    middles = (points.min(axis=0) + points.max(axis=0)) / 2
    x, y = (framed | {"range": [middle - reach, middle + reach]} for middle in middles)
    legend = {"font": {"size": FONT_SIZE - 1}, "y": 0.5}
    layout: Spec = {"xaxis": x, "yaxis": y | {"scaleanchor": "x"}, "legend": legend}
    return Chart(
        f"{view.groups.row_names[rows[0]]} and its neighbours: {distance.label}",
        figure(traces, MAP_HEIGHT, margin=margin(1, 1, 1, 1) | {"pad": 0}, **layout),
        "★ this row · ○ near under both distances · □ only here"
        + f" · {len(shown):,} rows drawn" * (len(shown) < view.groups.n_rows),
    )


def curves_chart(
    curve: Curve, values: Floats, names: Sequence[str], distance: Distance, others: str
) -> Chart:
    """The first row stands out from the rest, which the legend calls `others`."""
    traces = [
        named_curve(curve, row, name, colour_of(distance), 1.3, name=plotly_text(others))
        | {"showlegend": place == 0, "legendgroup": "others"}
        for place, (row, name) in enumerate(zip(values[1:], names[1:], strict=True))
    ]
    traces.append(
        named_curve(
            curve, values[0], names[0], ALERT, 2.5, name=plotly_text(names[0]), showlegend=True
        )
    )
    caption = "Each row is a curve, in the file's own units."
    return Chart(f"{names[0]} and {others}", curves_figure(curve, traces), caption)


def shares_chart(shares: pd.Series, distance: Distance, curve: Curve | None) -> Chart:
    title = f"Shares of the squared distance: {distance.label}"
    share_axis = axis("share of the squared distance", tickformat="~%", zeroline=True)
    share_axis["zerolinecolor"] = NEUTRAL
    bars: Spec = {"type": "bar", "marker": {"color": colour_of(distance)}}
    caption = "The shares add up to 100%."
    if (shares < -0.005).any():
        caption += (
            " A negative share is a column whose difference offsets those of others, "
            "and so brings the rows closer."
        )
    if curve:
        along = shares[list(curve.names)]
        if len(along) < len(shares):
            caption += f" The columns outside the curve hold {1 - along.sum():z.0%}."
        hover = "%{x}: %{y:.1%}<extra></extra>"
        bars |= {"x": curve.positions, "y": along.to_numpy(), "hovertemplate": hover}
        bars["marker"] = {"color": colour_of(distance), "line": {"color": colour_of(distance)}}
        share_axis["title"]["text"] = "share"
        layout: Spec = {"xaxis": along_axis(curve), "yaxis": share_axis, "bargap": 0}
        return Chart(title, figure([bars], 220, margin=margin(64, 48), **layout), caption)
    ranked = shares.iloc[np.argsort(-shares.abs().to_numpy(), kind="stable")]
    names, values = list(ranked.index), ranked.to_numpy()
    if len(ranked) > MAX_BARS:
        kept = MAX_BARS - 1
        names = [*names[:kept], f"the other {len(names) - kept:,}"]
        values = np.r_[values[:kept], values[kept:].sum()]
    labels, low, high = categories(names), min(values.min(), 0), max(values.max(), 0)
    room = 0.2 * (high - low)
    share_axis["range"] = [low - room * (low < -0.005), high + room]
    bars |= {"x": values, "y": labels, "orientation": "h", "hoverinfo": "skip"}
    bars |= {"text": [f"{value:z.0%}".replace("-", "−") for value in values]}
    bars |= {"textposition": "outside", "cliponaxis": False, "constraintext": "none"}
    layout = {
        "xaxis": share_axis,
        "yaxis": axis("", type="category", autorange="reversed", dtick=1),
        "margin": margin(label_width(labels, FONT_SIZE) + 8, 48, 4),
    }
    return Chart(title, figure([bars], 60 + 22 * max(len(labels), 5), **layout), caption)
