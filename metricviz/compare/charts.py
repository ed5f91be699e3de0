"""Pictures of the scores."""

from collections.abc import Sequence

import numpy as np

from metricviz.charts.chart import (
    FAINT,
    NEUTRAL,
    Chart,
    axis,
    colour_of,
    figure,
    line,
    marker_of,
    symbol_of,
    translucent,
)
from metricviz.charts.intervals import dots_with_intervals, padded
from metricviz.compare.curves import Curves
from metricviz.study.distances import DISTANCES, EUCLIDEAN, Distance
from metricviz.study.scores import Score
from metricviz.table.target import Measure

FAR_BASELINE = 2.5


def ranked_chart(
    scores: Sequence[Score], k: int, measure: Measure, advised: Distance | None = None
) -> Chart:
    """`scores` are drawn in the order given, from the top."""
    marked = [at for at, score in enumerate(scores) if advised and score.distance is advised]
    euclidean = next(score.interval.mean for score in scores if score.distance is EUCLIDEAN)
    voters = "" if measure in (Measure.AUROC, Measure.RANK_CORRELATION) else f"{k}-NN "
    drawn = dots_with_intervals(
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


def _span(scores: Sequence[Score]) -> list[float]:
    """A far baseline stays off the axis, where it would squeeze the distances into a corner."""
    ends = np.array([(score.interval.low, score.interval.high) for score in scores])
    distances = ends[[score.distance is not None for score in scores]]
    if np.ptp(ends) > FAR_BASELINE * np.ptp(distances):
        ends = np.append(distances, ends.max())
    return padded(ends)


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
        label, span = f"{label}: {curves.baseline.max():z.3f}, below the axis", padded(drawn)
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
