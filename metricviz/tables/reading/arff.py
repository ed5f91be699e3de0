"""Read ARFF, the format of Weka and OpenML, whose columns declare their types."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from metricviz.errors import InputError
from metricviz.tables.reading.grid import Column
from metricviz.tables.reading.sizes import check_shape
from metricviz.wording import quoted

_START = re.compile(rb"(?:\s|%.*)*+@relation\s", re.IGNORECASE)
_RELATION = re.compile(r"^[ \t]*@relation\s.*", re.IGNORECASE | re.MULTILINE)
_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute[ \t]+('(?:\\.|[^'\n])*'|"[^"\n]*"|[^\s{]+)[ \t]*(?:(date)\b.*)?""",
    re.IGNORECASE | re.MULTILINE,
)


def is_arff(utf8: bytes) -> bool:
    return _START.match(utf8) is not None


def read_arff(text: str) -> tuple[list[str], list[Column]]:
    """Return the names, and the columns: numbers and classes finished, the rest as text."""
    import arff  # liac-arff, because SciPy's reader takes neither text nor sparse rows

    # It knows no dates, and wants one space where the format allows any.
    text = _ATTRIBUTE.sub(lambda found: f"@attribute {found[1]} {'string' * bool(found[2])}", text)
    lines = _RELATION.sub("@relation table", text, count=1).split("\n")
    unread = iter(lines)
    try:
        file = arff.load((line.strip() + "\n" for line in unread), return_type=arff.DENSE_GEN)
        check_shape(len(lines), len(file["attributes"]), roughly=True)
        columns = list(zip(*file["data"], strict=True))
    except InputError:
        raise
    except (arff.ArffException, ValueError, IndexError, OverflowError):
        line = len(lines) - sum(1 for _ in unread)
        raise InputError(
            f"Line {line:,} of the ARFF file cannot be read: {quoted(lines[line - 1])}. Each "
            "attribute must be numeric, nominal, string or date, with a name of its own, and each "
            "row under @data needs a value of that type for each. Correct it, or save a CSV."
        ) from None
    names = [name for name, _ in file["attributes"]]
    return names, [
        _column(cells, kind) for cells, (_, kind) in zip(columns, file["attributes"], strict=False)
    ]


def _column(cells: tuple[object, ...], kind: str | list[str]) -> Column:
    if isinstance(kind, list):
        return pd.Series(cells, dtype="str")
    return pa.chunked_array([cells], pa.string()) if kind == "STRING" else np.array(cells, float)
