"""Rows ranked by how unusual they are, and a look at one of them."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from metricviz.charts.appearance import curve_of, undrawn_columns
from metricviz.core.arrays import Indexes
from metricviz.core.robust import Mask
from metricviz.study.naming import Names, own_names
from metricviz.table.source import Source
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.row_views import ROW_HEIGHT, row_picker, row_pictures, row_table
from metricviz.ui.widgets.text import markdown_text
from metricviz.unusual.charts import residual_chart, usual_curve_chart
from metricviz.unusual.contrast import contrast
from metricviz.unusual.oddness import Oddness, OwnOddness
from metricviz.wording import joined, listed, rounded

RATES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
MAX_RANKED = 1_000
VISIBLE_ROWS = 9


def rate_control() -> None:
    controls.setting(
        st.selectbox,
        "False alarms allowed",
        "rate",
        options=sorted({*RATES, state.view().rate}),
        format_func=lambda rate: f"{100 * rate:g}%",
        width=170,
    )


def penalty_notice() -> None:
    if (penalty := state.view().penalty) is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            only = f":orange[**Only your λ = {rounded(penalty, 6)} is used**], and can miss rows."
            st.markdown(only, width="content")
            st.button("Try every λ", on_click=lambda: state.change(penalty=None))


def download(label: str, source: Source, suffix: str, make: Callable[[], bytes]) -> None:
    name = f"{PurePath(source.file_name).stem}-{suffix}.csv"
    st.download_button(label, make, name, on_click="ignore", icon=":material/download:")


def ranked_table(
    name: str,
    rows: Indexes,
    columns: dict[str, Any],
    current: int,
    pick: Callable[[int], None],
    **options: Any,
) -> None:
    """A click on a line picks its row."""
    # A selection must not outlive its ranking, or a choice of row that was made elsewhere.
    key = f"{name} {hash(rows.tobytes())} {current}"

    def picked() -> None:
        for line, _ in st.session_state[key].selection.cells:
            pick(int(rows[line]))

    height = 37 + ROW_HEIGHT * min(len(rows), VISIBLE_ROWS)
    row_table(
        columns, key=key, on_select=picked, selection_mode="single-cell", height=height, **options
    )


def odd_table(
    name: str,
    names: Names,
    oddness: Oddness,
    marked: Mask,
    current: int,
    pick: Callable[[int], None],
    more: dict[str, Any] | None = None,
) -> None:
    """`more` are further columns, for the rows of `listed_rows`."""
    rows = listed_rows(oddness)
    flags = np.where(marked[rows], "⚑ ", "")
    columns: dict[str, Any] = {
        "Row": [flag + name for flag, name in zip(flags, names.take(rows), strict=True)],
        **(more or {}),
        "Score": oddness.scores[rows],
        "p-value": oddness.p_values[rows],
        "Columns to blame": [oddness.blamed[row] for row in rows],
    }
    formats = {name: "%.6g" for name, cells in columns.items() if np.asarray(cells).dtype == float}
    formats |= {"Score": "%.1f", "p-value": "%.2g"}
    config = {name: st.column_config.NumberColumn(format=form) for name, form in formats.items()}
    ranked_table(name, rows, columns, current, pick, column_config=config)
    who = "any row of a clean table" if isinstance(oddness, OwnOddness) else "an ordinary row"
    cut = f" The oddest {len(rows):,} are listed; the download has all." * (len(rows) < len(names))
    st.caption(
        f"⚑ marks a row that stands clear. The p-value is the chance that {who} would look as odd. "
        f"Click a line to look at it.{cut}"
    )


def listed_rows(oddness: Oddness) -> Indexes:
    return oddness.ranking[:MAX_RANKED]


def look_at(
    source: Source, names: Names, oddness: Oddness, row: int, pick: Callable[[int], None]
) -> None:
    study, table, culprits = state.study(), source.frame.iloc[[row]], oddness.culprits[row]
    own = isinstance(oddness, OwnOddness)
    label = "Look at" if own else "Look at a new row"
    row_picker(label, names, row, pick, oddness.ranking[:100].tolist())
    found = contrast(study, table, row if own else None)
    alike = own_names(study).take(found.lookalikes)
    if curve := curve_of(study):
        display.show(residual_chart(curve, found, names[row], culprits), False, key="residual")
        display.show(usual_curve_chart(curve, found, names[row]), False, key="usual")
    if study.dataset.source.image_shape:
        known = study.dataset.source.frame.iloc[found.lookalikes]
        row_pictures(pd.concat([table, known]), ["This row", *alike])
    if columns := [
        n for n in dict.fromkeys([*culprits, *undrawn_columns(study)]) if n in found.lines
    ]:
        cells = [(f"● {n}" if n in culprits else n, *found.lines[n]) for n in columns]
        lines = pd.DataFrame(cells, columns=["Column", "This row", "Usual", "Rows like it"])
        row_table(dict(lines.items()), height=37 + ROW_HEIGHT * min(len(lines), VISIBLE_ROWS - 2))
    blame = f" Most to blame (●): {listed(culprits)}." if culprits else ""
    st.caption(
        markdown_text(
            f"{names[row]} has a p-value of {rounded(oddness.p_values[row], 2)}.{blame} “Usual” "
            f"is the middle 90% of the ordinary rows. “Rows like it” are the nearest of those: "
            f"{joined(alike)}. A row can be odd in a combination of usual values."
        )
    )
