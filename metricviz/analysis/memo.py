"""A bounded store of results that lives and dies with one data set."""

import threading
from collections.abc import Callable, Hashable
from importlib.metadata import version
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
from cachetools import LRUCache

Result = TypeVar("Result")

MAX_ENTRIES = 500


class Memo:
    """Drops the least recently used. Threads that want one result wait for one computation."""

    def __init__(self, max_bytes: int, shared: tuple[type, ...] = ()) -> None:
        """Objects of the `shared` types belong to the data set, so they cost a result nothing."""

        def charge(result: Any) -> int:
            # A floor bounds the number of entries; a ceiling lets the largest result be kept.
            return min(max(size_of(result, shared), max_bytes // MAX_ENTRIES, 1), max_bytes)

        self._cache: LRUCache[Hashable, Any] = LRUCache(max_bytes, getsizeof=charge)
        self._shared, self._guard = shared, threading.Lock()
        self._locks: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._cache

    def get(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        with self._guard:
            lock = self._locks.setdefault(key, threading.Lock())
        with lock:
            with self._guard:
                if key in self._cache:
                    return self._cache[key]
            result = compute()
            with self._guard:
                self._cache[key] = result
            return result

    def __reduce__(self) -> tuple[Any, ...]:
        """Results travel with a pickled diagnosis, so that work done in another process is kept."""
        with self._guard:
            state = version("metricviz"), dict(self._cache)
        return Memo, (self._cache.maxsize, self._shared), state

    def __setstate__(self, state: tuple[str, dict[Hashable, Any]]) -> None:
        if state[0] == version("metricviz"):  # another version's results are computed again
            self._cache.update(state[1])


def size_of(value: Any, shared: tuple[type, ...] = ()) -> int:
    """About the bytes that a result holds, in arrays, tables, text and charts."""
    if isinstance(value, shared):
        return 0
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, str | bytes):
        return len(value)
    if isinstance(value, pd.DataFrame):
        return 8 * value.size
    if hasattr(value, "to_plotly_json"):
        value = value.to_plotly_json()
    elif type(value).__module__.startswith(("metricviz", "sklearn")):
        value = getattr(value, "__dict__", {})
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, tuple | list):
        return sum(size_of(item, shared) for item in value)
    return 8
