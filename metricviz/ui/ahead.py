"""The slow results that all visitors share, worked out by a second process and handed over.

A thread would not do: while visitors' pages hold the interpreter, it gets almost no turns.
"""

import pickle
import sys
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import IO, Any, cast

from metricviz.analysis.built_in import built_in_study
from metricviz.analysis.comparison import contenders
from metricviz.analysis.fitted import fitted_map
from metricviz.analysis.memo import Memo
from metricviz.analysis.scores import held_out
from metricviz.analysis.shrinkage import shape_of, shrinkage, sweep
from metricviz.analysis.view import View
from metricviz.evaluation.distances import DISTANCES

Delivery = Callable[[], object]  # puts one result where the server looks for it
SLOWEST_FIRST = ("digits", "breast-cancer", "coffee", "diabetes", "penguins", "wine", "iris")


@dataclass(frozen=True)
class _Answer:
    """Stands in for a memo, and stores a result that is known in place of computing it."""

    memo: Memo
    result: object

    def get(self, key: Hashable, _compute: Callable[[], Any]) -> object:
        return self.memo.get(key, lambda: self.result)


def _remember(result: object, function: Callable[..., object], view: View, *args: object) -> None:
    study = built_in_study(view)
    function(replace(study, memo=cast(Memo, _Answer(study.memo, result))), *args)


def _worked_out(function: Callable[..., object], view: View, *args: object) -> Delivery:
    return partial(_remember, function(built_in_study(view), *args), function, view, *args)


def _remember_lesson(number: int, outcomes: object) -> None:
    from metricviz.lessons import LESSONS

    vars(LESSONS[number]).setdefault("outcomes", outcomes)  # where a cached property looks


def curve(view: View) -> Iterator[Delivery]:
    """What the Shrinkage page waits for."""
    shape = shape_of(view.metric_settings)
    found = shrinkage(built_in_study(view), shape)
    penalties = tuple(sorted({*found.penalties.tolist(), found.suggested}))
    yield _worked_out(sweep, view, shape, penalties)


def scores(view: View) -> Iterator[Delivery]:
    """From the last distance back, so that this and a visitor's own work meet in the middle."""
    for distance in reversed(contenders(built_in_study(view), view.rivals)):
        yield _worked_out(held_out, view, distance.recipe(view.metric_settings))


def fit_on_all_rows(view: View) -> Delivery:
    """What the Neighbours page waits for."""
    return _worked_out(fitted_map, view, DISTANCES[view.right].recipe(view.metric_settings))


def deliveries() -> Iterator[Delivery]:
    """In the order of the pages, and for each page the slowest example first."""
    from metricviz.lessons import LESSONS

    for data in ("digits", "coffee"):
        yield from curve(View(data))
    for data in SLOWEST_FIRST:
        yield from scores(View(data))
    for data in SLOWEST_FIRST:
        yield fit_on_all_rows(View(data))
    for number, lesson in enumerate(LESSONS):
        yield partial(_remember_lesson, number, lesson.outcomes)


def send(pipe: IO[bytes], results: Iterable[Delivery]) -> None:
    for delivery in results:
        pickle.dump(delivery, pipe)
        pipe.flush()


def receive(pipe: IO[bytes]) -> None:
    """From `send`, in a process of our own. If that ends early, visitors compute the rest."""
    threads = []
    with suppress(EOFError):
        while True:  # a thread each, since one waits if a visitor is computing the same result
            threads.append(threading.Thread(target=pickle.load(pipe), daemon=True))
            threads[-1].start()
    for thread in threads:
        thread.join()


def main() -> None:
    send(sys.stdout.buffer, deliveries())
