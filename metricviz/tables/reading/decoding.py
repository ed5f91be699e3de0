"""Bytes to text."""

import io
import re
from codecs import BOM_UTF8
from itertools import islice

import chardet

from metricviz.errors import InputError
from metricviz.tables.reading.source import empty_file, not_a_table, refuse_foreign
from metricviz.tables.reading.table import Peek

WINDOW_BYTES = 2**16
PEEKED_BYTES = 2**20
PEEKED_CHARACTERS = 1_000

_FOREIGN_TEXT = {
    "JSON": re.compile(rb'\s*(?:\[\s*)*\{\s*(?:"[^"\n]*"\s*:|\})|\s*\[\s*(?:[\[\]"]|[-\d.]+\s*,)'),
    "a web page or XML": re.compile(rb"\s*<(?:!doctype|!--|\?xml|html|head|body|table|svg)", re.I),
}


def decode(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """Return the text as UTF-8 with plain line ends, and the encoding that it came in."""
    refuse_foreign(content)
    encoding = encoding or detect_encoding(content)
    if encoding is None:
        raise not_a_table("binary data")
    try:
        is_plain = encoding == "utf-8" and content.isascii()  # spares two copies of a large file
        utf8 = content if is_plain else content.decode(encoding).encode().removeprefix(BOM_UTF8)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"Line {line:,} is not valid {encoding} text. Set the encoding to the one that the "
            "file was saved in, such as utf-8, windows-1252 or utf-16."
        ) from None
    except (LookupError, ValueError):
        raise InputError(
            f"There is no encoding called “{encoding}”. "
            "Set the encoding to a name such as utf-8, windows-1252 or utf-16."
        ) from None
    if b"\r" in utf8:
        utf8 = utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    _refuse_other_text(utf8)
    return utf8, encoding


def peek_text(content: bytes, encoding: str | None, n_lines: int) -> Peek:
    start = content[:PEEKED_BYTES]
    try:
        text = start.decode(encoding or detect_encoding(content) or "utf-8", errors="replace")
    except (LookupError, ValueError):
        text = start.decode(errors="replace")
    lines = io.StringIO(text.lstrip("\ufeff"), newline=None)
    shown = (line.rstrip("\n")[:PEEKED_CHARACTERS] for line in islice(lines, n_lines))
    return Peek(tuple(shown), (), "text")


def detect_encoding(content: bytes) -> str | None:
    # Plain ASCII says nothing, and the first accent may be far into a long file.
    starts = range(0, len(content), WINDOW_BYTES)
    start = next((at for at in starts if not content[at : at + WINDOW_BYTES].isascii()), 0)
    telling = content[start : start + 4 * WINDOW_BYTES]
    detected = chardet.detect(telling, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    return "utf-8" if detected == "ascii" else detected and detected.lower()


def _refuse_other_text(utf8: bytes) -> None:
    if not utf8 or utf8.isspace():
        raise empty_file()
    if b"\0" in utf8:
        raise InputError(
            "The file is not a table in this encoding: it holds zero bytes. "
            "Set the encoding (perhaps to utf-16), or save the data as CSV."
        )
    for what, pattern in _FOREIGN_TEXT.items():
        if pattern.match(utf8[:1_000]):
            raise not_a_table(what)
