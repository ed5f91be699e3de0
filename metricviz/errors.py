"""The one error and the one warning that metricviz raises on purpose."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_quiet = ContextVar("quiet", default=False)


class InputError(ValueError):
    """Data or a setting cannot work. The message names the cause and the remedy."""


class MetricWarning(UserWarning):
    """A result was computed, but deserves less trust than usual."""


def warn(message: str, stacklevel: int = 2) -> None:
    if not _quiet.get():
        warnings.warn(message, MetricWarning, stacklevel=stacklevel + 1)


@contextmanager
def quietly() -> Iterator[None]:
    """No `warn` is heard on this thread. Python's own filters would silence every thread."""
    token = _quiet.set(True)
    try:
        yield
    finally:
        _quiet.reset(token)
