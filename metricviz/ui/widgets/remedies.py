"""One click that mends a finding, by giving its columns another role."""

from typing import Any

import streamlit as st

from metricviz.tables.finding import Finding
from metricviz.tables.roles import FEATURE_ROLES, Role
from metricviz.ui.session import state
from metricviz.ui.widgets.roles_form import give_roles
from metricviz.ui.widgets.text import markdown_text
from metricviz.wording import listed

_LABELS = {Role.ASIDE: "Set {} aside", Role.GROUP: "Group by {}", Role.TIME: "Split by time, in {}"}


def remedy_buttons(finding: Finding) -> None:
    if finding.remedy is None or state.session().problem:
        return
    dataset, role, columns = state.study().dataset, Role(finding.remedy), finding.columns

    def button(label: str, roles: dict[str, Role], kind: Any = "secondary") -> None:
        st.button(markdown_text(label), on_click=give_roles, args=(roles,), type=kind)

    with st.container(horizontal=True, gap="xsmall"):
        if set(dataset.feature_columns) <= set(columns):
            message = f"Without {listed(columns)} no feature would be left. Add other columns."
            st.caption(markdown_text(message))
        else:
            button(_LABELS[role].format(listed(columns)), dict.fromkeys(columns, role), "primary")
        held = {name: dataset.roles[name] for name in columns}
        if role == Role.GROUP and all(kept in FEATURE_ROLES for kept in held.values()):
            button(f"It is an ordinary {held[columns[0]]}", held)
