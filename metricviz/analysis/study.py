"""A data set under a protocol, with the memory of what has been computed for it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from metricviz.analysis.memo import Memo
from metricviz.core.arrays import Floats
from metricviz.evaluation.folds import Folds, Protocol, make_folds
from metricviz.evaluation.preparation import Preparation
from metricviz.tables.dataset import Dataset

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MIN_MEMO_BYTES = 64 * 2**20
MEMO_BYTES_PER_DATA_BYTE = 8


@dataclass(frozen=True, eq=False)
class Study:
    dataset: Dataset
    protocol: Protocol
    memo: Memo

    @classmethod
    def of(cls, dataset: Dataset, protocol: Protocol | None = None) -> "Study":
        budget = MIN_MEMO_BYTES + MEMO_BYTES_PER_DATA_BYTE * dataset.X.nbytes
        return cls(dataset, protocol or Protocol(), Memo(budget))

    def under(self, protocol: Protocol) -> "Study":
        """The same data and memory, so that what the change leaves alone is not computed again."""
        return replace(self, protocol=protocol)

    @property
    def folds(self) -> Folds:
        key = (make_folds, self.protocol)
        return self.memo.get(key, lambda: make_folds(self.dataset, self.protocol))

    @property
    def preparation(self) -> Preparation:
        """Fitted on all rows: for pictures and exports, never for scores."""
        standardise = self.protocol.standardise
        return self.memo.get(
            (Preparation, standardise),
            lambda: Preparation.fit(self.dataset, slice(None), standardise),
        )

    @property
    def X(self) -> Floats:
        key = (Preparation.apply, self.protocol.standardise)
        return self.memo.get(key, lambda: self.preparation.apply(self.dataset.X))


def _remembering(
    scope: Callable[[Protocol], Hashable], function: Callable[Concatenate[Study, Arguments], Result]
) -> Callable[Concatenate[Study, Arguments], Result]:
    @wraps(function)
    def remembered(study: Study, /, *args: Any, **kwargs: Any) -> Result:
        # Keyword arguments, such as a progress callback, do not change the result.
        key = (function, scope(study.protocol), args)
        return study.memo.get(key, lambda: function(study, *args, **kwargs))

    return remembered


def once_per_table(
    function: Callable[Concatenate[Study, Arguments], Result],
) -> Callable[Concatenate[Study, Arguments], Result]:
    """Remember a result that depends on the prepared rows but not on the folds."""
    return _remembering(lambda protocol: protocol.standardise, function)


def once_per_protocol(
    function: Callable[Concatenate[Study, Arguments], Result],
) -> Callable[Concatenate[Study, Arguments], Result]:
    """Remember a result that depends on the folds too."""
    return _remembering(lambda protocol: protocol, function)
