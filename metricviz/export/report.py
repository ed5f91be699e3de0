"""One HTML file that opens offline."""

from html import escape

import plotly.io
from plotly.offline import get_plotlyjs

from metricviz.analysis import diagnosis
from metricviz.analysis.comparison import score_curves
from metricviz.analysis.explanation import confusion, explain
from metricviz.evaluation.distances import EUCLIDEAN
from metricviz.export.result import (
    FORMAT_VERSION,
    Result,
    combination_tables,
    describe_reading,
    score_table,
)
from metricviz.export.snippet import snippet
from metricviz.figures.chart import Chart
from metricviz.figures.comparison import curves_chart, ranked_chart
from metricviz.figures.diagnosis import balance_chart, correlation_chart, rank_chart
from metricviz.figures.explanation import confusion_chart, stretch_chart

_STYLE = """
body { font: 17px/1.55 system-ui, sans-serif; color: #22252b; background: #fff;
       max-width: 56rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.8rem; margin-bottom: 0; } h2 { margin-top: 2.4rem; }
.verdict { border-left: 5px solid #5b4fc7; background: #f5f4fb; padding: .2rem 1.2rem; }
.verdict h2 { margin: .8rem 0 0; } figure { margin: 1.5rem 0; }
figcaption, .quiet { color: #595f6b; font-size: .92rem; } li { margin: .5rem 0; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th { overflow-wrap: normal; }
th, td { text-align: left; padding: .3rem .7rem; border-bottom: 1px solid #e1e3e8; }
pre { background: #f5f5f7; padding: 1rem; overflow-x: auto; font-size: .82rem; }
"""
# Nothing may be fetched, whatever a table's text holds.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)


def html_report(result: Result) -> str:
    study, comparison = result.study, result.comparison
    source, verdict = study.dataset.source, comparison.verdict
    ranking = ranked_chart(
        result.scores, comparison.k, comparison.score_name, result.rivals, result.imbalanced
    )
    curves = curves_chart(score_curves(study, result.settings, result.rivals), verdict.challenger)
    structure = diagnosis.structure(study)
    reading = describe_reading(source.reading) if source.reading else source.description
    parts: list[str | Chart] = [
        _tag("h1", f"Which distance for {source.name}?"),
        _quiet(f"{diagnosis.overview(study)}. {reading}"),
        f'<div class="verdict">{_tag("h2", verdict.headline)}',
        _tag("p", verdict.explanation),
        *(f"<p>{_tag('b', found.heading)} {escape(found.message)}</p>" for found in result.serious),
        "</div>",
        ranking,
        *map(_quiet, [comparison.method, *comparison.caveats]),
        _table(score_table(result, timed=result.rivals)),
        _tag("h2", "Findings, worst first"),
        _findings(result),
        _tag("h2", "Details"),
        curves,
        *_what_it_found(result),
        correlation_chart(structure),
        rank_chart(structure),
        balance_chart(diagnosis.balance(study)),
        _tag("h2", f"Rebuild {verdict.distance.label} in Python"),
        _tag("pre", snippet(study, verdict.distance, result.settings)),
    ]
    body = [
        _figure(part, number) if isinstance(part, Chart) else part
        for number, part in enumerate(parts)
    ]
    head = [
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta name="metricviz-report-version" content="{FORMAT_VERSION}">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        _tag("title", f"metricviz: {source.name}"),
        f"<style>{_STYLE}</style><script>{get_plotlyjs()}</script>",
    ]
    return "\n".join(
        ['<!doctype html><html lang="en"><head>', *head, "</head><body>", *body, "</body></html>"]
    )


def _what_it_found(result: Result) -> list[str | Chart]:
    study, distance = result.study, result.comparison.verdict.challenger
    explanation = explain(study, distance.recipe(result.settings))
    parts: list[str | Chart] = [
        stretch_chart(explanation, distance),
        *map(_table, combination_tables(explanation)),
    ]
    if study.dataset.has_classes:
        for shown in (EUCLIDEAN, distance):
            counts = confusion(study, shown.recipe(result.settings), result.comparison.k)
            parts.append(confusion_chart(counts, shown))
    return parts


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _quiet(text: str) -> str:
    return f'<p class="quiet">{escape(text)}</p>'


def _table(rows: list[dict[str, str]]) -> str:
    if not rows:
        return ""
    lines = ["".join(_tag("th", name) for name in rows[0])]
    lines += ["".join(_tag("td", cell) for cell in row.values()) for row in rows]
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def _findings(result: Result) -> str:
    if not result.findings:
        return _tag("p", "None: the table looks clean.")
    items = (
        f"<li>{_tag('b', finding.heading)} {escape(finding.message)}</li>"
        for finding in result.findings
    )
    return f"<ul>{''.join(items)}</ul>"


def _figure(chart: Chart, number: int) -> str:
    spec = chart.figure.to_dict()
    grid = {"gridcolor": "#e8eaee"}
    spec["layout"]["template"] = {
        "layout": {"font": {"family": "system-ui, sans-serif"}, "xaxis": grid, "yaxis": grid}
    }
    drawn = plotly.io.to_html(
        spec,
        config={"displayModeBar": False, "responsive": True},
        include_plotlyjs=False,
        full_html=False,
        validate=False,
        div_id=f"chart-{number}",
    )
    return f"<figure>{_tag('h3', chart.title)}{drawn}{_tag('figcaption', chart.caption)}</figure>"
