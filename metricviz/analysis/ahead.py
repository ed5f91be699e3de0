"""The slow examples' scores, worked out by a second process and put into the shared studies.

A thread would not do: while visitors' pages hold the interpreter, it gets almost no turns.
"""

import pickle
import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any, cast

from metricviz.analysis.built_in import built_in_study
from metricviz.analysis.comparison import contenders
from metricviz.analysis.memo import Memo
from metricviz.analysis.scores import held_out
from metricviz.analysis.study import Study
from metricviz.analysis.view import View
from metricviz.evaluation.distances import Recipe

# Slowest first. Each of the others is scored in about half a second.
SLOW_EXAMPLES = tuple(map(View, ("digits", "breast-cancer", "penguins", "diabetes")))


@dataclass(frozen=True)
class _Answer:
    """Stands in for a memo, and stores a result that is known in place of computing it."""

    memo: Memo
    result: object

    def get(self, key: Hashable, _compute: Callable[[], Any]) -> object:
        return self.memo.get(key, lambda: self.result)


def _scorings(views: Sequence[View]) -> Iterator[tuple[Study, Recipe | None]]:
    """From the last distance back, so that this and a visitor's own work meet in the middle."""
    for view in views:
        study = built_in_study(view)
        for distance in reversed(contenders(study, view.rivals)):
            yield study, distance.recipe(view.metric_settings)


def send(pipe: IO[bytes], views: Sequence[View] = SLOW_EXAMPLES) -> None:
    for study, recipe in _scorings(views):
        pickle.dump(held_out(study, recipe), pipe)
        pipe.flush()


def receive(pipe: IO[bytes], views: Sequence[View] = SLOW_EXAMPLES) -> None:
    """From `send`, in a process of our own. Raises EOFError if that ends early."""
    for study, recipe in _scorings(views):
        answer = cast(Memo, _Answer(study.memo, pickle.load(pipe)))
        held_out(replace(study, memo=answer), recipe)


if __name__ == "__main__":
    send(sys.stdout.buffer)
