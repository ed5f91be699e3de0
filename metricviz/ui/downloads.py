"""Taking a result away. Each file is made only when its button is clicked."""

from pathlib import PurePath

import streamlit as st

from metricviz.analysis.comparison import Comparison
from metricviz.analysis.diagnosis import findings
from metricviz.evaluation.distances import Distance
from metricviz.export.report import html_report
from metricviz.export.result import Result
from metricviz.export.snippet import snippet
from metricviz.export.spreadsheets import metric_matrix_csv, source_csv, transformed_rows_csv
from metricviz.ui import state


def downloads(comparison: Comparison, distance: Distance) -> None:
    study, view = state.study(), state.view()
    source, settings = study.dataset.source, view.metric_settings
    recipe, stem = distance.recipe(settings), PurePath(source.file_name).stem

    def report() -> bytes:
        found = findings(study, settings.n_pairs)
        return html_report(Result(study, settings, view.rivals, found, comparison)).encode()

    files = [
        ("Report (HTML)", f"{stem}-report.html", report),
        ("Transformed rows (CSV)", f"{stem}-rows.csv", lambda: transformed_rows_csv(study, recipe)),
        ("Metric matrix (CSV)", f"{stem}-metric.csv", lambda: metric_matrix_csv(study, recipe)),
    ]
    if source.reading is None:
        files.append(("The example itself (CSV)", source.file_name, lambda: source_csv(source)))
    with st.container(horizontal=True):
        for label, name, make in files:
            st.download_button(label, make, name, on_click="ignore", icon=":material/download:")
    st.caption(
        f"The rows and the matrix are those of {distance.label}, fitted on "
        f"{distance.fitted_on(len(study.dataset.X))}; the matrix is in the file's own units. This "
        "script rebuilds the same rows:"
    )
    st.code(snippet(study, distance, settings), language="python")
