"""The lessons as one HTML file, which needs neither Python nor a network."""

from collections.abc import Sequence

from metricviz.export.stages import stage_values
from metricviz.export.templating import render
from metricviz.figures.chart import Spec


def lessons_html(stages: Sequence[Spec]) -> str:
    """`stages` are those of `lessons.course()`."""
    return render("lessons.html", stages=stages, **stage_values())
