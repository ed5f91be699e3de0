"""A table's columns as numbers."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from metricviz.core.arrays import Floats, centred
from metricviz.core.tails import least_skewed_bends, logged
from metricviz.errors import InputError, warn
from metricviz.estimators import parts
from metricviz.estimators.saving import Versioned
from metricviz.reading.cells import Labels, as_vectors
from metricviz.reading.column import ColumnReading
from metricviz.reading.dates import DateReading
from metricviz.reading.frames import as_frame, as_rows
from metricviz.reading.labels import LabelReading, TagReading, places_among
from metricviz.reading.names import column_names, positions_of, require_columns
from metricviz.reading.numerals import NumberReading
from metricviz.table.dataset import Dataset, check_magnitudes
from metricviz.table.roles import Role
from metricviz.table.widths import cut_widths, spared
from metricviz.wording import counted, listed, quoted

RAW_SIZES = (1e-30, 1e30)  # past these, a metric's products leave the range of floats
NEW_LABEL = "(new)"
# The parameters that list the columns of each kind, in the order of the outputs.
_KINDS = {"numbers": Role.NUMBER, "categories": Role.CATEGORY, "dates": Role.DATE}
_KINDS |= {"texts": Role.TEXT, "tags": Role.TAGS, "vectors": Role.VECTOR}


class TableEncoder(TransformerMixin, Versioned):
    """Raw rows in, numbers out: numbers, categories, dates, texts, tags and vectors, in that order.

    Columns are found by name, so new rows may have them in any order, and others besides. `fit`
    decides how each column's cells are read, and `transform` reads each cell by itself in that way.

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
    readings : dictionary or None
        For any column, what `readings_` of another encoder has. It is then not decided again.
    logs : list of column names
        Those of `numbers` with a long tail. Each x becomes log(1 + x/c) before it is standardised.

    Attributes
    ----------
    owners_ : for each output, the column that it comes from.
    medians_ : one for each numeric column.
    bends_ : for each numeric column, the c that leaves the least skew, or 0 if it has no logarithm.
    mean_, scale_ : what is subtracted from each output, and what it is then divided by.
    readings_ : for each column that needs it, its decimal mark, unit, order of dates and so on.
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
        readings: Mapping[str, Mapping[str, Any]] | None = None,
        logs: Sequence[Hashable] = (),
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
        self.readings = readings
        self.logs = logs

    def fit(self, X: Any, y: Any = None) -> Self:
        """`y` only decides which of many large categories keep an indicator for each label."""
        if not any(len(getattr(self, key)) for key in _KINDS):
            raise InputError("There is nothing to encode. Name some numbers or categories.")
        frame = self._select(X, self.readings or {})
        self.readings_, self.by_batch_ = self._decided(frame), False
        self.ends_ = np.empty((0, len(self.numbers)))
        numbers = self._numbers(frame)
        self.ends_ = np.array([np.fmin.reduce(numbers), np.fmax.reduce(numbers)])
        self.medians_, self.bends_ = _medians(numbers), self._bends(numbers)
        mean, scales = np.zeros(len(self.numbers)), [np.ones(len(self.numbers))]
        if self.standardise and numbers.size:
            np.copyto(numbers, self.medians_, where=np.isnan(numbers))
            deviations, mean = centred(logged(numbers, self.bends_))
            # In units of the largest, whose square cannot underflow.
            unit = np.maximum(deviations.max(axis=0), -deviations.min(axis=0)).clip(min=1e-300)
            deviations /= unit
            spreads = unit * np.sqrt(np.einsum("ij,ij->j", deviations, deviations) / len(numbers))
            scales = [np.where(spreads > 4 * np.spacing(np.abs(mean)), spreads, 1)]
        self.scale_ = np.concatenate([*scales, *self._fit_parts(frame, y)])
        self.mean_ = np.pad(mean, (0, len(self.scale_) - len(mean)))
        places = positions_of(column_names(as_frame(X).columns), names := [*self._kinds()])
        self.feature_names_in_ = np.array(names, dtype=object)[places.argsort()]
        self.n_features_in_ = len(names)
        if not self.standardise:
            _check_raw_size(np.abs(np.asarray(self.transform(frame))).max(initial=0))
        return self

    def _fit_parts(self, frame: pd.DataFrame, y: Any) -> Iterator[Floats]:
        """Gives the scale of each part's outputs."""
        self.parts_: dict[str, Any] = {}
        others = list(self._others(frame))
        n_labels = {
            name: len({*cells.spellings})
            for name, part, cells in others
            if isinstance(part, parts.Indicators | parts.Spelling)
        }
        texts = [name for name, part, _ in others if isinstance(part, parts.Spelling)]
        cut = cut_widths(n_labels, texts, len(frame))
        large = {n: cells.column() for n, _, cells in others if n in cut and n not in texts}
        whole_width = spared(large, y)
        for name, part, cells in others:
            if name in cut and name not in whole_width:
                part = (parts.Spelling if name in texts else parts.ManyLabels)(cut[name])
            self.parts_[name] = part.fit(cells)
            # As a whole, and not centred, so that the angles between vectors stay as they are.
            whole = self.standardise and isinstance(part, parts.Vector)
            spread = parts.total_spread(part.transform(cells)) if whole else 1.0
            yield np.full(len(part.names_), spread)

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        frame = self._select(X, self.readings_)
        encoded = np.empty((len(frame), len(self.mean_)))
        numbers, start = self._numbers(frame), len(self.numbers)
        np.copyto(numbers, self.medians_, where=np.isnan(numbers))
        encoded[:, :start] = logged(numbers, self.bends_)
        for name, _, cells in self._others(frame):
            if isinstance(part := self.parts_[name], parts.Indicators):
                self._warn_of_unseen(name, cells, part.levels_)
            block = part.transform(cells)
            encoded[:, start : start + block.shape[1]] = block
            start += block.shape[1]
        encoded -= self.mean_
        encoded /= self.scale_
        return encoded

    @property
    def owners_(self) -> list[str]:
        blocks = (name for name, part in self.parts_.items() for _ in part.names_)
        return [*column_names(self.numbers), *blocks]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        blocks = [
            f"{output_name(n)} = {own}" for n, part in self.parts_.items() for own in part.names_
        ]
        numbers = [
            output_name(str(name)) + (f" = log(1 + x/{bend:g})" if bend else "")
            for name, bend in zip(self.numbers, self.bends_, strict=True)
        ]
        return np.array([*numbers, *blocks], dtype=object)

    def numbers_of(self, X: Any) -> Floats:
        """The numeric columns in their own units, with NaN where a median would go."""
        check_is_fitted(self)
        return self._numbers(self._select(X, self.readings_))

    def _bends(self, numbers: Floats) -> Floats:
        names, logs = column_names(self.numbers), column_names(self.logs)
        if strays := [name for name in logs if name not in names]:
            raise InputError(f"logs names {listed(strays)}, and numbers does not. Name it in both.")
        bends, bent = np.zeros(len(names)), np.isin(names, logs)
        if bent.any():
            bends[bent] = least_skewed_bends(numbers[:, bent])
        return bends

    def _kinds(self) -> dict[str, Role]:
        named = [(name, kind) for key, kind in _KINDS.items() for name in getattr(self, key)]
        return dict(zip(column_names(n for n, _ in named), (k for _, k in named), strict=True))

    def _select(self, X: Any, readings: Mapping[str, Mapping[str, Any]]) -> pd.DataFrame:
        kinds = self._kinds()
        wanted, frame = list(kinds), as_rows(X, list(kinds), self.vectors)
        if not len(frame):
            raise InputError("The table has no rows. Give at least one.")
        present = column_names(frame.columns.tolist())
        if present == wanted:
            return frame.set_axis(wanted, axis=1)
        positions = positions_of(present, wanted)
        absent = [name for name, place in zip(wanted, positions, strict=True) if place < 0]
        needed = [name for name in absent if not readings.get(name, {}).get("optional")]
        require_columns(needed, "the rows" if hasattr(X, "columns") else "an array without names")
        frame = frame.iloc[:, positions].set_axis(wanted, axis=1)
        for name in absent:  # a subject that is not named is a new one
            frame[name] = NEW_LABEL if kinds[name] == Role.CATEGORY else np.nan
        return frame

    def _decided(self, frame: pd.DataFrame) -> dict[str, dict[str, Any]]:
        """Each column's reading, where it differs from the default."""
        readings = {name: dict(stored) for name, stored in (self.readings or {}).items()}
        day_first, held = column_names(self.day_first), frame.dtypes.tolist()
        for (name, kind), dtype in zip(self._kinds().items(), held, strict=True):
            if kind == Role.NUMBER and name not in readings and (self.decimal or dtype.kind != "f"):
                readings[name] = dict(NumberReading.of(frame[name], self.decimal or "").stored)
            elif kind == Role.DATE and name not in readings:
                readings[name] = dict(DateReading.of(frame[name], name in day_first or None).stored)
        return self._with_codes(readings)

    def _with_codes(self, readings: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        for label, code in self.missing:
            stored = readings.setdefault(column_names([label])[0], {})
            stored["gaps"] = (*stored.get("gaps", ()), code)
        return {name: stored for name, stored in readings.items() if stored}

    def _numbers(self, frame: pd.DataFrame) -> Floats:
        """Typed columns are taken as one block, which keeps thousands of them quick."""
        numeric = frame.iloc[:, : len(self.numbers)]
        held = numeric.dtypes.tolist()
        are_typed = np.array([isinstance(d, np.dtype) and d.kind in "fiub" for d in held], bool)
        if are_typed.all():
            numbers = numeric.to_numpy(dtype=np.float64, copy=True)
        else:
            numbers = np.empty(numeric.shape)
            numbers[:, are_typed] = numeric.iloc[:, are_typed].to_numpy(dtype=np.float64)
        for place, name in enumerate(numeric.columns.tolist()):
            stored = self.readings_.get(name, {})
            if "gaps" in stored or not are_typed[place]:
                cells = numeric.iloc[:, place]
                if self.by_batch_:
                    stored = {"marks": self.decimal or NumberReading.of(cells).marks} | stored
                reading = NumberReading(**stored).spanning(self.ends_[:, place])
                numbers[:, place] = _read(reading, cells)
        numbers[np.isinf(numbers)] = np.nan
        check_magnitudes(numbers, numeric.columns)
        return numbers

    def _others(self, frame: pd.DataFrame) -> Iterator[tuple[str, Any, Any]]:
        """Each column that is not a number, an unfitted transformer, and the cells it takes."""
        kinds = self._kinds()
        for name, cells in frame.iloc[:, len(self.numbers) :].items():
            kind, stored = kinds[name], self.readings_.get(name, {})
            if kind == Role.DATE:
                if self.by_batch_:
                    own = DateReading.of(cells, name in column_names(self.day_first))
                    shown = {"orders": (*own.orders, "month", "day"), "yearless": own.yearless}
                    stored = shown | stored
                yield name, parts.Calendar(), _read(DateReading(**stored), cells)
            elif kind == Role.TAGS:
                yield name, parts.Tagged(), TagReading(**stored).coded(cells)
            elif kind == Role.VECTOR:
                vectors = as_vectors(cells)
                vectors[np.isinf(vectors)] = np.nan
                check_magnitudes(vectors.reshape(-1, 1), [name])
                yield name, parts.Vector(name), vectors
            else:
                part = parts.Spelling() if kind == Role.TEXT else parts.Indicators()
                yield name, part, LabelReading(**stored).coded(cells)

    def _warn_of_unseen(self, name: str, labels: Labels, levels: list[str]) -> None:
        if {*labels.spellings} <= {*levels, ""} or self.readings_.get(name, {}).get("optional"):
            return
        is_unseen = (places_among(labels.spellings, levels) < 0) & np.array(labels.spellings, bool)
        if is_unseen[labels.codes].mean() > 0.5:
            example = labels.spellings[is_unseen.argmax()]
            warn(
                f"Most labels of {quoted(name)} are new, such as {quoted(example)}, so the column "
                "says nothing of these rows. Spell them as the first table does, which has "
                f"{listed(levels)}."
            )

    def _upgrade(self, version: int) -> None:
        """Formats 1 and 2 stored no readings, and the known rows are gone.

        To give the answers that they gave, such encoders still let each batch show its decimal mark
        and its order of dates, and keep times in UTC.
        """
        self.__dict__.update(TableEncoder().get_params() | self.__dict__)
        if not hasattr(self, "medians_"):
            return
        self.bends_ = np.zeros(len(self.numbers))
        old: dict[Role, dict[str, Any]] = {Role.NUMBER: {"simple": True}}
        old[Role.DATE] = {"zone": "UTC", "clocks": True, "gaps": ()}
        kinds, self.by_batch_, self.ends_ = self._kinds(), True, np.empty((0, len(self.numbers)))
        self.readings_ = self._with_codes({n: {**old.get(kind, {})} for n, kind in kinds.items()})
        if version == 1:  # it had only the labels of its categories
            levels = zip([*kinds][len(self.numbers) :], self.__dict__.pop("levels_"), strict=True)
            self.parts_ = {
                n: parts.Indicators().fit(Labels(np.arange(len(own)), own)) for n, own in levels
            }
            self.feature_names_in_, self.n_features_in_ = np.array([*kinds], object), len(kinds)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


def encoder_for(dataset: Dataset, standardise: bool) -> TableEncoder:
    """The first step of every pipeline, unfitted."""
    columns: dict[str, Any] = {key: [*dataset.of_kind(kind)] or () for key, kind in _KINDS.items()}
    columns["logs"] = dataset.logs or ()
    readings = {name: own for name in dataset.features if (own := dataset.readings[name].stored)}
    return TableEncoder(standardise=standardise, readings=readings or None, **columns)


def output_name(column: str) -> str:
    """Quoted where it could pass for a part of another column, as “b = 2” for one of “b”."""
    return repr(column) if " =" in column or column.startswith(("'", '"')) else column


def _read(reading: ColumnReading, cells: pd.Series) -> pd.Series:
    values, strays = reading.read(cells)
    if len(strays):
        example = quoted(str(cells.iloc[strays[0]]))
        warn(
            f"{quoted(str(cells.name))} has {counted(len(strays), 'cell')} that cannot be read as "
            f"the first table's {reading.kind}s were, such as {example}. Each counts as a gap. "
            "Write them as the first table does."
        )
    return values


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
