"""The reading of a column of labels, and the one way in which a label is found among others."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from metricviz.core.arrays import Indexes
from metricviz.labels import label_key, label_text
from metricviz.reading.cells import LARGEST_EXACT, Labels, coded_labels, joined_tags
from metricviz.reading.column import ColumnReading
from metricviz.reading.dates import DateReading
from metricviz.reading.numerals import NumberReading
from metricviz.reading.spelling import Kind, kind_of

EMPTY_LEVEL = "(empty)"
_SAME = dict.fromkeys(["na", "n/a", "nan", "null", "none"], EMPTY_LEVEL)  # which pandas empties
_SAME |= {"true": "1", "yes": "1", "false": "0", "no": "0"}
_IDLE_ZEROS = re.compile(r"^0+(?=\d+$)|(?<=\d)\.0(?=\||$)")


@dataclass(frozen=True)
class LabelReading(ColumnReading):
    kind = "text"

    merged: tuple[tuple[str, str], ...] = ()  # a rarer spelling of a label, and its commonest

    @classmethod
    def of(cls, labels: Labels) -> Self:
        commonest: dict[str, str] = {}
        order = np.argsort(-np.bincount(labels.codes), kind="stable").tolist()
        spellings = filter(None, (labels.spellings[place] for place in order))
        pairs = ((own, commonest.setdefault(label_key(own), own)) for own in spellings)
        merged = tuple((own, usual) for own, usual in pairs if own != usual)
        are_genotypes = len(commonest) == 1 and len(*commonest) == 2  # AA, Aa and aa
        return cls(merged=() if are_genotypes else merged)

    def coded(self, cells: pd.Series) -> Labels:
        return self.respelt(coded_labels(cells))

    def respelt(self, labels: Labels) -> Labels:
        usual = dict(self.merged) | dict.fromkeys(map(label_text, self.gaps), "")
        return Labels(labels.codes, [usual.get(own, own) for own in labels.spellings])

    def parsed(self, cells: pd.Series) -> pd.Series:
        return self.coded(cells).column()


@dataclass(frozen=True)
class TagReading(LabelReading):
    def coded(self, cells: pd.Series) -> Labels:
        return super().coded(cells.astype(object).map(joined_tags))


def places_among(spellings: Sequence[str], levels: Sequence[str]) -> Indexes:
    """Each label's place among the known ones, or −1.

    A label that is not known as it is spelt counts as the only one that differs from it just in
    case, spacing or leading zeros, or else as the only one that is the same number or date.
    """
    exact = {level: place for place, level in enumerate(levels)}
    places = np.array([exact.get(spelling or EMPTY_LEVEL, -1) for spelling in spellings], np.intp)
    for keys_of, kind in (_loosely, None), (_as_dates, Kind.DATE), (_as_numbers, Kind.NUMBER):
        unknown = np.flatnonzero(places < 0).tolist()
        if asked := [
            place for place in unknown if kind is None or kind_of(spellings[place]) is kind
        ]:
            labels = pd.Series([*levels, *(spellings[place] for place in asked)], dtype=object)
            keys = keys_of(labels[: len(levels)], labels)
            known = keys[: len(levels)].dropna().drop_duplicates(keep=False)
            place_of = dict(zip(known, known.index, strict=True))
            places[asked] = keys[len(levels) :].map(place_of).fillna(-1)
    return places


def _loosely(known: pd.Series, labels: pd.Series) -> pd.Series:
    """pandas reads the code 007 as 7, and the reader makes a list of [1, 2]."""
    keys = (label_key(joined_tags(label) or EMPTY_LEVEL) for label in labels)
    keys = ("|".join(re.findall(r"[^\[\],|'\"\s]+", k)) if k[:1] == "[" else k for k in keys)
    return pd.Series([_SAME.get(key) or _IDLE_ZEROS.sub("", key) for key in keys])


def _as_dates(known: pd.Series, labels: pd.Series) -> pd.Series:
    """The label 2020Q1 may arrive as a date."""
    return DateReading.of(known).parsed(labels)


def _as_numbers(known: pd.Series, labels: pd.Series) -> pd.Series:
    """The label 340-349 may arrive as the number that it is read as."""
    reading = NumberReading.of(known)
    is_quantity = not len(reading.read(known[known != EMPTY_LEVEL]).strays)
    values = (reading if is_quantity else NumberReading()).parsed(labels)
    # Keys that are too long would be equal as floats, and fractions may have had single precision.
    values = values.where(values.abs() < LARGEST_EXACT)
    return values.where(values % 1 == 0, values.astype(np.float32))
