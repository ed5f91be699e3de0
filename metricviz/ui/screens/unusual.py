"""Which rows stand apart, whose labels are in doubt, and does a second batch belong?"""

from functools import partial

import streamlit as st

from metricviz.study.naming import own_names
from metricviz.table.target import ClassTarget
from metricviz.ui.screens.unusual_batch import second_batch
from metricviz.ui.screens.unusual_list import (
    MAX_RANKED,
    download,
    look_at,
    odd_table,
    penalty_notice,
    ranked_table,
    rate_control,
)
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.row_views import row_pictures
from metricviz.ui.widgets.text import markdown_text
from metricviz.unusual.charts import odd_charts
from metricviz.unusual.disputes import disputes
from metricviz.unusual.downloads import disputes_csv, odd_rows_csv
from metricviz.unusual.map import odd_map
from metricviz.unusual.oddness import own_oddness
from metricviz.wording import joined

PANELS = {
    "ranking": "Rows that stand apart",
    "labels": "Doubtful labels",
    "batch": "A second batch",
}
MAX_PICTURES = 12
MAX_NAMED = 5


def pick(row: int) -> None:
    state.change(row=row + 1)


def pick_point(key: str) -> None:
    for point in st.session_state[key].selection.points[:1]:
        pick(int(point["customdata"]))


def standing_apart() -> None:
    study, view = state.study(), state.view()
    source, names = study.dataset.source, own_names(study)
    with st.spinner("Scoring every row…"):
        oddness = own_oddness(study, view.penalty)
    row = view.row - 1 if view.row and view.row <= len(names) else int(oddness.ranking[0])
    st.subheader(markdown_text(oddness.headline(view.rate)), anchor=False)
    if n_odd := int(oddness.flagged(view.rate).sum()):
        oddest = joined(names.take(oddness.ranking[: min(n_odd, MAX_NAMED)]))
        st.markdown(markdown_text(f"{'The oddest: ' * (n_odd > MAX_NAMED)}{oddest}."))
    penalty_notice()
    drawn = odd_map(oddness, row)
    *places, look = st.columns([4, 3, 4], gap="medium")
    charts = odd_charts(oddness, drawn, names.take(drawn.rows), view.rate, row)
    for place, chart in zip(places, charts, strict=True):
        with place:
            key = f"{chart.title} {view.data} {row}"
            display.show(
                chart, key=key, on_select=partial(pick_point, key), selection_mode="points"
            )
    with look:
        look_at(source, names, oddness, row, pick)
    st.caption(
        "The score says how far a row lies from the table's ordinary core, and is mostly under "
        f"2. The line allows for the number of rows: about {100 * view.rate:g}% of clean, "
        "bell-shaped tables have any row above it. An odd row need not be wrong. A second "
        f"population is a kind of row of its own, and not a run of errors.{oddness.sample_note}"
    )
    with st.expander("List the rows, or move the line"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            rate_control()
            download(
                "Odd rows (CSV)", source, "odd", lambda: odd_rows_csv(study, oddness, view.rate)
            )
        odd_table("odd rows", names, oddness, oddness.flagged(view.rate), row, pick)


def doubtful_labels() -> None:
    if display.needs_target("Checking labels"):
        return
    study, result = state.study(), state.diagnosis()
    with display.progress_bar("Choosing a distance…") as progress:
        result.comparison(lambda stage: progress(stage.share, f"{stage}…"))
    with st.spinner("Asking every row's neighbours…"):
        found, names = disputes(study, result.recipe()), own_names(study)
    st.markdown(f"{found.summary} The distance is {result.distance.label}.")
    if not len(found.rows):
        return
    source, classes = study.dataset.source, isinstance(study.dataset.target, ClassTarget)
    rows, chosen = found.rows[:MAX_RANKED], state.view().row
    row = chosen - 1 if chosen and chosen - 1 in rows else int(rows[0])
    columns = {
        "Row": names.take(rows),
        "Its label" if classes else "Its value": found.labels[:MAX_RANKED],
        "Neighbours say": found.neighbours_say[:MAX_RANKED],
        "Votes against" if classes else "Miss, in typical errors": [
            f"{firmness * found.k:.0f} of {found.k}" if classes else f"{firmness:.1f}"
            for firmness in found.firmness[:MAX_RANKED]
        ],
    }
    pictured = rows[:MAX_PICTURES]
    said = zip(found.labels, found.neighbours_say[: len(pictured)], strict=False)
    row_pictures(source.frame.iloc[pictured], [f"{label} or {other}?" for label, other in said])
    ranked_table("disputes", rows, columns, row, pick)
    with st.container(horizontal=True):
        if st.button(f"See the neighbours of {markdown_text(names[row])}"):
            state.go("neighbours", row=row + 1, right=result.distance.name, panel="inspector")
        download("Doubtful labels (CSV)", source, "labels", lambda: disputes_csv(study, found))
    cut = f" The firmest {len(rows):,} are listed." * (len(rows) < len(found.rows))
    st.caption(f"A listed row is worth a second look: it may be wrong, or only hard.{cut}")


def page() -> None:
    display.heading("Which rows are odd?")
    panel, container = controls.panels(PANELS)
    draw = {"labels": doubtful_labels, "batch": second_batch}
    with container:
        draw.get(panel, standing_apart)()


page()
