"""Get at a file's content: fetch its bytes, unpack them, tell their format and decode them."""

import gzip
import io
import os
import re
import zipfile
import zlib
from codecs import BOM_UTF8
from itertools import islice
from lzma import LZMAError
from pathlib import Path
from typing import IO

from metricviz.errors import InputError
from metricviz.finding import Finding
from metricviz.reading import limits
from metricviz.reading.limits import check_bytes
from metricviz.reading.notes import note
from metricviz.reading.options import Format
from metricviz.wording import listed

File = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]

ZIP_SIGNATURE = b"PK\x03\x04"
ARCHIVE_DAMAGE = (zipfile.BadZipFile, zlib.error, LZMAError, EOFError, OSError, RuntimeError)
DETECTED_BYTES = 10_000
DETECTED_LINES = 200
# A few accents say next to nothing, and most often come from a Western spreadsheet.
LIKELIEST, HEAD_START = "windows-1252", 0.03

_BINARY = {"application/pdf": "a PDF document", "image": "an image"}
_SET_ENCODING = "Set the encoding to the file's own, such as utf-8, windows-1252 or utf-16."
_PADDING = re.compile(rb'(?<!\0)\0++(?![^,;|"\t\r\n])')  # as fixed-width exports leave after a text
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
    if content.startswith(b"\x93NUMPY"):
        return "npy"
    return "parquet" if content.startswith(b"PAR1\x15") else "text"


def decode(content: bytes, encoding: str | None) -> tuple[bytes, str, list[Finding]]:
    """Return the text as UTF-8 with plain line ends, and the encoding that it came in."""
    is_guess, encoding = not encoding, encoding or _detect(content)
    try:
        is_ready = encoding == "utf-8" and content.isascii()  # spares two copies of a large file
        utf8 = content if is_ready else content.decode(encoding).encode().removeprefix(BOM_UTF8)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"Line {line:,} is not valid {encoding} text. {_SET_ENCODING}") from None
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding called “{encoding}”. {_SET_ENCODING}") from None
    if b"\0" in utf8 and b"\0" in (utf8 := _PADDING.sub(b"", utf8)):
        raise InputError(f"The file is not a table: it holds zero bytes. {_SET_ENCODING}")
    utf8 = utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in utf8 else utf8
    if not is_guess or encoding.startswith("utf") or utf8.isascii():
        return utf8, encoding, []
    shown = listed(cell.decode() for cell in _accented_cells(utf8)[:3])
    return utf8, encoding, [note("encoding", name=encoding, what=shown)]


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
        check_bytes(source.seek(0, os.SEEK_END), limits.MAX_FILE_BYTES, "The file")
        source.seek(0)
    return _read(source, "The file")


def _read(stream: IO[bytes] | gzip.GzipFile, what: str) -> bytes:
    """A stream may not know its size, and one byte past the limit is enough to refuse it."""
    content = stream.read(limits.MAX_FILE_BYTES + 1)
    check_bytes(len(content), limits.MAX_FILE_BYTES, what)
    return content


def _unzip(content: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = [name for name in archive.namelist() if not _HIDDEN_MEMBER.search(name)]
        if any(name.startswith("xl/") or name == "content.xml" for name in names):
            size = sum(member.file_size for member in archive.infolist())
            check_bytes(size, limits.MAX_UNPACKED_BYTES, "Unpacked, the workbook")
            return content
        if any(name.startswith(("word/", "ppt/")) for name in names):
            raise not_a_table("a zip archive that holds a document")
        if len(names) != 1:
            raise InputError(
                f"The zip archive holds {listed(names) or 'no file'}, where one table is needed. "
                "Unpack it, and choose the table."
            )
        return _read(archive.open(names[0]), "Unpacked, the file")


def _accented_cells(content: bytes) -> list[bytes]:
    """The first different cells that are not ASCII, which alone can show the encoding."""
    lines = islice((line for line in io.BytesIO(content) if not line.isascii()), DETECTED_LINES)
    cells = (cell for line in lines for cell in re.split(rb"[\r\n\t,;]", line))
    return list(dict.fromkeys(cell for cell in cells if not cell.isascii()))


def _detect(content: bytes) -> str:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    start = chardet.detect(content, encoding_era=era, max_bytes=DETECTED_BYTES)
    if start["encoding"] is None:
        kinds = (what for mime, what in _BINARY.items() if mime in str(start["mime_type"]))
        raise not_a_table(next(kinds, "binary data"))
    if start["encoding"].lower().startswith("utf") or content.isascii():
        return start["encoding"].lower().replace("ascii", "utf-8")
    accented = b" ".join(_accented_cells(content))
    guesses = chardet.detect_all(accented, True, encoding_era=era, prefer_superset=True)
    odds = {g["encoding"].lower(): g["confidence"] for g in guesses[::-1] if g["encoding"]}
    return max([*odds, LIKELIEST], key=lambda e: odds.get(e, 0) + HEAD_START * (e == LIKELIEST))
