"""Does a second batch belong with the open table?"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import streamlit as st

from metricviz.charts.tables import Columns, amount, blamed_cells, marked, spelt
from metricviz.compare.inquiry import Inquiry
from metricviz.errors import InputError
from metricviz.export.rows import N_NEAREST, rows_csv
from metricviz.labels import label_text
from metricviz.neighbours.search import nearest_rows
from metricviz.study.naming import batch_names, own_names
from metricviz.study.study import Study
from metricviz.table.batch import batch_from_file
from metricviz.table.source import Source
from metricviz.ui.screens.data_reading import file_box
from metricviz.ui.session import state
from metricviz.ui.session.choice import NamedFile
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.row_views import MAX_LISTED, answer, cut_note, row_list
from metricviz.ui.widgets.text import markdown_text
from metricviz.unusual.batch import Batch, examine_batch
from metricviz.unusual.words import sample_note
from metricviz.wording import listed, quoted

N_TARGETS = 2  # in the table; the download has all
Result = TypeVar("Result")


@dataclass(eq=False)
class NewFile:
    """Kept as bytes, because how it is read depends on the roles.

    Its results are kept here, not in the study's memory, which an example shares between users.
    """

    name: str
    content: bytes = field(repr=False)
    worked: bool = False
    _latest: dict[str, tuple[Any, Any]] = field(default_factory=dict, repr=False)

    def examined(self, study: Study) -> Batch:
        def read() -> Source:
            return batch_from_file(study.dataset, self.name, self.content)

        source = self.remembered("source", study.dataset, read)
        key = (source, study.scoring)
        return self.remembered("batch", key, lambda: examine_batch(study, source))

    def remembered(self, name: str, key: Any, compute: Callable[[], Result]) -> Result:
        if name not in self._latest or self._latest[name][0] != key:
            self._latest[name] = key, compute()
        return self._latest[name][1]


def second_batch() -> None:
    study = state.study()
    if not state.shelf().get("batches"):
        targets = study.dataset.target.names
        gets = f"a **prediction of {markdown_text(listed(targets))}**, " if targets else ""
        st.markdown(
            f"Upload new rows with the same columns. Each gets {gets}its nearest known rows, and a "
            "warning if it is unlike them all."
            + ("" if targets else " Choose a target on the Data page to get predictions too.")
        )
        file_box("A second batch", _keep)
        return
    with st.spinner("Examining the new rows…"):
        usable = _first_usable(study)
    if usable:
        _results(*usable)
    else:
        display.needs_target("A prediction")
        file_box("A corrected batch", _keep)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if usable:
            controls.rate_control()
        with st.popover("Change the batch"):
            file_box("Another batch", _keep)
            st.button("Remove the batch", on_click=lambda: state.shelf().pop("batches", None))


def _keep(file: NamedFile) -> None:
    earlier = [other for other in state.shelf().get("batches", ()) if other.worked][:1]
    state.shelf()["batches"] = [NewFile(*file), *earlier]


def _first_usable(study: Study) -> tuple[NewFile, Batch] | None:
    """A refused file is kept, as other roles may suit it, but it hides no batch that works."""
    files: list[NewFile] = state.shelf()["batches"]
    for place, file in enumerate(files):
        try:
            batch = file.examined(study)
        except InputError as error:
            if place == 0:
                kept = f"{error} {quoted(study.dataset.source.name)} stays open."
                st.error(markdown_text(kept), icon=":material/error:")
            continue
        del files[place + 1 :]
        file.worked = True
        return file, batch
    return None


def _results(file: NewFile, batch: Batch) -> None:
    result, rate = state.diagnosis(), state.view().rate
    answer(batch.summary(rate), batch.source, "rows", lambda: rows_csv(result, batch, rate)[0])
    if result.is_scored:
        with display.progress_bar("Choosing a distance…") as progress:
            result.comparison(lambda stage: progress(stage.share, f"{stage}…"))
    key = (batch, rate, result.settings, result.k, result.rivals)
    with st.spinner("Predicting…", show_time=True):
        columns, method = file.remembered("table", key, lambda: _table(result, batch, rate))
    row_list(columns, 330)
    about = " ".join([f"{batch.source.name}: the odd rows come first.", method, *batch.notes])
    st.caption(markdown_text(about + cut_note(len(batch.far_out)) + sample_note(result.study)))


def _table(result: Inquiry, batch: Batch, rate: float) -> tuple[Columns, str]:
    """The listed rows' predictions and nearest known rows, and how those were found."""
    study, dataset, oddness = result.study, result.study.dataset, batch.oddness
    odd = oddness.flagged(rate)
    rows = np.r_[oddness.ranking[: odd.sum()], np.flatnonzero(~odd)][:MAX_LISTED]
    columns: Columns = [("New row", batch_names(dataset, batch.source).take(rows))]
    method = f"The nearest rows are by {result.distance.label}."
    if result.has_target:
        predicted = result.predictions(batch.source.frame, rows=rows)
        columns += _predictions(dataset.frame[list(dataset.target.names)], predicted)
        method = f"{predicted.attrs['note']} Trust an odd row's prediction less. {method}"
    found = nearest_rows(study, result.recipe(), batch.source, N_NEAREST, rows=rows)
    nearest = np.array(own_names(study).take(found.rows.ravel()), dtype=object)
    heading = "Nearest known rows"
    for name in dataset.target.names[:1]:
        nearest += [
            f": {cell}" for cell in spelt(dataset.source.frame[name].iloc[found.rows.ravel()])
        ]
        heading += f", with their {name}"
    columns.append((heading, [" · ".join(each) for each in nearest.reshape(found.rows.shape)]))
    culprits = [oddness.culprits[row] if odd[row] else () for row in rows]
    if odd.any():
        blame = blamed_cells(batch.source.frame, rows, culprits)
        columns.append(("Odd in", [marked(text) for text in blame]))
    if any(filled := [batch.filled_in[row] for row in rows]):
        columns.append(("Filled in", filled))
    return columns, f"{method} {found.note}"


def _predictions(known: pd.DataFrame, told: pd.DataFrame) -> Iterator[tuple[str, list[str]]]:
    if len((chances := told.filter(regex="^probability of ")).columns):
        labels = [label_text(label) for label in told["prediction"]]
        own = [chances[f"probability of {label}"].iloc[at] for at, label in enumerate(labels)]
        yield f"Predicted {known.columns[0]}", labels
        yield "Probability", [f"{chance:.0%}" for chance in np.clip(own, 0.01, 0.99)]
        return
    for name in known.columns[:N_TARGETS]:
        ending = f" of {name}" if known.shape[1] > 1 else ""
        middle, low, high = (
            amount(known[name], told[key + ending]) for key in ("prediction", "low", "high")
        )
        yield f"Predicted {name}", middle
        yield "90% range", [f"{a} to {b}" if a else "" for a, b in zip(low, high, strict=True)]
