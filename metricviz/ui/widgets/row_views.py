"""Choosing a row, and showing rows as tables and pictures."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from metricviz.analysis.rows.appearance import pictures
from metricviz.analysis.rows.naming import Names
from metricviz.tables.frames import column_names
from metricviz.ui.session import state
from metricviz.ui.widgets import controls
from metricviz.ui.widgets.text import markdown_text
from metricviz.wording import counted, quoted

MAX_LISTED_ROWS = 2_000  # past it, the browser's own filter of a list gets slow
MAX_MATCHES = 100
IMAGE_ZOOM = 8
IMAGE_MARGIN = 4
ROW_HEIGHT = 30
MAX_UNPINNED = 7  # columns; a pinned one is drawn faint, so it must be worth it


def row_picker(
    label: str, names: Names, current: int, pick: Callable[[int], None], first: Sequence[int] = ()
) -> None:
    """A list to type into, which starts with the rows in `first`.

    A large table's list holds only those and the matches of the last text that was entered.
    """
    large, searches = len(names) > MAX_LISTED_ROWS, state.shelf().setdefault("searches", {})
    text = searches.get(label, "") if large else ""
    matches = names.search(text) if text else np.arange(0 if large else len(names))
    shown = matches[: MAX_MATCHES if large else None].tolist()
    rows = dict.fromkeys([*shown, *first, current] if large else [*first, *shown])
    by_name = {names[row]: row for row in rows}

    def choose(name: str | None) -> None:
        if name in by_name:
            pick(by_name[name])
        elif name:
            searches[label] = name
            for row in names.search(name)[:1].tolist():
                pick(row)

    controls.mirrored(
        st.selectbox,
        f"picker {label}",
        names[current],
        choose,
        label=f"{label} (type a {'name or ' if names.column else ''}number, then Enter)"
        if large
        else f"{label} (type to search)",
        options=list(by_name),
        accept_new_options=large,
    )
    if text and len(matches) != 1:
        listed = f" The list has the first {len(shown)}." if len(matches) > len(shown) else ""
        found = f"{quoted(text)} matches {counted(len(matches), 'row')}.{listed}"
        st.caption(markdown_text(found))


def row_table(leading: dict[str, Any], values: pd.DataFrame | None = None, **options: Any) -> None:
    """Cells and headings are shown literally. In a wide table the first column stays in view."""
    frame = pd.DataFrame(leading)
    if values is not None:
        frame = pd.concat([frame, values.reset_index(drop=True)], axis=1)
    frame.columns = pd.Index(column_names(frame.columns))
    config = {frame.columns[0]: st.column_config.Column(pinned=frame.shape[1] > MAX_UNPINNED)}
    config |= options.pop("column_config", {})
    st.dataframe(
        frame,
        hide_index=True,
        row_height=ROW_HEIGHT,
        column_config=config,
        placeholder="",
        **options,
    )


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
    st.image(list(shown), [markdown_text(caption) for caption in captions], output_format="PNG")
