"""Pictures of what a metric found."""

import numpy as np

from metricviz.analysis.metrics.why import Confusion, Explanation
from metricviz.evaluation.distances import Distance
from metricviz.figures.chart import NEUTRAL, SEQUENTIAL, Chart, axis, categories, figure, line
from metricviz.figures.palette import colour_of

MAX_BARS = 20


def stretch_chart(explanation: Explanation, distance: Distance) -> Chart:
    order = np.argsort(-explanation.stretches, kind="stable")
    caption = (
        "A bar is how far apart two rows are that differ by one standard deviation in that feature "
        "alone: past the dashed line it is stretched, near zero it is ignored."
    )
    if len(order) > MAX_BARS:
        half = MAX_BARS // 2
        caption += f" Shown: the {half} most and {half} least stretched of {len(order):,}."
        order = np.concatenate([order[:half], order[-half:]])
    labels = categories(explanation.names[i] for i in order)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": explanation.stretches[order],
        "y": labels,
        "marker": {"color": colour_of(distance)},
        "showlegend": False,
        "hovertemplate": "%{y}: %{x:.2f}<extra></extra>",
    }
    return Chart(
        f"Features under {distance.label}",
        figure(
            [bars, line([1, 1], [labels[0], labels[-1]], NEUTRAL, dash="dash")],
            height=110 + 22 * len(order),
            xaxis=axis("stretch (average = 1)"),
            yaxis=axis("feature", type="category", autorange="reversed", dtick=1),
        ),
        caption,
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
