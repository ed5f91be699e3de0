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

MAX_JUDGED_ROWS = 50_000
MIN_LABELS = 10
MIN_AGREEMENT = 0.2
# In standard errors. A table offers many columns, so one alone must be far past chance.
MIN_TIME_EVIDENCE, MIN_SUBJECT_EVIDENCE = 3.5, 4.0
SETTLING_AGREEMENT = 0.85  # a label that all but settles the target is suspect however common
FEW_ROWS_EACH = 12  # with more, new rows mostly bring labels that have been seen


@dataclass(frozen=True)
class Agreement:
    share: float  # 0: kin differ as much as any two rows. 1: they never differ
    evidence: float  # that share over its standard error among independent rows


class Kinship:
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
        pairs, _ = self._successive(times, self._shuffled)
        found = self._agreement(pairs)
        return found if _convincing(found, MIN_TIME_EVIDENCE) else None

    def as_subjects(self, column: pd.Series, profile: Profile) -> Agreement | None:
        """Of rows with one label, where the column looks like a code for repeated subjects."""
        n_present = len(column) - profile.n_missing
        if not (profile.could_be_code and MIN_LABELS <= profile.n_distinct <= n_present / 1.5):
            return None
        pairs, same = self._successive(column, self._shuffled[:MAX_JUDGED_ROWS])
        found = self._agreement(pairs[same])
        if same.sum() < len(same) / 4 or not _convincing(found, MIN_SUBJECT_EVIDENCE):
            return None
        if profile.kind == "number" and not self._jumps(pairs, same, found):
            return None
        sizes = column.value_counts().to_numpy()
        few_rows_each = sizes @ sizes / sizes.sum() <= max(FEW_ROWS_EACH, len(column) / 200)
        planned = sizes.var() <= sizes.mean() / 4  # far more even than labels met by chance
        return found if few_rows_each or planned or found.share >= SETTLING_AGREEMENT else None

    def _jumps(self, pairs: Indexes, same: np.ndarray, within: Agreement) -> bool:
        """Next values of a measurement have like targets too. Next codes need not."""
        steps = self._agreement(pairs[~same])
        return steps.share < within.share / 2 or (
            # A file may number its patients first and its controls after them.
            within.share == 1 and steps.share < 1
        )

    def _successive(self, column: pd.Series, rows: Indexes) -> tuple[Indexes, np.ndarray]:
        """Pairs of rows that follow each other in the column's order, and which are equal in it."""
        codes = pd.factorize(column.iloc[rows], sort=True)[0]
        order = np.argsort(codes, kind="stable")
        order = order[codes[order] >= 0]
        pairs = np.column_stack([rows[order[:-1]], rows[order[1:]]])
        apart = self._units[pairs[:, 0]] != self._units[pairs[:, 1]]
        return pairs[apart], (np.diff(codes[order]) == 0)[apart]

    def _agreement(self, pairs: Indexes) -> Agreement:
        if not len(pairs) or not self._usual:
            return Agreement(0.0, 0.0)
        share = 1 - float(self._targets.squared_distances(pairs).mean() / self._usual)
        return Agreement(share, share * np.sqrt(len(pairs)))


def _convincing(found: Agreement, min_evidence: float) -> bool:
    return found.share >= MIN_AGREEMENT and found.evidence >= min_evidence
