"""Pictures of why a distance scores as it does."""

import numpy as np

from metricviz.charts.chart import (
    FAINT,
    SEQUENTIAL,
    Chart,
    axis,
    categories,
    colour_of,
    dots,
    figure,
    label_width,
    line,
    margin,
    marker_of,
    plotly_text,
)
from metricviz.compare.confusion import Confusion
from metricviz.compare.why import Why
from metricviz.study.distances import EUCLIDEAN, Distance


def why_chart(why: Why) -> Chart:
    shown, distance = why.shown, why.distance
    labels = [plotly_text(why.label(name, 22), 40) for name in shown.index]
    places = np.arange(len(shown))
    matches = shown[["euclidean_match", "match"]].to_numpy()
    traces = [line(ends, [place] * 2, FAINT, 3) for place, ends in enumerate(matches)]
    traces += [
        dots(x, places, marker_of(under, 11), name=under.label, hovertemplate="%{y}: %{x:.2f}")
        for under, x in dict(zip((EUCLIDEAN, distance), matches.T, strict=True)).items()
    ]
    span = [max(min(matches.min(), 0), -1) - 0.04, 1.04]
    layout = {"xaxis": axis("match", range=span, tickvals=[0, 0.5, 1], showgrid=True)}
    caption = "Match: 0 if neighbours are no closer than strangers, 1 if equal."
    if why.measure:
        lost = shown.importance.to_numpy()
        opacities = [1 if name in why.clear else 0.4 for name in shown.index]
        bars = {"type": "bar", "orientation": "h", "x": lost, "y": places, "xaxis": "x2"}
        marker = {"color": colour_of(distance), "opacity": opacities}
        hover = "%{y}: %{x:.3f}<extra></extra>"
        traces.append(bars | {"marker": marker, "showlegend": False, "hovertemplate": hover})
        reach = [min(lost.min(), 0), max(lost.max(), 0.01)]
        layout["xaxis"]["domain"] = [0.5, 1]
        layout["xaxis2"] = axis("importance", domain=[0, 0.4], range=reach, nticks=3, anchor="y")
        caption += f" Importance: the {why.measure} lost by shuffling, pale if unsure."
    if len(shown) < len(why.families):
        caption += f" {len(shown)} of {len(why.columns):,} columns."
    names = axis(
        "", tickvals=places, ticktext=labels, range=[len(shown) - 0.5, -0.5], showgrid=False
    )
    drawn = figure(
        traces,
        height=90 + 24 * max(len(shown), 3),
        margin=margin(left=label_width(labels, 13) + 14, top=28, right=24),
        yaxis=names | {"anchor": "free", "position": 0, "ticklabelstandoff": 6},
        legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
        **layout,
    )
    return Chart(
        f"The leading columns under {distance.label}", drawn, f"{caption} {why.note}".strip()
    )


def confusion_chart(confusion: Confusion, distance: Distance) -> Chart:
    labels, counts = categories(confusion.classes), confusion.counts
    cells = {
        "type": "heatmap",
        "x": labels,
        "y": labels,
        "z": np.sqrt(counts),  # so that a few mistakes still show beside a full diagonal
        "text": np.where(counts > 0, counts.astype(str), "").tolist(),
        "texttemplate": "%{text}",
        "colorscale": SEQUENTIAL,
        "zmin": 0,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hovertemplate": "%{y} taken for %{x}: %{text}<extra></extra>",
    }
    caption = (
        f"Cells off the diagonal are mistakes: {counts.sum() - counts.trace():,} of "
        f"{counts.sum():,} held-out rows."
    )
    if len(labels) < confusion.n_classes:
        caption += f" Shown: the {len(labels)} largest of {confusion.n_classes:,} classes."
    grid = {"type": "category", "showgrid": False}
    return Chart(
        f"Confusion under {distance.label}",
        figure(
            [cells],
            height=max(300, 120 + 26 * len(labels)),
            xaxis=axis("predicted class", **grid),
            yaxis=axis("true class", autorange="reversed", **grid),
        ),
        caption,
    )
