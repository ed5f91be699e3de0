"""How rows are best shown: as values, as pictures, or as curves."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats
from metricviz.study.study import Study, once_per_scoring

MIN_CURVE_COLUMNS = 16
MAX_JUDGED_ROWS = 300
# The mean squared step between adjacent columns, over that between any two: 1 with no order.
MAX_ROUGHNESS = 0.25
MAX_STANDARDISED_ROUGHNESS = 0.7  # noise between adjacent channels weighs more here


@dataclass(frozen=True, eq=False)
class Curve:
    """A run of the numeric features that are one quantity along an axis, such as a spectrum."""

    span: slice  # of the numeric features
    names: tuple[str, ...]
    positions: Floats  # the numbers in the names, or else 1, 2, 3, …


@once_per_scoring
def curve_of(study: Study) -> Curve | None:
    """From the values alone: adjacent columns are alike in size, and rise and fall together."""
    dataset = study.dataset
    if dataset.source.image_shape or len(dataset.numbers) < MIN_CURVE_COLUMNS:
        return None
    values = dataset.number_values(study.folds.rows[:MAX_JUDGED_ROWS])
    values = np.where(np.isnan(values), study.encoder.medians_, values)
    spreads = values.std(axis=0)
    standard = (values - values.mean(axis=0)) / np.where(spreads > 0, spreads, 1)
    span = _longest_run(values, standard)
    names = dataset.numbers[span]
    if (
        len(names) < max(MIN_CURVE_COLUMNS, len(dataset.feature_columns) / 2)
        or not _is_smooth(values[:, span], MAX_ROUGHNESS)
        or not _is_smooth(standard[:, span], MAX_STANDARDISED_ROUGHNESS)
    ):
        return None
    named = _positions_in(names)
    positions = np.arange(1.0, len(names) + 1) if named is None else named
    return Curve(span, names, positions)


def _longest_run(values: Floats, standard: Floats) -> slice:
    """Other measurements often stand beside a spectrum. A leap to an unrelated column ends it."""
    steps = np.median(np.abs(np.diff(values, axis=1)), axis=0)
    height = np.median(np.diff(np.quantile(values, [0.1, 0.9], axis=1), axis=0))
    correlations = np.mean(standard[:, 1:] * standard[:, :-1], axis=0)
    leaps = np.flatnonzero((steps > height) & (correlations < 0.8)) + 1
    edges = np.r_[0, leaps, values.shape[1]]
    longest = np.diff(edges).argmax()
    return slice(int(edges[longest]), int(edges[longest + 1]))


def _is_smooth(values: Floats, limit: float) -> bool:
    return bool(np.mean(np.diff(values, axis=1) ** 2) < limit * 2 * values.var(axis=1).mean())


def _positions_in(names: tuple[str, ...]) -> Floats | None:
    """Wavelengths and the like, as in "1102 nm", where every name has one and they are in order."""
    found = [re.findall(r"\d+(?:[.,]\d+)?", name) for name in names]
    if not all(found):
        return None
    positions = np.array([float(numbers[0].replace(",", ".")) for numbers in found])
    steps = np.diff(positions)
    return positions if (steps > 0).all() or (steps < 0).all() else None


def curves(study: Study, curve: Curve, rows: pd.DataFrame) -> Floats:
    """In their own units, with NaN for a gap."""
    return study.encoder.numbers_of(rows)[:, curve.span]


def pictures(study: Study, rows: pd.DataFrame) -> Floats | None:
    source = study.dataset.source
    if source.image_shape is None:
        return None
    pixels = rows.reindex(columns=source.frame.columns[: np.prod(source.image_shape)])
    values = pixels.apply(pd.to_numeric, errors="coerce").fillna(0).to_numpy(dtype=np.float64)
    return values.reshape(-1, *source.image_shape)


def undrawn_columns(study: Study) -> list[str]:
    """The features that no picture or curve shows, and that a cell can hold."""
    dataset, curve = study.dataset, curve_of(study)
    pixels = dataset.source.frame.columns[: np.prod(dataset.source.image_shape or 0)]
    vectors = [profile.name for profile in dataset.source.profiles if profile.kind == "vector"]
    hidden = {*(curve.names if curve else ()), *pixels, *vectors, *dataset.vectors}
    return [name for name in dataset.feature_columns if name not in hidden]
