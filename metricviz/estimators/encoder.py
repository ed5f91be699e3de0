"""A table's columns as numbers."""

from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from metricviz.core.arrays import Floats, centred
from metricviz.errors import InputError
from metricviz.estimators.saving import Versioned
from metricviz.labels import label_key, name_key
from metricviz.tables.frames import as_frame, as_labels, column_names, plain_column
from metricviz.tables.limits import MAX_MAGNITUDE
from metricviz.tables.reading import as_numbers
from metricviz.wording import listed, quoted

EMPTY_LEVEL = "(empty)"
# The reader keeps these as labels, and pandas reads them as gaps.
_SPELT_GAPS = ("na", "n/a", "nan", "null", "none")


class TableEncoder(TransformerMixin, Versioned):
    """Raw rows in, numbers out: first the numeric columns, then the categories' indicators.

    Columns are found by name, so new rows may have them in any order, and others besides.

    Parameters
    ----------
    numbers : list of column names
        A gap, an infinity or a cell that is no number gets the training rows' median.
    categories : list of column names
        One indicator for each label, or one in all for two labels. An empty cell is a label of
        its own. Indicators stay 0 or 1: scaled, a rare label would dominate the distance.
    standardise : bool
        Give each numeric column a mean of 0 and a standard deviation of 1.
    decimal : ".", "," or None
        The decimal mark of numbers that arrive as text.

    Attributes
    ----------
    medians_ : one for each numeric column.
    mean_, scale_ : what is subtracted from each output, and what it is then divided by.
    levels_ : for each category, its labels in order.
    """

    def __init__(
        self,
        numbers: Sequence[Hashable] = (),
        categories: Sequence[Hashable] = (),
        standardise: bool = True,
        decimal: str | None = None,
    ) -> None:
        self.numbers = numbers
        self.categories = categories
        self.standardise = standardise
        self.decimal = decimal

    def fit(self, X: Any, y: Any = None) -> Self:
        numbers, categories = self._columns(X)
        if not len(self.numbers) + len(self.categories):
            raise InputError("There is nothing to encode. Name some numbers or categories.")
        gaps = np.isnan(numbers)
        self.medians_ = _medians(numbers, gaps)
        self.levels_ = [sorted(labels.fillna(EMPTY_LEVEL).unique()) for labels in categories]
        width = len(self.numbers) + sum(len(_indicated(levels)) for levels in self.levels_)
        self.mean_, self.scale_ = np.zeros(width), np.ones(width)
        if self.standardise and numbers.size:
            np.copyto(numbers, self.medians_, where=gaps)
            deviations, mean = centred(numbers)
            spreads = np.sqrt(np.einsum("ij,ij->j", deviations, deviations) / len(numbers))
            varies = spreads > 4 * np.spacing(np.abs(mean))
            self.mean_[: len(mean)], self.scale_[: len(mean)] = mean, np.where(varies, spreads, 1)
        return self

    def transform(self, X: Any) -> Floats:
        """An unseen label has none of its category's indicators; half, where there is one."""
        check_is_fitted(self)
        numbers, categories = self._columns(X)
        start = numbers.shape[1]
        np.copyto(numbers, self.medians_, where=np.isnan(numbers))
        numbers -= self.mean_[:start]
        numbers /= self.scale_[:start]
        encoded = np.zeros((len(numbers), len(self.mean_)))
        encoded[:, :start] = numbers
        for labels, levels in zip(categories, self.levels_, strict=True):
            codes = _codes(labels, levels)
            if len(levels) == 2:
                encoded[:, start] = np.where(codes < 0, 0.5, codes)
            else:
                known = np.flatnonzero(codes >= 0)
                encoded[known, start + codes[known]] = 1
            start += len(_indicated(levels))
        return encoded

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        indicators = [
            f"{name} = {level}"
            for name, levels in zip(self.categories, self.levels_, strict=True)
            for level in _indicated(levels)
        ]
        return np.array([*map(str, self.numbers), *indicators], dtype=object)

    def indicated_levels(self) -> list[list[str]]:
        """For each category, the labels that have an output of their own."""
        return [_indicated(levels) for levels in self.levels_]

    def numbers_of(self, X: Any) -> Floats:
        """The numeric columns in their own units, with NaN where a median would go."""
        return self._columns(X)[0]

    def _columns(self, X: Any) -> tuple[Floats, list[pd.Series]]:
        frame = _select(X, column_names([*self.numbers, *self.categories]))
        numeric = frame.iloc[:, : len(self.numbers)]
        if any(
            not isinstance(kind, np.dtype) or kind.kind not in "fiub"
            for kind in {*numeric.dtypes.tolist()}
        ):
            numeric = pd.DataFrame(
                {i: self._as_floats(c) for i, (_, c) in enumerate(numeric.items())}
            )
        numbers = numeric.to_numpy(dtype=np.float64, copy=True)
        numbers[np.isinf(numbers)] = np.nan
        if numbers.size and (huge := np.fmax.reduce(np.abs(numbers)) > MAX_MAGNITUDE).any():
            names = listed(map(str, frame.columns[np.flatnonzero(huge)]))
            raise InputError(
                f"Values in {names} pass {MAX_MAGNITUDE:g}, "
                "where squared distances overflow. Empty the cells that stand for missing values."
            )
        return numbers, [
            as_labels(cells) for _, cells in frame.iloc[:, len(self.numbers) :].items()
        ]

    def _as_floats(self, column: pd.Series) -> Floats:
        plain = column if column.dtype.kind == "b" else plain_column(column)
        if plain.dtype.kind == "M":
            raise InputError(f"{quoted(str(column.name))} holds dates, where numbers are needed.")
        if plain.dtype == "str":
            plain = as_numbers(plain, self.decimal)
        return plain.to_numpy(dtype=np.float64, na_value=np.nan)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


def missing_columns(present: Sequence[str], wanted: Sequence[str]) -> list[str]:
    return [name for name, at in zip(wanted, _positions(present, wanted), strict=True) if at < 0]


def _positions(present: Sequence[str], wanted: Sequence[str]) -> NDArray[np.intp]:
    """By name, or else by a name that differs only in case or spacing. −1 where there is none."""
    positions = pd.Index(present).get_indexer(wanted)
    if (positions < 0).any():
        taken = set(positions)
        loose = {name_key(name): i for i, name in enumerate(present) if i not in taken}
        for absent in np.flatnonzero(positions < 0).tolist():
            positions[absent] = loose.pop(name_key(wanted[absent]), -1)
    return positions


def _select(X: Any, wanted: list[str]) -> pd.DataFrame:
    frame = as_frame(X)
    if not len(frame):
        raise InputError("The table has no rows. Give at least one.")
    present = column_names(frame.columns.tolist())
    if present == wanted:
        return frame
    positions = _positions(present, wanted)
    if (positions < 0).any():
        missing = missing_columns(present, wanted)
        if not hasattr(X, "columns"):
            raise InputError(
                f"An array has no column names, so {listed(missing)} cannot be found. Give a "
                "DataFrame with the first table's names."
            )
        raise InputError(
            f"The rows have no column {listed(missing)}, which the first table used as a feature. "
            "Add it, with empty cells where the value is unknown."
        )
    return frame.iloc[:, positions].set_axis(wanted, axis=1)


def _medians(numbers: Floats, gaps: NDArray[np.bool_]) -> Floats:
    """0 for a column with no value. Sorting is quicker than `nanmedian`, and puts NaN last."""
    ordered, counts = np.sort(numbers, axis=0), len(numbers) - gaps.sum(axis=0)
    middles = np.take_along_axis(ordered, np.array([(counts - 1) // 2, counts // 2]), axis=0)
    return np.nan_to_num(middles.mean(axis=0))


def _indicated(levels: list[str]) -> list[str]:
    return levels[1:] if len(levels) == 2 else levels


def _loosely(label: str) -> str:
    """pandas reads the code 007 as 7."""
    return label.lstrip("0") if label.isdecimal() else label_key(label)


def _codes(labels: pd.Series, levels: list[str]) -> NDArray[np.intp]:
    """Each label's place among the levels, also where it is spelt as a variant; else −1."""
    cells, spellings = pd.factorize(labels.fillna(EMPTY_LEVEL))
    places = pd.Index(levels).get_indexer(spellings)
    if (places < 0).any():
        keys = [_loosely(level) for level in levels]
        for unknown in np.flatnonzero(places < 0):
            key = _loosely(spellings[unknown])
            gaps = (EMPTY_LEVEL, *_SPELT_GAPS)
            alike = [i for i, known in enumerate(keys) if known in (gaps if key in gaps else [key])]
            if len(alike) == 1:
                places[unknown] = alike[0]
    return places[cells]
