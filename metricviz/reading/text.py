"""Find the dialect of a text, split it as far as a grid, and refuse text that is no table."""

import re
from dataclasses import replace
from statistics import mode

from metricviz.errors import InputError
from metricviz.finding import Finding
from metricviz.reading.files import not_a_table
from metricviz.reading.grid import Grid
from metricviz.reading.options import WHITESPACE, Reading
from metricviz.reading.spelling import Kind, kind_of
from metricviz.reading.splitting import (
    holds_several_values,
    split,
    split_aligned,
    well_quoted_length,
)
from metricviz.wording import quoted

SEARCHED_BYTES = 500_000
SNIFFED_LINES, SNIFFED_BYTES = 200, 10_000
SNIFFED_LINE_BYTES = 2_000  # so that several lines of a wide table are seen
WORDS_IN_A_SENTENCE = 5

# The commas and spaces of a quoted sentence, or of a vector, would outvote the separator.
_ENCLOSED = re.compile(rb'(?<![^\n,;\t| ])(?:"(?:[^"]|"")*+"|\[[^][\n]*+\])(?![^\n,;\t| ])')
_OTHER_TEXT = {
    "JSON": rb'\s*(?:\[\s*)*\{\s*(?:"[^"\n]*"\s*:|\})|\s*\[\s*(?:[\[\]"]|[-\d.]+\s*,)',
    "a web page or XML": rb"(?i)\s*<(?:!doctype|!--|\?xml|html|head|body|table|svg)",
    "a text document": rb"\{\\rtf",
}


def read_text(utf8: bytes, reading: Reading) -> tuple[Grid, Reading, list[Finding]]:
    for what, pattern in _OTHER_TEXT.items():
        if re.match(pattern, utf8[:1_000]):
            raise not_a_table(what)
    separator, quotes = reading.separator or _sniff(utf8), reading.quotes
    if separator == WHITESPACE or not utf8:
        grid, findings = split_aligned(utf8.decode()), list[Finding]()
    else:
        quotes = quotes if quotes or reading.separator else _unusual_quotes(utf8, separator)
        grid, findings = split(utf8, separator, quotes or "double")
    if not len(grid):
        raise InputError("The file is empty. Choose a file with a header and rows of data.")
    if not reading.separator:
        _check_separator(grid, separator)
    return grid, replace(reading, separator=separator, quotes=quotes), findings


def _sniff(utf8: bytes) -> str:
    lines = _ENCLOSED.sub(b'"x"', utf8[:SEARCHED_BYTES]).split(b"\n", SNIFFED_LINES)[:-1] or [utf8]
    # Spaces, as in "2 hr 5 min", must not outvote the one mark that parts all lines alike.
    even = [m for m in b",;\t|" if len({line.count(m) for line in lines}) == 1 and m in lines[0]]
    if len(even) == 1 < len(lines) and not re.search(rb"\d,\d|\d \s*-?\d", lines[0]):
        return chr(even[0])
    import clevercsv

    start = b"".join(line[:SNIFFED_LINE_BYTES] + b"\n" for line in lines)
    start = start[:SNIFFED_BYTES].rpartition(b"\n")[0]
    dialect = clevercsv.Sniffer().sniff(start.decode(errors="ignore"), delimiters=list(",;\t| "))
    return ((dialect and dialect.delimiter) or ",").replace(" ", WHITESPACE)


def _unusual_quotes(utf8: bytes, separator: str) -> str | None:
    """Ask, where the whole file makes sense in another way of quoting that changes its cells."""
    if b"'" in utf8 and well_quoted_length(utf8, separator, "single") == len(utf8):
        if utf8.startswith(b"'"):
            return "single"
        if b"\n'" in utf8 or f"{separator}'".encode() in utf8:
            raise _ask_quotes("are in single quotation marks", "single")
    # A backslash before anything else, as in a path, is no escape.
    is_escaped = b"\\" in utf8 and (b'\\"' in utf8 or b"\\" not in utf8.replace(b"\\\\", b""))
    if is_escaped and well_quoted_length(utf8, separator, "backslash") == len(utf8):
        raise _ask_quotes('hold \\" or \\\\', "backslash")
    return None


def _ask_quotes(seen: str, quotes: str) -> InputError:
    return InputError(
        f"Some cells {seen}. If that is the file's way of quoting, set the quotation marks to "
        f"{quotes} (--quotes {quotes}); if it is part of the text, set them to double."
    )


def _check_separator(grid: Grid, separator: str) -> None:
    """The sniffer always names a separator, even in prose or where the true one is unusual."""
    rows = grid.rows(max(0, min(len(grid), 200) - 20), 20)
    cells, lengths = [cell for row in rows for cell in row.filled], [row.length for row in rows]
    words = [cell for cell in cells if kind_of(cell) is Kind.TEXT and not cell.startswith("[")]
    crowded, remedy = list(filter(holds_several_values, words)), "spaces (--separator spaces)"
    if separator == WHITESPACE or max(lengths) == 1:
        (first,) = grid.rows(0)
        for mark in ";:|~^!§¦；，":
            if "".join(first.cells).count(mark) >= first.length:
                crowded, remedy = [cell for cell in words if mark in cell], quoted(mark)
    # A wide table may well have a column of pairs.
    if len(crowded) > max(len(rows) / 2, len(cells) / 3):
        raise InputError(
            f"Cells such as {quoted(crowded[0])} seem to hold several values. If so, set the "
            f"separator to {remedy}; otherwise set the one in use."
        )
    n_words = len(" ".join(cells).split()) / len(cells)
    is_ragged = lengths.count(mode(lengths)) < 0.7 * len(rows) and len(rows) > 2
    is_prose = mode(lengths) == 1 and n_words >= WORDS_IN_A_SENTENCE
    is_running = is_prose or (is_ragged and (separator == WHITESPACE or n_words >= 3))
    if is_running and len(words) > 0.8 * len(cells):
        raise InputError(
            "The file is not a table: its lines do not divide into the same columns. "
            "If it is one, set the separator; otherwise save the data as CSV."
        )
