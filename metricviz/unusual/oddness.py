"""How odd each row is: among the table's own, or in a second batch."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes, Mask, centred
from metricviz.core.robust import Units
from metricviz.core.threads import blas_threads_for
from metricviz.core.unusual import (
    FALSE_ALARM_RATE,
    MAX_SAMPLES,
    USUAL,
    Detector,
    Examination,
    sample_and_folds,
)
from metricviz.errors import InputError
from metricviz.estimators.parts import PLACE_IN_TIME
from metricviz.study.study import Study, once_per_scoring
from metricviz.table.roles import Role
from metricviz.table.spreadsheet import id_columns, rows_with_cells_csv
from metricviz.table.target import NumericTarget
from metricviz.wording import listed

MIN_BLAME = 0.1  # of the squared distance; a column with less is not named beside a larger one
MAX_SUMMARISED = 20_000  # rows; a larger table's summary reads only the sample, to stay quick


@dataclass(frozen=True, eq=False)
class Oddness:
    """One entry for each row examined. A row is odd where it is `flagged`, and nowhere else."""

    rows: Indexes  # of the source or of the batch, in their order
    scores: Floats  # higher is more unusual
    p_values: Floats
    culprits: list[tuple[str, ...]]  # the table's columns that make up most of the distance
    # For a table's own rows: of the features, then of any numeric targets. They are far smaller
    # than their detectors, so a sentence needs no second fit once those are forgotten.
    units: tuple[Units, ...] = ()

    @cached_property
    def ranking(self) -> Indexes:
        """Oddest first."""
        return np.argsort(-self.scores, kind="stable")

    def flagged(self, rate: float = FALSE_ALARM_RATE) -> Mask:
        if not 0 < rate < 1:
            raise InputError(
                f"A false-alarm rate of {rate!r} cannot work. Give one between 0 and 1."
            )
        return self.p_values <= rate

    def frame(self, rate: float) -> pd.DataFrame:
        columns = {"score": self.scores, "p_value": self.p_values, "flagged": self.flagged(rate)}
        return pd.DataFrame(columns | {"columns": [", ".join(names) for names in self.culprits]})

    def mostly_in(self, places: Indexes) -> str:
        """The column that most of these rows blame first, as the end of a sentence."""
        firsts = Counter(name for place in places for name in self.culprits[place][:1])
        names = [name for name, count in firsts.most_common(1) if count > len(places) / 2]
        return f", mostly in {listed(names)}" if names else ""


@dataclass(frozen=True, eq=False)
class Judges:
    """The detectors of a table, and the rows that they know."""

    features: Detector
    targets: Detector | None  # of numeric targets, by themselves: new rows have none
    sample: Indexes  # the known rows, as positions among the folds' rows
    fold_of: Indexes  # one for each row of the source


@once_per_scoring
def judges(study: Study) -> Judges:
    dataset, folds, rng = study.dataset, study.folds, np.random.default_rng(study.scoring.seed)
    sample, dealt = sample_and_folds(len(folds.rows), folds.units, MAX_SAMPLES, rng)
    fold_of = np.zeros(len(dataset.source.frame), dtype=np.intp)
    fold_of[dataset.rows[folds.rows]] = dealt
    known = dataset.rows[folds.rows[sample]]
    X, Y = own_values(study, known), target_values(study, known)
    with blas_threads_for(*X.shape):
        features = Detector(X, dealt[sample], steps=_label_steps(study, X))
        targets = Detector(Y, dealt[sample], penalty=1.0) if Y.size else None
    return Judges(features, targets, sample, fold_of)


@once_per_scoring
def own_oddness(study: Study) -> Oddness:
    """Of every row. A p-value is the chance that a clean table has any row as far out."""
    return _own(study, np.arange(len(study.dataset.source.frame)))


@once_per_scoring
def summarised_oddness(study: Study) -> Oddness:
    """The same answers, for all the rows or else for those in the sample."""
    if len(study.dataset.source.frame) <= MAX_SUMMARISED:
        return own_oddness(study)
    return _own(study, np.sort(study.dataset.rows[study.folds.rows]))


def new_oddness(study: Study, frame: pd.DataFrame) -> Oddness:
    """A p-value is the chance that one ordinary row would look as unusual."""
    X, dataset = judged_values(study, frame), study.dataset
    if times := [name for name in dataset.with_role(Role.TIME) if name in dataset.features]:
        # New rows are expected to come later, so a later time is not held against them.
        clocks = np.isin(study.feature_owners, times) & _is_measure(study)
        latest = np.fmax.reduce(own_values(study, dataset.rows[study.folds.rows]), axis=0)
        X[clocks & (latest < X)] = np.nan
    with blas_threads_for(len(judges(study).sample), X.shape[1]):
        found = judges(study).features.new(X, FALSE_ALARM_RATE)
    culprits = _culprits(found, study.feature_owners)
    return Oddness(np.arange(len(X)), found.scores, found.p_values, culprits)


def odd_rows_csv(study: Study, rate: float) -> bytes:
    """The table's rows, oddest first."""
    dataset, oddness = study.dataset, own_oddness(study)
    told = oddness.frame(rate).iloc[oddness.ranking]
    return rows_with_cells_csv(dataset.source, oddness.ranking, id_columns(dataset), told)


def judged_values(study: Study, frame: pd.DataFrame) -> Floats:
    """The encoded features, but with numbers in their own units and NaN for every gap."""
    return _with_gaps(study, study.encoder.transform(frame), study.encoder.numbers_of(frame))


def own_values(study: Study, rows: Indexes) -> Floats:
    """Likewise for rows of the source, which are encoded already unless some lack a target."""
    dataset = study.dataset
    if len(dataset) < len(dataset.source.frame):
        return judged_values(study, dataset.source.frame.iloc[rows])
    return _with_gaps(study, study.X[rows], dataset.number_values(rows))


def _with_gaps(study: Study, X: Floats, numbers: Floats) -> Floats:
    dataset, owners = study.dataset, np.array(study.feature_owners)
    X[:, : numbers.shape[1]] = numbers
    for name in dataset.of_kind(Role.DATE, Role.VECTOR):
        # The encoder gives an empty or unreadable cell one fixed place.
        blank = study.encoder.transform(dataset.frame[:1].assign(**{name: None}))[0, owners == name]
        X[np.ix_((X[:, owners == name] == blank).all(axis=1), owners == name)] = np.nan
    X[:, np.isin(owners, dataset.subjects)] = 0  # a new subject is nothing odd
    return X


def target_values(study: Study, rows: Indexes) -> Floats:
    """For these rows of the source, with NaN where there is none. Classes give no column."""
    dataset = study.dataset
    if not isinstance(dataset.target, NumericTarget):
        return np.empty((len(rows), 0))
    cells = dataset.frame[list(dataset.target.names)].set_axis(dataset.rows)
    return cells.reindex(rows).to_numpy(dtype=np.float64)


def _is_measure(study: Study) -> Mask:
    """Which features are numbers, parts of a vector, or places in time."""
    dataset = study.dataset
    clocks = [f"{name} = {PLACE_IN_TIME}" for name in dataset.of_kind(Role.DATE)]
    numeric = np.isin(study.feature_owners, [*dataset.numbers, *dataset.vectors])
    return numeric | np.isin(study.feature_names, clocks)


def _label_steps(study: Study, X: Floats) -> Floats:
    """No change of label or text moves a row further than across its column's block."""
    owners, labels = np.array(study.feature_owners), ~_is_measure(study)
    steps = np.zeros(X.shape[1])
    for name in set(owners[labels]):
        block = np.nan_to_num(X[:, labels & (owners == name)])
        across = np.sqrt(2) * np.linalg.norm(centred(block)[0], axis=1).max()
        steps[labels & (owners == name)] = 1 if np.isin(block, (0, 1)).all() else across
    return steps


def _own(study: Study, rows: Indexes) -> Oddness:
    """A row is as odd as its features or, where that is far out, as its target."""
    fitted, frame = judges(study), study.dataset.source.frame
    X, where = own_values(study, rows), (fitted.fold_of[rows], FALSE_ALARM_RATE)
    with blas_threads_for(len(fitted.sample), X.shape[1]):
        found = fitted.features.own(X, *where)
    scores, culprits = found.scores, _culprits(found, study.feature_owners)
    if fitted.targets:
        found = fitted.targets.own(target_values(study, rows), *where)
        blamed = _culprits(found, list(study.dataset.target.names))
        for place in np.flatnonzero(found.scores > np.maximum(scores, USUAL)):
            scores[place], culprits[place] = found.scores[place], blamed[place]
    units = tuple(each.units for each in (fitted.features, fitted.targets) if each)
    return Oddness(rows, scores, fitted.features.chance_of_any(scores, len(frame)), culprits, units)


def _culprits(found: Examination, owners: list[str]) -> list[tuple[str, ...]]:
    named = found.blamed_shares >= MIN_BLAME
    named[:, 0] = found.blamed_shares[:, 0] > 0
    patterns, pattern_of = np.unique(
        np.where(named, found.blamed_columns, -1), axis=0, return_inverse=True
    )
    names = [tuple(dict.fromkeys(owners[i] for i in row if i >= 0)) for row in patterns.tolist()]
    return [names[pattern] for pattern in pattern_of.tolist()]
