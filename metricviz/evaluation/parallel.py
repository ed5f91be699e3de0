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


def map_folds(
    work: Callable[[int], Result], n_folds: int, progress: Progress | None = None
) -> list[Result]:
    over = threading.Event()

    def on_one_thread(number: int) -> Result:
        with abandoned_when(over), one_blas_thread():
            return work(number)

    # One more than the cores, so that an odd fold at the end does not leave a core idle.
    pool = ThreadPoolExecutor(min((os.cpu_count() or 1) + 1, MAX_WORKERS))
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
