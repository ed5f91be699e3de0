"""One HTML file that opens offline. People pass it on, so it holds no row's name or cells."""

import re
from dataclasses import replace
from functools import partial
from itertools import count

import plotly.io
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from metricviz.charts.appearance import curve_of
from metricviz.charts.chart import Chart, Spec
from metricviz.charts.stage import stage_values
from metricviz.compare import words
from metricviz.compare.charts import curves_chart, ranked_chart, why_chart
from metricviz.compare.contrasts import score_curves
from metricviz.compare.inquiry import Inquiry
from metricviz.errors import InputError
from metricviz.explore.shrinkage_stage import shrinkage_stage
from metricviz.export.html import render
from metricviz.export.snippet import snippet
from metricviz.finding import Finding
from metricviz.reading.options import describe_reading
from metricviz.study.distances import DISTANCES
from metricviz.study.method import overview
from metricviz.unusual.batch import Batch
from metricviz.wording import listed, quoted

REPORT_VERSION = 1
UNSCORED_SAMPLE = 1_000
# Findings about whole columns. Any other may cite cells, so only its columns are named.
ABOUT_THE_TABLE = {
    *("leak", "ungrouped", "time_order", "imbalance", "wide", "collinear", "underdetermined"),
    *("scale", "duplicate_rows", "near_duplicates", "missing", "long_tail"),
}


def html_report(result: Inquiry, batch: Batch | None = None) -> str:
    study, source, numbers = result.study, result.study.dataset.source, count()
    ranking, dataset = None, study.dataset
    if dataset.is_scored:
        compared = result.comparison()
        ranking = ranked_chart(compared.scores, compared.k, dataset.target.measure, result.distance)
    return render(
        "report.html",
        version=REPORT_VERSION,
        result=result,
        words=words,
        name=source.name,
        overview=overview(study),
        origin=describe_reading(source.reading) if source.reading else source.description,
        ranking=ranking,
        batch=batch,
        said=partial(_shareable, {quoted(name) for name in dataset.roles}),
        why=why_chart(words.why_of(result), curve_of(study)),
        against_k=_against_k(result),
        snippet=snippet(study, result.distance, result.settings),
        live=_live_penalty(result),
        **stage_values(),
        plotly_script=Markup(get_plotlyjs()),
        draw=lambda chart: _drawn(chart, next(numbers)),
    )


def _shareable(columns: set[str], finding: Finding) -> str:
    if finding.code in ABOUT_THE_TABLE:
        return re.sub(
            "“.*?”", lambda text: text[0] if text[0] in columns else "“…”", finding.message
        )
    named = [name for name in finding.columns if quoted(name) in columns]
    where = f"It concerns {listed(named)}. " if named else ""
    return f"{where}The app and the command give the details."


def _live_penalty(result: Inquiry) -> Spec | None:
    study = result.study
    if not result.is_scored:  # no score has to match the ranking's, so fewer rows will do
        study = study.under(
            replace(study.scoring, sample=min(study.scoring.sample, UNSCORED_SAMPLE))
        )
    try:
        return shrinkage_stage(study, result.settings, result.k, to_share=True)
    except InputError:  # there is no scatter to shrink
        return None


def _against_k(result: Inquiry) -> Chart | None:
    if not (result.verdict and result.has_target):
        return None
    curves = score_curves(result.study, result.settings, result.k, result.rivals)
    return curves_chart(curves, DISTANCES[result.verdict.challenger])


def _drawn(chart: Chart, number: int) -> Markup:
    spec = chart.figure.to_dict()
    grid = {"gridcolor": "#e8eaee"}
    spec["layout"]["template"] = {
        "layout": {"font": {"family": "system-ui, sans-serif"}, "xaxis": grid, "yaxis": grid}
    }
    return Markup(
        plotly.io.to_html(
            spec,
            config={"displayModeBar": False, "responsive": True},
            include_plotlyjs=False,
            full_html=False,
            validate=False,
            div_id=f"chart-{number}",
        )
    )
