"""Reading y as classes or as numbers."""

import numpy as np
from numpy.typing import ArrayLike

from metricviz.core.targets import Classes, Responses, Targets
from metricviz.errors import InputError

TARGET_KINDS = ("auto", "classes", "numeric")


def encode_targets(y: ArrayLike, kind: str) -> Targets:
    """With kind "auto", floats and 2-D numbers are numeric; anything else is classes."""
    values = np.asarray(y)
    if kind == "auto":
        kind = "numeric" if _looks_numeric(values) else "classes"
    targets = _responses(values) if kind == "numeric" else _classes(values)
    if (targets.values == targets.values[0]).all():
        raise InputError(
            "y has one value only (1 class), so there is nothing to learn. "
            "Give a target that varies."
        )
    return targets


def _looks_numeric(values: np.ndarray) -> bool:
    if values.dtype == object:
        values = np.asarray(values.tolist())
    return values.dtype.kind == "f" or (values.ndim == 2 and values.dtype.kind in "biu")


def _responses(values: np.ndarray) -> Responses:
    try:
        numbers = values.astype(np.float64).reshape(len(values), -1)
    except (TypeError, ValueError) as error:
        raise InputError(f'y is not numeric ({error}). Use target="classes" for labels.') from error
    if not np.isfinite(numbers).all():
        raise InputError("y contains NaN or infinity. Leave those rows out.")
    return Responses(numbers)


def _classes(values: np.ndarray) -> Classes:
    if values.size != len(values):
        raise InputError(
            f"Classes take one column, but y has shape {values.shape}. "
            "Give one column of labels, or several of numbers."
        )
    try:
        labels, codes = np.unique(values.ravel(), return_inverse=True)
    except TypeError as error:
        raise InputError(
            "y mixes labels of different types, or has missing ones. "
            "Make them all text or all numbers, and leave out rows with none."
        ) from error
    return Classes(codes, len(labels))
