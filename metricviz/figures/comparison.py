"""Pictures of the scores."""

from collections.abc import Sequence

import numpy as np

from metricviz.analysis.comparison import Curves, Score
from metricviz.evaluation.distances import DISTANCES, EUCLIDEAN, Distance
from metricviz.figures.chart import (
    FAINT,
    NEUTRAL,
    Chart,
    Spec,
    axis,
    dots,
    figure,
    line,
    marker_of,
    note,
    translucent,
)
from metricviz.wording import duration

FAR_BASELINE = 2.5


def ranked_chart(
    scores: Sequence[Score], k: int, score_name: str, timed: bool = False, balanced: bool = False
) -> Chart:
    """`scores` are drawn in the order given, from the top."""
    traces: list[Spec] = []
    labels, notes, span = [], [], _span(scores)
    for place, score in enumerate(scores):
        interval = score.interval
        if interval.mean < span[0]:
            notes.append(note(f"← {interval.mean:.3f}", span[0], place, xanchor="left"))
        marker = {"color": NEUTRAL, "symbol": "circle-open", "size": 10}
        if score.distance:
            marker = marker_of(score.distance, 13)
        if score.distance is EUCLIDEAN:
            traces.insert(0, line([interval.mean] * 2, [-0.7, len(scores)], FAINT, dash="dash"))
        traces += [
            line([interval.low, interval.high], [place] * 2, str(marker["color"]), 3),
            dots(
                [interval.mean],
                [place],
                marker,
                mode="markers+text",
                text=[f"{interval.mean:.3f}"],
                textposition="top center",
                cliponaxis=interval.mean < span[0],
                hovertemplate=f"{score.label}: {interval.mean:.3f} "
                f"({interval.low:.3f} to {interval.high:.3f})<extra></extra>",
            ),
        ]
        details = []
        if balanced:
            details.append(f"balanced {score.balanced_accuracy:.3f}")
        if timed and score.fit_seconds:
            details.append(f"fit {duration(score.fit_seconds)}")
        small = f'<br><span style="font-size:11px">{", ".join(details)}</span>' if details else ""
        labels.append(score.label + small)
    return Chart(
        "Ranking",
        figure(
            traces,
            height=60 + 40 * len(scores),
            xaxis=axis(f"held-out {k}-NN {score_name}", showgrid=True, range=span),
            annotations=notes,
            yaxis=axis(
                "",
                tickvals=list(range(len(scores))),
                ticktext=labels,
                range=[len(scores) - 0.5, -0.8],
                showgrid=False,
            ),
        ),
        "Further right is better; each bar is a 95% interval, and the dashed line is Euclidean's "
        "score.",
    )


def _span(scores: Sequence[Score]) -> list[float]:
    """A far baseline stays off the axis, where it would squeeze the distances into a corner."""
    ends = np.array([(score.interval.low, score.interval.high) for score in scores])
    distances = ends[[score.distance is not None for score in scores]]
    if np.ptp(ends) > FAR_BASELINE * np.ptp(distances):
        ends = np.append(distances, ends.max())
    margin = 0.08 * max(np.ptp(ends), 0.01)
    return [float(ends.min() - margin), float(ends.max() + margin)]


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
    baseline = line(ks, curves.baseline, NEUTRAL, dash="dot", name="No-skill baseline")
    return Chart(
        f"{curves.measure.replace('share', 'Share')} against k",
        figure(
            [*bands, *lines, baseline],
            height=460,
            xaxis=axis("k, the number of neighbours", tickformat="d"),
            yaxis=axis(curves.measure),
        ),
        f"Higher is better; the bands are the 95% intervals of Euclidean and {highlighted.label}, "
        "and every point shows its own when you point at it.",
    )
