"""Pictures of the table itself."""

from dataclasses import dataclass

import numpy as np

from metricviz.charts.chart import (
    ACCENT,
    Chart,
    axis,
    categories,
    dots,
    figure,
    log_axis,
    plotly_text,
)
from metricviz.charts.matrices import feature_matrix
from metricviz.checks.structure import Structure
from metricviz.study.study import Study, once_per_table
from metricviz.table.target import ClassTarget
from metricviz.wording import rounded

TARGET_BINS = 20

MAX_BARS = 40


@dataclass(frozen=True, eq=False)
class Balance:
    """Rows in each class, or in each bin of the first numeric target."""

    target: str
    counts: np.ndarray
    classes: tuple[str, ...]
    bin_edges: np.ndarray | None


@once_per_table
def balance(study: Study) -> Balance:
    target = study.dataset.target
    if isinstance(target, ClassTarget):
        return Balance(target.names[0], np.bincount(target.strata()), target.class_names, None)
    values = target.encoded.values[:, 0]
    edges = np.unique(np.linspace(values.min(), values.max(), TARGET_BINS + 1))
    return Balance(target.names[0], np.histogram(values, edges)[0], (), edges)


def correlation_chart(structure: Structure) -> Chart:
    names = structure.correlated_names
    caption = "Dark cells off the diagonal are features that move together, or against each other."
    if structure.has_categories:
        caption += " One level of each category is left out, since the others imply it."
    if len(names) < structure.n_features:
        caption += f" Shown: {len(names)} evenly spaced features of {structure.n_features:,}."
    return Chart("Correlations", feature_matrix(structure.correlations, names, 1.0), caption)


def rank_chart(structure: Structure) -> Chart:
    values = structure.eigenvalues
    trace = dots(
        np.arange(1, len(values) + 1),
        values,
        {"color": ACCENT, "size": 7},
        hovertemplate="direction %{x}: %{y:.3g}<extra></extra>",
    )
    return Chart(
        f"Spectrum: rank {structure.rank:,} of {structure.n_features:,}, "
        f"condition number {rounded(structure.condition_number)}",
        figure(
            [trace],
            xaxis=axis("direction, strongest first", tickformat="d", dtick=-(-len(values) // 8)),
            yaxis=log_axis("variance (log scale)", values[-1] / 2, values[0] * 2),
        ),
        "Each dot is a principal direction of the standardised features: the lower it lies, the "
        "more plain Mahalanobis distance magnifies it.",
    )


def balance_chart(balance: Balance) -> Chart:
    bars = {"type": "bar", "marker": {"color": ACCENT}, "hovertemplate": "%{y} rows<extra></extra>"}
    title = plotly_text(balance.target, 40)
    if balance.bin_edges is not None:
        middles = (balance.bin_edges[1:] + balance.bin_edges[:-1]) / 2
        return Chart(
            "The target's values",
            figure(
                [bars | {"x": middles, "y": balance.counts}], xaxis=axis(title), yaxis=axis("rows")
            ),
            "Taller bars are commoner values; a few far-out rows can dominate R².",
        )
    shown = np.sort(np.argsort(-balance.counts, kind="stable")[:MAX_BARS])
    bars |= {"x": categories(balance.classes[i] for i in shown), "y": balance.counts[shown]}
    caption = "With very uneven bars, guessing the tallest class already scores well."
    if len(shown) < len(balance.classes):
        caption += f" Shown: the {len(shown)} largest of {len(balance.classes):,} classes."
    drawn = figure(
        [bars | {"texttemplate": "%{y:,}"}], xaxis=axis(title, type="category"), yaxis=axis("rows")
    )
    return Chart("Class balance", drawn, caption)
