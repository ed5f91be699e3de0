"""Timing, and printing results as Markdown tables."""

import time
from collections.abc import Callable, Sequence

import numpy as np


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_seconds(*works: Callable[[], object], repeats: int = 3) -> list[float]:
    """Taking turns exposes every work to the same load on the machine."""
    return np.min([[seconds(work) for work in works] for _ in range(repeats)], axis=0).tolist()


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(title: str, columns: Sequence[str]) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print("|" + "---|" * len(columns))
