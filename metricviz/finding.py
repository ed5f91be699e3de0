"""Something worth knowing about a table."""

from dataclasses import dataclass
from enum import StrEnum

# By code. A code that reads well as it is, such as `short_rows`, needs none.
TITLES = {
    "leak": "The target is given away",
    "ungrouped": "Several rows for each subject",
    "time_order": "The target drifts over time",
    "missing_code": "A value that seems to mean “missing”",
    "given_missing": "Numbers treated as missing",
    "by_position": "Columns matched by their order",
    "near_duplicates": "Rows that are nearly copies",
    "duplicate_rows": "Repeated rows",
    "slipped_cells": "Cells seem to have slipped",
    "imbalance": "One class dominates",
    "rare_class": "A class with very few rows",
    "outlier": "Cells far from all others",
    "long_tail": "A long tail",
    "odd_rows": "Rows that stand apart",
    "missing": "Empty cells",
    "constant": "A column that never varies",
    "identifier": "Names or IDs",
    "date": "Dates",
    "text": "Texts",
    "many_categories": "Very many labels",
    "collinear": "Columns that repeat each other",
    "wide": "More features than rows",
    "underdetermined": "Too few pairs for the closed form",
    "scale": "Very different units",
    "numeric_header": "Numbers as column names",
    "units_row": "A row of units",
    "kept_total": "A row that may be a total",
    "short_rows": "Rows of uneven length",
    "line_breaks": "A cell of several lines",
    "nested": "Cells that could not be used",
    "stray_text": "Text among numbers",
    "bounds": "Bounds in place of values",
    "mixed_decimals": "Two decimal marks",
    "other_decimal": "Numbers read as text",
    "mixed_signs": "Mixed units in one column",
    "sheet": "Other sheets",
    "title_rows": "A title above the table",
    "no_header": "No column names",
    "footer": "Totals or notes at the end",
    "empty": "Empty columns",
    "renamed": "Renamed columns",
    "signs": "Amounts read as numbers",
    "left_off": "Signs or flags left off",
    "century": "Years of two digits",
    "merged_labels": "Spellings merged",
    "missing_label": "A label that may mean “missing”",
    "encoding": "Letters read in a guessed encoding",
    "epoch": "Numbers read as times",
    "date_order": "Day and month could be swapped",
    "broken_lists": "Lists that are no vectors",
}


class Severity(StrEnum):
    """Worst first."""

    SERIOUS = "serious"  # the scores may be wrong
    WARNING = "warning"  # the user has something to check or to decide
    NOTE = "note"  # it asks nothing, and the app folds it away


@dataclass(frozen=True)
class Finding:
    """`message` is plain text, not Markdown: which columns, what was done, what to do.

    A flag of the command stands in brackets, as in "(--keep units)". The app names its own control
    there instead.
    """

    code: str
    columns: tuple[str, ...]
    message: str
    severity: Severity = Severity.NOTE
    remedy: str | None = None  # the role that mends it, once `columns` are given that role
    # For each of `columns`: a value that seems to mean a gap, or None to undo one taken as such.
    missing: tuple[float | None, ...] = ()

    @property
    def title(self) -> str:
        return TITLES.get(self.code, self.code.replace("_", " ").capitalize())

    @property
    def heading(self) -> str:
        return f"{self.severity.capitalize()}: {self.title[0].lower()}{self.title[1:]}."

    @property
    def bears_on_verdict(self) -> bool:
        """It puts the scores in doubt, or says which new rows they are for."""
        return self.severity == Severity.SERIOUS or self.code in ("ungrouped", "time_order")
