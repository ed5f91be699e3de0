"""Why does any of this work?"""

from dataclasses import replace

import streamlit as st

from metricviz.lessons import LESSONS, lessons_html
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.stage import show_stage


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
    live = st.container()
    with st.container(), st.spinner("Working out every position…"):
        stage = lesson.stage
    with live:
        show_stage(stage, "lesson stage", step=view.step)
    with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        st.download_button(
            "All lessons, as one offline file",
            lessons_html,
            "metricviz-lessons.html",
            "text/html",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
        if st.button("Open this set-up in the explorer", icon=":material/open_in_new:"):
            explored = lesson.outcome_at(view.step).view
            state.go(lesson.page, **vars(replace(explored, lesson=view.lesson, step=view.step)))
        if view.lesson < len(LESSONS):
            st.button("Next lesson", on_click=open_lesson, args=(view.lesson + 1,), type="primary")


page()
