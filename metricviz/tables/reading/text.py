"""Read delimited or aligned text as far as a grid, and refuse text that is no table."""

import re
from dataclasses import replace
from statistics import mode

from metricviz.errors import InputError
from metricviz.tables.finding import Finding
from metricviz.tables.reading.aligned import holds_several_numbers, split_aligned
from metricviz.tables.reading.delimited import sniff, split
from metricviz.tables.reading.files import not_a_table
from metricviz.tables.reading.grid import Grid
from metricviz.tables.reading.options import WHITESPACE, Reading
from metricviz.tables.reading.spelling import Kind, kind_of
from metricviz.wording import quoted

WORDS_IN_A_SENTENCE = 5

_OTHER_TEXT = {
    "JSON": re.compile(rb'\s*(?:\[\s*)*\{\s*(?:"[^"\n]*"\s*:|\})|\s*\[\s*(?:[\[\]"]|[-\d.]+\s*,)'),
    "a web page or XML": re.compile(rb"\s*<(?:!doctype|!--|\?xml|html|head|body|table|svg)", re.I),
    "a text document": re.compile(rb"\{\\rtf"),
}
_PUNCTUATION = re.compile(r"[;:|~^!§¦；，]")
_ALIGNED_NUMBERS = re.compile(r"\d(?:\t|  )\s*[-\d]")


def read_text(utf8: bytes, reading: Reading) -> tuple[Grid, Reading, list[Finding]]:
    for what, pattern in _OTHER_TEXT.items():
        if pattern.match(utf8[:1_000]):
            raise not_a_table(what)
    separator, quotes = (
        (reading.separator, reading.quotes) if reading.separator else sniff(utf8, reading.quotes)
    )
    if separator == WHITESPACE or not utf8 or utf8.isspace():
        grid, findings = split_aligned(utf8.decode()), list[Finding]()
    else:
        grid, findings = split(utf8, separator, quotes or "double")
    if not len(grid := grid.without_blank_rows()):
        raise InputError("The file is empty. Choose a file with a header and rows of data.")
    if not reading.separator:
        _check_guess(grid, separator)
    return grid, replace(reading, separator=separator, quotes=quotes), findings


def _check_guess(grid: Grid, separator: str) -> None:
    rows = grid.rows(max(0, min(len(grid), 200) - 20), 20, grid.sampled_columns())
    cells = [cell for row in rows for cell in row.filled]
    spaced = [
        cell for cell in cells if _ALIGNED_NUMBERS.search(cell) or holds_several_numbers(cell)
    ]
    is_narrow = 3 * len(spaced) > len(cells)  # a wide table may well have a column of pairs
    if separator != WHITESPACE and 2 * len(spaced) > len(rows) and is_narrow:
        raise InputError(
            f"Cells such as {quoted(spaced[0])} hold several numbers. If spaces part the columns, "
            "set the separator to spaces (--separator spaces); otherwise set the one in use."
        )
    (first,) = grid.rows(0, 1, grid.sampled_columns())
    marks = _PUNCTUATION.findall("".join(first.cells))
    if (separator == WHITESPACE or grid.lengths.max() == 1) and len(marks) >= first.length:
        words = [cell for cell in cells if marks[0] in cell and kind_of(cell) is Kind.TEXT]
        if len(words) >= len(rows) > 1:
            raise InputError(
                f"The lines hold {quoted(marks[0])}, as in {quoted(words[0])}. If that parts the "
                "columns, set it as the separator; otherwise set the one in use, or a comma."
            )
    if 5 * sum(kind_of(cell) is not Kind.TEXT for cell in cells) >= len(cells):
        return
    lengths = [row.length for row in rows]
    n_words = sum(len(cell.split()) for cell in cells) / len(cells)
    is_ragged = lengths.count(mode(lengths)) < 0.7 * len(rows) and len(rows) > 2
    is_prose = mode(lengths) == 1 and n_words >= WORDS_IN_A_SENTENCE
    if is_prose or (is_ragged and (separator == WHITESPACE or n_words >= 3)):
        raise InputError(
            "The file is not a table: its lines do not divide into the same columns. "
            "If it is one, set the separator; otherwise save the data as CSV."
        )
