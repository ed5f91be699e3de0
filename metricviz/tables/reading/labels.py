"""Tidy a column of labels."""

from dataclasses import dataclass
from typing import Literal
from unicodedata import normalize

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metricviz.tables.reading.grid import Cells
from metricviz.tables.reading.spelling import MISSING_MARKERS

# "None" beside "Mild" and "Severe", or "-" beside "+", is an ordinary label.
_SUSPECT_MARKERS = pa.array(
    sorted(MISSING_MARKERS - {"none", "nil", "missing", "nat", "-", "--", "−"})
)


@dataclass(frozen=True)
class Labels:
    """`merged` maps each spelling that was replaced to the one that replaced it."""

    values: pd.Series
    merged: dict[str, str]
    markers: list[str]


def read_labels(cells: Cells) -> Labels:
    text = cells.stripped().combine_chunks()
    if not pc.all(pc.string_is_ascii(text)).as_py():
        # macOS stores an accent apart from its letter, and web pages hold no-break spaces.
        text = pc.replace_substring(_normalized(text, "NFC"), "\u00a0", " ")
    spellings, counts = pc.value_counts(text.drop_null()).flatten()
    keys = pc.utf8_lower(_normalized(spellings, "NFKC"))
    markers = spellings.filter(pc.is_in(keys, _SUSPECT_MARKERS)).to_pylist()
    keys = pc.replace_substring_regex(keys, r"(\pL)\.$", r"\1")
    keys = pc.replace_substring_regex(keys, r"\s\s+", " ")

    values = pd.Series(text, dtype="str")
    merged = {}
    n_labels = pc.count_distinct(keys).as_py()
    are_genotypes = n_labels == 1 and len(keys[0].as_py()) == 2  # AA, Aa and aa
    if n_labels < len(keys) and not are_genotypes:
        order = pc.array_sort_indices(counts, order="descending")
        commonest: dict[str, str] = {}
        ranked = zip(keys.take(order).to_pylist(), spellings.take(order).to_pylist(), strict=True)
        for key, spelling in ranked:
            if commonest.setdefault(key, spelling) != spelling:
                merged[spelling] = commonest[key]
        values = values.map(merged).fillna(values).astype("str")
    return Labels(values, merged, [marker for marker in markers if marker not in merged])


def _normalized(text: pa.Array, form: Literal["NFC", "NFKC"]) -> pa.Array:
    encoded = text.dictionary_encode()
    spellings = [normalize(form, spelling) for spelling in encoded.dictionary.to_pylist()]
    return pa.array(spellings, pa.string()).take(encoded.indices)
