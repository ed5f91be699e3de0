"""Stopping work that nobody waits for any more. Python cannot end a thread from outside."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Abandoned(BaseException):
    """Like KeyboardInterrupt it is no Exception, so no handler mistakes it for a failed fit."""


_events: ContextVar[tuple[threading.Event, ...]] = ContextVar("abandoning_events", default=())


@contextmanager
def abandoned_when(event: threading.Event) -> Iterator[None]:
    """Within this block, and on this thread only, `checkpoint` raises once the event is set."""
    token = _events.set((*_events.get(), event))
    try:
        yield
    finally:
        _events.reset(token)


def checkpoint() -> None:
    """Raise Abandoned if this thread's work has been given up. Every long loop calls it."""
    for event in _events.get():
        if event.is_set():
            raise Abandoned
