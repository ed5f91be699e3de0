"""Columns that give the target away, with a few exceptions at most."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from metricviz.checks.formulas import mentions, rule_for, telling_words, terms_of
from metricviz.checks.kin_trial import find_kin
from metricviz.core.arrays import Floats, Indexes
from metricviz.finding import Finding, Severity
from metricviz.reading.cells import as_labels
from metricviz.study.folds import Folds
from metricviz.table.dataset import Dataset
from metricviz.table.roles import Role
from metricviz.table.target import ClassTarget
from metricviz.wording import listed, quoted

# Errors, as shares of those that guessing makes. A good measurement can come close to the first;
# a label that agrees with the target as well as the second is nearly always a copy of it.
MAX_MEASUREMENT_ERROR, MAX_LABEL_ERROR = 0.05, 0.12
MAX_RANK_ERROR, MAX_TRIMMED_ERROR, TRIMMED_SHARE = 0.02, 0.002, 0.04
NEARLY = 4  # times the error that a leak may have
FEW_VALUES = 10
MIN_EVIDENCE = 8  # rows outside the commonest class; more with many columns, to rule out luck
MAX_SUSPECTS = 3
MAX_READ_ROWS = 2_000  # for formulas and words


def leak_findings(folds: Folds) -> Iterator[Finding]:
    dataset = folds.dataset
    if not dataset.has_target:
        return
    # One row of each unit: a copy would give its twin away in every column.
    rows = folds.rows[np.sort(np.unique(folds.units, return_index=True)[1])]
    evidence = MIN_EVIDENCE + np.log2(len(dataset.feature_columns))
    values = dataset.targets.values[rows]
    in_time = folds.times is not None or any(kin.role == Role.TIME for kin in dataset.kin)
    test: _ClassLeaks | _NumberLeaks = (
        _ClassLeaks(values, evidence)
        if isinstance(dataset.target, ClassTarget)
        else _NumberLeaks(values, evidence, in_time)
    )
    reasons = dict(_single_columns(dataset, rows, test))
    alone = [name for (name,) in reasons]
    if len(alone) > max(MAX_SUSPECTS, len(dataset.features) / 2):
        message = f"Each of {listed(alone)} alone predicts the target, so the task is an easy one."
        yield Finding("leak", tuple(alone), message)
        return
    plain = [name for (name,), reason in reasons.items() if not reason]
    opening = (
        f"The target can be told almost perfectly from {listed(plain)} alone." if plain else ""
    )
    others = [name for name in dataset.features if name not in alone]
    reasons |= _formulas(dataset, others, rows[:MAX_READ_ROWS], evidence)
    if leaks := tuple(dict.fromkeys(name for names in reasons for name in names)):
        closing = (
            "So the scores may be too good. Set aside whatever derives from the target, or is not "
            "known when you predict."
        )
        message = " ".join(filter(None, [opening, *reasons.values(), closing]))
        yield Finding("leak", leaks, message, Severity.SERIOUS, Role.ASIDE)


Reasons = Iterator[tuple[tuple[str, ...], str]]  # columns, and how they give the target away


def _single_columns(dataset: Dataset, rows: Indexes, test: "_ClassLeaks | _NumberLeaks") -> Reasons:
    table, errors = dataset.comparable.iloc[rows], {}
    numbers = dict(zip(dataset.numbers, dataset.number_values(rows).T, strict=True))
    for name, kind in dataset.features.items():
        if (column := numbers.get(name)) is None:
            codes = pd.factorize(table[name])[0]
            column = np.where(codes < 0, np.nan, codes)
        empty = np.isnan(column)
        if empty.any() and test.error(empty.astype(float), np.arange(len(rows)), True) <= 1:
            yield (name,), f"Whether {quoted(name)} is empty {test.describe(empty)}."
        elif empty.mean() <= 0.5 and kind in (Role.NUMBER, Role.CATEGORY):
            errors[name] = test.error(column, np.flatnonzero(~empty), kind == Role.CATEGORY)

    def is_measured(name: str) -> bool:
        return name in numbers and table[name].nunique() > FEW_VALUES

    # The best of several good measurements, such as a spectrum's channels, is no leak.
    is_easy = isinstance(test, _ClassLeaks) and any(
        1 < error <= NEARLY and is_measured(name) for name, error in errors.items()
    )
    suspects = [name for name, error in errors.items() if error <= 1]
    for name in suspects:
        if is_easy and is_measured(name):
            continue
        # A patient's code tells the outcome too. That is for `ungrouped`, or the user, to judge.
        kin = len(suspects) <= MAX_SUSPECTS and find_kin(dataset, set(dataset.roles) - {name})
        if not any(found.columns == (name,) and found.role == Role.GROUP for found in kin or ()):
            yield (name,), ""


def _formulas(dataset: Dataset, names: list[str], rows: Indexes, evidence: float) -> Reasons:
    table = dataset.comparable.iloc[rows][names]
    values: np.ndarray = dataset.targets.values[rows]
    numbers = table[[name for name in names if name in dataset.numbers]]
    numbers = numbers.where(np.isfinite(numbers))
    guessing = 0
    if isinstance(dataset.target, ClassTarget):
        guessing = len(values) - np.bincount(values).max()
        flags = numbers.loc[:, numbers.nunique() <= FEW_VALUES].fillna(numbers.min() - 1)
        blocks = {name: flags[[name]] for name in flags}
        blocks |= {
            name: pd.get_dummies(table[name], dummy_na=True)
            for name in dataset.categories
            if name in names and table[name].nunique() <= FEW_VALUES
        }
        if len(blocks) > 1 and guessing >= 2 * evidence:
            owners = np.repeat(list(blocks), [block.shape[1] for block in blocks.values()])
            X = np.hstack([block.to_numpy(dtype=float) for block in blocks.values()])
            used = set(owners[rule_for(values, X, MAX_MEASUREMENT_ERROR * guessing)])
            if found := tuple(name for name in names if name in used):
                yield found, f"A short rule on {listed(found)} gives the target."
    elif dataset.source.true_metric is None:  # else the targets were made as sums, to be found
        for target, column in zip(dataset.target.names, values.T, strict=True):
            if terms := tuple(terms_of(column, numbers)):
                yield terms, f"{quoted(target)} is a sum or a product of {listed(terms)}."
    for name in dataset.of_kind(Role.TEXT, Role.TAGS):
        texts = as_labels(dataset.frame[name].iloc[rows])
        spelt = (as_labels(dataset.frame[target].iloc[rows]) for target in dataset.target.names)
        if share := max(mentions(target, texts) for target in spelt):
            yield (
                (name,),
                f"The text in {quoted(name)} spells out the target in {share:.0%} of rows.",
            )
        elif guessing >= 2 * evidence and (
            words := telling_words(values, texts, MAX_LABEL_ERROR * guessing)
        ):
            yield (name,), f"In {quoted(name)}, words such as {listed(words)} give the target."


class _ClassLeaks:
    def __init__(self, classes: np.ndarray, evidence: float) -> None:
        self.classes, self.evidence = classes, evidence

    def error(self, column: Floats, rows: Indexes, is_label: bool) -> float:
        """Of telling the class from this column alone, where 1 is the most that a leak has."""
        order = rows[np.argsort(column[rows], kind="stable")]
        values, classes = column[order], self.classes[order]
        sizes = np.bincount(classes)
        has_classmate = sizes[classes] > 1
        guessing = has_classmate.sum() - sizes.max()
        if guessing < self.evidence:
            return np.inf
        levels = np.cumsum(np.diff(values, prepend=values[0]) != 0)
        if is_label or levels[-1] < max(FEW_VALUES, len(sizes)):
            errors = len(classes) - _commonest_counts(levels, classes).sum()
            alone = np.sum(np.bincount(levels) == 1)  # a row cannot vouch for itself
            return float((errors + alone) / (MAX_LABEL_ERROR * guessing))
        # An exception differs from both its neighbours, and they from one of theirs.
        changes = np.diff(classes[has_classmate]) != 0
        errors = max(changes.sum() - (np.sum(sizes > 1) - 1), 0) / 2
        return float(errors / (MAX_MEASUREMENT_ERROR * guessing))

    def describe(self, empty: np.ndarray) -> str:
        share = _commonest_counts(empty.astype(np.intp), self.classes).sum() / len(empty)
        return f"matches the target in {share:.1%} of rows"


def _commonest_counts(levels: Indexes, classes: Indexes) -> Indexes:
    """For each level, the rows of its commonest class."""
    n_classes = classes.max() + 1
    cells, counts = np.unique(levels * n_classes + classes, return_counts=True)
    commonest = np.zeros(levels.max() + 1, dtype=np.intp)
    np.maximum.at(commonest, cells // n_classes, counts)
    return commonest


class _NumberLeaks:
    def __init__(self, responses: np.ndarray, evidence: float, in_time: bool) -> None:
        self.in_time = in_time
        self.ranks, self.evidence = pd.DataFrame(responses).rank().to_numpy(), evidence

    def error(self, column: Floats, rows: Indexes, is_label: bool) -> float:
        """0 if some target's ranks follow from the nearest value or a steady trend."""
        order = rows[np.argsort(column[rows], kind="stable")]
        deviations = self.ranks[order] - self.ranks[order].mean(axis=0)
        total = np.sum(deviations**2, axis=0)
        if len(order) < 2 * self.evidence or not total.all():
            return np.inf
        gaps = np.diff(column[order], prepend=-np.inf, append=np.inf)
        nearest = np.arange(len(order)) + np.where(gaps[:-1] <= gaps[1:], -1, 1)
        places = np.arange(len(order)) - (len(order) - 1) / 2
        trend = np.outer(places, places @ deviations / (places @ places))
        # In a series, the nearest value of any column that drifts is merely the row before.
        for guess in [trend] if self.in_time else [trend, deviations[nearest]]:
            errors = (deviations - guess) ** 2
            kept = int(len(order) * (1 - 2 * TRIMMED_SHARE))  # each exception spoils two rows
            trimmed = np.partition(errors, kept, axis=0)[:kept].sum(axis=0)
            if np.any(errors.sum(axis=0) <= MAX_RANK_ERROR * total):
                return 0
            # A target with one very common value leaves little once a few rows are trimmed.
            spread = np.partition(deviations**2, kept, axis=0)[:kept].sum(axis=0)
            if np.any((trimmed <= MAX_TRIMMED_ERROR * total) & (spread > total / 2)):
                return 0
        return np.inf

    def describe(self, empty: np.ndarray) -> str:
        return "all but settles the target"
