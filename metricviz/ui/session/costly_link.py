"""A link that asks for minutes of work waits for a click, so that it cannot tie up a server."""

from dataclasses import replace

import streamlit as st

from metricviz.analysis.workload import about, forecast_seconds
from metricviz.errors import InputError
from metricviz.tables.examples import SYNTHETIC
from metricviz.ui.session import state
from metricviz.ui.session.links import from_query, to_query
from metricviz.views.built_in import built_in_study
from metricviz.views.view import UPLOAD, View

MAX_SECONDS = 25  # of one processor; the examples as they come need a third of it at most


def _seconds(view: View, n_rows: int, n_features: int, n_responses: int) -> float:
    return forecast_seconds(
        view.scoring, n_rows, n_features, n_responses, view.rivals, view.pairs or 0
    )


def link_seconds(view: View) -> float:
    if view.data == SYNTHETIC:  # judged before the table is even made
        seconds = _seconds(view, view.rows, view.features, view.responses)
        if seconds > MAX_SECONDS:
            return seconds
    try:
        dataset = built_in_study(view).dataset
    except InputError:  # the link will open without its roles
        return link_seconds(replace(view, roles=(), task="auto"))
    return _seconds(view, len(dataset), dataset.n_features, len(dataset.target.names))


def holds_back() -> bool:
    """Whether this session began with a costly link, which then gets a notice and no page."""
    slot = st.empty()  # on every run, so that the notice goes as soon as the work begins
    if state.session().study is not None or st.session_state.get("go on"):
        return False
    view = from_query(st.query_params.to_dict()).view
    if view.data == UPLOAD or (seconds := link_seconds(view)) <= MAX_SECONDS:
        return False
    with slot.container():
        _notice(view, seconds)
    return True


def _notice(view: View, seconds: float) -> None:
    st.title("This link asks for a lot of work", anchor=False)
    st.warning(
        "Its rows, features, responses, pairs, sample, folds and rivals together may take "
        f"{about(seconds)}, and would slow this server for everyone. Nothing has been started.",
        icon=":material/hourglass_top:",
    )
    with st.container(horizontal=True):
        st.button(
            "Open it with the usual settings",
            type="primary",
            on_click=lambda: st.query_params.from_dict(to_query(View(view.data))),
        )
        st.button("Go on anyway", on_click=lambda: st.session_state.update({"go on": True}))
