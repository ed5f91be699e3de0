"""Bytes to text."""

from codecs import BOM_UTF8

import chardet

from metricviz.errors import InputError
from metricviz.tables.reading.files import not_a_table

ENOUGH_ASCII_BYTES = 10_000

_BINARY = {"application/pdf": "a PDF document", "image": "an image"}
_SET_ENCODING = "Set the encoding to the file's own, such as utf-8, windows-1252 or utf-16."


def decode(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """Return the text as UTF-8 with plain line ends, and the encoding that it came in."""
    is_ascii = content.isascii()
    encoding = encoding or _detect(content, ENOUGH_ASCII_BYTES if is_ascii else len(content))
    try:
        is_ready = is_ascii and encoding == "utf-8"  # spares two copies of a large file
        utf8 = content if is_ready else content.decode(encoding).encode().removeprefix(BOM_UTF8)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"Line {line:,} is not valid {encoding} text. {_SET_ENCODING}") from None
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding called “{encoding}”. {_SET_ENCODING}") from None
    if b"\0" in utf8:
        raise InputError(
            f"The file is not a table in {encoding}: it holds zero bytes. {_SET_ENCODING}"
        )
    return utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in utf8 else utf8, encoding


def _detect(content: bytes, n_bytes: int) -> str:
    found = chardet.detect(content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=n_bytes)
    if found["encoding"] is None:
        kinds = (what for mime, what in _BINARY.items() if mime in str(found["mime_type"]))
        raise not_a_table(next(kinds, "binary data"))
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"].lower()
