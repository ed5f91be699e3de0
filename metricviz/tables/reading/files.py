"""Fetch a file's bytes, unpack them and tell their format."""

import gzip
import io
import os
import re
import zipfile
import zlib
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


def not_a_table(what: str) -> InputError:
    return InputError(
        f"The file is not a table: it looks like {what}. "
        "Save the data as CSV, an Excel workbook or Parquet."
    )


def _fetch(source: File) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        check_bytes(len(source), limits.MAX_FILE_BYTES, "The file is")
        return bytes(source)
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                return _fetch(file)
        except FileNotFoundError:
            raise InputError(f"There is no file at {source}. Check the path.") from None
        except OSError as error:
            raise InputError(
                f"{source} cannot be read ({error.strerror}). Choose a file that you can open."
            ) from None
    if isinstance(source, io.TextIOBase) or not hasattr(source, "seekable"):
        raise InputError(
            f"A {type(source).__name__} cannot be read. "
            "Pass a path, bytes or a file that is open in binary mode."
        )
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
            return content
        if any(name.startswith(("word/", "ppt/")) for name in names):
            raise not_a_table("a zip archive that holds a document")
        if len(names) != 1:
            raise InputError(
                f"The zip archive holds {listed(names) or 'no file'}, where one table is needed. "
                "Unpack it, and choose the table."
            )
        return _read(archive.open(names[0]), "Unpacked, the file")
