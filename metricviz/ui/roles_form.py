"""Choosing the target, the features and each column's role."""

import weakref
from collections.abc import Callable

import pandas as pd
import streamlit as st

from metricviz.tables.roles import (
    FEATURE_ROLES,
    Role,
    assign_roles,
    changes_for,
    feature_role,
)
from metricviz.tables.source import Source
from metricviz.tables.target import proposed_task
from metricviz.ui import controls, state

MAX_CHIPS = 70
ROLE_LABELS = {role: "set aside" if role == Role.ASIDE else str(role) for role in Role}
TASK_LABELS = {"classes": "Classes", "numeric": "Numbers"}
_REMARKS = {
    None: "",
    "constant": "one value only",
    "date": "dates",
    "identifier": "looks like an ID",
    "repeated_identifier": "looks like a repeated ID",
    "many_categories": "very many labels",
}


def _while_open(source: Source, apply: Callable[..., None]) -> Callable[..., None]:
    """Streamlit keeps every callback until the session ends, so none may hold on to a table."""
    reference = weakref.ref(source)

    def callback(*args: object) -> None:
        if (still_open := reference()) is not None:
            apply(still_open, *args)

    return callback


def _roles(source: Source) -> dict[str, Role]:
    return dict(zip(source.frame.columns, assign_roles(source, state.view().roles), strict=True))


def _reassign(source: Source, roles: dict[str, Role]) -> None:
    before = _roles(source)
    same_targets = all(
        (before[name] == Role.TARGET) == (roles[name] == Role.TARGET) for name in roles
    )
    state.change(
        roles=changes_for(source, roles, earlier=state.view().roles),
        task=state.view().task if same_targets else "auto",
    )


def _members(source: Source, label: str, held: tuple[Role, ...], placeholder: str) -> None:
    """A list of the columns that hold one of these roles."""
    roles = _roles(source)
    members = [name for name, role in roles.items() if role in held]
    offered = [name for name, role in roles.items() if Role.TARGET in held or role != Role.TARGET]

    def apply(source: Source, chosen: list[str]) -> None:
        added = [p for p in source.profiles if p.name in chosen and p.name not in members]
        kept = [p for p in source.profiles if p.name in chosen]
        if Role.TARGET in held and added and proposed_task(kept) == "classes":
            chosen = [profile.name for profile in added]  # classes take one column only
        natural = {profile.name: feature_role(profile) for profile in source.profiles}
        unused = dict(zip(natural, assign_roles(source, propose_target=False), strict=True))
        fallback = {Role.TARGET: unused, Role.ASIDE: natural}.get(held[0], {})
        left = {name: fallback.get(name, Role.ASIDE) for name in members if name not in chosen}
        joined = {
            name: natural[name] if held == FEATURE_ROLES else held[0]
            for name in chosen
            if name not in members
        }
        _reassign(source, left | joined)

    controls.mirrored(
        st.multiselect,
        label,
        members,
        _while_open(source, apply),
        label=label,
        options=offered,
        placeholder=placeholder,
    )


def target_choice(source: Source) -> None:
    _members(source, "Target", (Role.TARGET,), "None. Choose a column to predict")


def target_form(source: Source) -> None:
    target, task, scaling = st.columns([3, 2, 2], vertical_alignment="bottom")
    with target:
        target_choice(source)
    with task:
        roles, chosen = _roles(source), state.view().task
        proposed = proposed_task([p for p in source.profiles if roles[p.name] == Role.TARGET])
        controls.choice(
            "The target holds", "task", TASK_LABELS, value=proposed if chosen == "auto" else chosen
        )
    with scaling:
        controls.setting(
            st.toggle,
            "Standardise",
            "standardise",
            help="Give every numeric feature a mean of 0 and a standard deviation of 1.",
        )


def feature_form(source: Source) -> None:
    if len(source.profiles) <= MAX_CHIPS:
        _members(source, "Features", FEATURE_ROLES, "Choose at least one")
    else:
        _members(source, "Columns to set aside", (Role.ASIDE,), "None: all are features")
    roles = _roles(source)
    frame = pd.DataFrame(
        {
            "Column": list(roles),
            "Role": [ROLE_LABELS[role] for role in roles.values()],
            "Holds": [profile.kind for profile in source.profiles],
            "Distinct": [profile.n_distinct for profile in source.profiles],
            "Missing": [profile.n_missing for profile in source.profiles],
            "Remark": [_REMARKS[profile.obstacle] for profile in source.profiles],
        }
    )
    # The editor keeps its edits, so it gets a new key whenever they have become the roles.
    key = f"roles {hash(tuple(roles.items()))}"

    def apply(source: Source) -> None:
        by_label = {label: role for role, label in ROLE_LABELS.items()}
        edits = st.session_state[key]["edited_rows"].items()
        _reassign(
            source, {frame["Column"][int(row)]: by_label[cells["Role"]] for row, cells in edits}
        )

    st.data_editor(
        frame,
        key=key,
        on_change=_while_open(source, apply),
        hide_index=True,
        disabled=[name for name in frame.columns if name != "Role"],
        column_config={
            "Role": st.column_config.SelectboxColumn(
                options=list(ROLE_LABELS.values()), required=True
            )
        },
    )
    st.caption("Double-click a role to change it. The rows of one group stay in one fold.")
