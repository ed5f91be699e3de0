"""Tidy a column of labels."""

from unicodedata import normalize

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metricviz.labels import label_key
from metricviz.reading.cells import as_text
from metricviz.reading.grid import stripped
from metricviz.reading.spelling import MISSING_MARKERS

# "None" beside "Mild" and "Severe", or "-" beside "+", is an ordinary label.
_SUSPECT_MARKERS = MISSING_MARKERS - {"", "none", "nil", "missing", "nat", "-", "--", "−"}


def read_labels(text: pa.ChunkedArray) -> pd.Series:
    labels = as_text(stripped(text).to_pandas())
    if pc.all(pc.string_is_ascii(text)).as_py():
        return labels
    # macOS stores an accent apart from its letter, and web pages hold no-break spaces.
    tidy = {old: normalize("NFC", old).replace("\u00a0", " ") for old in labels.dropna().unique()}
    return as_text(labels.map(tidy))


def merged_spellings(labels: pd.Series) -> dict[str, str]:
    """Map each spelling that is not a label's commonest to the one that is."""
    commonest: dict[str, str] = {}
    merged = {}
    for spelling in labels.value_counts().index.tolist():
        if (usual := commonest.setdefault(label_key(spelling), spelling)) != spelling:
            merged[spelling] = usual
    are_genotypes = [len(key) for key in commonest] == [2]  # AA, Aa and aa
    return {} if are_genotypes else merged


def suspect_markers(labels: pd.Series) -> list[str]:
    spellings = pd.Series(labels.dropna().unique(), dtype=str)
    return spellings[spellings.str.lower().isin(_SUSPECT_MARKERS)].tolist()
