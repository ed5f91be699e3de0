"""What a notebook shows of a diagnosis: no script and no chart, so that it is small and quick."""

from metricviz.analysis.diagnosis import Diagnosis
from metricviz.analysis.table import overview
from metricviz.export import words
from metricviz.export.templating import render


def short_report(result: Diagnosis) -> str:
    return render("notebook.html", result=result, words=words, overview=overview(result.study))
