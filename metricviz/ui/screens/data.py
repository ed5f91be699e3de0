"""What is in my table, and what is wrong with it?"""

from collections.abc import Callable

import streamlit as st

from metricviz.analysis import table as described
from metricviz.analysis.built_in import built_in_source
from metricviz.analysis.view import UPLOAD
from metricviz.figures.diagnosis import balance_chart, correlation_chart, rank_chart
from metricviz.tables.examples import SYNTHETIC
from metricviz.tables.finding import Severity
from metricviz.tables.source import Source
from metricviz.tables.target import ClassTarget
from metricviz.ui import controls, display, state
from metricviz.ui.navigation import script_of
from metricviz.ui.reading_form import reading_form, uploader
from metricviz.ui.roles_form import feature_form, target_form
from metricviz.ui.text import markdown_text

PREVIEW_ROWS = 100
PREVIEW_COLUMNS = 100
BADGE_COLOURS = {Severity.SERIOUS: "red", Severity.WARNING: "orange", Severity.NOTE: "gray"}


def synthetic_form() -> None:
    with st.container(border=True):
        fields: list[tuple[Callable[..., object], str, str, float]] = [
            (st.number_input, "Rows, N", "rows", 10),
            (st.number_input, "Features, P", "features", 1),
            (st.number_input, "Responses", "responses", 1),
            (st.slider, "Noise in Y", "noise", 0.05),
            (st.slider, "Correlation", "correlation", 0.01),
            (st.number_input, "Seed", "draw", 1),
        ]
        for column, (widget, label, name, step) in zip(st.columns(6), fields, strict=True):
            with column:
                controls.ranged(widget, label, name, step=step)


def findings() -> None:
    st.subheader("Findings, worst first", anchor=False)
    with st.spinner("Checking the table…"):
        found = state.diagnosis().findings
    for finding in found:
        badge = f":{BADGE_COLOURS[finding.severity]}-badge[{finding.heading.rstrip('.')}]"
        st.markdown(f"{badge} {markdown_text(finding.message)}")
    if not found:
        st.markdown(":green-badge[None] The table looks clean.")
    st.page_link(
        script_of("compare"),
        label="**Which distance should I use?**",
        icon=":material/arrow_forward:",
    )


def preview(source: Source) -> None:
    shown = source.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    st.dataframe(shown.set_axis(shown.index + 1), height=320)
    (n_rows, n_columns), (all_rows, all_columns) = shown.shape, source.frame.shape
    st.caption(
        f"The first {n_rows:,} of {all_rows:,} rows, and {n_columns:,} of {all_columns:,} columns."
    )


def details(source: Source) -> None:
    study = state.study()
    panel, container = controls.panels(
        {
            "preview": "Preview",
            "columns": "Features and roles",
            "correlations": "Correlations",
            "rank": "Spectrum",
            "balance": "Class balance"
            if isinstance(study.dataset.target, ClassTarget)
            else "Target",
        }
    )
    with container:
        if panel == "preview":
            preview(source)
        elif panel == "columns":
            feature_form(source)
        elif panel == "balance":
            display.chart(balance_chart, described.balance(study))
        else:
            draw = correlation_chart if panel == "correlations" else rank_chart
            display.chart(draw, described.structure(study))


def page() -> None:
    session = state.session()
    display.heading("What is in my table, and what is wrong with it?")
    upload = session.upload if session.view.data == UPLOAD else None
    source = upload.outcome if upload else built_in_source(session.view)
    own, about = st.columns(2, gap="large", vertical_alignment="center")
    with own:
        uploader()
    if isinstance(source, Source) and source.description:
        about.markdown(markdown_text(source.description))
    with st.container():
        if upload:
            reading_form(upload)
        elif session.view.data == SYNTHETIC:
            synthetic_form()
    if isinstance(source, str):
        return
    target_form(source)
    table, notes = st.columns([3, 2], gap="large")
    with table:
        if session.problem:
            feature_form(source)
            preview(source)
        else:
            details(source)
    if not session.problem:
        with notes:
            findings()


page()
