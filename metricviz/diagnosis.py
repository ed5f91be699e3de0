"""The library's way in: `diagnose`, and the `Diagnosis` that it gives."""

import json
from collections.abc import Hashable, Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from metricviz.compare.comparison import Stage
from metricviz.compare.inquiry import Inquiry
from metricviz.compare.verdict import Verdict
from metricviz.compare.words import why_of
from metricviz.core.unusual import FALSE_ALARM_RATE
from metricviz.errors import InputError, quietly, warn
from metricviz.estimators.base import check_choice, check_count
from metricviz.export.document import as_json, score_entries
from metricviz.export.files import check_output, write_output
from metricviz.export.html import short_report
from metricviz.export.summary import as_text
from metricviz.finding import Finding
from metricviz.neighbours.search import neighbour_frame
from metricviz.opening import amended, check_numbers, open_inquiry, progress_bar, source_and_targets
from metricviz.predict.frame import LEVEL
from metricviz.predict.held_out import shared_predictor
from metricviz.study.fitting import fitted_pipeline
from metricviz.study.folds import Scoring
from metricviz.study.naming import row_names
from metricviz.table.batch import batch_from_file, batch_from_frame
from metricviz.table.roles import Role
from metricviz.table.source import Source
from metricviz.unusual.batch import lost_columns
from metricviz.unusual.words import unusual_frame
from metricviz.wording import listed

PROGRESS_DELAY_SECONDS = 2


class Diagnosis:
    """What `diagnose` gives. Each part is computed when it is first asked for."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry

    @property
    def verdict(self) -> Verdict | None:
        """Which distance to use, and how sure that is. None with neither a target nor pairs."""
        return self._inquiry.verdict

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What is wrong with the table, worst first."""
        return self._inquiry.findings

    @property
    def roles(self) -> dict[str, str]:
        """What each column serves as."""
        return self._inquiry.roles

    @property
    def used_rows(self) -> list[int]:
        """The positions of the table's rows that were used: all but those that lack a target."""
        return self._inquiry.study.dataset.rows.tolist()

    @property
    def split(self) -> str:
        """How the folds were made: "shuffled", "grouped" or "time"."""
        return self._inquiry.split

    @property
    def penalty(self) -> float:
        """The λ of the penalized distance on the whole table."""
        return self._inquiry.penalty

    @property
    def scores(self) -> pd.DataFrame:
        """One row for each distance, best first, and last the baseline."""
        scores = pd.DataFrame.from_dict(score_entries(self._inquiry), orient="index")
        return (
            scores if len(scores) else pd.DataFrame(columns=["mean", "low", "high"])
        ).rename_axis("distance")

    @property
    def models(self) -> pd.DataFrame:
        """Neighbours and the kernel on the advised distance, beside a linear model and boosting."""
        found = {
            name: asdict(score) for name, score in self._inquiry.model_comparison().scores.items()
        }
        return pd.DataFrame.from_dict(found, orient="index").rename_axis("model")

    def why(self, distance: str | None = None) -> pd.DataFrame:
        """For each column: its importance, and how closely neighbours match on it."""
        why = why_of(self._inquiry, self._inquiry.offered(distance))
        frame = why.columns.copy()
        frame.attrs["note"] = why.note
        return frame

    def pipeline(
        self,
        distance: str | None = None,
        n_components: int | None = None,
        parameters: Mapping[str, Any] | None = None,
    ) -> Pipeline:
        """Raw rows in, coordinates out. It is fitted on the table, and is the caller's own copy.

        `n_components` is the most coordinates to give. `parameters` are set on the metric.
        """
        return fitted_pipeline(
            self._inquiry.study, self._inquiry.recipe(distance, parameters), n_components
        )

    def predictor(
        self, distance: str | None = None, parameters: Mapping[str, Any] | None = None
    ) -> Pipeline:
        """Raw rows in, predictions out, by the kernel, as far as hidden rows bear it out."""
        if not self._inquiry.has_target:
            raise InputError("There is nothing to predict. Give diagnose() a target.")
        return deepcopy(
            shared_predictor(self._inquiry.study, self._inquiry.recipe(distance, parameters))
        )

    def predict(
        self, new: Any = None, level: float = LEVEL, distance: str | None = None
    ) -> pd.DataFrame:
        """Each new row's prediction, with a range that holds this share of new rows, or with each
        class's probability. With no `new`, each row is predicted by a fit that has not seen it."""
        inquiry, source = self._inquiry, self._rows_of(new)
        asked = None if new is None else source.frame
        frame = inquiry.predictions(asked, level, distance=inquiry.offered(distance))
        if frame.isna().to_numpy().any():
            warn(frame.attrs["note"])
        frame.insert(0, "row", row_names(inquiry.study.dataset, source))
        return frame.set_axis(source.given.index) if source.given else frame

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
        source, restriction = self._rows_of(new), self._inquiry.restriction(same, before)
        return neighbour_frame(
            self._inquiry.study, self._inquiry.recipe(distance), source, k, restriction
        )

    def unusual(self, new: Any = None, false_alarm_rate: float = FALSE_ALARM_RATE) -> pd.DataFrame:
        """How unusual each new row is, or else each of the table's own, in their order."""
        return unusual_frame(self._inquiry.study, self._rows_of(new), false_alarm_rate)

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON."""
        return json.loads(as_json(self._inquiry))

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """The report, which opens offline. It is also written to `path`, if that is given."""
        from metricviz.export.report import html_report  # Plotly is loaded only now

        if path is not None:
            check_output(Path(path), [self._inquiry.study.dataset.source.path])
        report = html_report(self._inquiry)
        if path is not None:
            write_output(Path(path), report.encode())
        return report

    def __repr__(self) -> str:
        return as_text(self._inquiry)

    def _repr_html_(self) -> str:
        return short_report(self._inquiry)

    def _rows_of(self, new: Any) -> Source:
        dataset = self._inquiry.study.dataset
        if new is None:
            return dataset.source
        if isinstance(new, str | PathLike):
            batch = batch_from_file(dataset, Path(new).name, Path(new))
        else:
            batch = batch_from_frame(dataset, new)
        with quietly():
            lost = lost_columns(self._inquiry.study, batch.frame)
        for found in batch.findings:
            if found.code == "unreadable" and {*found.columns} & {*dataset.features}:
                warn(found.message, stacklevel=3)
                lost = [name for name in lost if name not in found.columns]
        if lost:
            warn(
                f"Most new rows have no usable value in {listed(lost)}, which the first table "
                "mostly has. Each counts as a gap, so fill them in if you can.",
                stacklevel=3,
            )
        return batch


def diagnose(
    table: Any,
    target: Any = None,
    *,
    task: str | None = None,
    roles: Mapping[Hashable, str] | None = None,
    k: int = 5,
    folds: int = Scoring.n_folds,
    sample: int = Scoring.sample,
    seed: int = Scoring.seed,
    standardise: bool = True,
    row_order: bool = False,
    rivals: bool = False,
    models: bool = False,
    progress: bool = True,
    reading: Mapping[str, Any] | None = None,
    insist: Mapping[Hashable, float] | None = None,
    pairs: Any = None,
    missing: Mapping[Hashable, float | None] | None = None,
) -> Diagnosis:
    """Say what is wrong with a table, and which distance to use on it. The table is not changed.

    Args:
        table: A DataFrame, a 2-D array, or the path of a file.
        target: A column, a list of numeric columns, an array with a value for each row, or None.
        task: "classes" or "numeric". None proposes one from the target's values.
        roles: For any column, "number", "log", "category", "date", "text", "tags", "vector",
            "name", "group", "time" or "aside".
        k: The neighbours that vote.
        folds: The folds of the cross-validation.
        sample: The most rows to score.
        seed: Of the sample, the folds and the fits.
        standardise: False keeps the features' own units.
        row_order: Take the order of the rows as time, where the table has no date.
        rivals: Also score LDA and NCA.
        models: Also compare a kernel, a linear model and boosted trees.
        progress: Show a bar on standard error when the work takes long.
        reading: Options of `read_table`. A DataFrame's text heeds `decimal`, `keep` and
            `day_first`.
        insist: For a column, the least share of every distance that it gets. A tuple of columns
            divides its share equally.
        pairs: In place of a target: a square matrix of dissimilarities, a DataFrame of a row,
            another row and a distance or a yes or no, or the path of either.
        missing: For a column, the number that stands for a gap in it. None keeps even −999.

    Raises:
        InputError: The table or an option cannot work. The message names the remedy.
    """
    check_numbers("{}=", k=k, folds=folds, sample=sample, seed=seed)
    source, targets = source_and_targets(table, target, reading or {})
    given = [(label, Role.TARGET) for label in targets]
    for label, role in (roles or {}).items():
        check_choice(f"roles[{label!r}]", role, [role.value for role in Role])
        given.append((label, Role(role)))
    scoring = Scoring(bool(standardise), int(folds), int(sample), int(seed), bool(row_order))
    source = amended(source, pairs, (missing or {}).items())
    result = open_inquiry(
        source, given, task, scoring, int(k), rivals, models, (insist or {}).items()
    )
    with (
        quietly(),  # findings say these
        progress_bar(PROGRESS_DELAY_SECONDS, disable=not progress) as bar,
    ):

        def show(stage: Stage) -> None:
            bar.set_description_str(str(stage), refresh=False)
            bar.update(stage.share - bar.n)

        _ = result.findings
        if result.is_scored:
            result.comparison(show)
            if models:
                result.model_comparison(lambda share: show(Stage(share, "Scoring models", 0, ())))
    return Diagnosis(result)
