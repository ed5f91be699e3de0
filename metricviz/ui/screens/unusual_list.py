"""Rows ranked by how unusual they are, and a look at one of them."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metricviz.analysis.rows.appearance import curve_of, undrawn_columns
from metricviz.analysis.rows.contrast import Contrast, contrast
from metricviz.analysis.rows.naming import Names, own_names
from metricviz.analysis.rows.unusual import Oddness
from metricviz.core.arrays import Indexes
from metricviz.figures.rows import residual_chart, usual_curve_chart
from metricviz.tables.source import Source
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.row_views import ROW_HEIGHT, row_picker, row_pictures, row_table
from metricviz.ui.widgets.text import markdown_text
from metricviz.wording import joined, listed, rounded

RATES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
BLEND_HELP = "The blend judges each row at whichever of several λ makes it look oddest."
MAX_RANKED = 1_000
VISIBLE_ROWS = 9
SCORE_HELP = "A typical known row scores about 0, and at any one λ a tenth of them pass 1."
P_VALUE_HELP = "The chance that an ordinary row would look at least this unusual."


def toolbar() -> DeltaGenerator:
    """The rate and the λ in use. A panel adds its own buttons at the end."""
    view, bar = state.view(), st.container(horizontal=True, vertical_alignment="center")
    with bar:
        st.markdown("False-alarm rate", width="content")
        controls.setting(
            st.selectbox,
            "False-alarm rate",
            "rate",
            options=sorted({*RATES, view.rate}),
            format_func=lambda rate: f"{100 * rate:g}%",
            label_visibility="collapsed",
            width=100,
        )
        if view.penalty is None:
            st.caption("A blend of several λ is used.", width="content", help=BLEND_HELP)
        else:
            only = f":orange[**Only your λ = {rounded(view.penalty)} is used**], and can miss rows."
            st.markdown(only, width="content")
            st.button("Use the blend", on_click=lambda: state.change(penalty=None), help=BLEND_HELP)
        st.space("stretch")
    return bar


def download(label: str, source: Source, suffix: str, make: Callable[[], bytes]) -> None:
    name = f"{PurePath(source.file_name).stem}-{suffix}.csv"
    st.download_button(label, make, name, on_click="ignore", icon=":material/download:")


def ranked_table(
    name: str, rows: Indexes, columns: dict[str, Any], pick: Callable[[int], None], **options: Any
) -> None:
    """A click on a line picks its row."""
    key = f"{name} {hash(rows.tobytes())}"  # a selection must not outlive its ranking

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
    pick: Callable[[int], None],
    more: dict[str, Any] | None = None,
) -> None:
    """`more` are further columns, for the rows of `listed_rows`."""
    rows = listed_rows(oddness)
    flags = np.where(oddness.p_values[rows] <= state.view().rate, "⚑ ", "")
    columns = {
        "Row": [flag + name for flag, name in zip(flags, names.take(rows), strict=True)],
        "Score": oddness.scores[rows],
        "p-value": oddness.p_values[rows],
        "Columns to blame": [oddness.blamed[row] for row in rows],
    }
    config = {
        "Score": st.column_config.NumberColumn(format="%.1f", help=SCORE_HELP),
        "p-value": st.column_config.NumberColumn(format="%.2g", help=P_VALUE_HELP),
    }
    numeric = [
        heading for heading, cells in (more or {}).items() if np.asarray(cells).dtype == float
    ]
    config |= dict.fromkeys(numeric, st.column_config.NumberColumn(format="%.4g"))
    ranked_table(name, rows, columns | (more or {}), pick, column_config=config)
    cut = f" The oddest {len(rows):,} are listed; the download has all." * (len(rows) < len(names))
    st.caption(f"⚑ marks a flagged row. Click a line to look at it. {SCORE_HELP}{cut}")


def listed_rows(oddness: Oddness) -> Indexes:
    return oddness.ranking[:MAX_RANKED]


def look_at(
    source: Source, names: Names, oddness: Oddness, row: int, pick: Callable[[int], None]
) -> None:
    study, table, culprits = state.study(), source.frame.iloc[[row]], oddness.culprits[row]
    label = "Look at" if oddness.own else "Look at a new row"
    row_picker(label, names, row, pick, oddness.ranking[:100].tolist())
    found = contrast(study, table, row if oddness.own else None)
    alike = own_names(study).take(found.lookalikes)
    if curve := curve_of(study):
        display.show(residual_chart(curve, found, names[row], culprits), False, key="residual")
        display.show(usual_curve_chart(curve, found, names[row]), False, key="usual")
    if study.dataset.source.image_shape:
        known = study.dataset.source.frame.iloc[found.lookalikes]
        row_pictures(pd.concat([table, known]), ["This row", *alike])
    columns = list(dict.fromkeys([*culprits, *undrawn_columns(study)]))
    if columns:
        lines = pd.DataFrame([_against_the_usual(found, name, culprits) for name in columns])
        row_table(dict(lines.items()), height=37 + ROW_HEIGHT * min(len(lines), VISIBLE_ROWS - 2))
    blame = f" Most to blame (●): {listed(culprits)}." if culprits else ""
    st.caption(
        markdown_text(
            f"{names[row]} has a p-value of {rounded(oddness.p_values[row], 2)}.{blame} “Usual” "
            f"is the middle 90% of the table. “Rows like it” are {joined(alike)}, the nearest by "
            "standardised Euclidean distance. A row can be odd in a combination of usual values."
        )
    )


def _against_the_usual(found: Contrast, name: str, culprits: tuple[str, ...]) -> dict[str, str]:
    value = found.values[name]
    if name in found.label_shares:
        own = "(empty)" if pd.isna(value) else value
        usual = f"{rounded(100 * found.label_shares[name], 2)}% have this"
        alike = found.lookalike_labels[name]
    else:
        place = state.study().dataset.numbers.index(name)
        (low, _, high), mean = found.band[:, place], found.expected[place]
        own = "(empty)" if np.isnan(value) else f"{value:.7g}".replace("-", "−")
        own += " ▲" if value > high else " ▼" if value < low else ""
        usual = f"{rounded(low, 4)} to {rounded(high, 4)}"
        alike = "(empty)" if np.isnan(mean) else rounded(mean, 4)
        usual, alike = usual.replace(",", ""), alike.replace(",", "")  # a year is no "2,007"
    column = f"● {name}" if name in culprits else name
    return {"Column": column, "This row": own, "Usual": usual, "Rows like it": alike}
