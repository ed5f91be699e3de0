"""Get at a file's content: fetch its bytes, unpack them, tell their format and decode them."""

import gzip
import io
import os
import re
import zipfile
import zlib
from codecs import BOM_UTF8
from lzma import LZMAError
from pathlib import Path
from typing import IO

from metricviz.errors import InputError
from metricviz.tables import limits
from metricviz.tables.reading.options import Format
from metricviz.tables.reading.sizes import check_bytes
from metricviz.wording import listed

File = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]

ZIP_SIGNATURE = b"PK\x03\x04"
ARCHIVE_DAMAGE = (zipfile.BadZipFile, zlib.error, LZMAError, EOFError, OSError, RuntimeError)
ENOUGH_ASCII_BYTES = 10_000

_BINARY = {"application/pdf": "a PDF document", "image": "an image"}
_SET_ENCODING = "Set the encoding to the file's own, such as utf-8, windows-1252 or utf-16."
_HIDDEN_MEMBER = re.compile(r"/$|(?:^|/)(?:\.[^/]|__MACOSX/)")


def load(source: File) -> bytes:
    """The file's bytes, or those of the one file that is packed in it."""
    content = _fetch(source)
    try:
        if content.startswith(b"\x1f\x8b"):
            return _read(gzip.GzipFile(fileobj=io.BytesIO(content)), "Unpacked, the file")
        return _unzip(content) if content.startswith(ZIP_SIGNATURE) else content
    except InputError:
        raise
    except (*ARCHIVE_DAMAGE, ValueError):
        raise InputError(
            "The file is damaged, cut short or locked with a password. "
            "Download or save it again, or unpack it yourself."
        ) from None


def format_of(content: bytes) -> Format:
    """ARFF is told from other text once it is decoded."""
    if content.startswith((ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")):
        return "workbook"
    return "parquet" if content.startswith(b"PAR1\x15") else "text"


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
        raise InputError(f"The file is not a table: it holds zero bytes. {_SET_ENCODING}")
    return utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in utf8 else utf8, encoding


def not_a_table(what: str) -> InputError:
    return InputError(
        f"The file is not a table: it looks like {what}. "
        "Save the data as CSV, an Excel workbook or Parquet."
    )


def _fetch(source: File) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        source = io.BytesIO(source)
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                return _fetch(file)
        except FileNotFoundError:
            raise InputError(f"There is no file at {source}. Check the path.") from None
        except OSError as error:
            raise InputError(f"{source} cannot be read: {error.strerror}. Pick another.") from None
    if isinstance(source, io.TextIOBase) or not hasattr(source, "seekable"):
        raise InputError(f"A {type(source).__name__} cannot be read. Pass a path or a binary file.")
    if source.seekable():
        check_bytes(source.seek(0, os.SEEK_END), limits.MAX_FILE_BYTES, "The file is")
        source.seek(0)
    return _read(source, "The file")


def _read(stream: IO[bytes] | gzip.GzipFile, what: str) -> bytes:
    """A stream may not know its size, and one byte past the limit is enough to refuse it."""
    content = stream.read(limits.MAX_FILE_BYTES + 1)
    check_bytes(len(content), limits.MAX_FILE_BYTES, f"{what} is more than")
    return content


def _unzip(content: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = [name for name in archive.namelist() if not _HIDDEN_MEMBER.search(name)]
        if any(name.startswith("xl/") or name == "content.xml" for name in names):
            size = sum(member.file_size for member in archive.infolist())
            check_bytes(size, limits.MAX_UNPACKED_BYTES, "Unpacked, the workbook is")
            return content
        if any(name.startswith(("word/", "ppt/")) for name in names):
            raise not_a_table("a zip archive that holds a document")
        if len(names) != 1:
            raise InputError(
                f"The zip archive holds {listed(names) or 'no file'}, where one table is needed. "
                "Unpack it, and choose the table."
            )
        return _read(archive.open(names[0]), "Unpacked, the file")


def _detect(content: bytes, n_bytes: int) -> str:
    import chardet

    found = chardet.detect(content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=n_bytes)
    if found["encoding"] is None:
        kinds = (what for mime, what in _BINARY.items() if mime in str(found["mime_type"]))
        raise not_a_table(next(kinds, "binary data"))
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"].lower()
