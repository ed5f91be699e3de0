"""A bounded store of results that lives and dies with one data set."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from metricviz.evaluation.folds import Folds
from metricviz.tables.dataset import Dataset

Result = TypeVar("Result")

MAX_ENTRIES = 200


class Memo:
    """Drops the least recently used. Threads that want one result wait for one computation."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._running: dict[Hashable, threading.Event] = {}
        self._lock = threading.Lock()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def get(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        while True:
            with self._lock:
                if key in self._entries:
                    self._entries.move_to_end(key)
                    return self._entries[key][0]
                other = self._running.get(key)
                if other is None:
                    self._running[key] = threading.Event()
                    break
            # The other thread may be cancelled, and then this one takes over.
            other.wait()
        try:
            result = compute()
            self._store(key, result)
            return result
        finally:
            with self._lock:
                self._running.pop(key).set()

    def _store(self, key: Hashable, result: Any) -> None:
        size = _array_bytes(result)
        with self._lock:
            self._entries[key] = (result, size)
            while len(self._entries) > 1 and (
                len(self._entries) > MAX_ENTRIES
                or sum(size for _, size in self._entries.values()) > self._max_bytes
            ):
                self._entries.popitem(last=False)


def _array_bytes(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, tuple | list):
        return sum(map(_array_bytes, value))
    shared = isinstance(value, Dataset | Folds)
    if not shared and type(value).__module__.startswith("metricviz"):
        return sum(map(_array_bytes, getattr(value, "__dict__", {}).values()))
    return 0
