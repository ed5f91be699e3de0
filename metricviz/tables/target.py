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
from metricviz.core.targets import Classes, Responses, Targets
from metricviz.errors import InputError
from metricviz.labels import label_text
from metricviz.tables.profiles import Profile
from metricviz.wording import counted, listed, quoted, rounded

TASKS = ("auto", "classes", "numeric")


class Measure(StrEnum):
    ACCURACY = "accuracy"
    BALANCED_ACCURACY = "balanced_accuracy"
    R2 = "r2"

    @property
    def label(self) -> str:
        return "R²" if self == Measure.R2 else self.replace("_", " ")


class Target(ABC):
    names: tuple[str, ...]
    kind: ClassVar[str]  # as the estimators and `--task` call it
    task: ClassVar[str]  # as the JSON calls it
    baseline_label: ClassVar[str] = ""

    @property
    @abstractmethod
    def encoded(self) -> Targets:
        """What the metrics learn from, one entry for each row of the data set."""

    @property
    @abstractmethod
    def measure(self) -> Measure:
        """What distances are compared by."""

    @abstractmethod
    def strata(self) -> Indexes:
        """Folds and samples take their share of the rows with each number."""

    @abstractmethod
    def summary(self) -> str:
        """A few words for the head of a page."""

    @abstractmethod
    def spell(self, value: NDArray[Any]) -> str:
        """One encoded value, for people."""

    @abstractmethod
    def decoded(self, values: NDArray[Any]) -> NDArray[Any]:
        """Encoded values as the user wrote them: the `y` of a pipeline."""


@dataclass(frozen=True, eq=False)
class ClassTarget(Target):
    names: tuple[str, ...]
    classes: Classes
    labels: NDArray[Any]  # one for each code

    kind = "classes"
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

    @property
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

    kind = "numeric"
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
        return ", ".join(map(rounded, value[:3])) + (", …" if len(value) > 3 else "")

    def decoded(self, values: NDArray[Any]) -> NDArray[Any]:
        return values[:, 0] if len(self.names) == 1 else values


@dataclass(frozen=True, eq=False)
class NoTarget(Target):
    """Whatever needs a target gets an `InputError` that says so."""

    n_rows: int
    names: tuple[str, ...] = ()

    kind = task = "none"

    @property
    def encoded(self) -> Targets:
        raise _missing()

    @property
    def measure(self) -> Measure:
        raise _missing()

    def strata(self) -> Indexes:
        return np.zeros(self.n_rows, dtype=np.intp)

    def summary(self) -> str:
        return "no target"

    def spell(self, value: NDArray[Any]) -> str:
        raise _missing()

    def decoded(self, values: NDArray[Any]) -> NDArray[Any]:
        raise _missing()


def _missing() -> InputError:
    return InputError("This needs a target. Choose the column that you want to predict.")


def proposed_task(targets: Sequence[Profile]) -> str:
    has_text = any(profile.kind == "text" for profile in targets)
    return "classes" if has_text or (len(targets) == 1 and targets[0].like_classes) else "numeric"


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
        own = np.array(as_given.iloc[np.unique(codes, return_index=True)[1]].tolist())
        labels = own if own.dtype.kind in "biuf" else labels
    if labels.dtype.kind == "f":
        # scikit-learn takes no fractions for classes.
        whole = (labels == np.rint(labels)).all() and np.abs(labels).max() < 2**53
        texts = np.array([label_text(label) for label in labels.tolist()], dtype=object)
        labels = labels.astype(np.int64) if whole else texts
    return ClassTarget(names, Classes(codes, len(labels)), labels)
