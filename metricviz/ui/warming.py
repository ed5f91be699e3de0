"""Working out the examples' shared results in the background, before a class asks for them."""

import threading
from contextlib import suppress

from metricviz.analysis import shrinkage
from metricviz.analysis.built_in import built_in_study
from metricviz.analysis.comparison import contenders
from metricviz.analysis.fitted import fitted_map
from metricviz.analysis.scores import held_out
from metricviz.analysis.view import View
from metricviz.core.interruption import Abandoned, abandoned_when, checkpoint
from metricviz.evaluation.distances import DISTANCES

# Slowest first. The other examples take less than a second.
WARMED = ("digits", "coffee", "breast-cancer", "diabetes", "penguins")

_started, _stopped = threading.Lock(), threading.Event()


def warm(view: View) -> None:
    """Step by step, so that a visitor who needs one result waits for no other."""
    study, settings = built_in_study(view), view.metric_settings

    def go_on(_share: float) -> None:
        checkpoint()

    for distance in reversed(contenders(study, view.rivals)):
        held_out(study, distance.recipe(settings), progress=go_on)
    shrinkage.explore(study, settings, view.k, progress=go_on)
    fitted_map(study, DISTANCES[view.right].recipe(settings))


def start() -> None:
    """Once for each server."""

    def warm_all() -> None:
        with suppress(Abandoned), abandoned_when(_stopped):
            for data in WARMED:
                checkpoint()
                warm(View(data))

    if _started.acquire(blocking=False):
        threading.Thread(target=warm_all, name="metricviz-warming", daemon=True).start()


def stop() -> None:
    """Someone's own table has a better claim on the processor."""
    _stopped.set()
