"""One row's neighbours under two distances, and why two rows are near or far."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from metricviz.analysis.metrics.geometry import flat_points, flat_view
from metricviz.analysis.rows.appearance import curve_of, curves, feature_values, undrawn_columns
from metricviz.analysis.rows.inspection import Neighbourhood, Pair, neighbourhood, pair, rows_won
from metricviz.analysis.rows.naming import own_names
from metricviz.core.arrays import Indexes
from metricviz.evaluation.distances import Distance, Recipe
from metricviz.figures.geometry import neighbour_chart
from metricviz.figures.rows import curves_chart, shares_chart
from metricviz.tables.target import ClassTarget
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.row_views import row_picker, row_pictures, row_table
from metricviz.ui.widgets.text import markdown_text
from metricviz.wording import counted, rounded

MAX_OFFERED = 200


@dataclass(frozen=True, eq=False)
class Side:
    """One of the distances on show."""

    place: int
    distance: Distance
    recipe: Recipe | None
    won: Indexes  # the rows on which it beats the other


def inspector(distances: list[Distance], k: int) -> None:
    study, sides = state.study(), _sides(distances, k)
    picker, *offers = st.columns(3)
    with picker:
        row = _chosen_row(sides)
    if study.dataset.has_target and len(sides) > 1:
        for side, column in zip(sides, offers, strict=True):
            with column:
                _offer(side, row)
    found = [neighbourhood(study, side.recipe, row, k) for side in sides]
    columns = st.columns(len(sides))
    for side, column, own, other in zip(sides, columns, found, found[::-1], strict=True):
        with column:
            changed = ~np.isin(own.neighbours, other.neighbours)
            st.markdown(f"**{side.distance.label}** {_outcome(own, changed)}")
            rows = np.append(row, own.neighbours)
            _drawings(side, rows, "its neighbours")
            _list(own, changed)
            _map(side, rows, changed)
    st.caption(_method(found[0]))


def why(distances: list[Distance], k: int) -> None:
    study, sides = state.study(), _sides(distances, k)
    names, (first, second, _) = own_names(study), st.columns(3)
    with first:
        row = _chosen_row(sides)
    found = [neighbourhood(study, side.recipe, row, k) for side in sides[::-1]]
    near = [other for each in found for other in each.neighbours.tolist()]
    chosen_for, other = state.shelf().get("pair", (None, None))
    if chosen_for != row or other >= len(names):
        other = near[0]
    with second:
        row_picker(
            "Compared with", names, other, lambda new: state.shelf().update(pair=(row, new)), near
        )
    rows = np.array([row, other])
    for side, column in zip(sides, st.columns(len(sides)), strict=True):
        with column:
            measured = pair(study, side.recipe, row, other)
            st.markdown(f"**{side.distance.label}** {_nearness(measured)}")
            if measured.distance:
                drawn = shares_chart(measured.shares, side.distance, curve_of(study))
                display.show(drawn, titled=False, key=f"shares {side.place}")
    _drawings(sides[-1], rows, names[other])
    values = feature_values(study, study.dataset.source.frame.iloc[rows])
    if shown := undrawn_columns(study):
        row_table({"Row": names.take(rows)}, values[shown])
    st.caption(_method(found[0]))


def _sides(distances: list[Distance], k: int) -> list[Side]:
    study = state.study()
    recipes = [distance.recipe(state.view().metric_settings) for distance in distances]
    won = [
        rows_won(study, recipe, other, k) if study.dataset.has_target else np.arange(0)
        for recipe, other in zip(recipes, recipes[::-1], strict=True)
    ]
    return list(map(Side, range(len(won)), distances, recipes, won))


def _chosen_row(sides: list[Side]) -> int:
    """The view's row. Without one, a row on which the distances disagree."""
    study, wanted = state.study(), state.view().row
    names = own_names(study)
    row = next((int(side.won[0]) for side in sides[::-1] if len(side.won)), 0)
    if wanted:
        row = min(wanted, len(names)) - 1
    row_picker("Row", names, row, lambda new: state.change(row=new + 1))
    if wanted and wanted > len(names):
        st.caption(f"There is no row {wanted:,}. This is the last one.")
    return row


def _offer(side: Side, current: int) -> None:
    study = state.study()
    if isinstance(study.dataset.target, ClassTarget):
        label = f"Only {side.distance.label} is right ({len(side.won):,})"
    else:
        label = f"{side.distance.label} gains the most"
    offered = side.won[:MAX_OFFERED].tolist()
    controls.mirrored(
        st.selectbox,
        f"offer {side.place}",
        current if current in offered else None,
        lambda row: state.change(row=None if row is None else row + 1),
        label=label,
        options=offered,
        format_func=own_names(study).__getitem__,
        placeholder="Choose a row" if offered else "No such row",
        disabled=not offered,
    )


def _outcome(found: Neighbourhood, changed: np.ndarray) -> str:
    vote, k = found.vote, len(found.neighbours)
    if vote is None:
        return f"shares {k - changed.sum()} of {counted(k, 'neighbour')} with the other distance."
    prediction, truth = markdown_text(vote.prediction), markdown_text(vote.truth or "")
    says = f"votes {prediction} ({vote.n_agreeing} of {k})"
    if vote.n_agreeing is None:
        says = f"predicts {prediction}"
    if vote.truth is None:
        return f"{says}. This row has no target."
    if vote.n_agreeing is None:
        return f"{says}; the truth is {truth}."
    if vote.prediction == vote.truth:
        return f"{says} :green-badge[✓ right]"
    return f"{says} :red-badge[✗ wrong] It is {truth}."


def _nearness(found: Pair) -> str:
    if not found.distance:
        return "finds no difference between these rows."
    nearer = f"{found.n_nearer:,} of {counted(found.n_candidates, 'row')}"
    return (
        f"puts them {rounded(found.distance)} apart; "
        f"{nearer if found.n_nearer else 'no row'} {'are' if found.n_nearer > 1 else 'is'} nearer."
    )


def _method(found: Neighbourhood) -> str:
    rows = f"{found.n_candidates:,}"
    if found.vote is None:
        how = f"Neighbours are sought among all {rows} other rows."
    else:
        how = (
            f"Neighbours, distances and shares come from the fit that left this row out, and are "
            f"among its {rows} training rows."
        )
        how += "" if found.scored else " This row is not one of those that are scored."
    return f"{how} Each distance has a scale of its own, so compare figures only within one."


def _drawings(side: Side, rows: Indexes, others: str) -> None:
    study = state.study()
    table, names = study.dataset.source.frame.iloc[rows], own_names(study).take(rows)
    row_pictures(table, ["This row", *names[1:]])
    if curve := curve_of(study):
        drawn = curves_chart(curve, curves(study, curve, table), names, side.distance, others)
        display.show(drawn, titled=False, key=f"curves {side.place}")


def _list(found: Neighbourhood, changed: np.ndarray) -> None:
    study, rows = state.study(), np.append(found.row, found.neighbours)
    marks = ["★", *np.where(changed, "□", "○")]
    leading = {
        "Row": [f"{m} {name}" for m, name in zip(marks, own_names(study).take(rows), strict=True)],
        "Distance": [None, *(float(f"{distance:.3g}") for distance in found.distances)],
    }
    if found.vote:
        leading["Target"] = [found.vote.truth, *found.vote.labels]
    values = feature_values(study, study.dataset.source.frame.iloc[rows])
    plain = {"Distance": st.column_config.NumberColumn(format="%.3g")}
    row_table(leading, values[undrawn_columns(study)], column_config=plain)
    st.caption("★ this row · ○ a neighbour under both distances · □ only here")


def _map(side: Side, rows: Indexes, changed: np.ndarray) -> None:
    study, key = state.study(), f"map {side.place}"

    def pick() -> None:
        for point in st.session_state[key].selection.points:
            if "customdata" in point:
                state.change(row=int(point["customdata"]))

    with st.spinner("Fitting on all rows…"):
        view, points = flat_view(study, side.recipe), flat_points(study, side.recipe, rows)
    drawn = neighbour_chart(view, rows, points, changed, side.distance)
    display.show(drawn, titled=False, key=key, on_select=pick, selection_mode="points")
