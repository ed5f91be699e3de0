"""Why a distance scores as it does, with the controls that steer it and take it away."""

from collections.abc import Sequence

import streamlit as st

from metricviz.compare import words
from metricviz.compare.inquiry import Inquiry
from metricviz.compare.why_charts import why_chart
from metricviz.study.distances import Distance
from metricviz.ui.screens.compare_downloads import downloads
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.text import markdown_text

USUAL_PERCENT, PERCENT_STEP = 25, 5


def why_panel(result: Inquiry, offered: Sequence[Distance]) -> Distance:
    """Gives the distance on show, which is the advised one until the user picks another."""
    with st.container(gap="xsmall", key="why"):
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            st.subheader("Why", anchor=False, width="content")
            distance = controls.distance_choice(
                "Distance", "distance", offered, result.distance, label_visibility="collapsed"
            )
            downloads(result, distance)
        sentences, chart = st.empty(), st.empty()
        insist_form(result.study.dataset.feature_columns)
        with chart, st.spinner("Shuffling each column in turn…", show_time=True):
            why = words.why_of(result, distance)
            cost = words.insist_cost(result, distance)
        other = "" if distance is result.distance else words.definition(distance)
        sentences.markdown(markdown_text(f"{other} {words.why_sentences(result, why)}"))
        with chart:
            display.chart(why_chart, why, titled=False)
        if cost:
            st.markdown(markdown_text(cost))
    return distance


def insist_form(columns: list[str]) -> None:
    """The chosen columns divide the share equally."""
    insisted = dict(state.view().insist)
    percent = round(100 * sum(insisted.values())) if insisted else USUAL_PERCENT
    percent = min(max(percent, PERCENT_STEP), 100 - PERCENT_STEP)

    def insist(names: Sequence[str], percent: int) -> None:
        state.change(insist=tuple((name, 100 * percent // len(names) / 1e4) for name in names))

    chosen, share = st.columns([3, 2])
    with chosen:
        controls.mirrored(
            st.multiselect,
            "insist",
            list(insisted),
            lambda names: insist(names, percent),
            label="Insist on a close match in",
            options=columns,
            placeholder="Choose columns",
            select_all=False,
        )
    with share:
        controls.mirrored(
            st.slider,
            "insisted share",
            percent,
            lambda percent: insist(list(insisted), percent),
            label="Their share of the distance",
            min_value=PERCENT_STEP,
            max_value=100 - PERCENT_STEP,
            step=PERCENT_STEP,
            format="%d%%",
            disabled=not insisted,
        )
