"""Which distance should I use, and how sure is that?"""

from collections.abc import Sequence
from functools import partial
from pathlib import PurePath
from typing import Any

import streamlit as st

from metricviz.charts.appearance import curve_of
from metricviz.compare import words
from metricviz.compare.charts import curves_chart, ranked_chart, why_chart
from metricviz.compare.comparison import Comparison, Stage, contenders
from metricviz.compare.contrasts import score_curves
from metricviz.compare.downloads import metric_matrix_csv, transformed_rows_csv
from metricviz.compare.inquiry import Inquiry
from metricviz.export.report import html_report
from metricviz.export.snippet import snippet
from metricviz.predict.comparison import model_table
from metricviz.study.distances import DISTANCES, EUCLIDEAN, Distance
from metricviz.study.method import method_heading, slow_run_notice
from metricviz.study.scores import ranked, usable_k
from metricviz.table.spreadsheet import source_csv
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display
from metricviz.ui.widgets.remedies import findings_list
from metricviz.ui.widgets.text import markdown_text

USUAL_PERCENT, PERCENT_STEP = 25, 5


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


def insist_form(columns: list[str]) -> None:
    """The chosen columns divide the share equally."""
    insisted = dict(state.view().insist)
    percent = round(100 * sum(insisted.values())) if insisted else USUAL_PERCENT
    percent = min(max(percent, PERCENT_STEP), 100 - PERCENT_STEP)

    def insist(names: Sequence[str], percent: int) -> None:
        state.change(insist=tuple((name, 100 * percent // len(names) / 1e4) for name in names))

    chosen, share = st.columns([3, 2])
    with chosen:
        label, apply = "Insist on a close match in", partial(insist, percent=percent)
        controls.columns_choice(label, list(insisted), apply, columns, placeholder="Choose columns")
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


def advice(result: Inquiry) -> None:
    title, explanation = words.answer(result)
    st.subheader(title, anchor=False)
    st.markdown(markdown_text(f"{explanation} {words.insist_sentences(result)}"))


def method(result: Inquiry) -> None:
    with st.expander(method_heading(result.study), type="compact"):
        st.caption(markdown_text(" ".join(result.notes)))
    with st.expander("What each distance is", type="compact"):
        st.caption("\n\n".join(map(words.definition, contenders(result.study, result.rivals))))


def downloads(result: Inquiry, distance: Distance) -> None:
    """Each file is made only when its button is clicked."""
    study, settings = result.study, result.settings
    source = study.dataset.source
    recipe, stem = distance.recipe(settings), PurePath(source.file_name).stem
    files = [
        ("Report (HTML)", f"{stem}-report.html", lambda: html_report(result).encode()),
        ("Python script", f"{stem}-metric.py", lambda: snippet(study, distance, settings).encode()),
        ("Transformed rows (CSV)", f"{stem}-rows.csv", lambda: transformed_rows_csv(study, recipe)),
    ]
    if distance.linear:
        files.append(
            ("Metric matrix (CSV)", f"{stem}-metric.csv", lambda: metric_matrix_csv(study, recipe))
        )
    if source.reading is None:
        files.append(("The example itself (CSV)", source.file_name, lambda: source_csv(source)))
    with st.popover("Download", icon=":material/download:", type="primary").container(width=300):
        for label, name, make in files:
            st.download_button(label, make, name, on_click="ignore", width="stretch")
        matrix = (
            "The matrix is in the units that it names." if distance.linear else "It has no matrix."
        )
        st.caption(
            f"The script rebuilds the rows, which are those of {distance.label} fitted on "
            f"{distance.fitted_on(len(study.dataset))}. {matrix} "
            "The report is about the advised distance."
        )


def why_panel(result: Inquiry, offered: Sequence[Distance]) -> Distance:
    """Gives the distance on show, which is the advised one until the user picks another."""

    def pick(name: str) -> None:
        state.change(distance=name)

    distance = next((one for one in offered if one.name == state.view().distance), result.distance)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.subheader("Why", anchor=False, width="content")
        controls.distance_choice(
            "Distance", offered, distance.name, pick, label_visibility="collapsed"
        )
        downloads(result, distance)
    with st.spinner("Shuffling each column in turn…", show_time=True):
        why = words.why_of(result, distance)
    st.markdown(markdown_text(words.why_sentences(result, why)))
    display.chart(why_chart, why, curve_of(result.study), titled=False)
    return distance


def all_scores(result: Inquiry, distance: Distance) -> None:
    study, settings, compared = result.study, result.settings, result.comparison()
    shown = DISTANCES[compared.verdict.challenger] if distance is EUCLIDEAN else distance
    display.table(words.score_table(result, detailed=True))
    st.caption("Fit time is the processor time for one fold, tuning included.")
    if result.has_target:
        display.chart(curves_chart, score_curves(study, settings, result.k, result.rivals), shown)


def other_models(result: Inquiry) -> None:
    with display.progress_bar("Fitting four kinds of model on the same folds…") as progress:
        models = result.model_comparison(progress)
    st.markdown(markdown_text(models.advice))
    display.table(model_table(models))
    st.caption(" ".join(models.caveats))


def page() -> None:
    display.heading("Which distance should I use?")
    result, findings, waiting = state.diagnosis(), st.container(gap="xsmall"), st.empty()
    left, right = (side.container(gap="xsmall") for side in st.columns(2, gap="large"))
    headline, chart = left.empty(), left.empty()

    # The settings come before the work, so that they can cut it short.
    tabs = {"settings": "Settings"}
    if result.is_scored:
        tabs["table"] = "All scores"
    if result.has_target:
        tabs["models"] = "Are neighbours the right tool here?"
    panel, container = controls.panels(tabs, formerly={"curves": "table", "found": "table"})
    if panel == "settings":
        with container:
            insist_form(result.study.dataset.feature_columns)
            scoring_form()
    offered = contenders(result.study, rivals=False)
    with waiting.container():
        if notice := slow_run_notice(result.study, result.rivals):
            shorter = "Fewer rows or folds, under Settings, shorten it."
            st.info(f"{notice} {shorter}", icon=":material/hourglass_top:")
        with findings, st.spinner("Checking the table…", show_time=True):
            findings_list(words.doubts(result))
        if result.is_scored:
            # A visitor who waits for another's work is told of no progress, but still sees this.
            with st.spinner("Scoring the distances…"):
                offered = [
                    score.distance for score in scored(result, chart).ranked if score.distance
                ]
    waiting.empty()

    with headline.container(gap="xsmall"), st.spinner("Comparing neighbours…", show_time=True):
        advice(result)
    with chart.container(gap="xsmall"):
        if not result.is_scored:
            display.needs_target("Scoring distances")
        else:
            compared, measure = result.comparison(), result.study.dataset.target.measure
            shown = (compared.scores, compared.k, measure, result.distance)
            display.chart(ranked_chart, *shown, titled=False)
        method(result)
    with right:
        distance = why_panel(result, offered)
    with container:
        if panel == "table":
            all_scores(result, distance)
        elif panel == "models":
            other_models(result)


page()
