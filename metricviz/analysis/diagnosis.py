"""One table's diagnosis. The app, the command, the report and the notebook all hold one."""

import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from metricviz.analysis import table
from metricviz.analysis.fitted import fitted_pipeline
from metricviz.analysis.metrics.shrinkage import penalty_in_use
from metricviz.analysis.rows.batch import batch_from_file, batch_from_frame
from metricviz.analysis.rows.neighbours import Restriction, neighbour_frame
from metricviz.analysis.rows.unusual import FALSE_ALARM_RATE, unusual_frame
from metricviz.analysis.scoring.comparison import (
    Comparison,
    Onlooker,
    compare,
    contenders,
    describe_method,
)
from metricviz.analysis.scoring.models import ModelComparison, compare_models, fitted_predictor
from metricviz.analysis.scoring.scores import usable_k
from metricviz.analysis.study import Study
from metricviz.errors import InputError
from metricviz.estimators.base import check_count
from metricviz.evaluation.distances import BY_SCATTER, DISTANCES, Distance, MetricSettings, Recipe
from metricviz.evaluation.parallel import Progress
from metricviz.evaluation.verdict import Verdict
from metricviz.tables.columns import find_column
from metricviz.tables.finding import Finding
from metricviz.tables.source import Source


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """What `diagnose` gives. Each part is computed when it is first asked for.

    The members above the line "For the app" are public, and docs/library.md describes them.
    """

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
        return table.findings(self.study, self.settings.n_pairs, self.settings.seed)

    @property
    def scores(self) -> pd.DataFrame:
        """One row for each distance, best first, and last the baseline."""
        from metricviz.export.document import score_entries

        scores = pd.DataFrame.from_dict(score_entries(self), orient="index")
        return (
            scores if len(scores) else pd.DataFrame(columns=["mean", "low", "high"])
        ).rename_axis("distance")

    @property
    def models(self) -> pd.DataFrame:
        """Neighbours and the kernel on the advised distance, beside a linear model and boosting."""
        found = {name: asdict(score) for name, score in self.model_comparison().scores.items()}
        return pd.DataFrame.from_dict(found, orient="index").rename_axis("model")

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

    def why(self, distance: str | None = None) -> pd.DataFrame:
        """For each column: its importance, and how closely neighbours match on it."""
        from metricviz.analysis.metrics.why import why_frame

        return why_frame(self.study, self._offered(distance), self.settings, self.k)

    def pipeline(
        self,
        distance: str | None = None,
        n_components: int | None = None,
        parameters: Mapping[str, Any] | None = None,
    ) -> Pipeline:
        """Raw rows in, coordinates out. It is fitted on the table, and is the caller's own copy.

        `n_components` is the most coordinates to give. `parameters` are set on the metric.
        """
        return fitted_pipeline(self.study, self.recipe(distance, parameters), n_components)

    def predictor(
        self, distance: str | None = None, parameters: Mapping[str, Any] | None = None
    ) -> Pipeline:
        """Raw rows in, predictions out, by the better of tuned neighbours and the kernel."""
        if not self.has_target:
            raise InputError("There is nothing to predict. Give diagnose() a target.")
        return fitted_predictor(self.study, self.recipe(distance, parameters))

    def neighbours(
        self,
        new: Any = None,
        k: int = 5,
        distance: str | None = None,
        same: Hashable | Sequence[Hashable] = (),
        before: Hashable | None = None,
    ) -> pd.DataFrame:
        """The nearest rows of the table, for each new row or else for each of its own.

        A neighbour must equal its row in the columns `same`, and come earlier in `before`.
        """
        check_count("k", k)
        source, restriction = self._rows_of(new), self.restriction(same, before)
        return neighbour_frame(self.study, self.recipe(distance), source, k, restriction)

    def unusual(self, new: Any = None, false_alarm_rate: float = FALSE_ALARM_RATE) -> pd.DataFrame:
        """How unusual each new row is, or else each of the table's own, in their order."""
        return unusual_frame(self.study, self._rows_of(new), false_alarm_rate)

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON."""
        from metricviz.export.document import as_json

        return json.loads(as_json(self))

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """The report, which opens offline. It is also written to `path`, if that is given."""
        from metricviz.export.files import check_output, write_output
        from metricviz.export.report import html_report

        if path is not None:
            check_output(Path(path), [self.study.dataset.source.path])
        report = html_report(self)
        if path is not None:
            write_output(Path(path), report.encode())
        return report

    def __repr__(self) -> str:
        from metricviz.export.summary import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from metricviz.export.notebook import short_report

        return short_report(self)

    # For the app, the command and the report.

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

    def recipe(
        self, distance: str | None = None, parameters: Mapping[str, Any] | None = None
    ) -> Recipe | None:
        chosen = self._offered(distance)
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

    def _offered(self, distance: str | None) -> Distance:
        if distance is None:
            return self.distance
        offered = {found.name: found for found in contenders(self.study, rivals=True)}
        if distance not in offered:
            raise InputError(
                f"The distance {distance!r} is not on offer for this table. "
                f"Use one of {', '.join(map(repr, offered))}."
            )
        return offered[distance]

    def _rows_of(self, new: Any) -> Source:
        dataset = self.study.dataset
        if new is None:
            return dataset.source
        if isinstance(new, str | PathLike):
            return batch_from_file(dataset, Path(new).name, Path(new))
        return batch_from_frame(dataset, new)
