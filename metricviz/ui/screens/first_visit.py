"""What is this app for? The default example shows it, above its Data page."""

import streamlit as st

from metricviz.charts.plane import flat_view
from metricviz.charts.plane_charts import flat_chart
from metricviz.study.distances import EUCLIDEAN, Distance
from metricviz.study.scores import Score
from metricviz.ui.pages import script_of
from metricviz.ui.screens.data_reading import uploader
from metricviz.ui.session import state
from metricviz.ui.widgets import display
from metricviz.ui.widgets.text import markdown_text
from metricviz.views.view import View
from metricviz.wording import listed

PICTURE_PIXELS = 290
ONWARD = {
    "compare": "Why does this distance win?",
    "shrinkage": "Drag a distance into shape",
    "lessons": "Learn how it works",
}


def is_due() -> bool:
    return state.chosen().view.data == View.data and state.study().dataset.has_target


def introduce() -> None:
    """The upload is drawn before any score is asked for, so it never waits for one."""
    display.heading("Which rows of a table are alike? It depends on the distance.")
    words, pictures = st.columns([1, 2], gap="large")
    with words:
        st.markdown(
            "**metricviz tells you which distance to use on your table, and why.** It tries "
            "several, and checks each on rows that it has kept hidden."
        )
        uploader("Open your own table")
        with st.container(gap="xxsmall"):
            for page, label in ONWARD.items():
                st.page_link(script_of(page), label=label, icon=":material/arrow_forward:")
    with pictures, st.container(gap="xsmall"):
        _before_and_after()
    st.header("What is in this table, and what is wrong with it?", anchor=False, divider="gray")


def _before_and_after() -> None:
    result = state.diagnosis()
    with st.spinner("Trying each distance on this example…"):
        compared = result.comparison()
    scores = {score.distance: score for score in compared.ranked}
    sides = {"The usual choice": EUCLIDEAN, "Advised here": result.distance}
    for column, (role, distance) in zip(st.columns(2), sides.items(), strict=True):
        with column, st.container(gap=None):
            _picture(role, distance, scores[distance])
    target = result.study.dataset.target
    st.caption(
        markdown_text(
            f"Both pictures show the same rows, coloured by {listed(target.names)}. A good "
            "distance puts like colours together. The score says how well a hidden row's "
            f"{compared.k} nearest neighbours predict it, and 1 is perfect. The pictures are "
            "fitted on all rows, and flattened to two directions."
        )
    )


def _picture(role: str, distance: Distance, score: Score) -> None:
    study = state.study()
    measure = study.dataset.target.measure.label
    st.metric(f"{role}: **{distance.label}**", f"{measure} {score.interval.mean:z.2f}")
    drawn = flat_chart(flat_view(study, distance.recipe(state.view().metric_settings)), distance)
    hidden = {"visible": False}
    margin = {"l": 0, "r": 0, "t": 30, "b": 0}
    drawn.figure.update_layout(height=PICTURE_PIXELS, xaxis=hidden, yaxis=hidden, margin=margin)
    display.plot(drawn, key=role)
