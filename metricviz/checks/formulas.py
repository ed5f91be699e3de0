"""A target that follows from a few columns together, or from the words of a text."""

import re

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from metricviz.core.arrays import Floats, Indexes

MAX_TERMS = 8  # of a sum, or the cases of a rule
MAX_RESIDUAL = 0.005  # of the target's spread: about a file's rounding
EXCEPTIONS = 0.05  # a share of the rows
MAX_SUMMED_COLUMNS, MAX_WORDS = 300, 2_000
MIN_MENTIONS = 0.3  # a share of the rows
_WORD = r"\w+(?:\.\d+)?"


def terms_of(target: Floats, numbers: pd.DataFrame) -> list[str]:
    """The few columns of which the target is a weighted sum or a product, or else none."""
    if not 2 <= numbers.shape[1] <= min(MAX_SUMMED_COLUMNS, len(numbers) / 4):
        return []
    positive = target > 0
    logs = np.log(numbers[positive].where(numbers[positive] > 0))
    terms = _summed(target, numbers)
    return terms or (_summed(np.log(target[positive]), logs) if positive.mean() > 0.8 else [])


def _summed(y: Floats, columns: pd.DataFrame) -> list[str]:
    X = ((columns - columns.mean()) / columns.std()).fillna(0).to_numpy()
    X, kept = np.column_stack([np.ones(len(X)), X]), np.ones(len(X), dtype=bool)
    for _ in range(4):  # each time without the rows that fit worst
        weights = np.linalg.lstsq(X[kept], y[kept])[0]
        misses = np.abs(y - X @ weights)
        kept = misses <= np.quantile(misses, 1 - EXCEPTIONS)
    # The median's distance from the rest, since a few huge values would excuse any error.
    spread = np.abs(y[kept] - np.median(y)).mean()
    terms = columns.columns[np.abs(weights[1:]) > 4 * MAX_RESIDUAL * spread]
    is_exact = spread > 0 and np.sqrt(np.mean(misses[kept] ** 2)) <= MAX_RESIDUAL * spread
    return list(terms) if is_exact and 2 <= len(terms) <= MAX_TERMS else []


def rule_for(classes: Indexes, X: Floats, max_errors: float) -> Indexes:
    """The columns of X in a short rule that tells the class of hidden rows, or else none."""
    tree = DecisionTreeClassifier(max_leaf_nodes=MAX_TERMS, random_state=0)
    folds = KFold(10, shuffle=True, random_state=0)
    if (
        not X.shape[1]
        or np.sum(tree.fit(X, classes).predict(X) != classes) > max_errors
        or np.sum(cross_val_predict(tree, X, classes, cv=folds) != classes) > max_errors
    ):
        return np.array([], dtype=np.intp)
    # The last splits only fit the exceptions.
    order = np.argsort(-tree.feature_importances_, kind="stable")
    return order[tree.feature_importances_[order] > 0.03]


def telling_words(classes: Indexes, texts: pd.Series, max_errors: float) -> list[str]:
    if not texts.str.contains(r"\w", na=False).any():
        return []
    words = CountVectorizer(token_pattern=r"\w+", binary=True, max_features=MAX_WORDS)
    used = rule_for(classes, words.fit_transform(texts.fillna("")), max_errors)
    return list(words.get_feature_names_out()[used])


def mentions(spelt: pd.Series, texts: pd.Series) -> float:
    """The share of texts that spell out their row's target, if hardly any spell out another's."""

    def padded(cells: pd.Series) -> np.ndarray:
        words = (re.findall(_WORD, cell.lower().replace(",", "")) for cell in cells.fillna(""))
        return np.array([f" {' '.join(some)} " for some in words], dtype=object)

    own, within = padded(spelt), padded(texts)
    others = np.random.default_rng(0).permutation(own)
    share = np.mean([value in text for value, text in zip(own, within, strict=True)])
    differ = others != own
    stray = sum(value in text for value, text in zip(others[differ], within[differ], strict=True))
    return float(share) if share >= MIN_MENTIONS and stray <= share * differ.sum() / 10 else 0.0
