"""What the tabs of Unusual rows share: an answer with its download, and a list of rows."""

from collections.abc import Callable
from pathlib import PurePath

import streamlit as st

from metricviz.charts.tables import Columns, html_table
from metricviz.table.source import Source
from metricviz.ui.session import state
from metricviz.ui.widgets import controls
from metricviz.ui.widgets.text import markdown_text

RATES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)
MAX_LISTED = 200
MAX_UNSCROLLED = 5


def answer(sentence: str, source: Source, suffix: str, make: Callable[[], bytes]) -> None:
    said, button = st.columns([7, 1], vertical_alignment="center")
    said.markdown(f"#### {markdown_text(sentence)}", anchors=False)
    name, icon = f"{PurePath(source.file_name).stem}-{suffix}.csv", ":material/download:"
    button.download_button("Download", make, name, on_click="ignore", icon=icon, type="primary")


def row_list(columns: Columns, height: int) -> None:
    n_lines = len(columns[0][1])
    with st.container(height=height if n_lines > MAX_UNSCROLLED else "content", border=False):
        st.html(html_table(columns, "list"))


def cut_note(n_rows: int) -> str:
    return (
        f" The first {MAX_LISTED} are listed; the download has all." if n_rows > MAX_LISTED else ""
    )


def rate_control() -> None:
    controls.setting(
        st.selectbox,
        "False alarms allowed",
        "rate",
        options=sorted({*RATES, state.view().rate}),
        format_func=lambda rate: f"{100 * rate:g}%",
        width=170,
    )
