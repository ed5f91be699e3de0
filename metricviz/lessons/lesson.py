"""What a lesson consists of."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from metricviz.analysis.built_in import built_in_source, built_in_study
from metricviz.analysis.scores import score
from metricviz.analysis.view import View
from metricviz.evaluation.distances import DISTANCES
from metricviz.figures.chart import Chart
from metricviz.tables.roles import Role, changes_for


@dataclass(frozen=True, eq=False)
class Outcome:
    chart: Chart
    text: str  # Markdown
    view: View  # the same set-up in the explorer
    facts: Mapping[str, float]  # the numbers that the claim rests on


@dataclass(frozen=True, eq=False)
class Lesson:
    topic: str
    claim: str
    formula: str  # TeX
    control: str
    choices: Mapping[str, Any]  # the control's labels, and the value for each
    first_choice: int
    run: Callable[[Any, int], Outcome]  # from the control's value and the data's seed
    page: str  # of the explorer


def accuracy(view: View, distance: str) -> float:
    """The very score that Compare shows for this view."""
    study = built_in_study(view)
    return score(study, DISTANCES[distance], view.metric_settings, view.k).interval.mean


def without(view: View, columns: Iterable[str]) -> View:
    roles = dict.fromkeys(columns, Role.ASIDE)
    return replace(view, roles=changes_for(built_in_source(view), roles))
