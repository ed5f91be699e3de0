"""Reading y as classes or as numbers, and the groups that come with it."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.targets import Classes, Responses, Targets, are_class_codes
from metricviz.errors import InputError
from metricviz.reading.limits import MAX_MAGNITUDE

TARGET_KINDS = ("auto", "classes", "numeric")


def plain_labels(y: Any, kind: str) -> tuple[Any, str]:
    """A pandas column with a nullable, Arrow or categorical type as an array, and its kind.

    scikit-learn's validation would turn its whole numbers into floats, which are not classes.
    """
    dtype = getattr(y, "dtype", None)
    if not hasattr(dtype, "na_value"):
        return y, kind
    if np.any(y.isna()):
        raise InputError("y has missing values. Leave those rows out.")
    is_categorical = str(dtype).startswith(("category", "dictionary"))
    return np.asarray(y.tolist()), "classes" if kind == "auto" and is_categorical else kind


def encode_targets(y: ArrayLike, kind: str) -> Targets:
    """With kind "auto", numbers are numeric, unless they are whole and look like class codes."""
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


def kin_codes(groups: ArrayLike | None, n_rows: int) -> Indexes | None:
    """A row with no group is kin to nobody."""
    if groups is None:
        return None
    if np.shape(groups) != (n_rows,):
        raise InputError(
            f"groups has shape {np.shape(groups)}, but X has {n_rows:,} rows. "
            "Give one label for each row."
        )
    codes = pd.factorize(pd.Series(groups))[0]
    return np.where(codes < 0, codes.max() + 1 + np.arange(n_rows), codes)


def check_magnitude(values: Floats, name: str) -> None:
    """The fits take fourth powers of differences, which must neither overflow nor vanish."""
    spread = (values.max(axis=0) / 2 - values.min(axis=0) / 2).max()
    if spread and not 1 / MAX_MAGNITUDE <= 2 * spread <= 2 * MAX_MAGNITUDE:
        raise InputError(
            f"The values of {name} span about {spread:.0e}, and the fit needs a span between "
            f"{1 / MAX_MAGNITUDE:g} and {MAX_MAGNITUDE:g}. Give them in other units."
        )


def _looks_numeric(values: np.ndarray) -> bool:
    if values.dtype == object:
        values = np.asarray(values.tolist())
    if values.ndim == 1 and values.dtype.kind in "iu":
        return not are_class_codes(values)
    return values.dtype.kind == "f" or (values.ndim == 2 and values.dtype.kind in "biu")


def _responses(values: np.ndarray) -> Responses:
    try:
        numbers = values.astype(np.float64).reshape(len(values), -1)
    except (TypeError, ValueError) as error:
        raise InputError(f'y is not numeric ({error}). Use target="classes" for labels.') from error
    if not np.isfinite(numbers).all():
        raise InputError("y contains NaN or infinity. Leave those rows out.")
    check_magnitude(numbers, "y")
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
