import os
import subprocess
import sys
import threading

import pytest

from metricviz.core.interruption import Abandoned, abandoned_when, checkpoint

# In a process of its own, since the test session holds BLAS at one thread.
OVERLAPPING = """
import threading
from concurrent.futures import ThreadPoolExecutor
from threadpoolctl import threadpool_info, threadpool_limits
from metricviz.core.threads import one_blas_thread

def counts():
    return {lib["num_threads"] for lib in threadpool_info() if lib["user_api"] == "blas"}

def hold(entered, leave):
    with one_blas_thread():
        entered.set()
        leave.wait()
        return counts()

before = counts()
print(max(before))
with ThreadPoolExecutor(2) as pool:  # its threads outlive their work, as a server's do
    for order in ([0, 1], [1, 0]):
        leave, jobs = [threading.Event(), threading.Event()], []
        for event in leave:
            jobs.append(pool.submit(hold, entered := threading.Event(), event))
            entered.wait()
        seen = []
        for number in order:
            leave[number].set()
            seen.append(jobs[number].result())
        assert seen == [{1}, {1}], seen
        assert counts() == before, counts()
    try:
        with one_blas_thread(), one_blas_thread():
            raise KeyError
    except KeyError:
        assert counts() == before
    with threadpool_limits(1):  # the user is still in control
        assert counts() == {1}
    with threadpool_limits(2):
        with one_blas_thread():
            assert counts() == {1}
        assert counts() == {2}
    assert counts() == before
"""


def test_blas_gets_its_threads_back_whichever_worker_leaves_last():
    environment = os.environ | {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    run = subprocess.run(
        [sys.executable, "-c", OVERLAPPING], env=environment, capture_output=True, text=True
    )
    if run.stdout.strip() == "1":
        pytest.skip("BLAS has only one thread on this machine")
    assert run.returncode == 0, run.stderr


def test_a_checkpoint_raises_only_within_abandoned_work():
    outer, inner, passed = threading.Event(), threading.Event(), []
    with abandoned_when(outer), abandoned_when(inner):
        checkpoint()
        outer.set()
        other = threading.Thread(target=lambda: passed.append(checkpoint()))
        other.start()
        other.join()
        with pytest.raises(Abandoned):
            checkpoint()
    checkpoint()
    assert passed == [None]
