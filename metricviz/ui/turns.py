"""Pages take turns, first come first served.

Threads share one interpreter. With a class's thirty pages running at once, one that computes waits
for all the others after every NumPy call, and so does everyone who needs its result.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

LONGEST_TURN_SECONDS = 0.5  # a slow page then goes on, but no longer holds up the queue


class _Turn:
    def __init__(self) -> None:
        self.begun, self.ended, self.deadline = threading.Event(), threading.Event(), 0.0

    def begin(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds
        self.begun.set()

    def wait(self) -> None:
        self.begun.wait()
        self.ended.wait(self.deadline - time.monotonic())


class Line:
    """Each arrival waits for the one before. A semaphore would let newcomers push in."""

    def __init__(self, longest_turn: float = LONGEST_TURN_SECONDS) -> None:
        self._longest_turn, self._joining = longest_turn, threading.Lock()
        self._last: _Turn | None = None

    @contextmanager
    def turn(self) -> Iterator[None]:
        mine = _Turn()
        with self._joining:
            before, self._last = self._last, mine
        if before:
            before.wait()
        mine.begin(self._longest_turn)
        try:
            yield
        finally:
            mine.ended.set()
