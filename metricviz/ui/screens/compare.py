"""Which distance finds the best neighbours, and is the difference real?"""

from collections.abc import Sequence

import streamlit as st

from metricviz.analysis import comparison
from metricviz.analysis.comparison import Comparison, Score
from metricviz.analysis.diagnosis import findings
from metricviz.analysis.explanation import confusion
from metricviz.evaluation.distances import EUCLIDEAN, Distance
from metricviz.export.result import Result, score_table
from metricviz.figures.comparison import curves_chart, ranked_chart
from metricviz.figures.explanation import confusion_chart
from metricviz.ui import controls, display, state
from metricviz.ui.downloads import downloads
from metricviz.ui.metric_panels import what_it_found
from metricviz.ui.text import literal


def protocol_form() -> int:
    k = controls.neighbours_slider()
    controls.setting(
        st.toggle, "Add LDA and NCA", "rivals", help="Rivals from scikit-learn. NCA can be slow."
    )
    with st.expander("Folds and sample"):
        controls.ranged(st.number_input, "Folds", "folds")
        controls.ranged(st.number_input, "Most rows to score", "sample", step=1000)
        controls.ranged(st.number_input, "Seed", "seed")
    return k


def verdict(result: Result) -> None:
    reached = result.comparison.verdict
    with st.container(border=True, gap="xsmall", key="verdict"):
        st.header(reached.headline, anchor=False)
        st.markdown(literal(reached.explanation))
        for finding in result.serious:
            st.warning(literal(finding.message), icon=":material/warning:")
        for caveat in result.comparison.caveats:
            st.caption(literal(caveat))


def distance_picker(compared: Comparison, default: Distance) -> Distance:
    offered = [score.distance for score in compared.ranked if score.distance]
    with st.container(width=320):
        distance = controls.distance_choice("Distance", "distance", offered, default)
    st.caption(distance.summary)
    return distance


def details(result: Result) -> None:
    study, settings, compared = result.study, result.settings, result.comparison
    challenger, classes = compared.verdict.challenger, study.dataset.has_classes
    panel, container = controls.panels(
        {"table": "All scores", "curves": "Score against k"}
        | ({"confusion": "Confusion"} if classes else {"true-neighbours": "True neighbours"})
        | {"found": "What it found", "download": "Take it away"}
    )
    with container:
        if panel == "table":
            display.table(score_table(result, timed=True))
            st.caption("Fit time is the processor time for one fold, tuning included.")
        elif panel in ("curves", "true-neighbours"):
            measure = comparison.score_curves if panel == "curves" else comparison.found_curves
            display.chart(curves_chart, measure(study, settings, result.rivals), challenger)
        elif panel == "confusion":
            pair = (EUCLIDEAN, distance_picker(compared, challenger))
            for side, (column, distance) in enumerate(zip(st.columns(2), pair, strict=True)):
                with column:
                    counts = confusion(study, distance.recipe(settings), compared.k)
                    display.chart(confusion_chart, counts, distance, key=f"confusion {side}")
        elif panel == "found":
            what_it_found(distance_picker(compared, challenger))
        else:
            downloads(compared, distance_picker(compared, compared.verdict.distance))


def page() -> None:
    display.heading("Which distance finds the best neighbours?")
    study, view = state.study(), state.view()
    settings, score_name = view.metric_settings, study.dataset.score_name
    top = st.container()
    picture, form = st.columns([3, 1], gap="large")
    slot = picture.empty()
    with form:
        k = protocol_form()
        st.caption(comparison.describe_method(study, k))

    with top, display.progress_bar("Scoring…") as progress:
        n_drawn = 0

        def show_so_far(share: float, distance: Distance, scores: Sequence[Score]) -> None:
            nonlocal n_drawn
            if progress(share, f"Scoring {distance.label}…") and len(scores) > n_drawn:
                n_drawn = len(scores)
                with slot.container():
                    drawn = ranked_chart(comparison.ranked(scores), k, score_name)
                    display.show(drawn, titled=False)

        compared = comparison.compare(study, settings, k, view.rivals, progress=show_so_far)
    result = Result(study, settings, view.rivals, findings(study, settings.n_pairs), compared)
    with top:
        verdict(result)
    with slot.container():
        display.chart(
            ranked_chart, result.scores, k, score_name, True, result.imbalanced, titled=False
        )
    details(result)


page()
