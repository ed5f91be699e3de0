"""Which distance should I use, and how sure is that?"""

from typing import Any

import streamlit as st

from metricviz.compare import curves, words
from metricviz.compare.charts import curves_chart, ranked_chart
from metricviz.compare.comparison import Comparison, Stage, contenders
from metricviz.compare.confusion import confusion
from metricviz.compare.inquiry import Inquiry
from metricviz.compare.why_charts import confusion_chart
from metricviz.predict.charts import models_chart
from metricviz.study.distances import DISTANCES, EUCLIDEAN, Distance
from metricviz.study.method import method_heading, slow_run_notice
from metricviz.study.scores import ranked, usable_k
from metricviz.table.target import ClassTarget, NumericTarget
from metricviz.ui.screens.compare_why import why_panel
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.remedies import findings_list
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


def warn_if_slow(result: Inquiry) -> None:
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


def doubts(result: Inquiry) -> None:
    with st.spinner("Checking the table…", show_time=True):
        found = words.doubts(result)
    findings_list(found)


def scored(result: Inquiry, picture: Any) -> Comparison:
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


def other_models(result: Inquiry) -> None:
    with display.progress_bar("Fitting four kinds of model on the same folds…") as progress:
        models = result.model_comparison(progress)
    st.markdown(f"**{markdown_text(models.advice)}**")
    display.chart(models_chart, models, titled=False)


def details(result: Inquiry, panel: str, distance: Distance) -> None:
    study, settings, compared = result.study, result.settings, result.comparison()
    target = study.dataset.target
    shown = DISTANCES[compared.verdict.challenger] if distance is EUCLIDEAN else distance
    if panel == "table":
        display.table(words.score_table(result, detailed=True))
        st.caption("Fit time is the processor time for one fold, tuning included.")
        if isinstance(target, ClassTarget):
            for side, under in zip(st.columns(2), (EUCLIDEAN, shown), strict=True):
                with side:
                    counts = confusion(study, under.recipe(settings), compared.k)
                    display.chart(confusion_chart, counts, under, key=f"confusion {under.name}")
    elif panel == "models":
        other_models(result)
    elif panel == "curves":
        arguments = (study, settings, result.k, result.rivals)
        display.chart(curves_chart, curves.score_curves(*arguments), shown)
        if isinstance(target, NumericTarget):
            display.chart(curves_chart, curves.found_curves(*arguments), shown)


def advice(result: Inquiry) -> None:
    title, explanation = words.answer(result)
    st.subheader(title, anchor=False)
    st.markdown(markdown_text(explanation))


def method(result: Inquiry) -> None:
    with st.expander(method_heading(result.study), type="compact"):
        st.caption(markdown_text(" ".join(result.notes)))


def page() -> None:
    display.heading("Which distance should I use?")
    result, findings = state.diagnosis(), st.container(gap="xsmall")
    dataset, waiting = result.study.dataset, st.empty()
    left, right = st.columns(2, gap="large")
    if not dataset.is_scored:
        with findings:
            doubts(result)
        with left, st.spinner("Comparing neighbours…", show_time=True):
            advice(result)
            display.needs_target("Scoring distances")
            method(result)
        with right:
            why_panel(result, contenders(result.study, rivals=False))
        return
    with left.container(key="verdict", gap="xsmall"):
        headline, chart, notes = st.empty(), st.empty(), st.empty()

    # The settings come before the work, so that they can cut it short.
    tabs = {"settings": "Settings", "table": "All scores"}
    if result.has_target:
        tabs |= {"models": "Are neighbours the right tool here?", "curves": "Score against k"}
    panel, container = controls.panels(tabs)
    if panel == "settings":
        with container:
            scoring_form()
    with waiting.container():
        warn_if_slow(result)
        with findings:
            doubts(result)
        # A visitor who waits for another's work is told of no progress, but still sees this.
        with st.spinner("Scoring the distances…"):
            compared = scored(result, chart)
    waiting.empty()

    with headline.container(gap="xsmall"):
        advice(result)
    with chart.container(gap="xsmall"):
        shown = (compared.scores, compared.k, dataset.target.measure, result.distance)
        display.chart(ranked_chart, *shown, titled=False)
    with notes:
        method(result)
    with right:
        distance = why_panel(result, [s.distance for s in compared.ranked if s.distance])
    with container:
        details(result, panel, distance)


page()
