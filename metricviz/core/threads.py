"""Small matrices are slower on several BLAS threads than on one."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache

import scipy.linalg  # noqa: F401  (loads SciPy's BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

SMALL_WORK = 2e8  # multiplications in one matrix product

_controller = cache(ThreadpoolController)


def _threaded_libraries() -> ThreadpoolController:
    """Those on one thread are left alone, so that no restore can ever put a library back to one."""
    blas = _controller().select(user_api="blas")
    return blas.select(
        filepath=[lib.filepath for lib in blas.lib_controllers if lib.num_threads > 1]
    )


class _SharedLimit:
    """One limit for the process, from the first thread in to the last one out.

    threadpoolctl lets only the thread that limited OpenBLAS lift the limit. The last thread out
    is seldom the first one in, so a thread of our own does both.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._n_holders = 0
        self._release = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if self._n_holders == 0 and len(libraries := _threaded_libraries()):
                self._start_keeper(libraries)
            self._n_holders += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._n_holders -= 1
            if self._n_holders == 0:
                self._release.close()

    def _start_keeper(self, libraries: ThreadpoolController) -> None:
        limited, released = threading.Event(), threading.Event()

        def keep() -> None:
            with libraries.limit(limits=1):
                limited.set()
                released.wait()

        keeper = threading.Thread(target=keep, name="metricviz-blas-limit", daemon=True)
        with ExitStack() as release:  # which also runs if Ctrl-C comes during the wait
            keeper.start()
            release.callback(keeper.join)
            release.callback(released.set)
            limited.wait()
            self._release = release.pop_all()


_shared_limit = _SharedLimit()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    # The second limit is for libraries such as MKL, which keep a count for each calling thread.
    with _shared_limit, _threaded_libraries().limit(limits=1):
        yield


def blas_threads_for(n_rows: int, n_columns: int) -> AbstractContextManager[None]:
    """One thread for a small table; the caller's setting for a large one."""
    is_small = n_rows * n_columns * min(n_rows, n_columns) < SMALL_WORK
    return one_blas_thread() if is_small else nullcontext()
