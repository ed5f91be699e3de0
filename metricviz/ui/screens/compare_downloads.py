"""Taking a result away. Each file is made only when its button is clicked."""

from pathlib import PurePath

import streamlit as st

from metricviz.compare.downloads import metric_matrix_csv, transformed_rows_csv
from metricviz.compare.inquiry import Inquiry
from metricviz.export.report import html_report
from metricviz.export.snippet import snippet
from metricviz.study.distances import Distance
from metricviz.table.spreadsheet import source_csv


def downloads(result: Inquiry, distance: Distance) -> None:
    study, settings = result.study, result.settings
    source = study.dataset.source
    recipe, stem = distance.recipe(settings), PurePath(source.file_name).stem
    files = [
        ("Report (HTML)", f"{stem}-report.html", lambda: html_report(result).encode()),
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
