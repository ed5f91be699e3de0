"""Pictures of the scores."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
import plotly.graph_objects as go

from metricviz.analysis.scoring.curves import Curves
from metricviz.analysis.scoring.models import ModelComparison
from metricviz.analysis.scoring.scores import Score
from metricviz.core.arrays import Floats
from metricviz.evaluation.distances import DISTANCES, EUCLIDEAN, Distance
from metricviz.evaluation.intervals import Interval
from metricviz.evaluation.models import MODELS
from metricviz.figures.chart import (
    ACCENT,
    FAINT,
    NEUTRAL,
    Chart,
    Spec,
    axis,
    dots,
    figure,
    label_width,
    line,
    margin,
    marker_of,
    note,
    translucent,
)
from metricviz.figures.palette import colour_of, symbol_of
from metricviz.tables.target import Measure

FAR_BASELINE = 2.5


def ranked_chart(
    scores: Sequence[Score], k: int, measure: Measure, advised: Distance | None = None
) -> Chart:
    """`scores` are drawn in the order given, from the top."""
    marked = [at for at, score in enumerate(scores) if advised and score.distance is advised]
    euclidean = next(score.interval.mean for score in scores if score.distance is EUCLIDEAN)
    voters = "" if measure in (Measure.AUROC, Measure.RANK_CORRELATION) else f"{k}-NN "
    drawn = _dots_with_intervals(
        [score.label for score in scores],
        [score.interval for score in scores],
        [colour_of(score.distance) if score.distance else NEUTRAL for score in scores],
        [symbol_of(score.distance) if score.distance else "circle-open" for score in scores],
        axis(f"held-out {voters}{measure.label}", showgrid=True, range=_span(scores)),
        line([euclidean] * 2, [-0.7, len(scores)], FAINT, dash="dash"),
        marked=next(iter(marked), None),
    )
    caption = "Further right is better. Each bar is a 95% interval; the dashed line is Euclidean."
    return Chart("Distances ranked by their score", drawn, caption)


def models_chart(models: ModelComparison) -> Chart:
    names = sorted(models.scores, key=lambda name: -models.scores[name].mean)
    intervals = [models.scores[name] for name in names]
    span = _padded(np.array([(interval.low, interval.high) for interval in intervals]))
    drawn = _dots_with_intervals(
        [MODELS[name].label for name in names],
        intervals,
        [colour_of(models.distance) if MODELS[name].ours else NEUTRAL for name in names],
        [symbol_of(models.distance) if MODELS[name].ours else "square-open" for name in names],
        axis(f"held-out {models.measure.label}", showgrid=True, range=span),
    )
    caption = " ".join(["On the same folds, with 95% intervals.", *models.caveats])
    return Chart("Four kinds of model", drawn, caption)


def _dots_with_intervals(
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


def _span(scores: Sequence[Score]) -> list[float]:
    """A far baseline stays off the axis, where it would squeeze the distances into a corner."""
    ends = np.array([(score.interval.low, score.interval.high) for score in scores])
    distances = ends[[score.distance is not None for score in scores]]
    if np.ptp(ends) > FAR_BASELINE * np.ptp(distances):
        ends = np.append(distances, ends.max())
    return _padded(ends)


def _padded(ends: Floats) -> list[float]:
    room = 0.08 * max(np.ptp(ends), 0.01)
    return [float(ends.min() - room), float(ends.max() + room)]


def curves_chart(curves: Curves, highlighted: Distance) -> Chart:
    ks = np.arange(1, len(curves.baseline) + 1)
    bands, lines = [], []
    for name, intervals in curves.by_distance.items():
        distance = DISTANCES[name]
        mean, low, high = np.array([(i.mean, i.low, i.high) for i in intervals]).T
        if distance in (EUCLIDEAN, highlighted):
            outline = np.concatenate([ks, ks[::-1]]), np.concatenate([low, high[::-1]])
            fill = translucent(colour_of(distance), 0.16)
            bands.append(line(*outline, fill, 0, fill="toself", fillcolor=fill, legendgroup=name))
        lines.append(
            line(
                ks,
                mean,
                colour_of(distance),
                name=distance.label,
                legendgroup=name,
                mode="lines+markers",
                marker=marker_of(distance, 7),
                customdata=np.column_stack([low, high]),
                hovertemplate=f"{distance.label}, k = %{{x}}: %{{y:.3f}} "
                "(%{customdata[0]:.3f} to %{customdata[1]:.3f})<extra></extra>",
            )
        )
    drawn = np.concatenate([trace["y"] for trace in bands + lines])
    label, span = "No-skill baseline", None
    if drawn.max() - curves.baseline.max() > FAR_BASELINE * np.ptp(drawn):
        label, span = f"{label}: {curves.baseline.max():z.3f}, below the axis", _padded(drawn)
    baseline = line(ks, curves.baseline, NEUTRAL, dash="dot", name=label)
    return Chart(
        f"{curves.measure.replace('share', 'Share')} against k",
        figure(
            [*bands, *lines, baseline],
            height=460,
            xaxis=axis("k, the number of neighbours", tickformat="d"),
            yaxis=axis(curves.measure, range=span),
        ),
        f"Higher is better; the bands are the 95% intervals of Euclidean and {highlighted.label}, "
        "and every point shows its own when you point at it.",
    )
