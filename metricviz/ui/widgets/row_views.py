"""Choosing a row, and showing rows as tables and pictures."""

from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from metricviz.charts.appearance import pictures
from metricviz.charts.tables import Columns, html_table
from metricviz.reading.cells import as_labels
from metricviz.study.naming import Names
from metricviz.table.source import Source
from metricviz.ui.session import state
from metricviz.ui.widgets import controls
from metricviz.ui.widgets.text import markdown_text
from metricviz.wording import quoted

MAX_LISTED_ROWS = 2_000  # a longer list is slow in the browser, and the search reaches the rest
SEARCH_WIDTH = 150
IMAGE_ZOOM = 8
IMAGE_MARGIN = 14
MAX_LISTED = 200
MAX_UNSCROLLED = 5


def row_picker(
    label: str,
    names: Names,
    current: int | None,
    pick: Callable[[int], None],
    first: Sequence[int] = (),
    **looks: Any,
) -> None:
    """A search box, and a list of its matches or else of the rows, those in `first` first."""
    searches = state.shelf().setdefault("searches", {})
    text, asked_at = searches.get(label, ("", current))
    matches = names.search(text)[:MAX_LISTED_ROWS].tolist() if text else []
    if current not in (matches or [asked_at]):  # chosen in another way since
        text, matches = "", []
    rows = matches or [*first, *range(min(len(names), MAX_LISTED_ROWS))]

    def search(wanted: str) -> None:
        searches[label] = wanted.strip(), current
        for row in names.search(wanted)[:1].tolist() if wanted.strip() else ():
            pick(row)

    with st.container(gap=None):
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xxsmall", wrap=False):
            controls.mirrored(
                st.text_input,
                f"search {label}",
                text,
                search,
                label=label,
                type="search",
                placeholder="Search" if names.column else "Row number",
                width=SEARCH_WIDTH,
                **looks,
            )
            controls.mirrored(
                st.selectbox,
                f"picker {label}",
                current,
                pick,
                label=f"{label}: the list",
                label_visibility="collapsed",
                options=list(dict.fromkeys(rows if current is None else [*rows, current])),
                format_func=names.__getitem__,
                placeholder="Choose a row",
            )
        if text and not matches:
            st.markdown(f":red[No row matches {markdown_text(quoted(text))}, so nothing changed.]")


def row_pictures(rows: pd.DataFrame, captions: Sequence[str]) -> None:
    """Dark ink on a white tile, which reads in either theme. Nothing, unless rows are images."""
    found = pictures(state.study(), rows)
    if found is None:
        return
    ink = np.clip(found / (found.max() or 1), 0, 1)
    tiles = np.kron(255 * (1 - ink), np.ones((IMAGE_ZOOM, IMAGE_ZOOM))).astype(np.uint8)
    # A clear margin keeps the tiles apart.
    edges = [(0, 0), (0, 0), (IMAGE_MARGIN, IMAGE_MARGIN), (0, 0)]
    shown = np.pad(np.stack([tiles, tiles, tiles, np.full_like(tiles, 255)], axis=-1), edges)
    if targets := [name for name in state.study().dataset.target.names[:1] if name in rows]:
        labels = as_labels(rows[targets[0]]).fillna("?")
        captions = [f"{name}: {label}" for name, label in zip(captions, labels, strict=True)]
    st.image(list(shown), [markdown_text(caption) for caption in captions], output_format="PNG")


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
    return f" Listed: the first {MAX_LISTED}. The download has all." if n_rows > MAX_LISTED else ""
