"""What is to be predicted: classes, numbers or nothing. Each knows how it is scored and split."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metricviz.core.arrays import Indexes
from metricviz.core.targets import Classes, Responses, Targets, are_class_codes
from metricviz.errors import InputError
from metricviz.labels import label_text
from metricviz.reading.limits import MAX_MAGNITUDE
from metricviz.table.source import Source
from metricviz.wording import counted, listed, quoted

TASKS = ("auto", "classes", "numeric")
NEEDS_TARGET = "This needs a target. Choose the column that you want to predict."


class Measure(StrEnum):
    ACCURACY = "accuracy"
    BALANCED_ACCURACY = "balanced_accuracy"
    R2 = "r2"
    RANK_CORRELATION = "rank_correlation"
    AUROC = "auroc"

    @property
    def label(self) -> str:
        return {Measure.R2: "R²", Measure.AUROC: "AUROC"}.get(self, self.replace("_", " "))


class Target(ABC):
    """What a kind of target lacks raises an `InputError` that asks for a target."""

    names: tuple[str, ...]
    kind: ClassVar[str]  # as `--task` calls it
    task: ClassVar[str]  # as the JSON calls it
    learned_as: ClassVar[str] = ""  # the estimators' `target`, where they can learn from it
    baseline_label: ClassVar[str] = ""

    @abstractmethod
    def strata(self) -> Indexes:
        """Folds and samples take their share of the rows with each number."""

    @abstractmethod
    def summary(self) -> str:
        """A few words for the head of a page."""

    def learned_from(self, rows: Indexes) -> Targets | None:
        """What a metric that is fitted on these rows is given."""
        return self.encoded.take(rows) if self.learned_as else None

    @property
    def encoded(self) -> Targets:
        """One entry for each row of the data set."""
        raise InputError(NEEDS_TARGET)

    @property
    def measure(self) -> Measure:
        """What distances are compared by."""
        raise InputError(NEEDS_TARGET)

    def spell(self, value: NDArray[Any]) -> str:
        """One encoded value, for people."""
        raise InputError(NEEDS_TARGET)

    def decoded(self, values: NDArray[Any]) -> NDArray[Any]:
        """Encoded values in the user's own type: the `y` of a pipeline."""
        raise InputError(NEEDS_TARGET)


@dataclass(frozen=True, eq=False)
class ClassTarget(Target):
    names: tuple[str, ...]
    classes: Classes
    labels: NDArray[Any]  # one for each code

    kind = learned_as = "classes"
    task = "classification"
    baseline_label = "Baseline: commonest class"

    @property
    def encoded(self) -> Classes:
        return self.classes

    @cached_property
    def class_names(self) -> tuple[str, ...]:
        return tuple(map(label_text, self.labels.tolist()))

    @cached_property
    def shares(self) -> NDArray[np.float64]:
        return np.bincount(self.classes.values) / len(self.classes.values)

    @cached_property
    def measure(self) -> Measure:
        return Measure.BALANCED_ACCURACY if self.classes.is_imbalanced() else Measure.ACCURACY

    def strata(self) -> Indexes:
        return self.classes.values

    def summary(self) -> str:
        return f"target {listed(self.names)} ({counted(len(self.labels), 'class', 'classes')})"

    def spell(self, value: NDArray[Any]) -> str:
        return self.class_names[int(value)]

    def decoded(self, values: NDArray[Any]) -> NDArray[Any]:
        return self.labels[values]


@dataclass(frozen=True, eq=False)
class NumericTarget(Target):
    names: tuple[str, ...]
    responses: Responses

    kind = learned_as = "numeric"
    task = "regression"
    baseline_label = "Baseline: the mean"

    @property
    def encoded(self) -> Responses:
        return self.responses

    @property
    def measure(self) -> Measure:
        return Measure.R2

    def strata(self) -> Indexes:
        return self.responses.groups()

    def summary(self) -> str:
        if len(self.names) > 1:
            return f"{len(self.names):,} targets (numeric)"
        return f"target {listed(self.names)} (numeric)"

    def spell(self, value: NDArray[Any]) -> str:
        return ", ".join(map(_spelt, value[:3])) + (", …" if len(value) > 3 else "")

    def decoded(self, values: NDArray[Any]) -> NDArray[Any]:
        return values[:, 0] if len(self.names) == 1 else values


@dataclass(frozen=True, eq=False)
class NoTarget(Target):
    n_rows: int
    names: tuple[str, ...] = ()

    kind = task = "none"

    def strata(self) -> Indexes:
        return np.zeros(self.n_rows, dtype=np.intp)

    def summary(self) -> str:
        return "no target"


def _spelt(value: float) -> str:
    """With no separator, which would make a year look like a count."""
    whole = value == round(value) and abs(value) < 1e15
    return f"{value:{'z.0f' if whole or 1e6 <= abs(value) < 1e15 else '.6g'}}".replace("-", "−")


def proposed_task(source: Source, names: Sequence[str]) -> str:
    """Marks, prices and counts are measured, even if they are whole. Text and codes are classes."""
    if any(source.frame[name].dtype.kind != "f" for name in names):
        return "classes"
    if len(names) != 1:
        return "numeric"
    values = source.read(names[0], source.reading_as(names[0], "number")).values.to_numpy()
    values = values[np.isfinite(values)]
    are_codes = len(np.unique(values)) <= 2 or (not (values % 1).any() and are_class_codes(values))
    return "classes" if are_codes else "numeric"


def make_target(columns: pd.DataFrame, task: str, as_given: pd.Series | None = None) -> Target:
    """From columns with no gaps. `as_given` holds the same cells in a caller's own types."""
    names = tuple(columns.columns)
    if not names:
        return NoTarget(len(columns))
    if task == "classes" and len(names) > 1:
        raise InputError(
            f"Classes take one column, so {listed(names)} can only be targets together as numbers. "
            "Choose one column of classes, or numeric targets only."
        )
    for name in names:
        if columns[name].min() == columns[name].max():
            raise InputError(
                f"The target {quoted(name)} has only one value, so there is nothing to predict. "
                "Choose a target that varies, or none."
            )
        if task == "numeric" and np.ptp(columns[name]) < 1 / MAX_MAGNITUDE:
            raise InputError(
                f"The values of {quoted(name)} differ by less than {1 / MAX_MAGNITUDE:g}, where "
                "squared distances vanish. Give them in smaller units."
            )
    if task == "numeric":
        return NumericTarget(names, Responses(np.ascontiguousarray(columns, dtype=np.float64)))
    codes, found = pd.factorize(columns[names[0]], sort=True)
    if len(found) > 0.75 * len(columns):
        raise InputError(
            f"The target {quoted(names[0])} has {len(found):,} classes in {len(columns):,} rows, "
            "so most rows have no classmate. Choose another target, or treat it as numeric."
        )
    labels = np.array(found.tolist(), dtype=float if found.dtype.kind == "f" else object)
    if as_given is not None:
        own = as_given.iloc[np.unique(codes, return_index=True)[1]].tolist()
        if len({type(label) for label in own}) == 1 and pd.api.types.is_scalar(own[0]):
            labels = np.array(own, dtype=None if isinstance(own[0], int | float) else object)
    if labels.dtype.kind == "f" and (labels % 1 == 0).all() and np.abs(labels).max() < 2**53:
        labels = labels.astype(np.int64)
    return ClassTarget(names, Classes(codes, len(labels)), labels)
