"""A link that asks for minutes of work waits for a click, so that it cannot tie up a server."""

from dataclasses import replace

import streamlit as st

from metricviz.analysis.built_in import built_in_study
from metricviz.analysis.view import UPLOAD, View
from metricviz.errors import InputError
from metricviz.evaluation.distances import NCA_MAX_FEATURES, NCA_MAX_ROWS
from metricviz.tables.examples import SYNTHETIC
from metricviz.ui import state
from metricviz.ui.links import from_query, to_query

MAX_SECONDS = 25  # of one processor; the examples as they come need a third of it at most


def forecast_seconds(view: View, n_rows: int, n_features: int, n_responses: int) -> float:
    """Processor time to visit every page, fitted to timings and good to a factor of three."""
    scored, rank = min(n_rows, view.sample), min(n_rows, n_features)
    pairs = min(view.pairs or 0, n_rows * (n_rows - 1) // 2)

    def fits(rows: int) -> float:
        tuning = 6e-6 * rows * (rank + n_responses + 20)
        return tuning + 2e-9 * rows * n_features * rank + 1e-6 * pairs * rank

    searches = 5e-10 * scored**2 * (rank + n_responses + 100)
    nca = view.rivals and scored <= NCA_MAX_ROWS and n_features <= NCA_MAX_FEATURES
    return view.folds * (fits(scored) + nca * 1e-6 * scored**2) + fits(n_rows) + searches


def link_seconds(view: View) -> float:
    if view.data == SYNTHETIC:  # judged before the table is even made
        seconds = forecast_seconds(view, view.rows, view.features, view.responses)
        if seconds > MAX_SECONDS:
            return seconds
    try:
        dataset = built_in_study(view).dataset
    except InputError:  # the link will open without its roles
        return link_seconds(replace(view, roles=(), task="auto"))
    return forecast_seconds(view, len(dataset), dataset.n_features, len(dataset.target.names))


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
    span = "a minute" if seconds < 90 else f"{seconds / 60:.0f} minutes"
    st.title("This link asks for a lot of work", anchor=False)
    st.warning(
        "Its rows, features, responses, pairs, sample, folds and rivals together may take about "
        f"{span}, and would slow this server for everyone else. Nothing has been started.",
        icon=":material/hourglass_top:",
    )
    with st.container(horizontal=True):
        st.button(
            "Open it with the usual settings",
            type="primary",
            on_click=lambda: st.query_params.from_dict(to_query(View(view.data))),
        )
        st.button("Go on anyway", on_click=lambda: st.session_state.update({"go on": True}))
