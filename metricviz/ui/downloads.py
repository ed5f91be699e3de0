"""Taking a result away. Each file is made only when its button is clicked."""

from pathlib import PurePath

import streamlit as st

from metricviz.analysis.diagnosis import Diagnosis
from metricviz.evaluation.distances import Distance
from metricviz.export.snippet import snippet
from metricviz.export.spreadsheets import metric_matrix_csv, source_csv, transformed_rows_csv


def downloads(result: Diagnosis, distance: Distance) -> None:
    study, settings = result.study, result.settings
    source = study.dataset.source
    recipe, stem = distance.recipe(settings), PurePath(source.file_name).stem
    files = [
        ("Report (HTML)", f"{stem}-report.html", lambda: result.to_html().encode()),
        ("Transformed rows (CSV)", f"{stem}-rows.csv", lambda: transformed_rows_csv(study, recipe)),
    ]
    if distance.linear:
        files.append(
            ("Metric matrix (CSV)", f"{stem}-metric.csv", lambda: metric_matrix_csv(study, recipe))
        )
    if source.reading is None:
        files.append(("The example itself (CSV)", source.file_name, lambda: source_csv(source)))
    with st.container(horizontal=True):
        for label, name, make in files:
            st.download_button(label, make, name, on_click="ignore", icon=":material/download:")
    st.caption(
        f"The rows and the matrix are those of {distance.label}, fitted on "
        f"{distance.fitted_on(len(study.dataset))}; the matrix is in the file's own units. This "
        "script rebuilds the same rows:"
    )
    st.code(snippet(study, distance, settings), language="python")
