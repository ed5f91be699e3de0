"""One row's neighbours under two distances."""

import numpy as np
import streamlit as st

from metricviz.analysis.geometry import Neighbourhood, flat_view, images, neighbourhood, rows_won
from metricviz.analysis.points import point_groups
from metricviz.analysis.scores import held_out
from metricviz.core.arrays import Floats, Indexes
from metricviz.evaluation.distances import Distance
from metricviz.figures.geometry import neighbour_chart
from metricviz.tables.target import ClassTarget
from metricviz.ui import controls, display, state
from metricviz.ui.text import markdown_text

IMAGE_ZOOM = 8
MAX_OFFERED = 200


def inspector(left: Distance, right: Distance, k: int) -> None:
    study, settings = state.study(), state.view().metric_settings
    recipes = [left.recipe(settings), right.recipe(settings)]
    with display.progress_bar("Finding neighbours…") as progress:
        for recipe in recipes:
            held_out(study, recipe, progress=progress)
    table_rows = point_groups(study).table_rows
    won = [rows_won(study, recipes[side], recipes[1 - side], k) for side in (0, 1)]
    default = next((int(rows[0]) for rows in won[::-1] if len(rows)), int(table_rows.argmin()))
    wanted = state.view().row or int(table_rows[default])
    row = _scored_row(table_rows, wanted, state.session().previous_view.row or table_rows[default])

    number, *offers = st.columns(3)
    with number:
        last = len(study.dataset.source.frame)
        shown = int(table_rows[row])
        controls.ranged(
            st.number_input, "Row (or click a point)", "row", value=shown, max_value=last
        )
    for side, (column, distance) in enumerate(zip(offers, (left, right), strict=True)):
        with column:
            _offer(side, distance, table_rows[won[side]], int(table_rows[row]))
    with st.container():
        if table_rows[row] != wanted:
            st.info(
                f"Row {wanted:,} is not among the scored rows. This is row {table_rows[row]:,}."
            )
            state.change(row=shown)

    for side, (column, distance) in enumerate(zip(st.columns(2), (left, right), strict=True)):
        with column:
            found = neighbourhood(study, recipes[side], recipes[1 - side], row, k)
            st.markdown(f"**{distance.label}** {_outcome(found)}")
            _images(found, table_rows)
            _map(side, distance, found)
            _list(found, table_rows)


def _scored_row(table_rows: Indexes, wanted: int, before: int) -> int:
    """The nearest one in the direction of travel, so that + and − move through a sample."""
    ahead = (table_rows - wanted) * np.sign(wanted - before) >= 0
    return int(np.lexsort((np.abs(table_rows - wanted), ~ahead))[0])


def _offer(side: int, distance: Distance, rows: Indexes, current: int) -> None:
    if isinstance(state.study().dataset.target, ClassTarget):
        label = f"Only {distance.label} is right ({len(rows):,})"
    else:
        label = f"{distance.label} gains the most"
    offered = rows[:MAX_OFFERED].tolist()
    controls.mirrored(
        st.selectbox,
        f"offer {side}",
        current if current in offered else None,
        lambda row: state.change(row=row),
        label=label,
        options=offered,
        format_func="Row {}".format,
        placeholder="Choose a row" if offered else "No such row",
        disabled=not offered,
    )


def _outcome(found: Neighbourhood) -> str:
    prediction, truth = markdown_text(found.prediction), markdown_text(found.truth)
    if found.right is None:
        return f"predicts {prediction}; the truth is {truth}."
    votes = f"{found.voted_for_prediction.sum()} of {len(found.neighbours)}"
    if found.right:
        return f"votes {prediction} ({votes}) :green-badge[✓ right]"
    return f"votes {prediction} ({votes}) :red-badge[✗ wrong] It is {truth}."


def _map(side: int, distance: Distance, found: Neighbourhood) -> None:
    key = f"map {side}"

    def pick() -> None:
        for point in st.session_state[key].selection.points:
            if "customdata" in point:
                state.change(row=int(point["customdata"]))

    with st.spinner("Fitting on all rows…"):
        view = flat_view(state.study(), distance.recipe(state.view().metric_settings))
    drawn = neighbour_chart(view, found, distance)
    display.show(drawn, titled=False, key=key, on_select=pick, selection_mode="points")


def _images(found: Neighbourhood, table_rows: Indexes) -> None:
    pictures = images(state.study(), np.append(found.row, found.neighbours))
    if pictures is not None:
        captions = ["This row", *(f"Row {row}" for row in table_rows[found.neighbours])]
        st.image([_enlarged(picture) for picture in pictures], captions, output_format="PNG")


def _list(found: Neighbourhood, table_rows: Indexes) -> None:
    rows = []
    for rank, neighbour in enumerate(found.neighbours):
        voted = found.right is not None and found.voted_for_prediction[rank]
        rows.append(
            {
                "Rank": str(rank + 1),
                "Row": str(table_rows[neighbour]),
                "Target": found.labels[rank] + (" (wins the vote)" if voted else ""),
                "Neighbour": "□ only here" if found.changed[rank] else "○ under both",
            }
        )
    display.table(rows)


def _enlarged(picture: Floats) -> np.ndarray:
    ink = picture / (picture.max() or 1)
    return np.kron(255 * (1 - ink), np.ones((IMAGE_ZOOM, IMAGE_ZOOM))).astype(np.uint8)
