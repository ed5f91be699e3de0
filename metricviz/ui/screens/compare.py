"""Which distance should I use, and how sure is that?"""

from typing import Any

import streamlit as st

from metricviz.analysis.diagnosis import Diagnosis
from metricviz.analysis.metrics.why import confusion
from metricviz.analysis.scoring import curves
from metricviz.analysis.scoring.comparison import Comparison, Stage, contenders
from metricviz.analysis.scoring.scores import ranked, usable_k
from metricviz.analysis.workload import slow_run_notice
from metricviz.evaluation.distances import DISTANCES, EUCLIDEAN, Distance
from metricviz.export.words import answer, score_table
from metricviz.figures.comparison import curves_chart, models_chart, ranked_chart
from metricviz.figures.explanation import confusion_chart
from metricviz.tables.target import ClassTarget
from metricviz.ui.screens.compare_downloads import downloads
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.metric_panels import what_it_found
from metricviz.ui.widgets.remedies import remedy_buttons
from metricviz.ui.widgets.text import markdown_text

QUICK_SAMPLE, QUICK_FOLDS = 1_000, 3


def scoring_form() -> None:
    neighbours, folds, sample, seed, rivals = st.columns(
        [3, 2, 2, 2, 2], vertical_alignment="bottom"
    )
    with neighbours:
        controls.neighbours_slider()
    with folds:
        controls.ranged(st.number_input, "Folds", "folds")
    with sample:
        controls.ranged(st.number_input, "Most rows to score", "sample", step=1000)
    with seed:
        controls.ranged(st.number_input, "Seed", "seed")
    with rivals:
        about = "Rivals from scikit-learn. NCA can be slow."
        controls.setting(st.toggle, "Add LDA and NCA", "rivals", help=about)


def warn_if_slow(result: Diagnosis) -> None:
    if not (notice := slow_run_notice(result.study, result.rivals)):
        return
    st.info(notice, icon=":material/hourglass_top:")
    view = state.view()
    shortcuts: list[tuple[bool, str, dict[str, Any]]] = [
        (view.rivals, "Leave out LDA and NCA", {"rivals": False}),
        (
            min(view.sample, len(result.study.dataset)) > QUICK_SAMPLE,
            f"Score {QUICK_SAMPLE:,} rows instead",
            {"sample": QUICK_SAMPLE},
        ),
        (view.folds > QUICK_FOLDS, f"Use {QUICK_FOLDS} folds instead", {"folds": QUICK_FOLDS}),
    ]
    with st.container(horizontal=True, gap="xsmall"):
        for helps, label, settings in shortcuts:
            if helps:
                st.button(label, on_click=state.change, kwargs=settings)


def serious_findings(result: Diagnosis) -> None:
    with st.spinner("Checking the table…", show_time=True):
        serious = result.serious
    for finding in serious:
        st.warning(markdown_text(finding.message), icon=":material/warning:")
        remedy_buttons(finding)


def scored(result: Diagnosis, picture: Any) -> Comparison:
    """Where that takes a while, each distance joins the chart as its score comes in."""
    k, measure = usable_k(result.study, result.k), result.study.dataset.target.measure
    n_drawn = 0
    with display.progress_bar("Scoring…") as progress:

        def show_so_far(stage: Stage) -> None:
            nonlocal n_drawn
            if progress(stage.share, f"{stage}…") and len(stage.scores) > n_drawn:
                n_drawn = len(stage.scores)
                with picture.container():
                    display.show(ranked_chart(ranked(stage.scores), k, measure), titled=False)

        return result.comparison(show_so_far)


def distance_picker(offered: list[Distance], default: Distance) -> Distance:
    with st.container(width=320):
        distance = controls.distance_choice("Distance", "distance", offered, default)
    st.caption(distance.summary)
    return distance


def other_models(result: Diagnosis) -> None:
    with display.progress_bar("Fitting four kinds of model on the same folds…") as progress:
        models = result.model_comparison(progress)
    st.markdown(f"**{markdown_text(models.advice)}**")
    display.chart(models_chart, models, titled=False)


def details(result: Diagnosis, panel: str) -> None:
    study, settings, compared = result.study, result.settings, result.comparison()
    challenger = DISTANCES[compared.verdict.challenger]
    offered = [score.distance for score in compared.ranked if score.distance]
    if panel == "table":
        display.table(score_table(result, detailed=True))
        st.caption("Fit time is the processor time for one fold, tuning included.")
    elif panel == "models":
        other_models(result)
    elif panel in ("curves", "true-neighbours"):
        measure = curves.score_curves if panel == "curves" else curves.found_curves
        display.chart(curves_chart, measure(study, settings, result.k, result.rivals), challenger)
    elif panel == "confusion":
        pair = (EUCLIDEAN, distance_picker(offered, challenger))
        for side, (column, distance) in enumerate(zip(st.columns(2), pair, strict=True)):
            with column:
                counts = confusion(study, distance.recipe(settings), compared.k)
                display.chart(confusion_chart, counts, distance, key=f"confusion {side}")
    elif panel == "found":
        learned = (d for d in (challenger, *offered) if d.linear and d is not EUCLIDEAN)
        what_it_found(distance_picker(offered, next(learned)))
    elif panel == "download":
        downloads(result, distance_picker(offered, result.distance))


def without_target(result: Diagnosis) -> None:
    with st.spinner("Comparing neighbours…", show_time=True):
        _, explanation = answer(result)
    st.markdown(markdown_text(explanation))
    st.subheader("Take it away", anchor=False)
    downloads(result, distance_picker(contenders(result.study, rivals=False), result.distance))


def page() -> None:
    display.heading("Which distance should I use?")
    result = state.diagnosis()
    if display.needs_target("Scoring distances"):
        without_target(result)
        return
    target = result.study.dataset.target
    words, picture = st.columns([5, 6], gap="large")
    with words.container(key="verdict", gap="xsmall"):
        headline, waiting, findings, advice = (st.empty(), st.empty(), st.container(), st.empty())
    chart = picture.empty()

    # The settings come before the work, so that they can cut it short.
    classes = isinstance(target, ClassTarget)
    panel, container = controls.panels(
        {"settings": "Settings", "table": "All scores"}
        | {"models": "Are neighbours the right tool here?", "curves": "Score against k"}
        | ({"confusion": "Confusion"} if classes else {"true-neighbours": "True neighbours"})
        | {"found": "What it found", "download": "Take it away"}
    )
    if panel == "settings":
        with container:
            scoring_form()
    with waiting.container():
        warn_if_slow(result)
        with findings:
            serious_findings(result)
        # A visitor who waits for another's work is told of no progress, but still sees this.
        with st.spinner("Scoring the distances…"):
            compared = scored(result, chart)
    waiting.empty()

    title, explanation = answer(result)
    headline.header(title, anchor=False)
    with advice.container(gap="xsmall"):
        st.markdown(markdown_text(explanation))
        st.caption(markdown_text(" ".join(result.notes)))
    with chart.container(gap="xsmall"):
        shown = (compared.scores, compared.k, target.measure, result.distance)
        display.chart(ranked_chart, *shown, titled=False)
    with container:
        details(result, panel)


page()
