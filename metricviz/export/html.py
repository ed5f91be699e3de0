"""The HTML templates. Whatever goes into one is escaped, unless it is marked as markup."""

from operator import attrgetter
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from metricviz.checks.findings import all_clear
from metricviz.compare import words
from metricviz.compare.inquiry import Inquiry
from metricviz.predict.comparison import model_table
from metricviz.study.method import method_heading, overview, role_sentences
from metricviz.unusual.words import odd_rows

_templates = Environment(
    loader=PackageLoader("metricviz.export"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {
    function.__name__: function
    for function in (all_clear, method_heading, model_table, odd_rows, role_sentences)
}


def render(name: str, /, **values: Any) -> str:
    return _templates.get_template(name).render(**values)


def short_report(result: Inquiry) -> str:
    return render(
        "notebook.html",
        result=result,
        words=words,
        overview=overview(result.study),
        said=attrgetter("message"),
    )
