"""Studies of the examples and the synthetic setup. Every visitor shares them; uploads never are."""

from dataclasses import replace
from typing import Any

from metricviz.checks.kin import settled_dataset
from metricviz.examples.catalogue import SYNTHETIC, example_source, synthetic_source
from metricviz.examples.synthetic import make_synthetic
from metricviz.study.memo import Memo
from metricviz.study.study import Study
from metricviz.table.source import Source
from metricviz.views.view import View

MAX_KEPT = 24

# Each entry counts as one, whatever its size. The examples as they come are kept apart, so that no
# run of lessons, seeds or notches of noise pushes one out.
_sources, _variants, _plain = (Memo(n, (object,)) for n in (MAX_KEPT, MAX_KEPT, 4 * MAX_KEPT))


def built_in_source(view: View) -> Source:
    if view.data != SYNTHETIC:
        kept = _plain if view.draw == View.draw else _sources
        return kept.get((view.data, view.draw), lambda: example_source(view.data, view.draw))
    sizes = view.rows, view.features
    options: dict[str, Any] = {
        "n_responses": view.responses,
        "noise": view.noise,
        "correlation": view.correlation,
    }
    return _sources.get(
        (*sizes, *options.values(), view.draw),
        lambda: synthetic_source(make_synthetic(*sizes, **options, random_state=view.draw)),
    )


def built_in_study(view: View) -> Study:
    source, changes = built_in_source(view), (view.roles, view.task, view.missing)

    def build() -> Study:
        marked = replace(source, missing=view.missing) if view.missing else source
        return Study.of(settled_dataset(marked, view.roles, view.task))

    plain = (view.draw, *changes) == (View.draw, View.roles, View.task, View.missing)
    kept = _plain if plain and view.data != SYNTHETIC else _variants
    return kept.get((source, *changes), build).under(view.scoring)
