"""Widgets that show a value from the session and report changes to it."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any

import streamlit as st

from metricviz.study.distances import Distance
from metricviz.study.scores import usable_k
from metricviz.ui.session import state
from metricviz.ui.session.links import RANGES

SETUP_CONTROLS: dict[str, tuple[Callable[..., Any], str, float]] = {
    "rows": (st.number_input, "Rows, N", 10),
    "features": (st.number_input, "Features, P", 1),
    "responses": (st.number_input, "Responses", 1),
    "noise": (st.slider, "Noise in Y", 0.05),
    "correlation": (st.slider, "Correlation", 0.01),
    "draw": (st.number_input, "Seed", 1),
}
_UNSET = object()
_mount_numbers = count()

RATES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)


def mirrored(
    widget: Callable[..., Any],
    name: str,
    value: Any,
    on_change: Callable[[Any], None],
    **options: Any,
) -> Any:
    """The session's value is the truth: a link or another control may have changed it.

    The widget is then replaced by a new one. Were it written to, a browser that missed the
    write would send the old value back as a change.
    """
    mounts = st.session_state.setdefault("mounts", {})
    labels = list(map(options.get("format_func", str), options.get("options", ())))
    look = (state.session().page, labels, options.get("tabs"), options.get("max_value"))
    key, old_look, first_value = mounts.get(name, ("", None, None))
    if old_look != look or st.session_state.get(key, _UNSET) != value:
        key, _, first_value = mounts[name] = f"{name} {next(_mount_numbers)}", look, value
    options |= _starting_at(first_value, widget, options)
    return widget(key=key, on_change=lambda: on_change(st.session_state[key]), **options)


def _starting_at(value: Any, widget: Callable[..., Any], options: dict[str, Any]) -> dict[str, Any]:
    if widget in (st.selectbox, st.radio):
        return {"index": options["options"].index(value) if value in options["options"] else None}
    return {
        "default" if widget in (st.multiselect, st.segmented_control, st.tabs) else "value": value
    }


def setting(
    widget: Callable[..., Any], label: str, name: str, value: Any = _UNSET, **options: Any
) -> Any:
    """A widget for one field of the view. `value` is shown in place of the field's own."""
    shown = getattr(state.view(), name) if value is _UNSET else value
    return mirrored(
        widget, name, shown, lambda new: state.change(**{name: new}), label=label, **options
    )


def ranged(widget: Callable[..., Any], label: str, name: str, **options: Any) -> Any:
    low, high = RANGES[name]
    return setting(widget, label, name, **({"min_value": low, "max_value": high} | options))


def setup_control(name: str) -> None:
    """One setting of the synthetic setup."""
    widget, label, step = SETUP_CONTROLS[name]
    ranged(widget, label, name, step=step)


def choice(label: str, name: str, labels: Mapping[Any, str], **options: Any) -> Any:
    """A few options side by side."""
    return setting(
        st.segmented_control,
        label,
        name,
        options=list(labels),
        format_func=labels.__getitem__,
        required=True,
        **options,
    )


def columns_choice(
    label: str, chosen: list[str], apply: Callable[[Any], None], options: list[str], **looks: Any
) -> None:
    looks |= {"label": label, "options": options, "select_all": False}
    mirrored(st.multiselect, label, chosen, apply, **looks)


def distance_choice(
    label: str, offered: Sequence[Distance], shown: str, pick: Callable[[str], None], **looks: Any
) -> None:
    """`shown` and the argument of `pick` are distances' names."""
    labels = {distance.name: distance.label for distance in offered}
    looks |= {"label": label, "options": list(labels), "format_func": labels.__getitem__}
    mirrored(st.selectbox, label, shown, pick, **looks)


def neighbours_slider() -> int:
    study = state.study()
    k = usable_k(study, state.view().k)
    if study.folds.max_k > 1:
        ranged(st.slider, "Neighbours, k", "k", value=k, max_value=study.folds.max_k)
    return k


def panels(labels: Mapping[str, str], formerly: Mapping[str, str] = {}) -> tuple[str, Any]:
    """Tabs of which only the open one is computed: its name, and its container.

    `formerly` gives, for a tab that only old links name, the one that holds its contents now.
    """
    names = {label: name for name, label in labels.items()}
    current = state.view().panel or ""
    current = formerly.get(current, current)
    if current not in labels:
        current = next(iter(labels))
    tabs = mirrored(
        st.tabs,
        "panel",
        labels[current],
        lambda label: state.change(panel=names[label]),
        tabs=list(names),
    )
    return current, tabs[list(labels).index(current)]


def rate_control() -> None:
    setting(
        st.selectbox,
        "False alarms allowed",
        "rate",
        options=sorted({*RATES, state.view().rate}),
        format_func=lambda rate: f"{100 * rate:g}%",
        width=170,
    )
