"""Which rows are like this one, and what do they say of it?"""

from functools import partial
from pathlib import PurePath

import streamlit as st

from metricviz.charts.appearance import curve_of, undrawn_columns
from metricviz.compare.comparison import contenders
from metricviz.compare.inquiry import Inquiry
from metricviz.compare.words import insist_sentences, own_settings, why_of
from metricviz.neighbours import words
from metricviz.neighbours.charts import curves_chart, funnel
from metricviz.neighbours.inspection import Neighbourhood, neighbourhood, opening_row
from metricviz.neighbours.restriction import Restriction, orderable_columns
from metricviz.study.distances import BY_SCATTER, EUCLIDEAN, Distance
from metricviz.study.naming import own_names
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.row_views import row_picker, row_pictures
from metricviz.ui.widgets.stage import show_stage
from metricviz.ui.widgets.text import markdown_text

PICTURE_PIXELS = 400
COLUMNS = "The distance relies most on these columns, and a marked cell is close to this row's."
PREDICTION = (
    "The prediction comes from a second fit, which has not seen this row. It is by the kernel, in "
    "which every row votes with a say that fades with distance."
)
FIT = "The list comes from a fit on the whole table, and 1 is the median distance from this row."


def pick(name: str, row: int | None) -> None:
    state.change(**({"other": None} | {name: None if row is None else row + 1}))


def show_second(name: str) -> None:
    state.change(left=name, right=name)


def restriction_form() -> Restriction:
    source, view = state.study().dataset.source, state.view()
    matchable = [profile.name for profile in source.profiles if profile.kind != "vector"]
    same, orderable = [name for name in view.same if name in matchable], orderable_columns(source)
    before = view.before if view.before in orderable else None
    controls.columns_choice(
        "Only rows with the same",
        same,
        lambda names: state.change(same=tuple(names)),
        matchable,
        placeholder="Any row",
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


def second_distance(result: Inquiry) -> Distance:
    """The one that the switch offers beside the advised distance."""
    view, offered = state.view(), contenders(result.study, result.rivals)
    offered.remove(result.distance)
    by_name = {distance.name: distance for distance in offered}
    usual = BY_SCATTER["total"] if result.distance is EUCLIDEAN else EUCLIDEAN
    second = by_name.get(view.right or "") or by_name.get(view.left or "", usual)
    controls.distance_choice("The second distance", offered, second.name, show_second)
    return second


def switch(result: Inquiry, second: Distance) -> Distance:
    shown = second if state.view().right == second.name else result.distance
    advised = f"{result.distance.label} · advised" if result.is_scored else result.distance.label
    labels = {result.distance.name: advised, second.name: second.label}
    controls.mirrored(
        st.segmented_control,
        "right",
        shown.name,
        lambda name: state.change(left=second.name, right=name),
        label="Distance",
        options=list(labels),
        format_func=labels.__getitem__,
        required=True,
        label_visibility="collapsed",
    )
    return shown


def answer(result: Inquiry, distance: Distance, found: Neighbourhood, k: int) -> str:
    """Gives a note on how the answer was reached."""
    targets, told = result.study.dataset.target.names[: words.N_TARGETS], None
    if not len(found.neighbours):
        st.subheader(markdown_text(f"No other row has {found.restriction}"), anchor=False)
        return ""
    if not targets:
        nearest = own_names(result.study)[found.neighbours[0]]
        st.subheader(markdown_text(f"Most like it: {nearest}"), anchor=False)
    elif not found.restriction:  # the model has learned from rows that a restriction would bar
        with st.spinner("Predicting…", show_time=True):
            told = result.predictions(None, rows=found.rows[:1], distance=distance)
    for name in targets:
        (title, vote), sentences = words.voted(found, name), words.truth(found, name)
        if told is not None:
            title, certainty = words.predicted(found, name, told.to_dict("records")[0])
            sentences = f"{certainty} {sentences} {vote}"
        st.subheader(markdown_text(title), anchor=False)
        st.markdown(markdown_text(sentences))
    return "" if told is None else PREDICTION


def page() -> None:
    display.heading("Which rows are like this one?")
    result, view = state.diagnosis(), state.view()
    study, names = result.study, own_names(result.study)
    row = view.row - 1 if view.row else opening_row(study)
    if result.is_scored:
        with display.progress_bar("Finding the advised distance…") as progress:
            result.comparison(lambda stage: progress(stage.share))
    bar = st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall")
    with bar:
        row_picker("Row", names, row, partial(pick, "row"), label_visibility="collapsed")
        distances = st.container(width="content")
        with st.popover("Options", icon=":material/tune:").container(width=380):
            restriction, k = restriction_form(), controls.neighbours_slider()
            second, other = second_distance(result), view.other and view.other - 1
            row_picker("Also compare it with", names, other, partial(pick, "other"))
    with distances:
        distance = switch(result, second)
    with st.spinner("Fitting on all rows…", show_time=True):
        found = neighbourhood(study, distance.recipe(result.settings), row, k, restriction)
        leading = [*dict(view.insist), *why_of(result, distance).columns.index]
    listed = found if other is None else found.including(other)
    name = f"{PurePath(study.dataset.source.file_name).stem}-like-row-{row + 1}-{distance.name}.csv"
    bar.download_button(
        "Download",
        found.as_csv,
        name,
        on_click="ignore",
        icon=":material/download:",
        type="primary",
    )
    left, right = (side.container(gap="xsmall") for side in st.columns([2, 1], gap="medium"))
    with left:
        headline = st.container(gap="xxsmall")
        row_pictures(study.dataset.source.frame.iloc[listed.rows], names.take(listed.rows))
        st.html(words.neighbour_table(listed, leading))
        if curve := curve_of(study):
            display.show(curves_chart(listed, curve), titled=False)
    with right:
        title = f"Every row, by its distance: {distance.label}"
        show_stage(funnel(found, PICTURE_PIXELS, title), "neighbours", row=view.row)
    with headline:
        note = answer(result, distance, found, k)
        st.markdown(markdown_text(words.likeness(found, leading, k)))
    notes = [
        "" if listed is found else f"{names[listed.rows[-1]]} is no neighbour: you asked for it.",
        COLUMNS if undrawn_columns(study) else "",
        FIT,
        own_settings(result) if distance is BY_SCATTER[view.scatter] else "",
    ]
    left.caption(markdown_text(" ".join([*notes, insist_sentences(result), note])))


page()
