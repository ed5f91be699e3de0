"""Studies of the examples and the synthetic setup. Every visitor shares them; uploads never are."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar, cast

from cachetools import LRUCache, cached

from metricviz.analysis.study import Study
from metricviz.evaluation.kin import settled_dataset
from metricviz.tables.examples import SYNTHETIC, example_source, synthetic_source
from metricviz.tables.roles import Changes
from metricviz.tables.source import Source
from metricviz.tables.synthetic import make_synthetic
from metricviz.views.view import ByColumn, View

Build = TypeVar("Build", bound=Callable[..., object])

MAX_KEPT = 24


def _shared(build: Build) -> Build:
    """A class that arrives at once waits for one result. Nobody waits for another table's."""
    return cast(Build, cached(LRUCache(MAX_KEPT), condition=threading.Condition())(build))


_example = _shared(example_source)


@_shared
def _study(source: Source, roles: Changes, task: str, missing: ByColumn) -> Study:
    source = replace(source, missing=missing) if missing else source
    return Study.of(settled_dataset(source, roles, task))


@_shared
def _plain_study(data: str) -> Study:
    """Kept apart, so that no run of lessons, seeds or notches of noise pushes an example out."""
    return Study.of(settled_dataset(example_source(data, View.draw)))


@_shared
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


def built_in_source(view: View) -> Source:
    if view.data == SYNTHETIC:
        return _synthetic(
            view.rows, view.features, view.responses, view.noise, view.correlation, view.draw
        )
    if view.draw == View.draw:
        return _plain_study(view.data).dataset.source
    return _example(view.data, view.draw)


def built_in_study(view: View) -> Study:
    changes = view.roles, view.task, view.missing
    plain = (view.draw, *changes) == (View.draw, View.roles, View.task, View.missing)
    if plain and view.data != SYNTHETIC:
        return _plain_study(view.data).under(view.scoring)
    return _study(built_in_source(view), *changes).under(view.scoring)
