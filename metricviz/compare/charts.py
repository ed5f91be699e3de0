"""Pictures of the scores, and of why a distance scores as it does."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from metricviz.charts.appearance import Curve
from metricviz.charts.chart import (
    ACCENT,
    FAINT,
    NEUTRAL,
    Chart,
    Spec,
    axis,
    colour_of,
    curves_figure,
    dots,
    figure,
    label_width,
    line,
    margin,
    marker_of,
    named_curve,
    plotly_text,
    symbol_of,
    translucent,
)
from metricviz.compare.contrasts import Curves
from metricviz.compare.why import Why
from metricviz.compare.words import IMPORTANCE, MATCH
from metricviz.core.arrays import Floats
from metricviz.study.distances import DISTANCES, EUCLIDEAN, Distance
from metricviz.study.scores import Score
from metricviz.table.target import Measure

FAR_BASELINE = 2.5


def ranked_chart(
    scores: Sequence[Score], k: int, measure: Measure, advised: Distance | None = None
) -> Chart:
    """`scores` are drawn in the order given, from the top."""
    labels, span = [score.label for score in scores], _span(scores)
    means, label_room = [score.interval.mean for score in scores], label_width(labels, 13) + 8
    printed, marks = [f"{mean:z.3f}".replace("-", "−") for mean in means], []
    for at, score in enumerate(scores):
        if advised and score.distance is advised:
            labels[at] = f"<b>{score.label}</b> · advised"
            band: Spec = {"type": "rect", "layer": "below", "line": {"width": 0}, "xref": "paper"}
            band |= {"x0": 0, "x1": 1, "y0": at - 0.5, "y1": at + 0.5}
            marks.append(band | {"fillcolor": translucent(ACCENT, 0.16)})
    euclidean = next(score.interval.mean for score in scores if score.distance is EUCLIDEAN)
    dashed = line([euclidean] * 2, [-0.7, len(scores)], FAINT, dash="dash")
    voters = "" if measure in (Measure.AUROC, Measure.RANK_CORRELATION) else f"{k}-NN "
    beside = {"x": 1, "xref": "paper", "xanchor": "left", "showarrow": False, "font": {"size": 13}}
    drawn = figure(
        [dashed, *_dots_on_bars(scores, printed, span[0])],
        height=64 + 27 * len(scores),
        margin=margin(left=label_room, right=60),
        shapes=marks,
        annotations=[beside | {"text": text, "y": place} for place, text in enumerate(printed)],
        xaxis=axis(f"held-out {voters}{measure.label}", showgrid=True, range=span),
        yaxis=_listing(labels),
    )
    caption = (
        "Further right is better, and the dashed line is Euclidean. Each bar is a 95% interval. A "
        "difference is often surer than that, since all are scored on the same rows."
    )
    return Chart("Distances ranked by their score", drawn, caption)


def _dots_on_bars(scores: Sequence[Score], printed: list[str], left: float) -> list[Spec]:
    """A score that lies left of the axis is an arrow at its edge."""
    mean, low, high = np.array([astuple(score.interval) for score in scores]).T
    colours = [colour_of(score.distance) if score.distance else NEUTRAL for score in scores]
    symbols = [symbol_of(score.distance) if score.distance else "circle-open" for score in scores]
    places = np.arange(len(scores))
    bars = {"type": "bar", "orientation": "h", "base": low, "x": high - low, "y": places}
    thin = {"width": 0.08, "marker": {"color": colours, "line": {"width": 0}}}
    return [
        bars | thin | {"showlegend": False, "hoverinfo": "skip"},
        dots(
            np.maximum(mean, left),
            places,
            {"color": colours, "symbol": np.where(mean < left, "arrow-left", symbols), "size": 13},
            text=printed,
            cliponaxis=False,
            customdata=np.column_stack([low, high]),
            hovertemplate="%{text} (%{customdata[0]:.3f} to %{customdata[1]:.3f})<extra></extra>",
        ),
    ]


def _listing(labels: list[str]) -> Spec:
    """An axis with a line for each label, the first at the top."""
    places = np.arange(len(labels))
    return axis(
        "", tickvals=places, ticktext=labels, range=[len(labels) - 0.5, -0.5], showgrid=False
    )


def _padded(ends: Floats) -> list[float]:
    room = 0.08 * max(np.ptp(ends), 0.01)
    return [float(ends.min() - room), float(ends.max() + room)]


def _span(scores: Sequence[Score]) -> list[float]:
    """A far baseline stays off the axis, where it would squeeze the distances into a corner."""
    ends = np.array([(score.interval.low, score.interval.high) for score in scores])
    distances = ends[[score.distance is not None for score in scores]]
    if np.ptp(ends) > FAR_BASELINE * np.ptp(distances):
        ends = np.append(distances, ends.max())
    return _padded(ends)


def curves_chart(curves: Curves, highlighted: Distance) -> Chart:
    ks = np.arange(1, len(curves.by_distance[EUCLIDEAN.name]) + 1)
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
    if drawn.max() - curves.baseline > FAR_BASELINE * np.ptp(drawn):
        label, span = f"{label}: {curves.baseline:z.3f}, below the axis", _padded(drawn)
    baseline = line(ks[[0, -1]], [curves.baseline] * 2, NEUTRAL, dash="dot", name=label)
    return Chart(
        f"{curves.measure} against k",
        figure(
            [*bands, *lines, baseline],
            height=460,
            xaxis=axis("k, the number of neighbours", tickformat="d"),
            yaxis=axis(curves.measure, range=span),
        ),
        f"Higher is better; the bands are the 95% intervals of Euclidean and {highlighted.label}, "
        "and every point shows its own when you point at it.",
    )


def why_chart(why: Why, curve: Curve | None) -> Chart:
    return _along_curve(why, curve) if curve and why.measure else _by_column(why)


def _along_curve(why: Why, curve: Curve) -> Chart:
    lost, colour = why.columns.importance[list(curve.names)], colour_of(why.distance)
    steps = named_curve(curve, lost.to_numpy(), "importance", colour, 2, fill="tozeroy")
    steps["line"]["shape"] = "hvh"
    drawn = curves_figure(curve, [steps], f"{why.measure} lost")
    caption = (
        f"Importance along the spectrum: the {why.measure} lost when a band is shuffled among the "
        "hidden rows. A loss above 1 leaves the predictions worse than guessing."
    )
    return Chart(f"The bands that {why.distance.label} relies on", drawn, f"{caption} {why.note}")


def _by_column(why: Why) -> Chart:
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
    caption = MATCH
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
        caption = f"{IMPORTANCE.format(why.measure)} A pale bar is unsure. {caption}"
    if len(shown) < len(why.families):
        caption += f" {len(shown)} of {len(why.columns):,} columns."
    drawn = figure(
        traces,
        height=90 + 24 * max(len(shown), 3),
        margin=margin(left=label_width(labels, 13) + 14, top=28, right=24),
        yaxis=_listing(labels) | {"anchor": "free", "position": 0, "ticklabelstandoff": 6},
        legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
        **layout,
    )
    return Chart(
        f"The leading columns under {distance.label}", drawn, f"{caption} {why.note}".strip()
    )
