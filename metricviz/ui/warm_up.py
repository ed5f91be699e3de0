"""Work that a new server does before anybody asks. The pages then find its results remembered."""

import inspect

from metricviz.compare.inquiry import Inquiry
from metricviz.compare.words import why_of
from metricviz.examples.catalogue import EXAMPLES
from metricviz.explore.shrinkage_stage import shrinkage_stage
from metricviz.lessons import LESSONS
from metricviz.lessons.walkthrough import walkthrough
from metricviz.predict.held_out import hidden_claims
from metricviz.study.fitting import fitted_map
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View


def warm_up(for_a_class: bool) -> None:
    """The default example's scores; for a class, every page of every example, and the lessons."""
    _inquiry(View()).comparison()
    if for_a_class:
        # Streamlit calls this once, for its first visitor. The first call reads the path of every
        # module, which takes many seconds while thirty others want the interpreter.
        inspect.stack()
        for lesson in LESSONS:
            _ = lesson.stage
        for name in EXAMPLES:
            _open_pages(View(data=name))


def _inquiry(view: View) -> Inquiry:
    return Inquiry(built_in_study(view), view.metric_settings, view.k)


def _open_pages(view: View) -> None:
    result = _inquiry(view)
    _ = result.findings, why_of(result), fitted_map(result.study, result.recipe())
    shrinkage_stage(result.study, result.settings, view.k)
    if result.is_scored:
        walkthrough(result.study, view)
    if result.has_target:
        hidden_claims(result.study, result.recipe())
