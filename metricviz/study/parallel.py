"""Folds side by side, on threads: NumPy releases the interpreter while it multiplies."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from metricviz.core.interruption import abandoned_when, checkpoint
from metricviz.core.threads import one_blas_thread

Result = TypeVar("Result")
Progress = Callable[[float], object]  # told the share that is done; it may raise to cancel the rest

HEARTBEAT_SECONDS = 0.2
MAX_WORKERS = 5  # each holds a copy of its fold
MAX_CELLS_AT_ONCE = 15_000_000  # a fit works in about eight times its rows' memory


def map_folds(
    work: Callable[[int], Result], n_folds: int, progress: Progress | None = None, n_cells: int = 0
) -> list[Result]:
    over = threading.Event()

    def on_one_thread(number: int) -> Result:
        with abandoned_when(over), one_blas_thread():
            return work(number)

    # One more than the cores, so that an odd fold at the end does not leave a core idle.
    n_workers = min((os.cpu_count() or 1) + 1, MAX_WORKERS)
    pool = ThreadPoolExecutor(min(n_workers, max(MAX_CELLS_AT_ONCE // max(n_cells, 1), 2)))
    try:
        futures = [pool.submit(on_one_thread, number) for number in range(n_folds)]
        while pending := wait(futures, HEARTBEAT_SECONDS).not_done:
            checkpoint()
            if progress:
                progress(1 - len(pending) / n_folds)
        return [future.result() for future in futures]
    finally:
        over.set()
        pool.shutdown(wait=False, cancel_futures=True)
