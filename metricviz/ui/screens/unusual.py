"""Which rows are odd, whose labels are in doubt, and does a second batch belong?"""

import streamlit as st

from metricviz.analysis.rows.naming import own_names
from metricviz.analysis.rows.unusual import disputes, oddness_path, own_oddness
from metricviz.export.spreadsheets import disputes_csv, odd_rows_csv
from metricviz.tables.target import ClassTarget
from metricviz.ui.pages import script_of
from metricviz.ui.screens.unusual_batch import second_batch
from metricviz.ui.screens.unusual_list import (
    MAX_RANKED,
    download,
    look_at,
    odd_table,
    ranked_table,
    toolbar,
)
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.row_views import row_pictures
from metricviz.ui.widgets.stage import oddest_rows_dial
from metricviz.ui.widgets.text import markdown_text

PANELS = {
    "ranking": "Oddest rows",
    "direction": "Odd in which direction?",
    "labels": "Doubtful labels",
    "batch": "A second batch",
}
MAX_PICTURES = 12


def pick(row: int) -> None:
    state.change(row=row + 1)


def ranking() -> None:
    study, view, bar = state.study(), state.view(), toolbar()
    source, names = study.dataset.source, own_names(study)
    with st.spinner("Scoring every row…"):
        oddness = own_oddness(study, view.penalty)
    with bar:
        download("Odd rows (CSV)", source, "odd", lambda: odd_rows_csv(study, oddness, view.rate))
    st.markdown(markdown_text(oddness.summary(view.rate)))
    table, look = st.columns(2, gap="medium")
    with table:
        odd_table("odd rows", names, oddness, pick)
    with look:
        row = view.row - 1 if view.row and view.row <= len(names) else int(oddness.ranking[0])
        look_at(source, names, oddness, row, pick)


def direction() -> None:
    study, view = state.study(), state.view()
    with st.spinner("Scoring every λ…"):
        path, blend = oddness_path(study), own_oddness(study, None)
    names = own_names(study)
    oddest_rows_dial(
        names.take(path.rows), path.penalties, path.scores, blend.scores[path.rows], view.penalty
    )
    among = f" This ranks the {len(path.rows):,} scored rows of the {len(names):,}."
    st.caption(
        "A large λ finds rows that are far out where the table varies most. A small λ finds rows "
        "that break a relation between columns, however usual each value is. The λ that you leave "
        "here is that of every page. On this page the columns are always standardised."
        + among
        * (len(path.rows) < len(names))
    )


def doubtful_labels() -> None:
    if display.needs_target("Checking labels"):
        return
    study, result = state.study(), state.diagnosis()
    with display.progress_bar("Choosing a distance…") as progress:
        result.comparison(lambda stage: progress(stage.share, f"{stage}…"))
    found, names = disputes(study, result.recipe()), own_names(study)
    classes = isinstance(study.dataset.target, ClassTarget)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{found.summary} The distance is {result.distance.label}.", width="stretch")
        if not len(found.rows):
            return
        source = study.dataset.source
        download("Doubtful labels (CSV)", source, "labels", lambda: disputes_csv(study, found))
    rows, heading = (
        found.rows[:MAX_RANKED],
        "Votes against" if classes else "Miss, in typical errors",
    )
    columns = {
        "Row": names.take(rows),
        "Its label" if classes else "Its value": found.labels[:MAX_RANKED],
        "Neighbours say": found.neighbours_say[:MAX_RANKED],
        heading: [
            f"{firmness * found.k:.0f} of {found.k}" if classes else f"{firmness:.1f}"
            for firmness in found.firmness[:MAX_RANKED]
        ],
    }
    pictured = rows[:MAX_PICTURES]
    said = zip(found.labels, found.neighbours_say[: len(pictured)], strict=False)
    row_pictures(source.frame.iloc[pictured], [f"{label} or {other}?" for label, other in said])
    ranked_table("disputes", rows, columns, pick)
    chosen = state.view().row
    row = chosen - 1 if chosen and chosen - 1 in rows else int(rows[0])
    if st.button(f"See the neighbours of {markdown_text(names[row])}"):
        state.change(row=row + 1, right=result.distance.name, panel=None)
        st.switch_page(script_of("neighbours"))
    cut = f" The firmest {len(rows):,} are listed." * (len(rows) < len(found.rows))
    st.caption(f"A listed row is worth a second look: it may be wrong, or only hard.{cut}")


def page() -> None:
    display.heading("Which rows are odd?")
    panel, container = controls.panels(PANELS)
    draw = {"direction": direction, "labels": doubtful_labels, "batch": second_batch}
    with container:
        draw.get(panel, ranking)()


page()
