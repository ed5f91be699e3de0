"""What is this app for? The default example shows it, above its Data page."""

import streamlit as st

from metricviz.neighbours.charts import funnel
from metricviz.neighbours.inspection import neighbourhood
from metricviz.study.distances import DISTANCES, EUCLIDEAN
from metricviz.study.scores import score, usable_k
from metricviz.ui.screens.data_reading import uploader
from metricviz.ui.session import state
from metricviz.ui.session.links import script_of
from metricviz.ui.widgets import display
from metricviz.ui.widgets.stage import show_stage
from metricviz.views.view import View

PICTURE_PIXELS = 330
SIDES = {"The usual distance": EUCLIDEAN, "A learned distance": DISTANCES["local"]}
ONWARD = {
    "compare": "Why does this distance win?",
    "shrinkage": "Drag a distance into shape",
    "lessons": "Learn how it works",
}


def is_due() -> bool:
    view = state.chosen().view
    return view.data == View.data and state.study().dataset.target.names == ("fat",)


def introduce() -> None:
    """The upload is drawn before any score is asked for, so it never waits for one."""
    display.heading("Which rows of a table are alike? It depends on the distance.")
    words, pictures = st.columns([2, 5], gap="large")
    with words:
        st.markdown(
            "**metricviz tells you which distance to use on your table, and why.** It tries "
            "several, and checks each on rows that it has kept hidden."
        )
        uploader("Open your own CSV, Excel or Parquet file. Nothing is stored or sent on.")
        with st.container(gap="xxsmall"):
            for page, label in ONWARD.items():
                st.page_link(script_of(page), label=label, icon=":material/arrow_forward:")
    with pictures, st.container(gap="xsmall"):
        _before_and_after()
    st.header("What is in this table, and what is wrong with it?", anchor=False, divider="gray")


def _before_and_after() -> None:
    """Only these two distances are scored, so the first screen waits for no comparison."""
    study, view = state.study(), state.view()
    k, settings = usable_k(study, view.k), view.metric_settings
    for column, (role, distance) in zip(st.columns(2), SIDES.items(), strict=True):
        with column, st.container(gap=None), st.spinner("Scoring…"):
            mean = score(study, distance, settings, k).interval.mean
            st.metric(f"{role}: **{distance.label}**", f"R² {mean:z.2f}")
            found = neighbourhood(study, distance.recipe(settings), (view.row or 1) - 1, k)
            show_stage(funnel(found, PICTURE_PIXELS), role, row=view.row)
    st.caption(
        "Under a good distance, near rows have similar fat, so the dots form a funnel. The local "
        "metric learns which differences between spectra change the fat. R² says how well a hidden "
        f"row's {k} nearest rows predict it: 1 is perfect, and 0 is no better than the mean."
    )
