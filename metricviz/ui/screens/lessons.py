"""Why does any of this work?"""

from dataclasses import replace
from typing import Any

import streamlit as st

from metricviz.lessons import LESSONS
from metricviz.lessons.lesson import Outcome
from metricviz.ui import controls, display, state
from metricviz.ui.links import to_query
from metricviz.ui.navigation import script_of


@st.cache_resource(max_entries=64, show_spinner="Working it out…")
def outcome_of(number: int, label: str) -> Outcome:
    lesson = LESSONS[number - 1]
    return lesson.run(lesson.choices[label], 0)


def open_lesson(number: int) -> None:
    state.change(lesson=number, step=None)


def page() -> None:
    view = state.view()
    lesson = LESSONS[view.lesson - 1]
    controls.mirrored(
        st.segmented_control,
        "lesson",
        view.lesson,
        open_lesson,
        label="Lesson",
        options=range(1, len(LESSONS) + 1),
        format_func=lambda number: f"{number}. {LESSONS[number - 1].topic}",
        required=True,
        label_visibility="collapsed",
    )
    st.container(key="claim").title(lesson.claim, anchor=False)
    display.notices()
    labels = list(lesson.choices)
    step = lesson.first_choice if view.step is None else min(view.step, len(labels) - 1)
    words, picture = st.columns([2, 3], gap="large")
    with words:
        widget: Any = st.select_slider if len(labels) > 2 else st.radio
        controls.mirrored(
            widget,
            f"step of lesson {view.lesson}",
            labels[step],
            lambda label: state.change(step=labels.index(label)),
            label=lesson.control,
            options=labels,
        )
        outcome = outcome_of(view.lesson, labels[step])
        st.markdown(outcome.text)
        st.latex(lesson.formula)
    with picture:
        display.show(outcome.chart)
        with st.container(horizontal=True, horizontal_alignment="distribute"):
            st.page_link(
                script_of(lesson.page),
                label="Open this set-up in the explorer",
                icon=":material/open_in_new:",
                query_params=to_query(replace(outcome.view, lesson=view.lesson, step=view.step)),
            )
            if view.lesson < len(LESSONS):
                st.button(
                    "Next lesson", on_click=open_lesson, args=(view.lesson + 1,), type="primary"
                )


page()
