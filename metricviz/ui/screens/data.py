"""What is in my table, and what is wrong with it?"""

import pandas as pd
import streamlit as st

from metricviz.checks import findings as described
from metricviz.checks.charts import correlation_chart
from metricviz.checks.findings import all_clear
from metricviz.examples.catalogue import SYNTHETIC
from metricviz.finding import Severity
from metricviz.reading.cells import is_vector
from metricviz.reading.options import describe_reading
from metricviz.study.method import ROLE_HEADINGS
from metricviz.table.roles import Role
from metricviz.table.source import Source
from metricviz.ui.pages import script_of
from metricviz.ui.screens import first_visit
from metricviz.ui.screens.data_reading import reading_form, uploader
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.remedies import findings_list
from metricviz.ui.widgets.roles_form import feature_form, target_form
from metricviz.ui.widgets.text import markdown_text
from metricviz.wording import listed, rounded

PREVIEW_ROWS = 100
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
        found = (result := state.diagnosis()).findings
        is_clear = all(finding.severity == Severity.NOTE for finding in found)
        verdict = is_clear and all_clear(result.study)
    if verdict:
        st.markdown(markdown_text(verdict))
    findings_list(found)


def onward() -> None:
    if state.study().dataset.is_scored:
        page, question = "compare", "Which distance should I use?"
    else:
        page, question = "unusual", "Which rows are odd?"
    st.page_link(script_of(page), label=f"**{question}**", icon=":material/arrow_forward:")


def special_roles() -> None:
    """Those that the app may have proposed wrongly. The caption stays, so the focus below does."""
    dataset = state.study().dataset
    sentences = [
        f"{heading}: {listed(names)}."
        for role, heading in ROLE_HEADINGS.items()
        if role not in (Role.TARGET, Role.NUMBER, Role.CATEGORY)
        and (names := dataset.with_role(role))
    ]
    if state.view().row_order and not dataset.with_role(Role.TIME):
        sentences.append("Time: the order of the rows.")
    words = " ".join(sentences) or "Every other column is a number or a category."
    st.caption(markdown_text(f"{words} Change this under “Features and roles”."))


def _readable(cells: pd.Series) -> pd.Series:
    if is_vector(cells):
        size = len(cells.dropna().iloc[0])
        return cells.map(lambda v: f"{rounded(v[0])}, … ({size:,} numbers)", na_action="ignore")
    return cells.astype(str).where(cells.notna()) if cells.dtype.kind == "M" else cells


def preview(source: Source) -> None:
    shown = source.frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    st.dataframe(shown.apply(_readable).set_axis(shown.index + 1), height=320)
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
                structure = described.structure(study)
            if structure and structure.correlated_names:
                display.chart(correlation_chart, structure)
            else:
                st.info("This is drawn for numbers and small categories, and the table has none.")


def page() -> None:
    if first_visit.is_due():
        first_visit.introduce()
        about = st.container()
    else:
        display.heading("What is in my table, and what is wrong with it?")
        own, about = st.columns(2, gap="large", vertical_alignment="center")
        with own:
            uploader()
    chosen, problem = state.chosen(), state.session().problem
    source = chosen.source
    if source:
        words = describe_reading(source.reading) if source.reading else source.description
        about.markdown(markdown_text(words))
    with st.container():
        if chosen.upload:
            reading_form(chosen.upload)
        elif chosen.view.data == SYNTHETIC:
            for column, name in zip(st.columns(6), controls.SETUP_CONTROLS, strict=True):
                with column:
                    controls.setup_control(name)
    if source is None:
        return
    target_form()
    notes, table = st.columns([2, 3], gap="large")
    if problem:
        with notes:
            preview(source)
        with table:
            feature_form()
        return
    with table:
        special_roles()
        details(source)
    with notes:
        findings()
        onward()


page()
