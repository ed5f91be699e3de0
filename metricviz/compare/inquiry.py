"""A study with the settings of its distances. The app, the command and the library hold one."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from metricviz.checks.findings import findings
from metricviz.compare.comparison import Comparison, Onlooker, compare, contenders
from metricviz.compare.verdict import Verdict
from metricviz.core.arrays import Indexes
from metricviz.errors import InputError
from metricviz.explore.shrinkage import penalty_in_use
from metricviz.finding import Finding
from metricviz.neighbours.restriction import Restriction
from metricviz.predict.comparison import ModelComparison, compare_models
from metricviz.predict.frame import LEVEL, predictions
from metricviz.study.distances import BY_SCATTER, DISTANCES, Distance, MetricSettings, Recipe
from metricviz.study.method import describe_method
from metricviz.study.parallel import Progress
from metricviz.study.scores import usable_k
from metricviz.study.study import Study
from metricviz.table.source import find_column


@dataclass(frozen=True, eq=False, repr=False)
class Inquiry:
    """Each part is computed when it is first asked for."""

    study: Study
    settings: MetricSettings
    k: int
    rivals: bool = False
    with_models: bool = False  # the JSON, the summary and the report compare other models too

    @property
    def verdict(self) -> Verdict | None:
        """Which distance to use, and how sure that is. None with neither a target nor pairs."""
        return self.comparison().verdict if self.is_scored else None

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What is wrong with the table, worst first."""
        return findings(self.study, self.settings.n_pairs, self.settings.seed)

    @property
    def roles(self) -> dict[str, str]:
        return {name: role.value for name, role in self.study.dataset.roles.items()}

    @property
    def split(self) -> str:
        return self.study.folds.split.value

    @property
    def penalty(self) -> float:
        """The λ of the penalized distance on the whole table."""
        return penalty_in_use(self.study, self.settings)

    @property
    def has_target(self) -> bool:
        return self.study.dataset.has_target

    @property
    def is_scored(self) -> bool:
        return self.study.dataset.is_scored

    @property
    def distance(self) -> Distance:
        """The verdict's. With no target there is none, and the penalized distance stands in."""
        verdict = self.verdict
        return DISTANCES[verdict.distance] if verdict else BY_SCATTER["total"]

    @property
    def notes(self) -> list[str]:
        """How the scores were made, with any sample or approximation."""
        if self.is_scored:
            return [self.comparison().method, *self.comparison().caveats]
        return [describe_method(self.study, usable_k(self.study, self.k))]

    def comparison(self, progress: Onlooker | None = None) -> Comparison:
        return compare(self.study, self.settings, self.k, self.rivals, progress=progress)

    def model_comparison(self, progress: Progress | None = None) -> ModelComparison:
        if not self.has_target:
            raise InputError("Comparing models needs a target. Name the column to predict.")
        return compare_models(self.study, self.distance, self.settings, progress=progress)

    def predictions(
        self,
        new: pd.DataFrame | None = None,
        level: float = LEVEL,
        rows: Indexes | None = None,
        distance: Distance | None = None,
    ) -> pd.DataFrame:
        return predictions(self.study, distance or self.distance, self.settings, new, level, rows)

    def recipe(
        self, distance: str | None = None, parameters: Mapping[str, Any] | None = None
    ) -> Recipe | None:
        chosen = self.offered(distance)
        recipe = chosen.recipe(self.settings)
        if not parameters:
            return recipe
        step = recipe and recipe.estimator and recipe.step(self.study.dataset, True)
        if not (recipe and step and parameters.keys() <= step.get_params().keys()):
            raise InputError(
                f"{chosen.label} does not take {', '.join(parameters)}. Give the parameters of "
                "its estimator, or none."
            )
        return recipe.with_arguments(**parameters)

    def restriction(self, same: Any, before: Hashable | None) -> Restriction:
        source = self.study.dataset.source
        labels = same if pd.api.types.is_list_like(same) else [] if same is None else [same]
        earlier = None if before is None else find_column(source, before)
        return Restriction(tuple(find_column(source, label) for label in labels), earlier)

    def offered(self, distance: str | None) -> Distance:
        if distance is None:
            return self.distance
        offered = {found.name: found for found in contenders(self.study, rivals=True)}
        if distance not in offered:
            raise InputError(
                f"The distance {distance!r} is not on offer for this table. "
                f"Use one of {', '.join(map(repr, offered))}."
            )
        return offered[distance]
