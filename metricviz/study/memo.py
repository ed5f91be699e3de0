"""A bounded store of results that lives and dies with one data set."""

import threading
from collections import ChainMap
from collections.abc import Callable, Hashable
from importlib.metadata import version
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
from cachetools import LRUCache

Result = TypeVar("Result")

MAX_ENTRIES = 500
MAX_MEASURED = 100  # of a list's items; the others are taken to be alike
SMALL = 0.01  # of the bytes, for one result
SMALL_ROOM = 0.25  # and for all small ones, on top of those bytes


class _Kept(NamedTuple):
    result: Any
    size: int


class Memo:
    """Drops the least recently used. Threads that want one result wait for one computation.

    Small results, such as scores, have some room of their own, so that no fit pushes them out.
    """

    def __init__(self, max_bytes: int, shared: tuple[type, ...] = ()) -> None:
        """Objects of the `shared` types belong to the data set, so they cost a result nothing."""

        def cache(room: int) -> LRUCache[Hashable, _Kept]:
            # A floor bounds the number of entries; a ceiling lets the largest result be kept.
            return LRUCache(room, lambda kept: min(max(kept.size, room // MAX_ENTRIES), room))

        self._small, self._large = cache(int(SMALL_ROOM * max_bytes)), cache(max_bytes)
        self._results = ChainMap(self._small, self._large)
        self._shared, self._guard = shared, threading.Lock()
        self._locks: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._results

    def get(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        with self._guard:
            lock = self._locks.setdefault(key, threading.Lock())
        with lock:
            with self._guard:
                if key in self._results:
                    return self._results[key].result
            result = compute()
            self._keep(key, result)
            return result

    def _keep(self, key: Hashable, result: Any) -> None:
        size = max(size_of(result, self._shared), 1)
        cache = self._small if size <= SMALL * self._large.maxsize else self._large
        with self._guard:
            cache[key] = _Kept(result, size)

    def __reduce__(self) -> tuple[Any, ...]:
        """Results travel with a pickled diagnosis, so that work done in another process is kept."""
        with self._guard:
            state = version("metricviz"), {key: kept.result for key, kept in self._results.items()}
        return Memo, (int(self._large.maxsize), self._shared), state

    def __setstate__(self, state: tuple[str, dict[Hashable, Any]]) -> None:
        if state[0] == version("metricviz"):  # another version's results are computed again
            for key, result in state[1].items():
                self._keep(key, result)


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
        step = len(value) // MAX_MEASURED + 1
        return step * sum(size_of(item, shared) for item in value[::step])
    return 8
