"""Which distance finds the best neighbours, and is the difference real?"""

import streamlit as st

from metricviz.analysis import comparison, curves
from metricviz.analysis.comparison import Comparison, Stage
from metricviz.analysis.diagnosis import Diagnosis
from metricviz.analysis.explanation import confusion
from metricviz.analysis.scores import ranked
from metricviz.evaluation.distances import DISTANCES, EUCLIDEAN, Distance
from metricviz.export.words import answer, score_table
from metricviz.figures.comparison import curves_chart, ranked_chart
from metricviz.figures.explanation import confusion_chart
from metricviz.tables.target import ClassTarget
from metricviz.ui import controls, display, state
from metricviz.ui.downloads import downloads
from metricviz.ui.metric_panels import what_it_found
from metricviz.ui.text import markdown_text


def scoring_form() -> int:
    k = controls.neighbours_slider()
    controls.setting(
        st.toggle, "Add LDA and NCA", "rivals", help="Rivals from scikit-learn. NCA can be slow."
    )
    with st.expander("Folds and sample"):
        controls.ranged(st.number_input, "Folds", "folds")
        controls.ranged(st.number_input, "Most rows to score", "sample", step=1000)
        controls.ranged(st.number_input, "Seed", "seed")
    return k


def verdict(result: Diagnosis) -> None:
    headline, explanation = answer(result)
    with st.container(border=True, gap="xsmall", key="verdict"):
        st.header(headline, anchor=False)
        st.markdown(markdown_text(explanation))
        for finding in result.serious:
            st.warning(markdown_text(finding.message), icon=":material/warning:")
        for caveat in result.comparison().caveats:
            st.caption(markdown_text(caveat))


def distance_picker(compared: Comparison, default: Distance) -> Distance:
    offered = [score.distance for score in compared.ranked if score.distance]
    with st.container(width=320):
        distance = controls.distance_choice("Distance", "distance", offered, default)
    st.caption(distance.summary)
    return distance


def details(result: Diagnosis) -> None:
    study, settings, compared = result.study, result.settings, result.comparison()
    challenger, classes = (
        DISTANCES[compared.verdict.challenger],
        isinstance(study.dataset.target, ClassTarget),
    )
    panel, container = controls.panels(
        {"table": "All scores", "curves": "Score against k"}
        | ({"confusion": "Confusion"} if classes else {"true-neighbours": "True neighbours"})
        | {"found": "What it found", "download": "Take it away"}
    )
    with container:
        if panel == "table":
            display.table(score_table(result, detailed=True))
            st.caption("Fit time is the processor time for one fold, tuning included.")
        elif panel in ("curves", "true-neighbours"):
            measure = curves.score_curves if panel == "curves" else curves.found_curves
            display.chart(
                curves_chart, measure(study, settings, result.k, result.rivals), challenger
            )
        elif panel == "confusion":
            pair = (EUCLIDEAN, distance_picker(compared, challenger))
            for side, (column, distance) in enumerate(zip(st.columns(2), pair, strict=True)):
                with column:
                    counts = confusion(study, distance.recipe(settings), compared.k)
                    display.chart(confusion_chart, counts, distance, key=f"confusion {side}")
        elif panel == "found":
            what_it_found(distance_picker(compared, challenger))
        else:
            downloads(result, distance_picker(compared, result.distance))


def page() -> None:
    display.heading("Which distance finds the best neighbours?")
    result, study = state.diagnosis(), state.study()
    measure = study.dataset.target.measure
    top = st.container()
    picture, form = st.columns([3, 1], gap="large")
    slot = picture.empty()
    with form:
        k = scoring_form()
        st.caption(comparison.describe_method(study, k))

    with top, display.progress_bar("Scoring…") as progress:
        n_drawn = 0

        def show_so_far(stage: Stage) -> None:
            nonlocal n_drawn
            if progress(stage.share, f"{stage}…") and len(stage.scores) > n_drawn:
                n_drawn = len(stage.scores)
                with slot.container():
                    display.show(ranked_chart(ranked(stage.scores), k, measure), titled=False)

        compared = result.comparison(show_so_far)
    with top:
        verdict(result)
    with slot.container():
        display.chart(ranked_chart, compared.scores, k, measure, titled=False)
    details(result)


page()
