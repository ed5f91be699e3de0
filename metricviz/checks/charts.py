"""Pictures of the table itself. They stand apart from the checks, which must not load Plotly."""

import numpy as np

from metricviz.charts.chart import (
    ACCENT,
    NEUTRAL,
    Chart,
    axis,
    feature_matrix,
    figure,
    margin,
    plotly_text,
)
from metricviz.checks.structure import Structure
from metricviz.core.tails import least_skewed_bends, logged
from metricviz.table.dataset import Dataset


def correlation_chart(structure: Structure) -> Chart:
    names = structure.correlated_names
    caption = "Dark cells off the diagonal are features that move together, or against each other."
    if structure.has_categories:
        caption += " One level of each category is left out, since the others imply it."
    if len(names) < structure.n_features:
        caption += f" Shown: {len(names)} evenly spaced features of {structure.n_features:,}."
    return Chart("Correlations", feature_matrix(structure.correlations, names, 1.0), caption)


def long_tail_chart(dataset: Dataset) -> Chart:
    """The first such column, before and after."""
    name = dataset.long_tails[0]
    values = dataset.finite([name])
    values = values[~np.isnan(values[:, 0])]
    panels = [
        (values, NEUTRAL, plotly_text(name), [0, 0.46]),
        (logged(values, least_skewed_bends(values)), ACCENT, "its logarithm", [0.54, 1]),
    ]
    traces, axes = [], {"yaxis": axis("", visible=False)}
    for number, (shown, colour, title, domain) in enumerate(panels, 1):
        counts = np.histogram(shown, 24)[0]
        heights = np.where(counts, 0.04 + counts / counts.max(), 0)  # so that a lone row shows
        bars = {"type": "bar", "y": heights, "marker": {"color": colour}, "hoverinfo": "skip"}
        traces.append(bars | {"xaxis": f"x{number}"})
        axes[f"xaxis{number}"] = axis(title, domain=domain, showticklabels=False)
    drawn = figure(traces, 100, margin=margin(4, 30, 4, 4), bargap=0.1, showlegend=False, **axes)
    return Chart(f"Histograms of {name} and of its logarithm", drawn, "")
