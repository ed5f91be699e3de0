"""Choosing the target, the features and each column's role."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from metricviz.table.isolated import plain_codes, with_given
from metricviz.table.roles import Role, assign_roles, changes_for, feature_role, usual_role
from metricviz.table.source import Source
from metricviz.table.target import proposed_task
from metricviz.ui.session import state
from metricviz.ui.widgets import controls

ROLE_LABELS = {role: "set aside" if role == Role.ASIDE else str(role) for role in Role}
TASK_LABELS = {"classes": "Classes", "numeric": "Numbers"}
# Options beside the columns. No column is called so: the reader trims names.
NONE, PAIRS, ROW_ORDER = " None", " Distances between pairs of rows", " The order of the rows"
WANTS_PAIRS = "wants pairs"  # on the table's shelf, from that choice until their file is given
_REMARKS = {
    None: "",
    "constant": "one value only",
    "identifier": "looks like an ID",
    "repeated_identifier": "looks like a repeated ID",
}


def _source() -> Source:
    """Callbacks ask for it anew: Streamlit keeps them, and all they hold, to the session's end."""
    source = state.chosen().source
    assert source is not None, "the forms are shown only for a table that was read"
    return source


def _roles() -> dict[str, Role]:
    """Those in force, which include a time or a group that was proposed from the data."""
    if state.session().draft is None:
        return state.study().dataset.roles
    roles = assign_roles(_source(), state.chosen().view.roles)
    return dict(zip(_source().frame.columns, roles, strict=True))


def _holding(held: Role) -> list[str]:
    return [name for name, role in _roles().items() if role == held]


def _unused(name: str) -> Role:
    """The role of a column that has no special one."""
    profile = next(profile for profile in _source().profiles if profile.name == name)
    return usual_role(_source(), profile)


def give_roles(named: Mapping[str, Role], **settings: Any) -> None:
    """Record these roles and no others, so that the rest can still be proposed from the data."""
    if Role.TIME in named.values():  # these take the place of the time so far
        named = {name: _unused(name) for name in _holding(Role.TIME)} | dict(named)
    _record(named, **settings)


def _record(named: Mapping[str, Role], **settings: Any) -> None:
    view, targets = state.chosen().view, _holding(Role.TARGET)
    if Role.TIME in named.values():
        settings["row_order"] = False
    same_targets = all((role == Role.TARGET) == (name in targets) for name, role in named.items())
    state.change(
        roles=changes_for(_source(), named, earlier=view.roles),
        task=view.task if same_targets else "auto",
        **settings,
    )


def _set_targets(picked: list[str]) -> None:
    before, chosen = _holding(Role.TARGET), [name for name in picked if name in _roles()]
    kept = [profile for profile in _source().profiles if profile.name in chosen]
    added = [name for name in chosen if name not in before]
    wants_pairs = state.chosen().shelf[WANTS_PAIRS] = PAIRS in picked and not added
    if NONE in picked or wants_pairs:
        chosen = []
    elif added and (
        proposed_task(_source(), [p.name for p in kept]) == "classes" or state.session().problem
    ):
        chosen = added  # only numbers can be targets together
    left = {name: _unused(name) for name in before if name not in chosen}
    give_roles(left | dict.fromkeys(chosen, Role.TARGET))


def _set_holders(role: Role, chosen: list[str]) -> None:
    """A column that loses the role gets its usual one or, if that is the same, the next best."""
    before, named = _holding(role), {}
    for profile in _source().profiles:
        if profile.name in chosen and profile.name not in before:
            named[profile.name] = role
        elif profile.name in before and profile.name not in chosen:
            others = (usual_role(_source(), profile), Role.ASIDE, feature_role(profile))
            named[profile.name] = next(other for other in others if other != role)
    give_roles(named)


def _set_time(chosen: str) -> None:
    if chosen in (NONE, ROW_ORDER):
        left = {name: _unused(name) for name in _holding(Role.TIME)}
        give_roles(left, row_order=chosen == ROW_ORDER)
    elif chosen in _roles():
        give_roles({chosen: Role.TIME})


def target_choice(offers_pairs: bool = False) -> None:
    """`offers_pairs` is for the page that can take their file."""
    targets, has_pairs = _holding(Role.TARGET), _source().pairs is not None
    pairs = [PAIRS] if has_pairs or offers_pairs else []
    controls.columns_choice(
        "Target, which near rows should agree on",
        targets or (pairs if has_pairs or state.chosen().shelf.get(WANTS_PAIRS) else []),
        _set_targets,
        [*([NONE] if targets and not has_pairs else []), *_roles(), *pairs],
        placeholder="None: choose a column to predict",
    )


def task_choice() -> None:
    if names := _holding(Role.TARGET):
        chosen = state.chosen().view.task
        proposed = proposed_task(_source(), names)
        shown = proposed if chosen == "auto" else chosen
        controls.choice("The target holds", "task", TASK_LABELS, value=shown)


def feature_form() -> None:
    _holders("Columns to set aside", Role.ASIDE, None)
    group, time, scaling = st.columns(3, vertical_alignment="bottom")
    with group:
        meaning = (
            "Rows with one value here, such as a patient's visits, never vote for each other. "
            "This is grouped cross-validation."
        )
        _holders("Group", Role.GROUP, meaning)
    with time:
        _time_choice()
    with scaling:
        meaning = "Give every numeric feature a mean of 0 and a standard deviation of 1."
        controls.setting(st.toggle, "Standardise", "standardise", help=meaning)
    _role_table()


def _holders(label: str, role: Role, meaning: str | None) -> None:
    offered = [name for name, held in _roles().items() if held != Role.TARGET]
    apply = partial(_set_holders, role)
    controls.columns_choice(label, _holding(role), apply, offered, placeholder="None", help=meaning)


def _time_choice() -> None:
    roles, otherwise = _roles(), ROW_ORDER if state.chosen().view.row_order else NONE
    kinds = {p.name: p.kind for p in _source().profiles if roles[p.name] != Role.TARGET}
    offered = [name for name, kind in kinds.items() if kind in ("number", "date")]
    current = " + ".join(_holding(Role.TIME)) or otherwise
    controls.mirrored(
        st.selectbox,
        "time",
        current,
        _set_time,
        label="Time",
        options=list(dict.fromkeys([NONE, ROW_ORDER, *offered, current])),
        help="With a time, whole stretches of it are hidden, so a row is never scored by the rows "
        "just before and after it.",
    )


def _role_table() -> None:
    roles, profiles = _roles(), _source().profiles
    names = list(roles)
    frame = pd.DataFrame(
        {
            "Column": names,
            "Role": [ROLE_LABELS[role] for role in roles.values()],
            "Distinct": [profile.n_distinct for profile in profiles],
            "Missing": [profile.n_missing + _n_coded(profile.name) for profile in profiles],
            "Remark": [_REMARKS[profile.obstacle] for profile in profiles],
        }
    )

    def edits() -> dict[str, Role]:
        """Those that the editor shows and that are not the roles."""
        by_label = {label: role for role, label in ROLE_LABELS.items()}
        rows = st.session_state.get(key, {}).get("edited_rows", {}).items()
        shown = {names[row]: by_label[cells["Role"]] for row, cells in rows}
        return {name: role for name, role in shown.items() if role != roles[name]}

    # A new editor loses the focus, so it is made only when the old one's edits no longer hold.
    number = st.session_state.setdefault("role editors", 0)
    key = f"roles {hash(tuple(names))} {number}"
    if edits():
        st.session_state["role editors"] += 1
        key = f"roles {hash(tuple(names))} {number + 1}"
    st.data_editor(
        frame,
        key=key,
        on_change=lambda: _record(edits()),
        hide_index=True,
        disabled=[name for name in frame.columns if name != "Role"],
        column_config={
            "Role": st.column_config.SelectboxColumn(
                options=list(ROLE_LABELS.values()), required=True
            )
        },
    )
    st.caption("To change a role, double-click it or press Enter on it.")


def _n_coded(name: str) -> int:
    gaps = with_given(plain_codes(_source().codes(name)), name, state.chosen().view.missing)
    return int(_source().frame[name].isin(gaps).sum()) if gaps else 0
