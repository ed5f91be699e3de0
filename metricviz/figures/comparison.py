"""Pictures of the scores."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from metricviz.analysis.comparison import Curves, Score
from metricviz.core.arrays import Floats
from metricviz.evaluation.distances import DISTANCES, EUCLIDEAN, Distance
from metricviz.figures.chart import (
    FAINT,
    NEUTRAL,
    Chart,
    axis,
    dots,
    figure,
    label_width,
    line,
    margin,
    marker_of,
    translucent,
)
from metricviz.wording import duration

FAR_BASELINE = 2.5


def ranked_chart(
    scores: Sequence[Score], k: int, score_name: str, timed: bool = False, balanced: bool = False
) -> Chart:
    """`scores` are drawn in the order given, from the top."""
    places, span = np.arange(len(scores)), _span(scores)
    mean, low, high = np.array([astuple(score.interval) for score in scores]).T
    colours = [score.distance.colour if score.distance else NEUTRAL for score in scores]
    symbols = [score.distance.symbol if score.distance else "circle-open" for score in scores]
    euclidean = next(score.interval.mean for score in scores if score.distance is EUCLIDEAN)
    off_axis = mean < span[0]
    traces = [
        line([euclidean] * 2, [-0.7, len(scores)], FAINT, dash="dash"),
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
            np.where(off_axis, span[0], mean),
            places,
            {"color": colours, "symbol": np.where(off_axis, "arrow-left", symbols), "size": 13},
            mode="markers+text",
            text=[f"{value:z.3f}" for value in mean],
            textposition=np.where(off_axis, "top right", "top center"),
            cliponaxis=False,
            customdata=np.column_stack([low, high]),
            hovertemplate="%{text} (%{customdata[0]:.3f} to %{customdata[1]:.3f})<extra></extra>",
        ),
    ]
    labels = [score.label + _details(score, timed, balanced) for score in scores]
    return Chart(
        "Ranking",
        figure(
            traces,
            height=60 + 40 * len(scores),
            xaxis=axis(f"held-out {k}-NN {score_name}", showgrid=True, range=span),
            margin=margin(left=label_width([score.label for score in scores], 13) + 8),
            yaxis=axis(
                "",
                tickvals=places,
                ticktext=labels,
                range=[len(scores) - 0.5, -0.8],
                showgrid=False,
            ),
        ),
        "Further right is better; each bar is a 95% interval, and the dashed line is Euclidean's "
        "score.",
    )


def _details(score: Score, timed: bool, balanced: bool) -> str:
    details = []
    if balanced:
        details.append(f"balanced {score.balanced_accuracy:.3f}")
    if timed and score.fit_seconds:
        details.append(f"fit {duration(score.fit_seconds)}")
    return f'<br><span style="font-size:11px">{", ".join(details)}</span>' if details else ""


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
            fill = translucent(distance.colour, 0.16)
            bands.append(line(*outline, fill, 0, fill="toself", fillcolor=fill, legendgroup=name))
        lines.append(
            line(
                ks,
                mean,
                distance.colour,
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
