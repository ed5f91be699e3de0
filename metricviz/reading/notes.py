"""What the reader says of each guess: what it did, and how to have it otherwise."""

from collections.abc import Iterable

from metricviz.finding import Finding, Severity

_WARNINGS = {
    "numeric_header": "Read the numbers in {lines} ({cells}) as column names. If they are data, "
    "set the header row to 0.",
    "units_row": "Skipped {lines} below the header as units ({cells}). If the column names are "
    "there, set the header row; if that is data, keep “units” (--keep units).",
    "kept_total": "Kept {lines} ({cells}) as data, because it does not hold the sums of the rows "
    "above. If it is a total, delete it.",
    "short_rows": "The number of cells differs from the other rows in {lines}. Cells lacking at "
    "the end were read as missing, and spare empty ones were ignored. Check that no value there "
    "has slipped into the wrong column.",
    "line_breaks": "A quoted cell runs over several lines from {lines}, and was read as one cell. "
    "If each of those lines is a row, set the quotation marks to none (--quotes none).",
    "error_cells": "Errors such as #DIV/0! were read as missing, in {cells}. Mend the formulas to "
    "use those cells.",
    "unsaved_formulas": "Formulas that have no saved value were read as missing, in {cells}. Open "
    "the workbook in a spreadsheet program and save it again, which stores their values.",
    "nested": "Left out {name}. {why}",
    "label_rows": "To give each vector one label, the first line of the labels was read as {what}. "
    "If that is wrong, the labels stand beside the wrong vectors: count their rows.",
    "broken_lists": "Lists were kept as text, and are no vectors: {what}.",
    "date_order": "Some dates fit either order of day and month, and were read so: {what}. If "
    "that is wrong, set the order of dates (--day-first).",
    "stray_text": "Text among numbers or dates was read as missing: {what}. Correct those cells "
    "to use their values, or keep “text” (--keep text) to make such columns labels.",
    "unreadable": "Cells that are not written as in the first table count as gaps: {what}. "
    "Write them as the first table does.",
    "bounds": "Some cells are bounds, not measurements, and were read as the bound itself: "
    "{what}. Replace them if another value, such as half the bound, suits better.",
    "mixed_decimals": "The file mixes decimal points and commas, and both were read as decimal "
    "marks: {what}. If those cells are not numbers, set the decimal mark.",
    "other_decimal": "Cells that would be numbers with the other decimal mark were kept as text: "
    "{what}. If they are numbers, change the decimal mark.",
    "mixed_signs": "Units that cannot be turned into each other make these columns labels: {what}. "
    "Write each column in one unit, or give it the role “number” to use its commonest unit alone.",
    "left_off": "Among bare numbers, some have signs or flags, which were left off: {what}. Check "
    "that each column is in one unit, or keep “text” (--keep text).",
}
_NOTES = {
    "encoding": "The file does not state its encoding, and was read as {name}, which gives {what}. "
    "If those letters are wrong, set the encoding (--encoding).",
    "epoch": "Numbers were read as the time since 1970: {what}. If they are plain numbers, keep "
    "“numbers” (--keep numbers).",
    "sheet": "Read sheet {name}. The workbook also has {what}: set the sheet to read another.",
    "merged_cells": "Cells merged down a column were read as repeating their value, in {cells}. "
    "If they should be empty, keep “blanks” (--keep blanks).",
    "title_rows": "Skipped {lines} above the table as a title ({cells}). If the column names are "
    "there, set the header row.",
    "no_header": "Read {lines} ({cells}) as data, and named the columns “column 1”, “column 2” "
    "and so on. If it holds names, set the header row to {line}.",
    "footer": "Skipped {lines} at the end as totals or notes ({cells}). If that is data, keep "
    "“footer” (--keep footer).",
    "repeated_header": "Skipped {lines}, where the header is repeated. Check that the parts "
    "belong in one table; if that is data, keep “headers” (--keep headers).",
    "empty": "Left out for holding no values: {what}. Check that nothing is missing there.",
    "renamed": "Every column needs a name of its own, so {what}. Edit the header to choose others.",
    "signs": "Amounts, bands and durations were read as numbers: {what}. If those cells are "
    "labels, keep “text” (--keep text).",
    "century": "Years of two digits were put in the century that fits their column: {what}. If "
    "that is wrong, write the years in full.",
    "merged_labels": "Labels that differ only in letter case, spacing or a final full stop were "
    "merged: {what}. If they are different classes, keep “spellings” (--keep spellings).",
    "missing_label": "A label looks like a mark for a missing value, but was kept as a label: "
    "{what}. If it means missing, empty those cells.",
}


def note(code: str, columns: Iterable[str] = (), **blanks: object) -> Finding:
    severity = Severity.WARNING if code in _WARNINGS else Severity.NOTE
    return Finding(code, tuple(columns), (_WARNINGS | _NOTES)[code].format(**blanks), severity)
