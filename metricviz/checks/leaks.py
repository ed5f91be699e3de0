"""Columns that give the target away.

A leak is a few columns from which a simple fit tells the hidden rows of the settled folds, with a
few exceptions at most. For classes the fit is a small tree, and for numbers a trimmed linear fit.
The suspects are the columns whose ranks follow the target best, alone and together, and the texts.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metricviz.core.arrays import Floats, Indexes
from metricviz.core.spectrum import group_sums
from metricviz.finding import Finding, Severity
from metricviz.reading.cells import as_labels
from metricviz.study.folds import Folds
from metricviz.table.roles import Role
from metricviz.table.target import ClassTarget
from metricviz.wording import listed, quoted

# The most error that a leak has, as a share of guessing's. A good measurement comes close to the
# first; a label that agrees with the target as well as the second is nearly always a copy of it.
MAX_MEASUREMENT_ERROR, MAX_LABEL_ERROR = 0.05, 0.12
MAX_RANK_ERROR, MAX_SUM_ERROR = 0.012, 0.005**2  # the second is about a file's rounding
EXCEPTIONS = 0.05  # the share of the rows that a linear fit may trim
NEARLY = 4  # times the error that a leak may have
MIN_EVIDENCE = 8  # rows that guessing gets wrong; more with many columns, to rule out luck
FEW_VALUES, MAX_TERMS = 10, 8  # of a label; and of a sum or a rule
N_SUSPECTS, MANY_LEAKS = 20, 3
MAX_ROWS, MAX_SUMMED_COLUMNS, MAX_WORDS = 2_000, 300, 2_000
MIN_MENTIONS = 0.3  # a share of the rows

Reasons = Iterator[tuple[tuple[str, ...], str]]  # columns, and how they give the target away


def leak_findings(folds: Folds) -> Iterator[Finding]:
    if not folds.dataset.has_target:
        return
    search = _Search(folds)
    alone = tuple(search.single_columns())
    if len(alone) > max(MANY_LEAKS, min(len(folds.dataset.features), N_SUSPECTS) / 2):
        message = f"Each of {listed(alone)} alone predicts the target, so the task is an easy one."
        yield Finding("leak", alone, message)
        return
    reasons = dict(search.gaps())
    taken = {*alone, *(name for (name,) in reasons)}
    if plain := tuple(name for name in alone if (name,) not in reasons):
        reasons[plain] = f"The target can be told almost perfectly from {listed(plain)} alone."
    reasons.update(search.rule(taken) if search.has_classes else search.sums(taken))
    reasons.update(search.texts())
    if leaks := tuple(dict.fromkeys(name for names in reasons for name in names)):
        closing = (
            "So the scores may be too good. Set aside whatever derives from the target, or is not "
            "known when you predict."
        )
        message = " ".join([*reasons.values(), closing])
        yield Finding("leak", leaks, message, Severity.SERIOUS, Role.ASIDE)


class _Search:
    def __init__(self, folds: Folds) -> None:
        self.dataset = dataset = folds.dataset
        places = np.arange(0, len(folds.rows), -(-len(folds.rows) // MAX_ROWS))
        self.parts = [[np.isin(places, p) for p in folds.parts(n)] for n in range(len(folds))]
        self.rows, self.units = folds.rows[places], folds.units[places]
        self.table = folds.table.iloc[places].reset_index(drop=True)
        self.y: np.ndarray = dataset.targets.values[self.rows]
        self.has_classes = isinstance(dataset.target, ClassTarget)
        self.evidence = MIN_EVIDENCE + np.log2(len(dataset.features))
        self.numbers = pd.DataFrame(dataset.number_values(self.rows), columns=[*dataset.numbers])
        labels = {name: self._ordered(self.table[name]) for name in dataset.categories}
        self.ranks = self.numbers.join(pd.DataFrame(labels, self.table.index)).rank()
        self.suspects = self._closest(self.ranks)

    def single_columns(self) -> list[str]:
        filled = [name for name in self.suspects if self.ranks[name].isna().mean() <= 0.5]
        errors = {name: self._error_alone(name) for name in filled}
        # The best of several good measurements, such as a spectrum's channels, is no leak.
        measured = [name for name in errors if self.has_classes and not self._is_label(name)]
        excused = measured if any(1 < errors[name] <= NEARLY for name in measured) else []
        return [name for name in errors if errors[name] <= 1 and name not in excused]

    def gaps(self) -> Reasons:
        gaps = self.table.isna()
        for name in self._closest(1.0 * gaps.loc[:, gaps.any()]) if self.has_classes else ():
            if self._error(gaps[[name]].to_numpy(), self.y) <= MAX_LABEL_ERROR:
                share = pd.crosstab(gaps[name], self.y).max(axis=1).sum() / len(gaps)
                matches = f"matches the target in {share:.1%} of rows"
                yield (name,), f"Whether {quoted(name)} is empty {matches}."

    def rule(self, taken: set[str]) -> Reasons:
        """On labels only: that a few measurements tell the classes apart is what one hopes for."""
        names = [name for name in self.suspects if name not in taken and self._is_label(name)]
        used = self._needed(self.ranks[names].fillna(0).to_numpy(), MAX_MEASUREMENT_ERROR)
        if found := tuple(names[at] for at in sorted(used)):
            yield found, f"A short rule on {listed(found)} gives the target."

    def sums(self, taken: set[str]) -> Reasons:
        numbers = self.numbers.loc[:, ~self.numbers.columns.isin(taken)]
        too_wide = numbers.shape[1] > min(MAX_SUMMED_COLUMNS, len(numbers) / 4)
        if too_wide or self.dataset.source.true_metric is not None:  # made as sums, to be found
            return
        for target, y in pd.DataFrame(self.y, columns=[*self.dataset.target.names]).items():
            if terms := self._terms(numbers, y) or self._terms(_log(numbers), _log(y)):
                yield terms, f"{quoted(str(target))} is a sum or a product of {listed(terms)}."

    def texts(self) -> Reasons:
        for name in self.dataset.of_kind(Role.TEXT, Role.TAGS):
            from sklearn.feature_extraction.text import CountVectorizer

            texts, *spelt = (
                as_labels(self.dataset.frame[column].iloc[self.rows]).fillna("")
                for column in (name, *self.dataset.target.names)
            )
            if share := max(_mentions(target, texts) for target in spelt):
                spells = f"spells out the target in {share:.0%} of rows"
                yield (name,), f"The text in {quoted(name)} {spells}."
            elif self.has_classes and texts.str.contains(r"\w").any():
                counter = CountVectorizer(token_pattern=r"\w+", binary=True, max_features=MAX_WORDS)
                if len(used := self._needed(counter.fit_transform(texts), MAX_LABEL_ERROR)):
                    words = listed(counter.get_feature_names_out()[used])
                    yield (name,), f"In {quoted(name)}, words such as {words} give the target."

    def _ordered(self, labels: pd.Series) -> Floats:
        """Few labels are put in order of their targets, so that a split or a line can use them.

        Many labels keep an arbitrary order: ordered, any code would memorise the target.
        """
        codes, levels = pd.factorize(labels)
        order = np.arange(len(levels), dtype=float)
        if 2 < len(levels) <= FEW_VALUES + (self.y.max() if self.has_classes else FEW_VALUES):
            first = pd.Series(self.y.reshape(len(codes), -1)[:, 0])
            order = first.groupby(codes).median().loc[0:].to_numpy(dtype=float)
        return np.append(order, np.nan)[codes]

    def _is_label(self, name: str) -> bool:
        return name not in self.numbers or self.numbers[name].nunique() <= FEW_VALUES

    def _closest(self, ranks: pd.DataFrame) -> list[str]:
        """The columns that share most variance with the target, in the table's order."""
        X = _standardised(ranks)
        if self.has_classes:
            sizes = np.bincount(self.y).clip(min=1)[:, None]
            shared = np.sum(group_sums(X, self.y) ** 2 / sizes, axis=0)
        else:
            targets = _standardised(pd.DataFrame(self.y).rank())
            shared = np.max((targets.T @ X) ** 2, axis=0) / len(X)
        best = np.argsort(-shared, kind="stable")[:N_SUSPECTS]
        names = ranks.columns[best[shared[best] > self.evidence]]
        return [name for name in self.dataset.features if name in names]

    def _error_alone(self, name: str) -> float:
        """Where the column has a value. 1 is the most that a leak has."""
        ranks = self.ranks[name]
        X, present = ranks.to_numpy()[:, None], ranks.notna().to_numpy()
        if self.has_classes:
            most = MAX_LABEL_ERROR if self._is_label(name) else MAX_MEASUREMENT_ERROR
            return self._error(X, self.y, present) / most
        targets = pd.DataFrame(self.y).where(ranks.notna(), axis=0).rank()
        closest = np.abs(_standardised(targets).T @ _standardised(ranks.to_frame())).argmax()
        return self._error(X, targets[closest].to_numpy(), present) / MAX_RANK_ERROR

    def _needed(self, X: Any, most: float) -> Indexes:
        """The columns of X in a short rule that tells the classes, or else none."""
        if not X.shape[1] or self._error(X, self.y) > most:
            return np.array([], dtype=np.intp)
        shares = _small_tree(X, self.y).feature_importances_
        order = np.argsort(-shares, kind="stable")
        return order[shares[order] > 0.03]  # the last splits only fit the exceptions

    def _terms(self, numbers: pd.DataFrame, y: pd.Series) -> tuple[str, ...]:
        """The few columns of which y is a weighted sum, or else none."""
        if (known := y.notna().to_numpy()).mean() < 0.8:
            return ()
        weights = _trimmed_fit(_standardised(numbers)[known], y.to_numpy()[known])[1:]
        # A quantile is the yardstick, since a few huge values would hide any term.
        terms = numbers.loc[:, np.abs(weights) > 0.02 * (y - y.median()).abs().quantile(0.8)]
        if not 2 <= terms.shape[1] <= MAX_TERMS:
            return ()
        present = known & terms.notna().all(axis=1).to_numpy()
        error = self._error(terms.to_numpy(), y.to_numpy(), present)
        return tuple(terms.columns) if error <= MAX_SUM_ERROR and present.mean() > 0.5 else ()

    def _error(self, X: Any, y: np.ndarray, present: NDArray[np.bool_] | bool = True) -> float:
        """The fit's error on the hidden rows, over that of the best one guess for each fold.

        A guess for each fold gives no credit to a column that merely drifts with the target.
        """
        ours, guessing = np.zeros((2, len(y)))
        hidden = np.zeros(len(y), dtype=bool)
        for train, test in ((train & present, test & present) for train, test in self.parts):
            if not (train.any() and test.any()):
                continue
            if self.has_classes:
                ours[test] = _small_tree(X[train], y[train]).predict(X[test]) != y[test]
                guessing[test] = y[test] != np.bincount(y[test]).argmax()
            else:
                weights = _trimmed_fit(X[train], y[train])
                ours[test] = (weights[0] + X[test] @ weights[1:] - y[test]) ** 2
                guessing[test] = (y[test] - np.median(y[test])) ** 2
            hidden |= test
            if self._total(ours[hidden]) > self._total(guessing[hidden]) / 2 + 2 * self.has_classes:
                return np.inf  # one fold clears most suspects
        is_enough = len(np.unique(self.units[guessing > 0])) >= self.evidence
        most = self._total(guessing[hidden])
        return self._total(ours[hidden]) / most if most and is_enough else np.inf

    def _total(self, errors: Floats) -> float:
        n_trimmed = 0 if self.has_classes else int(np.ceil(EXCEPTIONS * len(errors)))
        return float(np.sort(errors)[: len(errors) - n_trimmed].sum())


def _small_tree(X: Any, y: Indexes) -> Any:
    from sklearn.tree import DecisionTreeClassifier  # slow to load, and only classes need it

    n_leaves = MAX_TERMS + int(y.max())
    tree = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=n_leaves, random_state=0)
    return tree.fit(X, y)


def _trimmed_fit(X: Floats, y: Floats) -> Floats:
    """The intercept and the weights of least squares, each time without the worst rows."""
    mean, scale = X.mean(axis=0), X.std(axis=0)
    scale[scale == 0] = 1
    design, kept = np.column_stack([np.ones(len(X)), (X - mean) / scale]), np.ones(len(X), bool)
    for _ in range(4):
        rows = design[kept]
        gram = rows.T @ rows + 1e-9 * np.eye(design.shape[1])  # columns may repeat each other
        weights = np.linalg.solve(gram, rows.T @ y[kept])
        misses = np.abs(y - design @ weights)
        kept = misses <= np.quantile(misses, 1 - EXCEPTIONS)
    slopes = weights[1:] / scale
    return np.r_[weights[0] - mean @ slopes, slopes]


def _standardised(cells: pd.DataFrame) -> Floats:
    """A gap becomes 0, and so does a constant column."""
    return np.nan_to_num(
        ((cells - cells.mean()) / cells.std()).to_numpy(dtype=float), posinf=0, neginf=0
    )


def _log(cells: Any) -> Any:
    return np.log(cells.where(cells > 0))


def _mentions(spelt: pd.Series, texts: pd.Series) -> float:
    """The share of texts that spell out their row's target, if hardly any spell out another's."""

    def padded(cells: pd.Series) -> np.ndarray:
        words = (re.findall(r"\w+(?:\.\d+)?", cell.lower().replace(",", "")) for cell in cells)
        return np.array([f" {' '.join(some)} " for some in words], dtype=object)

    own, within = padded(spelt), padded(texts)
    others = np.random.default_rng(0).permutation(own)
    share = np.mean([value in text for value, text in zip(own, within, strict=True)])
    differ = others != own
    stray = sum(value in text for value, text in zip(others[differ], within[differ], strict=True))
    return float(share) if share >= MIN_MENTIONS and stray <= share * differ.sum() / 10 else 0.0
