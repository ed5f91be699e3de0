"""Split text into a grid of cells, in the dialect that it shows, or refuse it as no table."""

import io
import re
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from metricviz.errors import InputError
from metricviz.finding import Finding
from metricviz.reading import limits
from metricviz.reading.files import not_a_table
from metricviz.reading.grid import Grid, take
from metricviz.reading.limits import check_shape
from metricviz.reading.notes import note
from metricviz.reading.options import WHITESPACE, Reading
from metricviz.reading.spelling import Kind, kind_of
from metricviz.wording import numbered, quoted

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

SAMPLED_LINES = 200

# For each way of quoting: the mark, the escape, and the pattern of a whole quoted cell.
_QUOTING = {
    "double": ('"', False, r'"(?:[^"]++|"")*+"'),
    "single": ("'", False, r"'(?:[^']++|'')*+'"),
    "backslash": ('"', "\\", r'"(?:[^"\\]++|""|\\[\s\S])*+"'),
    "none": (False, False, r"(?!)"),
}
_NO_QUOTES = "set the quotation marks to none (--quotes none)"
_STAND_IN = "\x1f"  # for a separator that is not ASCII, which the parser cannot take

MAX_ALIGNED_CHARACTERS = 200_000_000

_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_WORD = re.compile(rf"{_QUOTED.pattern}(?!\S)|(\S+)", re.ASCII)
_SPACED_NUMBERS = re.compile(r"\d(?:\t|  )\s*[-\d]")
_WIDE_GAP = re.compile(r"[ \t]{2,}|\t")


def read_text(utf8: bytes, reading: Reading) -> tuple[Grid, Reading, list[Finding]]:
    for what, pattern in _OTHER_TEXT.items():
        if re.match(pattern, utf8[:1_000]):
            raise not_a_table(what)
    separator, quotes = reading.separator or _sniff(utf8), reading.quotes
    if separator == WHITESPACE or not utf8:
        grid, findings = _split_aligned(utf8.decode()), list[Finding]()
    else:
        quotes = quotes if quotes or reading.separator else _unusual_quotes(utf8, separator)
        grid, findings = _split_delimited(utf8, separator, quotes or "double")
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
    if b"'" in utf8 and _well_quoted_length(utf8, separator, "single") == len(utf8):
        if utf8.startswith(b"'"):
            return "single"
        if b"\n'" in utf8 or f"{separator}'".encode() in utf8:
            raise _ask_quotes("are in single quotation marks", "single")
    # A backslash before anything else, as in a path, is no escape.
    is_escaped = b"\\" in utf8 and (b'\\"' in utf8 or b"\\" not in utf8.replace(b"\\\\", b""))
    if is_escaped and _well_quoted_length(utf8, separator, "backslash") == len(utf8):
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
    crowded, remedy = list(filter(_holds_several_values, words)), "spaces (--separator spaces)"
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


def _split_delimited(utf8: bytes, separator: str, quotes: str) -> tuple[Grid, list[Finding]]:
    if not separator.isascii():
        utf8 = utf8.replace(separator.encode(), _STAND_IN.encode())
    delimiter = separator if separator.isascii() else _STAND_IN
    if quotes == "double" and b'"' not in utf8:
        quotes = "none"  # which is quicker
    if quotes != "none":
        utf8 = _checked_quotes(utf8, delimiter, quotes)
    cells, lengths = _parse(utf8 if utf8.endswith(b"\n") else utf8 + b"\n", delimiter, quotes)

    spans = np.ones(len(cells), int)
    if quotes != "none" and len(cells) < utf8.count(b"\n", 0, -1) + 1:
        spans += sum(pc.count_substring(c, "\n").fill_null(0).to_numpy() for c in cells.columns)
    lines = np.cumsum(spans) - spans + 1
    findings = _check_swallowed(utf8, lines, spans, lengths, delimiter) if spans.max() > 1 else []
    if delimiter != separator:
        columns = [pc.replace_substring(c, delimiter, separator) for c in cells.columns]
        cells = pa.table(columns, names=cells.column_names)
    return Grid.of(cells, lines, lengths), findings


def _well_quoted_length(utf8: bytes, delimiter: str, quotes: str) -> int:
    """How far each mark that opens a cell is closed at the cell's end. Others are just text."""
    (mark, _, cell), edge = _QUOTING[quotes], rf"\n{re.escape(delimiter)}"
    pattern = rf"(?:[^{mark}]++|(?<=[^{edge}]){mark}|{cell} *(?![^{edge}]))*+"
    return next(re.finditer(pattern.encode(), utf8)).end()


def _checked_quotes(utf8: bytes, delimiter: str, quotes: str) -> bytes:
    """The parser honours a mark only as a cell's very first character, and closes it anywhere."""
    (mark, _, cell), edge = _QUOTING[quotes], rf"\n{re.escape(delimiter)}"
    if re.search(f" {mark}(?<=[ {edge}]..)".encode(), utf8):
        utf8 = re.sub(f"(?<![^{edge}]) *({cell})".encode(), rb"\1", utf8)
    if (length := _well_quoted_length(utf8, delimiter, quotes)) < len(utf8):
        line = utf8.count(b"\n", 0, length) + 1
        raise InputError(
            f"Line {line:,} opens a quotation mark that is not closed at the end of its cell. "
            f"Close it, or check the separator. If it is a ditto mark or plain text, {_NO_QUOTES}."
        )
    return utf8


def _parse(utf8: bytes, delimiter: str, quotes: str) -> tuple[pa.Table, np.ndarray]:
    """The parser takes rows of one length, so the others are set aside, padded and put back."""
    mark, escape, quoted_cell = _QUOTING[quotes]
    line_sizes = list(map(len, io.BytesIO(utf8)))
    start = utf8[: sum(line_sizes[:SAMPLED_LINES])]
    start = re.sub(quoted_cell.encode(), b"", start) if mark else start
    width = 1 + mode([line.count(ord(delimiter)) for line in start.split(b"\n") if line] or [0])
    check_shape(len(line_sizes), width, roughly=True)
    # Small blocks stay in the processor's cache, but each costs a little for every column.
    block_size = max(limits.MAX_BROKEN_ROW_BYTES, 2**14 * width, 2 * max(line_sizes))
    others: list[pyarrow.csv.InvalidRow] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        others.append(row)
        return "skip"

    def parse(text: bytes, length: int, in_order: bool = True) -> pa.Table:
        names = list(map(str, range(length)))
        return pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(
                use_threads=not in_order, block_size=block_size, column_names=names
            ),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                quote_char=mark,
                escape_char=escape,
                newlines_in_values=bool(mark),
                ignore_empty_lines=False,
                invalid_row_handler=set_aside if in_order else None,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )

    with suppress(pa.ArrowInvalid):  # threads are quicker, but cannot say which row is uneven
        even = parse(utf8, width, in_order=False)
        return even, np.full(len(even), width)
    try:
        usual = parse(utf8, width)
    except pa.ArrowInvalid:
        raise InputError(
            f"A quoted cell runs over many lines for more than {block_size / 2**20:,.0f} MB, which "
            f"is the limit. Shorten it, or {_NO_QUOTES}."
        ) from None
    lengths = np.full(len(usual) + len(others), width)
    if not others:
        return usual, lengths
    places = [row.number - 1 for row in others]
    lengths[places] = [row.actual_columns for row in others]
    if len(lengths) * (longest := int(lengths.max())) > 2 * limits.MAX_CELLS:
        raise InputError(
            f"Row {lengths.argmax() + 1:,} has {longest:,} cells where most have {width:,}. "
            "Delete that row, or set the separator."
        )
    check_shape(0, longest)
    padded = "".join(f"{row.text}{delimiter * (longest - row.actual_columns)}\n" for row in others)
    cells = pa.concat_tables([usual, parse(padded.encode(), longest)], promote_options="default")
    return take(cells, np.r_[np.flatnonzero(lengths == width), places].argsort()), lengths


def _check_swallowed(
    utf8: bytes, lines: np.ndarray, spans: np.ndarray, lengths: np.ndarray, delimiter: str
) -> list[Finding]:
    """A quoted cell may hold line breaks, but two stray marks must not swallow the rows between."""
    file_lines, doubtful = utf8.decode().split("\n"), []
    for row in np.flatnonzero(spans > 1):
        line = int(lines[row])
        parts = file_lines[line - 1 : line - 1 + spans[row]]
        if all(part.count(delimiter) >= max(1, lengths[row] - 1) for part in parts if part):
            if '"' in map(str.strip, parts[0].split(delimiter) + parts[-1].split(delimiter)):
                raise InputError(
                    f"Line {line:,} and the next rows would be read as one cell, because of a "
                    "quotation mark alone in a cell. Replace each such ditto mark with the value "
                    f"that it stands for, or {_NO_QUOTES}."
                )
            doubtful.append(line)
    return [note("line_breaks", lines=numbered("line", doubtful))] if doubtful else []


def _split_aligned(text: str) -> Grid:
    """Spaces also occur inside names and labels, and an empty cell is only more spaces, so counting
    words is not enough: where the columns line up, their positions decide."""
    lines = text.split("\n")
    check_shape(len(lines), len(_words(lines[len(lines) // 2])), roughly=True)
    rows = [_words(line) if line.strip() else [] for line in lines]

    # Titles and footers have no wide gaps. Nor has a header of names wider than their values.
    gapped = [i for i, line in enumerate(lines) if _WIDE_GAP.search(line.strip())]
    if 2 * len(gapped) > sum(map(bool, rows)):
        n_words = mode(len(rows[i]) for i in gapped)
        first = gapped[0] - (gapped[0] > 0 and len(rows[gapped[0] - 1]) >= max(1, n_words - 1))
        block = {i: lines[i] for i in range(first, gapped[-1] + 1) if rows[i]}
        has_phrase = any(" " in part for part in _WIDE_GAP.split(lines[first].strip()))
        if has_phrase or any(len(rows[i]) != n_words for i in block):
            cut = _if_sound(_cut_by_position(list(block.values()))) or _if_sound(
                [_WIDE_GAP.split(line.strip()) for line in block.values()]
            )
            for i, row in zip(block, cut, strict=False):
                rows[i] = [_words(c)[0] if _QUOTED.fullmatch(c) else c for c in row]
    return Grid.of_rows(rows)


def _words(line: str) -> list[str]:
    if '"' not in line and line.isascii():
        return line.split()
    return [bare or inside.replace('""', '"') for inside, bare in _WORD.findall(line)]


def _cut_by_position(lines: list[str]) -> list[list[str]]:
    """Cut where every line has a space."""
    (header, *body), width = lines, max(map(len, lines))
    if not body or width * len(lines) > MAX_ALIGNED_CHARACTERS:
        return []
    in_header, in_body = _inked([header], width), _inked(body, width)
    edges = np.flatnonzero(np.diff(in_header | in_body, prepend=False, append=False))

    # One space before or after a word with nothing above or below it lies inside a cell.
    cuts = [0]
    for (_, previous_stop), (start, stop) in pairwise(edges.reshape(-1, 2).tolist()):
        left, right = slice(cuts[-1], previous_stop), slice(start, stop)
        is_left_whole = in_body[left].any() and (in_header[left].any() or len(cuts) == 1)
        is_new_name = in_body[right].any() or not in_header[previous_stop - 1]
        if start - previous_stop > 1 or (is_left_whole and in_header[right].any() and is_new_name):
            cuts.append(start)
    return [[line[a:b].strip() for a, b in pairwise([*cuts, width])] for line in lines]


def _if_sound(rows: list[list[str]]) -> list[list[str]]:
    """Nothing, unless the rows are equally long and each cell holds one value."""
    cells = {cell for row in rows for cell in row}
    has_several = any(_WIDE_GAP.search(cell) or _holds_several_values(cell) for cell in cells)
    return [] if has_several or len(set(map(len, rows))) > 1 else rows


def _inked(lines: list[str], width: int) -> np.ndarray:
    inked = np.zeros(width, dtype=bool)
    for line in lines:
        inked[: len(line)] |= np.frombuffer(line.encode("utf-32-le"), np.uint32) != ord(" ")
    return inked


def _holds_several_values(cell: str) -> bool:
    words = cell.split()
    are_numbers = len(words) > 1 and all(kind_of(word) is Kind.NUMBER for word in words)
    return (are_numbers and kind_of(cell) is Kind.TEXT) or bool(_SPACED_NUMBERS.search(cell))
