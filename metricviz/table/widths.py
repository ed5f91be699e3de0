"""How many features each column becomes."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from metricviz.core.spectrum import group_sums
from metricviz.reading.cells import as_labels, coded_labels
from metricviz.reading.profiles import FEW_LABELS, MAX_TAGS, tag_separator, tags_in, vector_codes
from metricviz.table.roles import Role

DATE_PARTS, CLOCK_PARTS = 14, 6
SHARED_WIDTH = 200  # among all texts and large categories
MIN_TEXT_WIDTH, MAX_TEXT_WIDTH = 20, 60
MIN_CATEGORY_WIDTH, MAX_CATEGORY_WIDTH = 8, 100
SPARE_WIDTH = 300  # for the categories that tell the target, where their share is too small
MIN_EVIDENCE = 4.0  # standard errors
JUDGED_ROWS, MAX_CLASS_CODES = 5_000, 10
ROWS_PER_PART, MIN_PARTS = 10, 16  # more parts than the rows can bear are only noise


def full_width(column: pd.Series, kind: Role) -> int:
    """Before any cut, of a column that is no number. 0 if it does not vary."""
    if kind == Role.VECTOR:
        return len(column.dropna().iloc[0]) if vector_codes(column).nunique() > 1 else 0
    if kind == Role.DATE:
        has_clock = (column - column.dt.normalize()).nunique() > 1
        return DATE_PARTS + CLOCK_PARTS * has_clock if column.nunique() > 1 else 0
    count = len({*coded_labels(column).spellings})
    if kind == Role.TAGS and count > 1:
        labels = as_labels(column)
        return min(tags_in(labels, tag_separator(labels)).nunique(), MAX_TAGS)
    return count - 1 if count == 1 or (count, kind) == (2, Role.CATEGORY) else count


def cut_widths(counts: Mapping[str, int], texts: Collection[str], n_rows: int) -> dict[str, int]:
    """Given the distinct cells of all categories and texts: those that go by their spelling."""
    n_large = sum(count > FEW_LABELS for count in counts.values())
    share = min(max(SHARED_WIDTH // max(n_large, 1), MIN_CATEGORY_WIDTH), MAX_CATEGORY_WIDTH)
    bearable = max(n_rows // ROWS_PER_PART, MIN_PARTS)
    large = [name for name, count in counts.items() if count > max(share, FEW_LABELS)]
    for_text = min(max(share, MIN_TEXT_WIDTH), bearable, MAX_TEXT_WIDTH)
    return dict.fromkeys(large, min(share, bearable)) | {n: min(for_text, counts[n]) for n in texts}


def spared(categories: Mapping[str, pd.Series], y: Any) -> list[str]:
    """Of the categories that would be cut, those that tell y best keep an indicator for each label.

    Both encodings weigh alike in a distance. Indicators let a metric learn each label's effect.
    """
    counts = {name: labels.nunique(dropna=False) for name, labels in categories.items()}
    names = [name for name, count in counts.items() if count <= SPARE_WIDTH]
    if y is None or not names:
        return []
    rows = np.random.default_rng(0).permutation(len(y))[:JUDGED_ROWS]
    responses = np.hstack(
        [_as_responses(column) for _, column in pd.DataFrame(y).iloc[rows].items()]
    )
    evidence = pd.Series(
        {name: _evidence(categories[name].iloc[rows], responses) for name in names}
    )
    best = evidence[evidence > MIN_EVIDENCE].sort_values(ascending=False, kind="stable").index
    return [*best[np.cumsum([counts[name] for name in best]) <= SPARE_WIDTH]]


def _as_responses(column: pd.Series) -> np.ndarray:
    """Centred, with a total sum of squares of 1."""
    is_measured = column.dtype.kind in "iuf" and column.nunique() > MAX_CLASS_CODES
    values = (column.rank().to_frame() if is_measured else pd.get_dummies(column)).astype(float)
    values = (values - values.mean()).fillna(0).to_numpy()
    return values / (np.linalg.norm(values) or 1)


def _evidence(labels: pd.Series, responses: np.ndarray) -> float:
    """How far the variance between the labels passes what chance gives, in standard errors."""
    codes, levels = pd.factorize(labels, use_na_sentinel=False)
    between = np.sum(group_sums(responses, codes) ** 2 / np.bincount(codes)[:, None])
    freedom = max(len(levels) - 1, 1)
    share = between / (np.sum(responses**2) or 1)
    return (share * (len(labels) - 1) - freedom) / np.sqrt(2 * freedom)
