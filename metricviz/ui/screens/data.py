"""What is in my table, and what is wrong with it?"""

import streamlit as st

from metricviz.charts.tables import html_table, spelt
from metricviz.checks.charts import correlation_chart
from metricviz.checks.findings import all_clear
from metricviz.checks.structure import structure
from metricviz.examples.catalogue import SYNTHETIC
from metricviz.finding import Severity
from metricviz.reading.options import describe_reading
from metricviz.study.method import role_sentences
from metricviz.table.roles import Role
from metricviz.table.source import Source
from metricviz.ui.screens import first_visit
from metricviz.ui.screens.data_reading import closers, pairs_box, reading_form, uploader
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.remedies import doubtful_target, findings_list
from metricviz.ui.widgets.roles_form import feature_form, target_choice, task_choice
from metricviz.ui.widgets.text import markdown_text

PREVIEW_ROWS = 30
PREVIEW_COLUMNS = 100
# The same whatever the roles: other tabs would be drawn anew, and an edit would lose the focus.
PANELS = {
    "preview": "Preview",
    "columns": "Features and roles",
    "correlations": "Correlations",
}


def findings() -> None:
    st.subheader("What to check", anchor=False)
    with st.spinner("Checking the table…", show_time=True):
        result = state.diagnosis()
        found = (*doubtful_target(result), *result.findings)
        if all(finding.severity == Severity.NOTE for finding in found):
            st.markdown(markdown_text(all_clear(result.study)))
    findings_list(found)


def onward() -> None:
    if state.study().dataset.is_scored:
        page, question = "compare", "Which distance should I use?"
    else:
        page, question = "unusual", "Which rows are odd?"
    if st.button(question, type="primary", icon=":material/arrow_forward:", icon_position="right"):
        state.go(page)


def special_roles() -> None:
    """Those that the app may have proposed wrongly. The caption stays, so the focus below does."""
    dataset = state.study().dataset
    sentences = role_sentences(state.study(), but=(Role.TARGET, Role.NUMBER, Role.CATEGORY))
    if state.view().row_order and not dataset.with_role(Role.TIME):
        sentences.append("Time: the order of the rows.")
    words = " ".join(sentences) or "Every other column is a number or a category."
    st.caption(markdown_text(f"{words} Change this under “Features and roles”."))


def preview(source: Source) -> None:
    shown = source.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    columns = [(str(name), spelt(cells, are_amounts=False)) for name, cells in shown.items()]
    st.html(html_table([("", [str(row + 1) for row in range(len(shown))]), *columns], "preview"))
    (n_rows, n_columns), (all_rows, all_columns) = shown.shape, source.frame.shape
    st.caption(
        f"The first {n_rows:,} of {all_rows:,} rows, and {n_columns:,} of {all_columns:,} columns."
    )


def details(source: Source) -> None:
    study = state.study()
    panel, container = controls.panels(PANELS)
    with container:
        if panel == "preview":
            preview(source)
        elif panel == "columns":
            feature_form()
        else:
            with st.spinner("Decomposing the table…", show_time=True):
                measured = structure(study)
            if measured and measured.correlated_names:
                display.chart(correlation_chart, measured)
            else:
                st.info("This is drawn for numbers and small categories, and the table has none.")


def origin() -> None:
    """Where the table comes from, and the controls that make or read it."""
    chosen = state.chosen()
    with st.container(horizontal=True, vertical_alignment="center"):
        if source := chosen.source:
            words = describe_reading(source.reading) if source.reading else source.description
            st.caption(markdown_text(words))
        if chosen.upload:
            closers(chosen.upload)
    if chosen.upload:
        reading_form(chosen.upload)
    elif chosen.view.data == SYNTHETIC:
        for column, name in zip(st.columns(6), controls.SETUP_CONTROLS, strict=True):
            with column:
                controls.setup_control(name)


def page() -> None:
    chosen, is_first = state.chosen(), first_visit.is_due()
    if is_first:
        first_visit.introduce()
    else:
        display.heading("What is in my table, and what is wrong with it?")
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if source := chosen.source:
                with st.container(width=360):
                    target_choice(offers_pairs=chosen.upload is not None)
                task_choice()
            if not state.session().problem:
                onward()
            st.space("stretch")
            # Beside refused pairs, this box would pass for the place to give their correction.
            if not is_first and (source or not (chosen.upload and chosen.upload.pairs)):
                with st.container(width=200):
                    uploader("Open another table" if chosen.upload else "Open your own table")
        if chosen.upload:
            pairs_box(chosen.upload)
        origin()
    if source is None:
        return
    notes, table = st.columns([2, 3], gap="large")
    if state.session().problem:
        with notes:
            preview(source)
        with table:
            feature_form()
        return
    with table, st.container(gap="xsmall"):
        details(source)
        special_roles()
    with notes, st.container(gap="xsmall"):
        findings()


page()
