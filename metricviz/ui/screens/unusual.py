"""Which rows stand apart, whose labels are in doubt, and does a second batch belong?"""

import streamlit as st

from metricviz.charts.appearance import curve_of, curves
from metricviz.charts.tables import blamed_cells
from metricviz.study.naming import own_names
from metricviz.table.target import ClassTarget
from metricviz.ui.screens.unusual_batch import second_batch
from metricviz.ui.session import state
from metricviz.ui.widgets import controls, display, row_views
from metricviz.ui.widgets.row_views import MAX_LISTED, answer, cut_note, row_list
from metricviz.ui.widgets.stage import show_stage
from metricviz.ui.widgets.text import markdown_text
from metricviz.unusual.charts import scores_stage
from metricviz.unusual.contrast import contrast, lookalikes, residual_chart
from metricviz.unusual.disputes import disputes, disputes_csv
from metricviz.unusual.oddness import odd_rows_csv, own_oddness
from metricviz.unusual.words import headline, sample_note
from metricviz.wording import joined

PANELS = {
    "ranking": "Rows that stand apart",
    "labels": "Doubtful labels",
    "batch": "A second batch",
}
MAX_PICTURES = 12


def pick(row: int) -> None:
    state.change(row=row + 1)


def standing_apart() -> None:
    study, view = state.study(), state.view()
    source, names = study.dataset.source, own_names(study)
    with st.spinner("Scoring every row…"):
        oddness = own_oddness(study)
    row = view.row - 1 if view.row and view.row <= len(names) else int(oddness.ranking[0])
    odd = oddness.ranking[: oddness.flagged(view.rate).sum()]
    sentence = headline(study, oddness, view.rate)
    answer(sentence, source, "odd", lambda: odd_rows_csv(study, view.rate))
    left, right = st.columns([6, 5], gap="large")
    with left:
        if len(rows := odd[:MAX_LISTED]):
            blame = blamed_cells(source.frame, rows, [oddness.culprits[each] for each in rows])
            scores = [f"{score:,.1f}" for score in oddness.scores[rows]]
            row_list([("Odd row", names.take(rows)), ("Odd in", blame), ("Score", scores)], 215)
        show_stage(scores_stage(study, view.rate, row), "scores", row=view.row)
        st.caption(
            "An odd row, or outlier, need not be wrong. The score says how much farther a row is "
            "from the others than is usual, in standard deviations, and the axis squeezes high "
            f"ones. About {100 * view.rate:g}% of clean tables of this size have a row above the "
            f"line.{cut_note(len(odd))}{sample_note(study)}"
        )
        controls.rate_control()
    with right:
        oddest = oddness.ranking[:MAX_LISTED].tolist()
        row_views.row_picker("Look at", names, row, pick, oddest, label_visibility="collapsed")
        look_at(row, oddness.culprits[row] if row in odd else ())


def look_at(row: int, culprits: tuple[str, ...]) -> None:
    study = state.study()
    names, alike = own_names(study), lookalikes(study, row)
    rows = study.dataset.source.frame.iloc[[row, *alike]]
    if curve := curve_of(study):
        display.show(residual_chart(curve, curves(study, curve, rows), names[row], culprits), False)
    row_views.row_pictures(rows, ["This row", *names.take(alike)])
    if (columns := contrast(study, row, alike, culprits))[0][1]:
        row_list(columns, 290)
    verdict = "odd in the columns marked ●, or in how they go together" if culprits else "not odd"
    usual = "“Usual” is the middle 90% of the ordinary rows, and the rows like it are"
    st.caption(markdown_text(f"{names[row]} is {verdict}. {usual} {joined(names.take(alike))}."))


def doubtful_labels() -> None:
    if display.needs_target("Checking labels"):
        return
    study, result = state.study(), state.diagnosis()
    with display.progress_bar("Choosing a distance…") as progress:
        result.comparison(lambda stage: progress(stage.share, f"{stage}…"))
    with st.spinner("Asking every row's neighbours…"):
        found, names = disputes(study, result.recipe()), own_names(study)
    source, classes = study.dataset.source, isinstance(study.dataset.target, ClassTarget)
    answer(found.summary, source, "labels", lambda: disputes_csv(study, found))
    if not len(rows := found.rows[:MAX_LISTED]):
        return
    said = zip(found.labels[:MAX_PICTURES], found.neighbours_say, strict=False)
    row_views.row_pictures(
        source.frame.iloc[rows[:MAX_PICTURES]], [f"{a} or {b}?" for a, b in said]
    )
    firmness = [
        f"{f * found.k:.0f} of {found.k}" if classes else f"{f:.1f}" for f in found.firmness
    ]
    columns = [
        ("Row", names.take(rows)),
        ("Its label" if classes else "Its value", found.labels),
        ("Neighbours say", found.neighbours_say),
        ("Votes against" if classes else "Miss, in root mean squared errors", firmness),
    ]
    row_list(columns, 290)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        row = st.selectbox("A listed row", rows.tolist(), format_func=names.__getitem__, width=320)
        if st.button("See its neighbours"):
            state.go("neighbours", row=row + 1)
    st.caption(
        "A listed row is worth a second look: it may be wrong, or only hard. The distance is "
        f"{result.distance.label}.{cut_note(len(found.rows))}"
    )


def page() -> None:
    display.heading("Which rows are odd?")
    panel, container = controls.panels(PANELS)
    draw = {"labels": doubtful_labels, "batch": second_batch}
    with container:
        draw.get(panel, standing_apart)()


page()
