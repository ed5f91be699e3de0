"""The rows that are scored, and the folds that every distance shares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.targets import Responses, Targets
from metricviz.errors import InputError
from metricviz.estimators.encoder import TableEncoder, encoder_for
from metricviz.study.splits import deal_groups, deal_rows, stratified_sample, stretches, time_blocks
from metricviz.study.twins import twin_codes
from metricviz.table.dataset import Dataset
from metricviz.table.kinship import group_codes, moments, prefixes
from metricviz.table.pairs import PairList
from metricviz.table.repeats import find_repeats, linked, row_codes
from metricviz.table.roles import Role
from metricviz.wording import counted, listed

MAX_NEIGHBOURS = 25
RANGES = {
    "k": (1, MAX_NEIGHBOURS),
    "folds": (2, 20),
    "sample": (50, 100_000),
    "seed": (0, 2**31 - 1),
}
MOSTLY_SINGLE = 0.9  # units for each row: above it, a few copies do not make the folds grouped
MIN_TRAINING_ROWS = 2


@dataclass(frozen=True)
class Scoring:
    standardise: bool = True
    n_folds: int = 5
    sample: int = 5_000
    seed: int = 0
    row_order: bool = False  # the order of the rows is time


class Split(StrEnum):
    SHUFFLED = "shuffled"
    GROUPED = "grouped"
    TIME = "time"


@dataclass(frozen=True, eq=False)
class Fold:
    """Rows to fit on and rows to hide, encoded as the first say. The whole table hides none."""

    rows: Indexes  # the dataset's, that are fitted on
    train: Indexes  # `train` and `test` are positions in the sample
    test: Indexes
    encoder: TableEncoder
    X_train: Floats
    X_test: Floats
    targets: Targets | None  # of the training rows, with their kin
    share: float  # training rows over all the table's rows: XᵀX, and so λ, grows with it

    @cached_property
    def has_something_to_learn(self) -> bool:
        """Holding out a rare class or value can leave training rows that are all alike."""
        arrays = [self.X_train, *([self.targets.values] if self.targets else [])]
        return all((values != values[0]).any() for values in arrays)


@dataclass(frozen=True, eq=False)
class Folds:
    """A sample of the table's rows, and which of them each fold fits on and hides.

    The scored rows come first in the sample, and every held-out result has one entry for each of
    them. They are the whole sample, except in time, where the earliest rows are only fitted on.
    """

    dataset: Dataset
    scoring: Scoring
    rows: Indexes  # the dataset's rows in the sample, the scored ones in random order
    table: pd.DataFrame  # their features
    units: Indexes  # rows of one unit are one group, or copies or twins of each other
    n_twins: int  # rows that have a near duplicate
    split: Split
    fold_of: Indexes  # one for each scored row
    training: tuple[Indexes, ...]  # positions in the sample
    times: Floats | None
    units_apart: bool  # False where groups last so long that time alone decides the folds

    def __len__(self) -> int:
        return len(self.training)

    @property
    def n_scored(self) -> int:
        return len(self.fold_of)

    @property
    def scored(self) -> Indexes:
        """The dataset's rows that some fold hides."""
        return self.rows[: self.n_scored]

    @property
    def series(self) -> list[str]:
        """The columns that tell apart series which drift side by side."""
        return [name for kin in self.dataset.kin for name in kin.series]

    @property
    def spare(self) -> int:
        """The number of a fold whose fit has seen none of the rows that are not scored.

        In time it is an extra one, which looks back from the later rows and enters no score.
        """
        return 0 if self.times is None else len(self)

    @cached_property
    def targets(self) -> Targets:
        """Of the whole sample, since any row of it may vote."""
        targets = self.dataset.targets.take(self.rows)
        if isinstance(targets, Responses):
            return replace(targets, n_scored=self.n_scored)
        return targets

    @cached_property
    def scored_targets(self) -> Targets:
        return self.dataset.targets.take(self.scored)

    def in_order(self, by_fold: Sequence[np.ndarray]) -> np.ndarray:
        """Results for each fold's hidden rows, joined into one for each scored row."""
        return np.concatenate(by_fold)[np.argsort(np.argsort(self.fold_of, kind="stable"))]

    @property
    def training_sizes(self) -> Indexes:
        return np.array([len(train) for train in self.training])

    @property
    def max_k(self) -> int:
        return min(MAX_NEIGHBOURS, int(self.training_sizes.min()))

    def with_known_codes(self) -> "Folds":
        """The same rows, with each subject's spread over the folds. Tuning still holds them out."""
        units = np.unique(known_units(self.dataset)[self.rows], return_inverse=True)[1]
        fold_of = np.unique(deal_rows(units, self.units, len(self)), return_inverse=True)[1]
        training = tuple(np.flatnonzero(fold_of != number) for number in range(fold_of.max() + 1))
        return replace(self, fold_of=fold_of, training=training)

    def parts(self, number: int) -> tuple[Indexes, Indexes]:
        if number == len(self):
            return np.arange(self.n_scored), np.arange(self.n_scored, len(self.rows))
        return self.training[number], np.flatnonzero(self.fold_of == number)

    def fold(self, number: int) -> Fold:
        train, test = self.parts(number)
        encoder, rows = plain_encoder(self.dataset, self.scoring), self.rows[train]
        y = self.dataset.target_cells
        encoder.fit(self.table.iloc[train], None if y is None else y.iloc[rows])
        X, targets = encoder.transform(self.table), self._learned_from(rows)
        share = len(train) / len(self.dataset)
        return Fold(rows, train, test, encoder, X[train], X[test], targets, share)

    def whole(self, encoder: TableEncoder, X: Floats) -> Fold:
        """Every row of the table, scored or not."""
        rows = np.arange(len(X))
        return Fold(rows, rows[:0], rows[:0], encoder, X, X[:0], self._learned_from(rows), 1.0)

    def groups(self, rows: Indexes) -> Indexes | None:
        """For a fit on these rows of the dataset: the kin that its tuning leaves out together."""
        if self.split == Split.SHUFFLED:
            return None
        twins = np.full(len(self.dataset), -1)
        twins[self.rows] = self.units
        units = linked([self.dataset.repeats.units, twins], len(twins))[rows]
        times = _times(self.dataset, self.scoring)
        if times is None:
            return units
        return stretches(times[rows], units if self.units_apart else rows)

    def _learned_from(self, rows: Indexes) -> Targets | None:
        targets = self.dataset.target.learned_from(rows)
        return targets and targets.among(self.groups(rows))

    def describe(self) -> str:
        """How the folds were made, in a sentence."""
        groups = self.dataset.with_role(Role.GROUP)
        if self.split == Split.TIME:
            times = self.dataset.with_role(Role.TIME)
            sentence = (
                f"Each fold is a stretch of time, by {listed(times) or 'the order of the rows'}, "
                "and is scored by a fit on earlier rows only (time-series cross-validation). So "
                f"the earliest {counted(len(self.rows) - self.n_scored, 'row goes', 'rows go')} "
                "unscored."
            )
            if times and self.dataset.frame[times[0]].hasnans:
                sentence += " A row with no time takes that of the row above it."
            if groups and not self.units_apart:
                sentence += f" The groups in {listed(groups)} span the folds, so are not held out."
            return sentence
        if groups:
            by_prefix = any(prefixes(self.dataset.frame[name]) is not None for name in groups)
            what = "subject in" if by_prefix else "value in"
            return f"Rows with one {what} {listed(groups)} share a fold (grouped cross-validation)."
        if isinstance(self.dataset.target, PairList):
            return "A pair is scored only where both of its rows are hidden."
        if self.split == Split.GROUPED:
            return f"{'Near duplicates' if self.n_twins else 'Copies of a row'} share a fold."
        return "The rows are shuffled into the folds."


def plain_encoder(dataset: Dataset, scoring: Scoring) -> TableEncoder:
    """It gives arrays, whatever scikit-learn's global setting is."""
    return encoder_for(dataset, scoring.standardise).set_output(transform="default")


def guessed_groups(dataset: Dataset) -> list[str]:
    """The groups of which nobody has said whether their codes will come again."""
    guessed = [*dataset.subjects, *(name for kin in dataset.kin for name in kin.columns)]
    return [name for name in dataset.with_role(Role.GROUP) if name in guessed]


def known_units(dataset: Dataset) -> Indexes:
    """The rows that must share a fold even if those codes do come again."""
    if not (guessed := guessed_groups(dataset)):
        return dataset.repeats.units
    named = [name for name in dataset.with_role(Role.GROUP) if name not in guessed]
    groups = [group_codes(dataset.frame[name]) for name in named]
    return find_repeats(dataset.comparable, dataset.frame[[*dataset.target.names]], groups).units


def make_folds(dataset: Dataset, scoring: Scoring) -> Folds:
    """Seeded and stratified, by class or by slices of a numeric target; or else in time."""
    rng = np.random.default_rng(scoring.seed)
    # Numbered as they appear, so that renaming a class leaves the folds alone.
    strata = pd.factorize(dataset.target.strata())[0]
    pairs = dataset.target if isinstance(dataset.target, PairList) else None
    rows = (
        pairs.sample(scoring.sample, rng)
        if pairs
        else stratified_sample(strata, scoring.sample, rng)
    )
    table = dataset.frame[dataset.feature_columns].iloc[rows]
    units, n_twins = _units(dataset, rows, table, min_units=max(10, 3 * (strata.max() + 1)))
    if pairs:
        units = pairs.joining(units, rows, scoring.n_folds)
    times, units_apart = _times(dataset, scoring), True
    if times is not None:
        blocks = time_blocks(times[rows], scoring.n_folds)
        order = np.argsort(blocks == 0, kind="stable")
        split, rows, table, units = Split.TIME, rows[order], table.iloc[order], units[order]
        times, fold_of = times[rows], blocks[blocks > 0] - 1
        training, units_apart = _earlier(blocks[order], units)
    else:
        n_folds = min(scoring.n_folds, int(units.max()) + 1)
        if n_folds < 2:
            raise InputError(
                f"All {len(rows):,} sampled rows belong to one group, so none can be held out. "
                "Score more rows, or set the group column aside."
            )
        grouped = (
            dataset.with_role(Role.GROUP) or n_twins or units.max() < MOSTLY_SINGLE * len(rows) - 1
        )
        split, deal = (Split.GROUPED, deal_groups) if grouped else (Split.SHUFFLED, deal_rows)
        fold_of = np.unique(deal(units, strata[rows], n_folds), return_inverse=True)[1]
        training = [np.flatnonzero(fold_of != number) for number in range(fold_of.max() + 1)]
    return Folds(
        dataset=dataset,
        scoring=scoring,
        rows=rows,
        table=table,
        units=units,
        n_twins=n_twins,
        split=split,
        fold_of=fold_of,
        training=tuple(training),
        times=times,
        units_apart=units_apart,
    )


def _units(
    dataset: Dataset, rows: Indexes, table: pd.DataFrame, min_units: int
) -> tuple[Indexes, int]:
    units = np.unique(dataset.repeats.units[rows], return_inverse=True)[1]
    if not dataset.numbers:
        return units, 0
    patterns = row_codes(dataset.comparable.iloc[rows])
    distinct = table.iloc[np.unique(patterns, return_index=True)[1]]
    twins = twin_codes(plain_encoder(dataset, Scoring()).fit_transform(distinct), min_units)
    if twins is None:
        return units, 0
    has_twin = (np.bincount(twins)[twins] > 1)[patterns]
    joined = linked([units, np.where(has_twin, twins[patterns], -1)], len(rows))
    # Twins that a group holds together already are nothing new.
    useful = min(min_units, units.max()) <= joined.max() < units.max()
    return (joined, int(has_twin.sum())) if useful else (units, 0)


def _times(dataset: Dataset, scoring: Scoring) -> Floats | None:
    if names := dataset.with_role(Role.TIME):
        return pd.Series(moments(dataset.frame, names)).ffill().bfill().fillna(0).to_numpy()
    return np.arange(float(len(dataset))) if scoring.row_order else None


def _earlier(blocks: Indexes, units: Indexes) -> tuple[list[Indexes], bool]:
    """The rows before each block but the first, less its own groups where enough then remain."""
    training = [np.flatnonzero(blocks < number) for number in range(1, blocks.max() + 1)]
    if not training or len(training[0]) < MIN_TRAINING_ROWS:
        raise InputError(
            "Nearly all rows have one time, so no stretch of it can be held out. Set the time "
            "column aside, or choose one with more values."
        )
    strict = [
        train[~np.isin(units[train], units[blocks == number])]
        for number, train in enumerate(training, start=1)
    ]
    enough = all(
        len(a) >= max(len(b) / 2, MIN_TRAINING_ROWS) for a, b in zip(strict, training, strict=True)
    )
    return strict if enough else training, enough
