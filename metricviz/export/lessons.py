"""The lessons as one HTML file, which needs neither Python nor a network."""

from collections.abc import Sequence

from metricviz.charts.chart import Spec
from metricviz.charts.stage import stage_values
from metricviz.export.html import render


def lessons_html(stages: Sequence[Spec]) -> str:
    """`stages` are those of `lessons.course()`."""
    return render("lessons.html", stages=stages, **stage_values())
