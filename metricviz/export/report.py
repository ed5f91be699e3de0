"""One HTML file that opens offline."""

from dataclasses import replace
from itertools import count

import plotly.io
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from metricviz.analysis import table
from metricviz.analysis.diagnosis import Diagnosis
from metricviz.analysis.metrics.shrinkage import MAX_CLOUD_ROWS, explore
from metricviz.analysis.rows.batch import Batch
from metricviz.analysis.scoring.confusion import confusion
from metricviz.analysis.scoring.curves import score_curves
from metricviz.errors import InputError
from metricviz.evaluation.distances import DISTANCES, EUCLIDEAN
from metricviz.export import words
from metricviz.export.snippet import snippet
from metricviz.export.stages import stage_values
from metricviz.export.templating import render
from metricviz.figures.chart import Chart, Spec
from metricviz.figures.comparison import curves_chart, models_chart, ranked_chart
from metricviz.figures.diagnosis import balance_chart, correlation_chart, rank_chart
from metricviz.figures.dial import shrinkage_stage
from metricviz.figures.explanation import confusion_chart, why_chart
from metricviz.tables.reading import describe_reading
from metricviz.tables.target import ClassTarget

REPORT_VERSION = 1
THINNING = 4  # every λ that is scored costs a search for neighbours, so the report scores fewer


def html_report(result: Diagnosis, batch: Batch | None = None) -> str:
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
        overview=table.overview(study),
        origin=describe_reading(source.reading) if source.reading else source.description,
        ranking=ranking,
        models=models_chart(result.model_comparison()) if result.with_models else None,
        batch=batch,
        why=why_chart(words.why_of(result)),
        details=_details(result),
        snippet=snippet(study, result.distance, result.settings),
        live=_live_penalty(result),
        **stage_values(),
        plotly_script=Markup(get_plotlyjs()),
        draw=lambda chart: _drawn(chart, next(numbers)),
    )


def _live_penalty(result: Diagnosis) -> Spec | None:
    study = result.study
    if not result.has_target:  # no score has to match the ranking's, so fewer rows will do
        study = study.under(
            replace(study.scoring, sample=min(study.scoring.sample, MAX_CLOUD_ROWS))
        )
    try:
        return shrinkage_stage(explore(study, result.settings, result.k, THINNING))
    except InputError:  # there is no scatter to shrink
        return None


def _details(result: Diagnosis) -> list[Chart]:
    study, settings, verdict = result.study, result.settings, result.verdict
    structure = table.structure(study)
    charts = [correlation_chart(structure)] if structure and structure.correlated_names else []
    charts += [rank_chart(structure)] if structure else []
    if verdict is None or not result.has_target:
        return charts
    challenger = DISTANCES[verdict.challenger]
    scored = [curves_chart(score_curves(study, settings, result.k, result.rivals), challenger)]
    if isinstance(study.dataset.target, ClassTarget):
        for shown in (EUCLIDEAN, challenger):
            counts = confusion(study, shown.recipe(settings), result.comparison().k)
            scored.append(confusion_chart(counts, shown))
    return [*scored, *charts, balance_chart(table.balance(study))]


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
