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
        ("Python script", f"{stem}-metric.py", lambda: snippet(study, distance, settings).encode()),
        ("Transformed rows (CSV)", f"{stem}-rows.csv", lambda: transformed_rows_csv(study, recipe)),
    ]
    if distance.linear:
        files.append(
            ("Metric matrix (CSV)", f"{stem}-metric.csv", lambda: metric_matrix_csv(study, recipe))
        )
    if source.reading is None:
        files.append(("The example itself (CSV)", source.file_name, lambda: source_csv(source)))
    with st.popover("Download", icon=":material/download:", type="primary").container(width=300):
        for label, name, make in files:
            st.download_button(label, make, name, on_click="ignore", width="stretch")
        st.caption(
            f"The script rebuilds the rows, which are those of {distance.label} fitted on "
            f"{distance.fitted_on(len(study.dataset))}. "
            + ("The matrix is in the file's own units." if distance.linear else "It has no matrix.")
            + " The report is about the advised distance." * (distance != result.distance)
        )
