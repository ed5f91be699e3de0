"""Taking a result away. Each file is made only when its button is clicked."""

from pathlib import PurePath

import streamlit as st

from metricviz.analysis.diagnosis import Diagnosis
from metricviz.analysis.scoring.models import better_model
from metricviz.evaluation.distances import Distance
from metricviz.export.snippet import snippet
from metricviz.export.spreadsheets import metric_matrix_csv, source_csv, transformed_rows_csv
from metricviz.ui.widgets import display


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
    fitted = f"{distance.label}, fitted on {distance.fitted_on(len(study.dataset))}"
    st.caption(
        f"The rows and the matrix are those of {fitted}; the matrix is in the file's own units."
        if distance.linear
        else f"The rows are those of {distance.label}, which has no matrix."
    )
    if result.has_target:  # the script ends with the better of two models
        with display.progress_bar("Choosing the script's model…") as progress:
            better_model(study, recipe, progress)
    st.caption("This script rebuilds the same rows:")
    st.code(snippet(study, distance, settings), language="python")
