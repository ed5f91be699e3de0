"""Small matrices are slower on several BLAS threads than on one."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import scipy.linalg  # noqa: F401  (loads SciPy's BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

SMALL_WORK = 2e8  # multiplications in one matrix product

_controller = cache(ThreadpoolController)
# The limit is global to the process: the first thread in sets it, the last one out lifts it.
_lock = threading.Lock()
_limit = ExitStack()
_holders = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    global _holders
    with _lock:
        if _holders == 0:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if _holders == 0:
                _limit.close()


@contextmanager
def blas_threads_for(n_rows: int, n_columns: int) -> Iterator[None]:
    """One thread for a small table; the caller's setting for a large one."""
    with ExitStack() as stack:
        if n_rows * n_columns * min(n_rows, n_columns) < SMALL_WORK:
            stack.enter_context(one_blas_thread())
        yield
