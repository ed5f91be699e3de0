"""Long work on a thread of its own, so that the bar keeps moving and Ctrl-C is heard at once."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from queue import SimpleQueue

from metricviz.core.interruption import abandoned_when
from metricviz.opening import progress_bar

BAR_DELAY_SECONDS = 1
EARLY_RESULTS_SECONDS = 3  # a quicker run shows its results once, at the end
TICK_SECONDS = 0.1


class Watcher:
    def __init__(self) -> None:
        self._share, self._doing = 0.0, ""
        self._early: SimpleQueue[str] = SimpleQueue()
        self._bar = progress_bar(BAR_DELAY_SECONDS, disable=None)

    def at(self, share: float, doing: str | None = None) -> None:
        self._share, self._doing = max(share, self._share), doing or self._doing

    def meanwhile(self, line: str) -> None:
        """A result to show on a terminal, if the rest takes long."""
        self._early.put(line)

    def warn(self, line: str) -> None:
        self._bar.write(line, file=sys.stderr)

    def run(self, work: Callable[["Watcher"], str]) -> str:
        outcome, over = Future[str](), threading.Event()

        def attempt() -> None:
            try:
                with abandoned_when(over):
                    outcome.set_result(work(self))
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=attempt, daemon=True).start()
        try:
            while wait([outcome], TICK_SECONDS).not_done:
                self._redraw()
            return outcome.result()
        finally:
            over.set()
            self._bar.close()

    def _redraw(self) -> None:
        bar = self._bar
        if bar.disable:
            return
        while bar.format_dict["elapsed"] > EARLY_RESULTS_SECONDS and not self._early.empty():
            self.warn(self._early.get())
        bar.set_description_str(self._doing, refresh=False)
        bar.update(self._share - bar.n)
