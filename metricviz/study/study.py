"""A data set and how it is scored, with the memory of what has been computed for it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, TypeVar, cast

from metricviz.core.arrays import Floats
from metricviz.core.targets import Targets
from metricviz.estimators.encoder import TableEncoder
from metricviz.study.folds import Fold, Folds, Scoring, make_folds, plain_encoder
from metricviz.study.memo import Memo
from metricviz.table.dataset import Dataset
from metricviz.table.source import Source

OfStudy = TypeVar("OfStudy", bound=Callable[..., Any])  # a function whose first argument is one

MIN_MEMO_BYTES = 64 * 2**20
MEMO_BYTES_PER_CELL = 16 * 8  # room for the encoded table, its folds and a few fits
FITS_BYTES_PER_ENTRY, MAX_FITS_BYTES = 30 * 8, 256 * 2**20  # on a wide table, fits outweigh it


@dataclass(frozen=True, eq=False)
class Study:
    dataset: Dataset
    scoring: Scoring
    memo: Memo

    @classmethod
    def of(cls, dataset: Dataset, scoring: Scoring | None = None) -> "Study":
        n_rows, width = len(dataset), dataset.n_features
        fits = min(FITS_BYTES_PER_ENTRY * min(n_rows, width) * width, MAX_FITS_BYTES)
        budget = MIN_MEMO_BYTES + MEMO_BYTES_PER_CELL * n_rows * width + fits
        return cls(dataset, scoring or Scoring(), Memo(budget, (Source, Dataset, Memo)))

    def under(self, scoring: Scoring) -> "Study":
        """The same data and memory, so that what the change leaves alone is not computed again."""
        return replace(self, scoring=scoring)

    def on(self, folds: Folds) -> "Study":
        """The same data on other folds, with a memory of its own."""
        study = Study.of(self.dataset, self.scoring)
        study.memo.get(("folds", self.scoring), lambda: folds)
        return study

    @property
    def folds(self) -> Folds:
        key = ("folds", self.scoring)
        return self.memo.get(key, lambda: make_folds(self.dataset, self.scoring))

    def fold(self, number: int | None) -> Fold:
        """Encoded once, for all the distances. None is the whole table."""
        if number is None:
            return self.memo.get(
                ("whole", self.scoring), lambda: self.folds.whole(self.encoder, self.X)
            )
        return self.memo.get(("fold", self.scoring, number), lambda: self.folds.fold(number))

    @property
    def encoder(self) -> TableEncoder:
        """Fitted on all rows: for pictures and for the user, never for scores."""
        return self.memo.get(
            ("encoder", self.scoring.standardise),
            lambda: plain_encoder(self.dataset, self.scoring).fit(
                self.dataset.frame, self.dataset.target_cells
            ),
        )

    @property
    def X(self) -> Floats:
        key = ("X", self.scoring.standardise)
        return self.memo.get(key, lambda: self.encoder.transform(self.dataset.frame))

    @property
    def feature_names(self) -> list[str]:
        """One for each column of X."""
        return self.encoder.get_feature_names_out().tolist()

    @property
    def feature_owners(self) -> list[str]:
        """For each column of X, the table's column that it comes from."""
        return self.encoder.owners_

    @property
    def targets(self) -> Targets | None:
        """What the metrics learn from, for every row."""
        return self.fold(None).targets if self.dataset.target.learned_as else None


def _remembering(scope: Callable[[Scoring], Hashable], function: OfStudy) -> OfStudy:
    @wraps(function)
    def remembered(study: Study, /, *args: Any, **kwargs: Any) -> Any:
        # Who is told of the progress is the one thing that does not change a result.
        named = tuple(sorted(item for item in kwargs.items() if item[0] != "progress"))
        key = (function.__module__, function.__qualname__, scope(study.scoring), args, named)
        return study.memo.get(key, lambda: function(study, *args, **kwargs))

    return cast(OfStudy, remembered)


def once_per_table(function: OfStudy) -> OfStudy:
    """Remember a result that depends on the rows and their kin, but not on the number of folds."""
    return _remembering(lambda scoring: replace(scoring, n_folds=0), function)


def once_per_scoring(function: OfStudy) -> OfStudy:
    """Remember a result that depends on the folds too."""
    return _remembering(lambda scoring: scoring, function)
