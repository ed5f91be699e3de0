"""One row's neighbours under two distances, their vote, and why two rows are near or far."""

from dataclasses import dataclass
from functools import partial
from pathlib import PurePath

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metricviz.charts.appearance import curve_of, curves, listed_cells
from metricviz.charts.plane import flat_points, flat_view
from metricviz.core.arrays import Indexes
from metricviz.neighbours import inspection
from metricviz.neighbours.charts import curves_chart, neighbour_chart, shares_chart
from metricviz.neighbours.inspection import (
    Neighbourhood,
    Pair,
    neighbourhood,
    neighbours_csv,
    rows_won,
)
from metricviz.neighbours.restriction import Restriction, orderable_columns
from metricviz.study.distances import Distance, Recipe
from metricviz.study.naming import own_names
from metricviz.table.target import ClassTarget
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.row_views import row_picker, row_pictures, row_table
from metricviz.ui.widgets.text import markdown_text
from metricviz.wording import counted, rounded

MAX_OFFERED = 200
MAX_TRIED = 10
SCALES = "Each distance has a scale of its own, so compare figures only within one."
MAPS = "A map is a flat close-up, so neighbours need not look nearest. Click a point to open it."


@dataclass(frozen=True, eq=False)
class Side:
    """One of the distances on show."""

    name: str  # the field of the view that holds it
    distance: Distance
    recipe: Recipe | None
    heading: DeltaGenerator
    area: DeltaGenerator


def nearest(sides: list[Side], k: int, bar: DeltaGenerator) -> None:
    study = state.study()
    picker, limits, answer = bar.columns([5, 1.7, 6], vertical_alignment="bottom")
    with picker:
        row = _chosen_row(sides, k)
    with limits.popover("Restrict", icon=":material/filter_alt:", width="stretch"):
        restriction = _restriction()
    if row is None:
        return
    found = [neighbourhood(study, side.recipe, row, k, restriction) for side in sides]
    answer.markdown(markdown_text(_answer(sides[-1], found[-1], found[0], k, restriction)))
    stem = PurePath(study.dataset.source.file_name).stem
    for side, own, other in zip(sides, found, found[::-1], strict=True):
        with side.area:
            _show(side, own, other, sides[-1], restriction.columns)
        side.heading.download_button(
            "Download",
            partial(neighbours_csv, study, own),
            f"{stem}-like-row-{row + 1}-{side.distance.name}.csv",
            key=f"list {side.name}",
            on_click="ignore",
            icon=":material/download:",
        )
    among = "that has a target " * (len(study.dataset) < len(own_names(study)))
    among += markdown_text(f"with {restriction}") + " " if restriction else ""
    st.caption(f"Any row {among}is a candidate, and the fit is on the whole table. {SCALES} {MAPS}")


def votes(sides: list[Side], k: int, bar: DeltaGenerator) -> None:
    study = state.study()
    picker, *offers = bar.columns([5, 3.85, 3.85])
    with picker:
        row = _chosen_row(sides, k)
    for side, rival, column in zip(sides, sides[::-1], offers[: len(sides)], strict=True):
        with column:
            _offer(side, rival, row, k)
    if row is None:
        return
    if row in inspection.scored_rows(study):
        found = [inspection.hidden_neighbourhood(study, side.recipe, row, k) for side in sides]
        how = (
            "As in the scores, this row is hidden with a share of the others. The distance is "
            "learned from the rest, and only those may vote."
        )
    else:
        found = [neighbourhood(study, side.recipe, row, k) for side in sides]
        how = "This row is not scored, so the distance is learned from the whole table."
    for side, own, other in zip(sides, found, found[::-1], strict=True):
        with side.area:
            st.markdown(f"**{side.distance.label}** {_outcome(own)}")
            _show(side, own, other, sides[-1], [])
    st.caption(f"{how} {SCALES} {MAPS}")


def why(sides: list[Side], k: int, bar: DeltaGenerator) -> None:
    study, view = state.study(), state.view()
    names, (first, second) = own_names(study), bar.columns(2)
    with first:
        if (row := _chosen_row(sides, k)) is None:
            return
    found = [neighbourhood(study, side.recipe, row, k) for side in sides[::-1]]
    near = [other for each in found for other in each.neighbours.tolist()]
    other = min(view.other, len(names)) - 1 if view.other else near[0]
    with second:
        if not row_picker("Compared with", names, other, lambda n: state.change(other=n + 1), near):
            return
    for side in sides:
        with side.area:
            measured = inspection.pair(study, side.recipe, row, other)
            st.markdown(f"**{side.distance.label}** {_nearness(measured)}")
            if measured.distance:
                drawn = shares_chart(measured.shares, side.distance, curve_of(study))
                display.show(drawn, titled=False, key=f"shares {side.name}")
    rows = np.array([row, other])
    row_pictures(study.dataset.source.frame.iloc[rows], names.take(rows))
    _curves(sides[-1], rows, names[other])
    leading = inspection.leading_columns(study, sides[-1].recipe)
    row_table({"Row": names.take(rows)}, listed_cells(study, rows, leading))
    st.caption(SCALES)


def _chosen_row(sides: list[Side], k: int) -> int | None:
    """The view's row, or else one on which the second distance wins. None after a vain search."""
    study, wanted = state.study(), state.view().row
    names, row = own_names(study), 0
    if wanted:
        row = min(wanted, len(names)) - 1
    elif study.dataset.has_target:
        won = rows_won(study, sides[-1].recipe, sides[0].recipe, k)[-MAX_TRIED:].tolist()
        # The very largest gains are freaks, and a row with an exact copy would teach nothing.
        row = next((row for row in won if neighbourhood(study, None, row, 1).distances[1]), 0)
    found = row_picker("Row", names, row, _pick)
    if wanted and wanted > len(names):
        st.caption(f"There is no row {wanted:,}. This is the last one.")
    return row if found else None


def _pick(row: int | None) -> None:
    state.change(row=None if row is None else row + 1, other=None)


def _restriction() -> Restriction:
    source, view = state.study().dataset.source, state.view()
    matchable = [profile.name for profile in source.profiles if profile.kind != "vector"]
    same, orderable = [name for name in view.same if name in matchable], orderable_columns(source)
    before = view.before if view.before in orderable else None
    controls.mirrored(
        st.multiselect,
        "same",
        same,
        lambda names: state.change(same=tuple(names)),
        label="Only rows with the same",
        options=matchable,
        placeholder="Any row",
        select_all=False,
    )
    controls.setting(
        st.selectbox,
        "Only rows with an earlier",
        "before",
        before,
        options=[None, *orderable],
        format_func=lambda name: "Any time" if name is None else name,
    )
    return Restriction(tuple(same), before)


def _offer(side: Side, other: Side, current: int | None, k: int) -> None:
    study = state.study()
    won, label = rows_won(study, side.recipe, other.recipe, k), side.distance.label
    counts = isinstance(study.dataset.target, ClassTarget)
    offered = won[:MAX_OFFERED].tolist()
    controls.mirrored(
        st.selectbox,
        f"offer {side.name}",
        current if current in offered else None,
        _pick,
        label=f"Only {label} is right ({len(won):,})" if counts else f"{label} gains the most",
        options=offered,
        format_func=own_names(study).__getitem__,
        placeholder="Choose a row" if offered else "No such row",
        disabled=not offered,
    )


def _answer(
    side: Side, found: Neighbourhood, other: Neighbourhood, k: int, restriction: Restriction
) -> str:
    if not (n_found := len(found.neighbours)):
        return f"No other row has {restriction}."
    among = f"Of the rows with {restriction}, " * bool(restriction)
    if restriction and n_found < k:
        among = f"Only {counted(n_found, 'row has', 'rows have')} {restriction}. "
    first = own_names(state.study())[found.rows[1]]
    n_shared = np.isin(found.neighbours, other.neighbours).sum()
    shared = f" Both distances agree on {n_shared} of {n_found}." * (found is not other)
    return f"{among}{side.distance.label} finds {first} nearest.{shared}"


def _outcome(found: Neighbourhood) -> str:
    vote = inspection.vote(state.study(), found)
    prediction, truth = markdown_text(vote.prediction), markdown_text(vote.truth or "")
    says = f"votes {prediction} ({vote.n_agreeing} of {len(found.neighbours)})"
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


def _show(
    side: Side, found: Neighbourhood, other: Neighbourhood, ordering: Side, first: list[str]
) -> None:
    """The map and the list. Both lists take their order of columns from one distance."""
    study, changed = state.study(), ~np.isin(found.neighbours, other.neighbours)
    _map(side, found.rows, changed)
    marks, names = ["★", *np.where(changed, "□", "○")], own_names(study).take(found.rows)
    row_pictures(study.dataset.source.frame.iloc[found.rows], ["This row", *names[1:]])
    leading = {
        "Row": [f"{mark} {name}" for mark, name in zip(marks, names, strict=True)],
        "Distance": np.r_[np.nan, found.distances[1:]],
    }
    order = [*first, *inspection.leading_columns(study, ordering.recipe)]
    plain = {"Distance": st.column_config.NumberColumn(format="%.3g")}
    row_table(leading, listed_cells(study, found.rows, order), column_config=plain)
    _curves(side, found.rows, "its neighbours")


def _curves(side: Side, rows: Indexes, others: str) -> None:
    study = state.study()
    table, names = study.dataset.source.frame.iloc[rows], own_names(study).take(rows)
    if curve := curve_of(study):
        drawn = curves_chart(curve, curves(study, curve, table), names, side.distance, others)
        display.show(drawn, titled=False, key=f"curves {side.name}")


def _map(side: Side, rows: Indexes, changed: np.ndarray) -> None:
    study, key = state.study(), f"map {side.name} {state.view().data} {rows[0]}"

    def pick() -> None:
        for point in st.session_state[key].selection.points:
            if "customdata" in point:
                _pick(int(point["customdata"]) - 1)

    view, points = flat_view(study, side.recipe), flat_points(study, side.recipe, rows)
    drawn = neighbour_chart(view, rows, points, changed, side.distance)
    display.show(drawn, titled=False, key=key, on_select=pick, selection_mode="points")
