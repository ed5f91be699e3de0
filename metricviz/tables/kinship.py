"""Whether rows of one subject, or rows close in time, share their target.

Both are one question: do such kin agree more than two rows picked at random? If they do, shuffled
folds let a row's kin vote for it, and every score is too good.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metricviz.core.arrays import Indexes
from metricviz.core.targets import Responses, Targets
from metricviz.tables.profiles import Profile
from metricviz.tables.roles import Role

MAX_JUDGED_ROWS = 50_000
MIN_LABELS = 10
MIN_AGREEMENT = 0.2
# In standard errors. A table offers many columns, so one alone must be far past chance.
MIN_TIME_EVIDENCE, MIN_SUBJECT_EVIDENCE = 3.5, 4.0
SETTLING_AGREEMENT = 0.85  # a label that all but settles the target is suspect however common
MAX_EXPLAINING = 20  # numeric columns
FEW_ROWS_EACH = 12  # with more, new rows mostly bring labels that have been seen


@dataclass(frozen=True)
class Kin:
    columns: tuple[str, ...]
    role: Role  # the one that keeps these kin apart


@dataclass(frozen=True)
class Agreement:
    share: float  # 0: kin differ as much as any two rows. 1: they never differ
    n_pairs: int


def find_time(dates: pd.DataFrame, targets: Targets, units: Indexes) -> str | None:
    """The date column along which successive rows agree most, if they clearly do."""
    if dates.empty:
        return None
    kinship = _Kinship(targets, units)
    found = {name: agreed.share for name in dates if (agreed := kinship.in_time(dates[name]))}
    return max(found, key=found.__getitem__, default=None)


def find_subjects(
    frame: pd.DataFrame,
    profiles: list[Profile],
    numbers: tuple[str, ...],
    targets: Targets,
    units: Indexes,
) -> str | None:
    """The likeliest column. A subject's age repeats with the subject, but less faithfully."""
    most = len(frame) / 1.5
    codes = [p for p in profiles if p.could_be_code and MIN_LABELS <= p.n_distinct <= most]
    if not codes:
        return None
    kinship, found = _Kinship(targets, units), {}
    for profile in codes:
        column = frame[profile.name]
        agreed = kinship.as_subjects(column, profile)
        if not agreed and isinstance(targets, Responses) and _in_runs(column, profile):
            # A chick's weight follows its age. Only what age leaves unexplained is its own.
            others = [name for name in numbers if name != profile.name][:MAX_EXPLAINING]
            left = _unexplained(targets, frame[others])
            agreed = _Kinship(left, units).as_subjects(column, profile)
        if agreed:
            found[profile.name] = (
                round(agreed.share, 2),
                profile.kind == "text",
                profile.n_distinct,
            )
    return max(found, key=found.__getitem__, default=None)


def _in_runs(column: pd.Series, profile: Profile) -> bool:
    """Whether each value's rows stand together, as in a file of repeated measurements."""
    return bool(column.ne(column.shift()).sum() == profile.n_distinct)


def _unexplained(targets: Responses, numbers: pd.DataFrame) -> Responses:
    """What a straight line through the numbers' ranks leaves of the targets' ranks."""
    X = np.column_stack([np.ones(len(numbers)), numbers.rank(pct=True).fillna(0.5)])
    Y = pd.DataFrame(targets.values).rank(pct=True).to_numpy()
    return Responses((Y - X @ np.linalg.lstsq(X, Y)[0]).round(9))


class _Kinship:
    def __init__(self, targets: Targets, units: Indexes) -> None:
        """Rows of one unit share a fold already, so they count as no evidence."""
        if isinstance(targets, Responses):  # by rank, so that a few far values cannot decide
            targets = Responses(pd.DataFrame(targets.values).rank().to_numpy())
        self._targets, self._units = targets, units
        # Shuffled, so that the order of a file sorted by its target never breaks a tie.
        self._shuffled = np.random.default_rng(0).permutation(len(units))
        order = np.resize(self._shuffled, MAX_JUDGED_ROWS)
        others = np.random.default_rng(1).permutation(order)
        self._usual = targets.squared_distances(np.column_stack([order, others])).mean()

    def in_time(self, times: pd.Series) -> Agreement | None:
        """Of rows that follow each other in time, where they agree more than chance allows."""
        if times.count() < 0.9 * len(times) or times.nunique() < MIN_LABELS:
            return None
        found = self._agreement(_in_order(times, self._shuffled)[0], 1)
        return found if _convincing(found, MIN_TIME_EVIDENCE) else None

    def as_subjects(self, column: pd.Series, profile: Profile) -> Agreement | None:
        """Of rows with one label, where the column looks like a code for repeated subjects."""
        if column.count() < 0.9 * len(column):
            return None
        rows, codes = _in_order(column, self._shuffled[:MAX_JUDGED_ROWS])
        found = self._agreement(rows, 1, np.diff(codes) == 0)
        if found.n_pairs < len(rows) / 4 or not _convincing(found, MIN_SUBJECT_EVIDENCE):
            return None
        sizes = column.value_counts().to_numpy()
        planned = sizes.var() <= sizes.mean() / 4  # far more even than labels met by chance
        # A file may number its patients first and its controls after them.
        if profile.kind == "number" and not (planned and found.share == 1):
            # Near values of a measurement have like targets too. Near codes need not.
            lags = [step * len(rows) // (codes[-1] + 1) for step in (1, 2, 3)]
            near = [self._agreement(rows, lag, codes[lag:] != codes[:-lag]).share for lag in lags]
            if np.mean(near) >= found.share / 2:
                return None
        few_rows_each = sizes @ sizes / sizes.sum() <= max(FEW_ROWS_EACH, len(column) / 200)
        return found if few_rows_each or planned or found.share >= SETTLING_AGREEMENT else None

    def _agreement(self, rows: Indexes, lag: int, wanted: np.ndarray | bool = True) -> Agreement:
        """Of the wanted pairs of rows that stand `lag` apart in this order."""
        pairs = np.column_stack([rows[:-lag], rows[lag:]])
        pairs = pairs[wanted & (self._units[pairs[:, 0]] != self._units[pairs[:, 1]])]
        if not len(pairs) or not self._usual:
            return Agreement(0.0, 0)
        differences = self._targets.squared_distances(pairs)
        return Agreement(1 - float(differences.mean() / self._usual), len(pairs))


def _in_order(column: pd.Series, rows: Indexes) -> tuple[Indexes, Indexes]:
    """Those of the rows that have a value, sorted by it, and each value's rank."""
    codes = pd.factorize(column.iloc[rows], sort=True)[0]
    order = np.argsort(codes, kind="stable")[np.sum(codes < 0) :]
    return rows[order], codes[order]


def _convincing(found: Agreement, min_evidence: float) -> bool:
    """Among independent rows, the share has a standard error of about 1/√pairs."""
    return found.share >= MIN_AGREEMENT and found.share * np.sqrt(found.n_pairs) >= min_evidence
