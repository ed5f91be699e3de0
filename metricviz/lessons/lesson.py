"""What a lesson consists of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from metricviz.charts.chart import Spec
from metricviz.study.distances import DISTANCES
from metricviz.study.scores import score
from metricviz.table.roles import Role, changes_for
from metricviz.views.built_in import built_in_source, built_in_study
from metricviz.views.view import View


@dataclass(frozen=True, eq=False)
class Outcome:
    pictures: Sequence[Spec]
    caption: str
    text: str  # paragraphs, with **bold**
    view: View  # the same set-up in the explorer
    facts: Mapping[str, float]  # the numbers that the claim rests on


@dataclass(frozen=True, eq=False)
class Lesson:
    topic: str
    claim: str
    formula: str  # with _{below} and ^{above}, which any browser can set without a library
    control: str
    choices: Mapping[str, Any]  # the control's labels, and the value for each
    first_choice: int
    run: Callable[[Any, int], Outcome]  # from the control's value and the data's seed
    page: str  # of the explorer
    layout: str = "beside"  # of the pictures, or "above" each other
    symbols: str = ""  # a sentence that names those of the formula
    first_step: int = 0  # the `step` by which a link names the first choice

    @cached_property
    def outcomes(self) -> list[Outcome]:
        return [self.run(value, 0) for value in self.choices.values()]

    def outcome_at(self, step: int | None) -> Outcome:
        choice = self.first_choice if step is None else step - self.first_step
        return self.outcomes[min(max(choice, 0), len(self.choices) - 1)]

    @property
    def stage(self) -> Spec:
        """For the browser's script, in the app and in the offline file."""
        steps = enumerate(zip(self.choices, self.outcomes, strict=True), self.first_step)
        return {
            "stage": "lesson",
            "topic": self.topic,
            "claim": self.claim,
            "formula": (self.formula, self.symbols),
            "table": f"Lesson “{self.claim}”, on generated data",
            "setting": "step",
            "control": self.control,
            "layout": self.layout,
            "opening": self.first_choice,
            "steps": [
                {"label": label, "value": step}
                | {"text": at.text, "pictures": at.pictures, "caption": at.caption}
                for step, (label, at) in steps
            ],
        }


def accuracy(view: View, name: str | None) -> float:
    """The very score that Compare shows for this view: of a distance, or else of guessing."""
    study, distance = built_in_study(view), DISTANCES[name] if name else None
    return score(study, distance, view.metric_settings, view.k).interval.mean


def with_role(view: View, columns: Iterable[str], role: Role) -> View:
    return replace(view, roles=changes_for(built_in_source(view), dict.fromkeys(columns, role)))
