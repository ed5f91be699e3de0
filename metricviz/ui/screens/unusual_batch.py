"""Does a second batch belong with the open table?"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from metricviz.compare.inquiry import Inquiry
from metricviz.errors import InputError
from metricviz.export.rows import N_NEAREST, rows_csv
from metricviz.neighbours.search import nearest_rows
from metricviz.study.naming import Names, batch_names, own_names
from metricviz.study.study import Study
from metricviz.table.batch import batch_from_file
from metricviz.table.source import Source
from metricviz.ui.screens.data_reading import file_box
from metricviz.ui.screens.unusual_list import (
    download,
    listed_rows,
    look_at,
    odd_table,
    penalty_notice,
    rate_control,
)
from metricviz.ui.session import state
from metricviz.ui.session.upload import NamedFile
from metricviz.ui.widgets import display
from metricviz.ui.widgets.text import markdown_text
from metricviz.unusual.batch import Batch, examine_batch
from metricviz.wording import listed, quoted

Result = TypeVar("Result")


@dataclass(eq=False)
class NewFile:
    """Kept as bytes, because how it is read depends on the roles.

    Its results are kept here, not in the study's memory, which an example shares between users.
    """

    name: str
    content: bytes = field(repr=False)
    row: int | None = None  # the one on show
    worked: bool = False
    _latest: dict[str, tuple[Any, Any]] = field(default_factory=dict, repr=False)

    def examined(self, study: Study, penalty: float | None) -> Batch:
        def read() -> Source:
            return batch_from_file(study.dataset, self.name, self.content)

        source = self.remembered("source", study.dataset, read)
        key = (source, study.scoring, penalty)
        return self.remembered("batch", key, lambda: examine_batch(study, source, penalty))

    def remembered(self, name: str, key: Any, compute: Callable[[], Result]) -> Result:
        if name not in self._latest or self._latest[name][0] != key:
            self._latest[name] = key, compute()
        return self._latest[name][1]


def second_batch() -> None:
    study, view = state.study(), state.view()
    if not state.shelf().get("batches"):
        targets = study.dataset.target.names
        gets = f"a **prediction of {markdown_text(listed(targets))}**, " if targets else ""
        st.markdown(
            f"Upload new rows with the same columns. Each gets {gets}its nearest known rows, and a "
            "warning if it is unlike them all."
            + " Choose a target on the Data page to get predictions too."
            * (not targets)
        )
        file_box("A second batch", _keep)
        return
    with st.spinner("Examining the new rows…"):
        usable = _first_usable(study, view.penalty)
    if usable:
        file, batch = usable
        with st.container(gap="xsmall"):
            st.subheader(markdown_text(batch.lead), anchor=False)
            about = f"{batch.source.name}: {batch.oddness.summary(view.rate)}"
            st.markdown(markdown_text(" ".join([batch.whole, *batch.notes])))
        penalty_notice()
        _rows(file, batch)
        st.caption(markdown_text(about))
    else:
        display.needs_target("A prediction")
        file_box("A corrected batch", _keep)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if usable:
            result = state.diagnosis()
            rate_control()
            download(
                "New rows (CSV)",
                batch.source,
                "rows",
                lambda: rows_csv(result, batch, view.rate)[0],
            )
        with st.popover("Change the batch"):
            file_box("Another batch", _keep)
            st.button("Remove the batch", on_click=lambda: state.shelf().pop("batches", None))


def _keep(file: NamedFile) -> None:
    earlier = [other for other in state.shelf().get("batches", ()) if other.worked][:1]
    state.shelf()["batches"] = [NewFile(*file), *earlier]


def _first_usable(study: Study, penalty: float | None) -> tuple[NewFile, Batch] | None:
    """A refused file is kept, as other roles may suit it, but it hides no batch that works."""
    files: list[NewFile] = state.shelf()["batches"]
    for place, file in enumerate(files):
        try:
            batch = file.examined(study, penalty)
        except InputError as error:
            if place == 0:
                kept = f"{error} {quoted(study.dataset.source.name)} stays open."
                st.error(markdown_text(kept), icon=":material/error:")
            continue
        del files[place + 1 :]
        file.worked = True
        return file, batch
    return None


def _rows(file: NewFile, batch: Batch) -> None:
    result = state.diagnosis()
    names: Names = file.remembered(
        "names", batch.source, lambda: batch_names(result.study.dataset, batch.source)
    )
    key = (batch, result.settings, result.k, result.rivals)
    more, method = file.remembered("answers", key, lambda: _answers(result, batch))

    def pick(row: int) -> None:
        file.row = row

    oddness = batch.oddness
    row = file.row if file.row is not None and file.row < len(names) else int(oddness.ranking[0])
    ranking, look = st.columns([4, 3], gap="medium")
    with ranking:
        odd_table("new rows", names, oddness, oddness.clear, row, pick, more)
        st.caption(markdown_text(method))
    with look:
        look_at(batch.source, names, oddness, row, pick)


def _answers(result: Inquiry, batch: Batch) -> tuple[dict[str, Any], str]:
    """The listed rows' predictions and nearest known rows, and how those were found."""
    study, rows = result.study, listed_rows(batch.oddness)
    if result.is_scored:
        with display.progress_bar("Choosing a distance…") as progress:
            result.comparison(lambda stage: progress(stage.share, f"{stage}…"))
    method = f"The nearest known rows are by {result.distance.label}."
    predicted = pd.DataFrame()
    if result.has_target:
        predicted = result.predictions(batch.source.frame, rows=rows)
        method += f" {predicted.attrs['note']}"
    columns: dict[str, Any] = {
        heading[0].upper() + heading[1:]: values.to_numpy() for heading, values in predicted.items()
    }
    if any(batch.oddness.filled_in):
        columns["Filled in"] = [batch.oddness.filled_in[row] for row in rows]
    found = nearest_rows(study, result.recipe(), batch.source, N_NEAREST, rows=rows)
    columns["Nearest known rows"] = [", ".join(own_names(study).take(each)) for each in found.rows]
    return columns, f"{method} {found.note}"
