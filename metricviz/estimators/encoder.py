"""A table's columns as numbers."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from metricviz.core.arrays import Floats, centred
from metricviz.errors import InputError
from metricviz.estimators import parts
from metricviz.estimators.saving import Versioned
from metricviz.reading.cells import as_labels, as_tags, as_vectors, is_vector, plain_column
from metricviz.reading.columns import as_numbers
from metricviz.reading.dates import as_dates, epoch_unit
from metricviz.reading.frames import as_frame, as_rows
from metricviz.reading.names import column_names
from metricviz.table.columns import missing_columns, positions_of
from metricviz.table.dataset import Dataset, check_magnitudes, without_codes
from metricviz.table.roles import Role
from metricviz.table.widths import cut_widths, spared
from metricviz.wording import listed, quoted

RAW_SIZES = (1e-30, 1e30)  # past these, a metric's products leave the range of floats


class TableEncoder(TransformerMixin, Versioned):
    """Raw rows in, numbers out: numbers, categories, dates, texts, tags and vectors, in that order.

    Columns are found by name, so new rows may have them in any order, and others besides.

    Parameters
    ----------
    numbers : list of column names
        A gap, an infinity or a cell that is no number gets the training rows' median.
    categories : list of column names
        One indicator for each label. A category with many labels is encoded as text is.
    standardise : bool
        Give each number a mean of 0 and a variance of 1, and each vector a total variance of 1.
    decimal : ".", "," or None
        The decimal mark of numbers that arrive as text.
    dates, texts, tags, vectors : lists of column names
        Each column becomes a block of features that counts about as much as one number.
    missing : list of (column name, number)
        Codes that stand for a gap, such as −999.
    day_first : list of column names
        Dates in which 03/04 is in April, when they arrive as text.

    Attributes
    ----------
    owners_ : for each output, the column that it comes from.
    medians_ : one for each numeric column.
    mean_, scale_ : what is subtracted from each output, and what it is then divided by.
    levels_ : for each category, its labels in order.
    parts_ : the fitted transformer of each column that is not a number, by its name.
    """

    def __init__(
        self,
        numbers: Sequence[Hashable] = (),
        categories: Sequence[Hashable] = (),
        standardise: bool = True,
        decimal: str | None = None,
        dates: Sequence[Hashable] = (),
        texts: Sequence[Hashable] = (),
        tags: Sequence[Hashable] = (),
        vectors: Sequence[Hashable] = (),
        missing: Sequence[tuple[Hashable, float]] = (),
        day_first: Sequence[Hashable] = (),
    ) -> None:
        self.numbers = numbers
        self.categories = categories
        self.standardise = standardise
        self.decimal = decimal
        self.dates = dates
        self.texts = texts
        self.tags = tags
        self.vectors = vectors
        self.missing = missing
        self.day_first = day_first

    def fit(self, X: Any, y: Any = None) -> Self:
        """`y` only decides which of many large categories keep an indicator for each label."""
        if not self._names():
            raise InputError("There is nothing to encode. Name some numbers or categories.")
        frame = _select(X, self._names(), self.vectors)
        numbers = self._numbers(frame)
        self.medians_ = _medians(numbers)
        mean, scales = np.zeros(len(self.numbers)), [np.ones(len(self.numbers))]
        if self.standardise and numbers.size:
            np.copyto(numbers, self.medians_, where=np.isnan(numbers))
            deviations, mean = centred(numbers)
            # In units of the largest, whose square cannot underflow.
            unit = np.maximum(deviations.max(axis=0), -deviations.min(axis=0)).clip(min=1e-300)
            deviations /= unit
            spreads = unit * np.sqrt(np.einsum("ij,ij->j", deviations, deviations) / len(numbers))
            scales = [np.where(spreads > 4 * np.spacing(np.abs(mean)), spreads, 1)]
        self.parts_: dict[str, Any] = {}
        others = list(self._others(frame))
        n_labels = {
            name: cells.nunique(dropna=False)
            for name, part, cells in others
            if isinstance(part, parts.Indicators | parts.Spelling)
        }
        texts = [name for name, part, _ in others if isinstance(part, parts.Spelling)]
        cut = cut_widths(n_labels, texts, len(frame))
        whole_width = spared({n: cells for n, _, cells in others if n in cut and n not in texts}, y)
        for name, part, cells in others:
            if name in cut and name not in whole_width:
                part = (parts.Spelling if name in texts else parts.ManyLabels)(cut[name])
            self.parts_[name] = part.fit(cells)
            # As a whole, and not centred, so that the angles between vectors stay as they are.
            whole = self.standardise and isinstance(part, parts.Vector)
            spread = parts.total_spread(part.transform(cells)) if whole else 1.0
            scales.append(np.full(len(part.names_), spread))
        self.scale_ = np.concatenate(scales)
        self.mean_ = np.pad(mean, (0, len(self.scale_) - len(mean)))
        places = positions_of(column_names(as_frame(X).columns), self._names())
        self.feature_names_in_ = np.array(self._names(), dtype=object)[places.argsort()]
        self.n_features_in_ = len(self.feature_names_in_)
        if not self.standardise:
            _check_raw_size(np.abs(np.asarray(self.transform(frame))).max(initial=0))
        return self

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        frame = _select(X, self._names(), self.vectors)
        encoded = np.empty((len(frame), len(self.mean_)))
        numbers, start = self._numbers(frame), len(self.numbers)
        np.copyto(numbers, self.medians_, where=np.isnan(numbers))
        encoded[:, :start] = numbers
        for name, _, cells in self._others(frame):
            block = self.parts_[name].transform(cells)
            encoded[:, start : start + block.shape[1]] = block
            start += block.shape[1]
        encoded -= self.mean_
        encoded /= self.scale_
        return encoded

    @property
    def owners_(self) -> list[str]:
        blocks = (name for name, part in self.parts_.items() for _ in part.names_)
        return [*self._names()[: len(self.numbers)], *blocks]

    @property
    def levels_(self) -> list[list[str]]:
        return [part.levels_ for part in self.parts_.values() if hasattr(part, "levels_")]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        blocks = [f"{name} = {own}" for name, part in self.parts_.items() for own in part.names_]
        return np.array([*map(str, self.numbers), *blocks], dtype=object)

    def indicated_levels(self) -> list[list[str]]:
        """For each category, what its outputs are called."""
        return [part.names_ for part in self.parts_.values() if hasattr(part, "levels_")]

    def numbers_of(self, X: Any) -> Floats:
        """The numeric columns in their own units, with NaN where a median would go."""
        return self._numbers(_select(X, self._names(), self.vectors))

    def _names(self) -> list[str]:
        kinds = (self.numbers, self.categories, self.dates, self.texts, self.tags, self.vectors)
        return column_names(name for names in kinds for name in names)

    def _numbers(self, frame: pd.DataFrame) -> Floats:
        numeric = frame.iloc[:, : len(self.numbers)]
        if any(
            not isinstance(kind, np.dtype) or kind.kind not in "fiub"
            for kind in {*numeric.dtypes.tolist()}
        ):
            numeric = pd.DataFrame({name: self._as_floats(c) for name, c in numeric.items()})
        numbers = without_codes(numeric, self.missing).to_numpy(dtype=np.float64, copy=True)
        numbers[np.isinf(numbers)] = np.nan
        check_magnitudes(numbers, numeric.columns)
        return numbers

    def _others(self, frame: pd.DataFrame) -> Iterator[tuple[str, Any, Any]]:
        """Each column that is not a number, an unfitted transformer, and the cells it takes."""
        columns = without_codes(frame.iloc[:, len(self.numbers) :], self.missing).items()
        for _, (name, cells) in zip(self.categories, columns, strict=False):
            yield name, parts.Indicators(), as_labels(cells)
        for given, (name, cells) in zip(self.dates, columns, strict=False):
            yield name, parts.Calendar(), as_dates(cells, given in self.day_first)
        for _, (name, cells) in zip(self.texts, columns, strict=False):
            yield name, parts.Spelling(), as_labels(cells)
        for _, (name, cells) in zip(self.tags, columns, strict=False):
            yield name, parts.Tagged(), as_tags(cells)
        for name, cells in columns:
            vectors = as_vectors(cells)
            vectors[np.isinf(vectors)] = np.nan
            check_magnitudes(vectors.reshape(-1, 1), [name])
            yield name, parts.Vector(name), vectors

    def _as_floats(self, column: pd.Series) -> Floats:
        plain = column if column.dtype.kind == "b" else plain_column(column)
        if plain.dtype.kind == "M" and (unit := self._epoch_unit(str(column.name))):
            return unit * (plain - pd.Timestamp(0)).dt.total_seconds().to_numpy()
        if plain.dtype.kind == "M" or is_vector(plain):
            held = "dates" if plain.dtype.kind == "M" else "vectors"
            raise InputError(f"{quoted(str(column.name))} holds {held}, where numbers are needed.")
        return as_numbers(plain, self.decimal).to_numpy(dtype=np.float64, na_value=np.nan)

    def _epoch_unit(self, name: str) -> float | None:
        """The reader makes dates of times since 1970. They go back to the known rows' unit."""
        if not hasattr(self, "medians_"):
            return 1.0
        return epoch_unit(self.medians_[self._names().index(name)])

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An encoder from before dates and text had only the labels of its categories."""
        state = TableEncoder().get_params() | state
        levels = state.pop("levels_", None)
        super().__setstate__(state)
        if levels is not None:
            names = self._names()
            self.parts_ = {
                name: parts.Indicators().fit(pd.Series(labels))
                for name, labels in zip(names[len(self.numbers) :], levels, strict=True)
            }
            self.feature_names_in_, self.n_features_in_ = np.array(names, object), len(names)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


def encoder_for(dataset: Dataset, standardise: bool) -> TableEncoder:
    """The first step of every pipeline, unfitted."""
    kinds = {"dates": Role.DATE, "texts": Role.TEXT, "tags": Role.TAGS, "vectors": Role.VECTOR}
    more: dict[str, Any] = {name: dataset.of_kind(kind) for name, kind in kinds.items()}
    more["missing"] = dataset.source.missing
    more["day_first"] = [name for name in more["dates"] if name in dataset.source.day_first]
    return TableEncoder(
        list(dataset.numbers),
        list(dataset.categories),
        standardise,
        dataset.source.decimal,
        **{kind: list(held) for kind, held in more.items() if held},
    )


def _select(X: Any, wanted: list[str], vectors: Sequence[Hashable]) -> pd.DataFrame:
    frame = as_rows(X, wanted, vectors)
    if not len(frame):
        raise InputError("The table has no rows. Give at least one.")
    present = column_names(frame.columns.tolist())
    if present == wanted:
        return frame.set_axis(wanted, axis=1)
    positions = positions_of(present, wanted)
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


def _check_raw_size(largest: float) -> None:
    low, high = RAW_SIZES
    if largest and not low <= largest <= high:
        raise InputError(
            f"The features reach {largest:.1g} in their own units, which must lie between {low:g} "
            f"and {high:g} if they are not standardised. Standardise them, or change their units."
        )


def _medians(numbers: Floats) -> Floats:
    """0 for a column with no value. Sorting is quicker than `nanmedian`, and puts NaN last."""
    ordered, counts = np.sort(numbers, axis=0), len(numbers) - np.isnan(numbers).sum(axis=0)
    middles = np.take_along_axis(ordered, np.array([(counts - 1) // 2, counts // 2]), axis=0)
    return np.nan_to_num(middles.mean(axis=0))
