"""How many features each column becomes."""

from collections.abc import Collection, Mapping

import pandas as pd

from metricviz.tables.cells import as_labels
from metricviz.tables.profiles import FEW_LABELS, MAX_TAGS, tag_separator, tags_in, vector_codes
from metricviz.tables.roles import Role

DATE_PARTS, CLOCK_PARTS = 14, 6
SHARED_WIDTH = 200  # among all texts and large categories
MIN_WIDTH, MAX_TEXT_WIDTH, MAX_CATEGORY_WIDTH = 20, 60, 100
ROWS_PER_PART, MIN_PARTS = 10, 16  # more parts than the rows can bear are only noise


def full_width(column: pd.Series, kind: Role) -> int:
    """Before any cut, of a column that is no number. 0 if it does not vary."""
    if kind == Role.VECTOR:
        return len(column.dropna().iloc[0]) if vector_codes(column).nunique() > 1 else 0
    if kind == Role.DATE:
        has_clock = (column - column.dt.normalize()).nunique() > 1
        return DATE_PARTS + CLOCK_PARTS * has_clock if column.nunique() > 1 else 0
    labels = as_labels(column)
    count = labels.nunique(dropna=False)
    if kind == Role.TAGS and count > 1:
        return min(tags_in(labels, tag_separator(labels)).nunique(), MAX_TAGS)
    return count - 1 if count == 1 or (count, kind) == (2, Role.CATEGORY) else count


def cut_widths(counts: Mapping[str, int], texts: Collection[str], n_rows: int) -> dict[str, int]:
    """Given the distinct cells of all categories and texts: those that go by their spelling."""
    n_large = sum(count > FEW_LABELS for count in counts.values())
    share = min(max(SHARED_WIDTH // max(n_large, 1), MIN_WIDTH), MAX_CATEGORY_WIDTH)
    most = min(share, max(n_rows // ROWS_PER_PART, MIN_PARTS))
    large = {name: most for name, count in counts.items() if count > max(share, FEW_LABELS)}
    return large | {name: min(most, counts[name], MAX_TEXT_WIDTH) for name in texts}
