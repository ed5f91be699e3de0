"""Rows that are odd, and rows whose neighbours dispute their label."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from metricviz.analysis.scoring.scores import held_out
from metricviz.analysis.study import Study, once_per_scoring
from metricviz.core.arrays import Floats, Indexes
from metricviz.core.unusual import Examination, default_penalties, penalty_path
from metricviz.errors import InputError, MetricWarning
from metricviz.evaluation.distances import Recipe
from metricviz.tables.names import name_column, row_names
from metricviz.tables.source import Source
from metricviz.tables.target import ClassTarget
from metricviz.wording import counted, rounded

if TYPE_CHECKING:
    from metricviz.estimators.unusual import UnusualRows

FALSE_ALARM_RATE = 0.05
MIN_BLAME = 0.1  # of the squared distance; a column with less is not named beside a larger one
DISPUTING_NEIGHBOURS = 10
MIN_DISPUTE = 0.9  # the share of a row's neighbours that have another label
MIN_MISS = 3.0  # for numbers: the miss, in root mean squared errors


@dataclass(frozen=True, eq=False)
class Oddness:
    """One entry for each row examined, in their order."""

    scores: Floats  # higher is more unusual
    p_values: Floats
    culprits: list[tuple[str, ...]]  # the table's columns that make up most of the distance
    n_known: int  # the rows that they are compared with
    sampled: bool  # those are a sample of the table
    own: bool  # the rows examined are the table's own

    @cached_property
    def blamed(self) -> list[str]:
        texts = {names: ", ".join(names) for names in set(self.culprits)}
        return [texts[names] for names in self.culprits]

    @cached_property
    def ranking(self) -> Indexes:
        """Oddest first."""
        return np.argsort(-self.scores, kind="stable")

    def can_reach(self, rate: float) -> bool:
        return 1 / self._n_ranks <= rate

    @property
    def _n_ranks(self) -> int:
        """A new row takes a place among the known ones; the table's own already has one."""
        return self.n_known + (self.sampled or not self.own)

    def frame(self, rate: float) -> pd.DataFrame:
        if not 0 < rate < 1:
            raise InputError(
                f"A false-alarm rate of {rate!r} cannot work. Give one between 0 and 1."
            )
        flagged = self.p_values <= rate
        return pd.DataFrame(
            {
                "score": self.scores,
                "p_value": self.p_values,
                "flagged": flagged,
                "columns": self.blamed,
            }
        )

    def flagged(self, rate: float = FALSE_ALARM_RATE) -> np.ndarray:
        return self.p_values <= rate

    def headline(self, rate: float = FALSE_ALARM_RATE) -> str:
        return self.summary(rate)

    def summary(self, rate: float = FALSE_ALARM_RATE) -> str:
        n_rows, n_flagged = len(self.scores), int(np.sum(self.p_values <= rate))
        sentence = (
            f"{n_flagged:,} of {counted(n_rows, 'row')} {'is' if n_flagged == 1 else 'are'} "
            f"flagged at a false-alarm rate of {100 * rate:g}%, where chance alone would flag "
            f"about {rounded(rate * n_rows, 2)}."
        )
        if self.own and not self.sampled:
            sentence += " The rows are ranked against each other, so about that many always are."
        if not self.can_reach(rate):
            sentence = (
                f"With {self.n_known:,} known rows no p-value can be under 1/{self._n_ranks:,}, "
                f"so none is flagged at {100 * rate:g}%. Raise the rate, or read the ranking."
            )
        if self.sampled:
            sentence += f" Each is compared with a sample of {self.n_known:,} known rows."
        return sentence


@dataclass(frozen=True, eq=False)
class OddnessPath:
    rows: Indexes  # of the source
    penalties: Floats
    scores: Floats  # (λ, rows)


@dataclass(frozen=True, eq=False)
class Disputes:
    """Firmest first."""

    rows: Indexes  # of the source
    labels: list[str]
    neighbours_say: list[str]
    firmness: Floats  # the share of votes against; for numbers, the miss in typical errors
    k: int
    summary: str


@once_per_scoring
def detector(study: Study, penalty: float | None) -> "UnusualRows":
    """Fitted on the scored rows. `penalty` is λ for the whole table; None blends several."""
    from metricviz.estimators.unusual import UnusualRows

    folds = study.folds
    share = len(folds.rows) / len(study.dataset)
    unfitted = UnusualRows(penalty=penalty and penalty * share, random_state=study.scoring.seed)
    with warnings.catch_warnings(action="ignore", category=MetricWarning):  # the summary says it
        return unfitted.fit(study.X[folds.rows], groups=folds.units)


@once_per_scoring
def own_oddness(study: Study, penalty: float | None = None) -> Oddness:
    """Of every row of the source, each judged by a fit that left it out."""
    dataset, fitted = study.dataset, detector(study, penalty)
    frame, scored = dataset.source.frame, dataset.rows[study.folds.rows]
    others = np.setdiff1d(np.arange(len(frame)), scored)
    parts = [fitted.examine(study.X[study.folds.rows], own=True)]
    if len(others):
        parts.append(fitted.examine(study.encoder.transform(frame.iloc[others])))
    order = np.argsort(np.concatenate([scored, others]))
    fields = zip(*(vars(part).values() for part in parts), strict=True)
    found = Examination(*(np.concatenate(field)[order] for field in fields))
    return _oddness(study, fitted, found, own=True)


def headline(study: Study) -> str:
    """Whether any rows stand apart, in one sentence."""
    return own_oddness(study, None).headline()


@once_per_scoring
def oddness_path(study: Study) -> OddnessPath:
    """What `own_oddness` gives the scored rows at each λ of a grid."""
    dataset, folds = study.dataset, study.folds
    penalties, share = default_penalties(len(dataset)), len(folds.rows) / len(dataset)
    X = study.X[folds.rows]
    path = penalty_path(X, folds.units, penalties * share, seed=study.scoring.seed)
    return OddnessPath(dataset.rows[folds.rows], penalties, path.scores)


def new_oddness(study: Study, X: Floats, penalty: float | None = None) -> Oddness:
    fitted = detector(study, penalty)
    return _oddness(study, fitted, fitted.examine(X), own=False)


def unusual_frame(study: Study, source: Source | None, rate: float) -> pd.DataFrame:
    """A line for each row of a second batch, or else of the table, under the caller's index."""
    if source is None or source is study.dataset.source:
        source, found = study.dataset.source, own_oddness(study)
    else:
        found = new_oddness(study, study.encoder.transform(source.frame))
    frame = found.frame(rate)
    frame.insert(0, "row", row_names(source, name_column(study.dataset)))
    frame.attrs["summary"] = found.summary(rate)
    if not found.can_reach(rate):
        warnings.warn(frame.attrs["summary"], MetricWarning, stacklevel=3)
    return frame.set_axis(source.given.index) if source.given else frame


def _oddness(study: Study, fitted: "UnusualRows", found: Examination, own: bool) -> Oddness:
    owners = study.feature_owners
    named = found.blamed_shares >= MIN_BLAME
    named[:, 0] = found.blamed_shares[:, 0] > 0
    patterns, pattern_of = np.unique(
        np.where(named, found.blamed_columns, -1), axis=0, return_inverse=True
    )
    names = [tuple(dict.fromkeys(owners[i] for i in row if i >= 0)) for row in patterns.tolist()]
    culprits = [names[pattern] for pattern in pattern_of.tolist()]
    n_known = fitted.n_samples_used_
    return Oddness(
        found.scores, found.p_values, culprits, n_known, n_known < len(study.dataset), own
    )


@once_per_scoring
def disputes(study: Study, recipe: Recipe | None) -> Disputes:
    """Scored rows whose held-out neighbours firmly agree on something else than their label."""
    folds, target = study.folds, study.dataset.target
    values = folds.targets.values
    k = min(DISPUTING_NEIGHBOURS, folds.max_k)
    if isinstance(target, ClassTarget):
        # More voters than a class has training rows could never all be right.
        k = max(min(k, int(np.median(np.bincount(values))) // 2), min(3, k))
    neighbours = held_out(study, recipe).neighbours[:, :k]
    predicted = folds.targets.predict(neighbours)[-1]
    if isinstance(target, ClassTarget):
        firmness = np.mean(values[neighbours] != values[:, None], axis=1)
        agreement = np.mean(values[neighbours] == predicted[:, None], axis=1)
        disputed = np.flatnonzero((predicted != values) & (firmness >= MIN_DISPUTE))
        least = "all" if (k - 1) / k < MIN_DISPUTE else f"at least {k - 1} of the"
        rule = f"{least} {k} held-out neighbours have another label"
    else:
        misses = predicted - values
        firmness = np.max(np.abs(misses) / (np.sqrt(np.mean(misses**2, axis=0)) + 1e-300), axis=1)
        disputed, agreement = np.flatnonzero(firmness >= MIN_MISS), firmness
        rule = (
            f"the mean of {k} held-out neighbours misses the target by at least {MIN_MISS:g} times "
            "its typical (root mean squared) error"
        )
    rows = study.dataset.rows[folds.rows]
    disputed = disputed[np.lexsort((rows[disputed], -agreement[disputed], -firmness[disputed]))]
    return Disputes(
        rows[disputed],
        [target.spell(value) for value in values[disputed]],
        [target.spell(value) for value in predicted[disputed]],
        firmness[disputed],
        k,
        f"In {len(disputed):,} of the {len(rows):,} scored rows, {rule}.",
    )
