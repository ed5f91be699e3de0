"""Writing an output, which may never overwrite an input."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from metricviz.errors import InputError


def check_output(path: Path, others: Iterable[Path | None] = ()) -> None:
    """Refuse, before any work is done, a path that cannot be written or is one of the others."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"Cannot write to {path}. Name a file in a folder that exists.")
    for other in filter(None, others):
        linked = path.exists() and other.exists() and path.samefile(other)
        if linked or os.path.realpath(path) == os.path.realpath(other):
            raise InputError(f"Writing {path} would overwrite {other}. Give another file name.")
    try:
        # Only trying tells: permissions say nothing of a read-only disk.
        if path.is_file():
            path.open("ab").close()
        elif not path.exists():
            tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise _unwritable(path, error) from error


def write_output(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise _unwritable(path, error) from error


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write to {path}: {error.strerror}. Choose another place.")
