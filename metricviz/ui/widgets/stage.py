"""Pictures that follow a control in the browser, and tell Python only when it is released."""

from typing import Any

import streamlit as st

from metricviz.charts.chart import Spec
from metricviz.charts.stage import as_json, stage_script, stage_style
from metricviz.ui.session import state
from metricviz.ui.session.links import number_parser

_HOLDER = '<div class="metricviz" style="--metricviz-top: 3.75rem"></div>'  # under the app's header


def show_stage(data: Spec, key: str, **settings: Any) -> None:
    """`settings` are the fields of the view that this stage shows, and changes on release."""
    table = state.view().data
    key = f"{key} {table}"  # so that Play, or a picked row, does not outlive its table

    def last_release() -> dict[str, Any]:
        return (st.session_state.get(key) or {}).get("release") or {}

    def apply_release() -> None:
        if state.view().data != table:
            return
        changes = last_release().get("changes", {})
        state.change(
            **{
                name: None if value is None else number_parser(name)(value)
                for name, value in changes.items()
                if name in settings
            }
        )

    mount = st.components.v2.component(
        "metricviz_stage", html=_HOLDER, css=stage_style(), js=stage_script()
    )
    mount(
        key=key,
        data={"json": as_json(data), "settings": settings, "seen": last_release().get("stamp")},
        default={"release": None},
        on_release_change=apply_release,
    )


def note_on_insisting() -> None:
    if state.view().insist:
        st.caption("These pictures and scores leave out the shares that you insist on for columns.")
