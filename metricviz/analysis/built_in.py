"""Studies of the examples and the synthetic setup. Every visitor shares them; uploads never are."""

import threading
from functools import lru_cache

from metricviz.analysis.study import Study
from metricviz.analysis.view import View
from metricviz.tables.dataset import build_dataset
from metricviz.tables.examples import SYNTHETIC, example_source, synthetic_source
from metricviz.tables.roles import Changes
from metricviz.tables.source import Source
from metricviz.tables.synthetic import make_synthetic

MAX_SOURCES = 24
MAX_STUDIES = 32

# A class that arrives at once must get one study, not one each.
_lock = threading.RLock()
_example = lru_cache(MAX_SOURCES)(example_source)


@lru_cache(MAX_SOURCES)
def _synthetic(
    rows: int, features: int, responses: int, noise: float, correlation: float, draw: int
) -> Source:
    setup = make_synthetic(
        rows,
        features,
        n_responses=responses,
        noise=noise,
        correlation=correlation,
        random_state=draw,
    )
    return synthetic_source(setup)


@lru_cache(MAX_STUDIES)
def _study(source: Source, roles: Changes, task: str) -> Study:
    return Study.of(build_dataset(source, roles, task))


def built_in_source(view: View) -> Source:
    with _lock:
        if view.data != SYNTHETIC:
            return _example(view.data, view.draw)
        return _synthetic(
            view.rows, view.features, view.responses, view.noise, view.correlation, view.draw
        )


def built_in_study(view: View) -> Study:
    with _lock:
        return _study(built_in_source(view), view.roles, view.task).under(view.scoring)
