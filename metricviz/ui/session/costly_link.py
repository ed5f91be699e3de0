"""A link to unusually large sizes waits for a click, so that it cannot tie up a shared server."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from metricviz.errors import InputError
from metricviz.ui.session import state
from metricviz.ui.session.choice import PROPOSED_ROLES
from metricviz.ui.session.links import from_query, to_query
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View
from metricviz.wording import listed

LARGEST = {"rows": 2_000, "features": 50, "responses": 20, "pairs": 25_000}
MANY_ROWS = 1_000
LARGEST_ON_MANY_ROWS = {"folds": 10, "rivals": False}
MOST_FEATURES_FROM_ROLES = 200  # a column of numbers that is made a category gives many


def _past(bounds: dict[str, int], view: View) -> list[str]:
    return [name for name, most in bounds.items() if (getattr(view, name) or 0) > most]


def oversized(view: View) -> list[str]:
    """The settings that are past their bounds. No table is made until its sizes have passed."""
    found = _past(LARGEST, view)
    if found or view.is_upload:
        return found
    plain = built_in_study(replace(view, **PROPOSED_ROLES)).dataset
    if min(len(plain), view.sample) > MANY_ROWS:
        found = _past(LARGEST_ON_MANY_ROWS, view)
    with suppress(InputError):  # the link will open without its roles
        if built_in_study(view).dataset.n_features > plain.n_features + MOST_FEATURES_FROM_ROLES:
            found.append("roles")
    return found


def holds_back() -> bool:
    """Whether the address is a costly link that began this session. It gets a notice, no page."""
    slot = st.empty()  # on every run, so that the notice goes as soon as the work begins
    query = st.query_params.to_dict()
    began = state.session().study is not None
    if st.session_state.get("go on") or (began and query != st.session_state.get("held link")):
        return False
    view = from_query(query).view
    if not (names := oversized(view)):
        return False
    st.session_state["held link"] = query
    slot = slot.container()
    slot.title("This link asks for a lot of work", anchor=False)
    slot.warning(
        f"With its {listed(names)}, it may take minutes and slow this server for everyone. "
        "Nothing has been started.",
        icon=":material/hourglass_top:",
    )
    with slot.container(horizontal=True):
        st.button(
            "Open it with the usual settings",
            type="primary",
            on_click=lambda: st.query_params.from_dict(to_query(View(view.data))),
        )
        st.button("Go on anyway", on_click=lambda: st.session_state.update({"go on": True}))
    return True
