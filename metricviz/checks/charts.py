"""Pictures of the table itself."""

from metricviz.charts.chart import (
    Chart,
)
from metricviz.charts.matrices import feature_matrix
from metricviz.checks.structure import Structure


def correlation_chart(structure: Structure) -> Chart:
    names = structure.correlated_names
    caption = "Dark cells off the diagonal are features that move together, or against each other."
    if structure.has_categories:
        caption += " One level of each category is left out, since the others imply it."
    if len(names) < structure.n_features:
        caption += f" Shown: {len(names)} evenly spaced features of {structure.n_features:,}."
    return Chart("Correlations", feature_matrix(structure.correlations, names, 1.0), caption)
