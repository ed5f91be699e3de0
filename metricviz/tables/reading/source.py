"""Fetch a file's bytes and tell its format from them."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from metricviz.errors import InputError
from metricviz.tables import limits
from metricviz.tables.reading.options import Format
from metricviz.tables.reading.sizes import check_bytes

File = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]

ZIP_SIGNATURE = b"PK\x03\x04"
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
PARQUET_SIGNATURE = b"PAR1\x15"
FOREIGN_SIGNATURES = {
    b"%PDF-": "a PDF document",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF89a": "an image",
    b"GIF87a": "an image",
    b"\x1f\x8b": "a compressed archive",
    b"\x93NUMPY": "a NumPy array",
    b"SQLite format 3": "a database",
    b"{\\rtf": "a text document",
}


def load(source: File) -> bytes:
    with _opened(source) as file:
        size = _rewind(file)
        check_bytes(size, limits.MAX_FILE_BYTES, "The file")
        # A pipe has no size: one byte past the limit is enough to refuse it.
        content = _read(file, size or limits.MAX_FILE_BYTES + 1)
    check_bytes(len(content), limits.MAX_FILE_BYTES, "The file, as far as it was read,")
    return content


def load_unchecked(source: File) -> bytes:
    """As much of the file as the limit allows."""
    with _opened(source) as file:
        return _read(file, min(_rewind(file) or limits.MAX_FILE_BYTES, limits.MAX_FILE_BYTES))


def format_of(content: bytes) -> Format:
    if content.startswith((ZIP_SIGNATURE, XLS_SIGNATURE)):
        return "workbook"
    return "parquet" if content.startswith(PARQUET_SIGNATURE) else "text"


def refuse_foreign(content: bytes) -> None:
    for signature, what in FOREIGN_SIGNATURES.items():
        if content.startswith(signature):
            raise not_a_table(what)


def not_a_table(what: str) -> InputError:
    return InputError(
        f"The file is not a table: it looks like {what}. "
        "Save the data as CSV, an Excel workbook or Parquet."
    )


def empty_file() -> InputError:
    return InputError("The file is empty. Choose a file with a header and rows of data.")


@contextmanager
def _opened(source: File) -> Iterator[IO[bytes]]:
    if isinstance(source, bytes | bytearray | memoryview):
        yield io.BytesIO(source)
    elif not isinstance(source, str | os.PathLike):
        if not hasattr(source, "seekable"):
            raise InputError(
                f"A {type(source).__name__} cannot be read. Pass a path, bytes or a binary file."
            )
        yield source
    else:
        try:
            with Path(source).open("rb") as file:
                yield file
        except FileNotFoundError:
            raise InputError(f"There is no file at {source}. Check the path.") from None
        except OSError as error:
            raise InputError(
                f"{source} cannot be read ({error.strerror}). Choose a file that you can open."
            ) from None


def _rewind(file: IO[bytes]) -> int:
    """Return the file's size, or 0 if it cannot be known."""
    if not file.seekable():
        return 0
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    return size


def _read(file: IO[bytes], size: int) -> bytes:
    if isinstance(file, io.TextIOBase):
        raise InputError("The file is open as text. Open it in binary mode, or pass its path.")
    return file.read(size)
