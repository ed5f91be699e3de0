"""Reading a user's pairs, and matching their rows to the table's."""

from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from metricviz.core.arrays import Floats, Indexes
from metricviz.errors import InputError
from metricviz.labels import label_key, label_text
from metricviz.reading.cells import as_vectors, is_vector
from metricviz.reading.frames import as_frame
from metricviz.reading.limits import MAX_MAGNITUDE
from metricviz.reading.reader import read_table
from metricviz.table.pairs import PairList, PairMatrix
from metricviz.table.source import Source
from metricviz.wording import listed, quoted

MAX_MATRIX_ROWS = 3_000
MIN_PAIRS, MAX_PAIRS = 20, 200_000
ASYMMETRY = 1e-3  # of the largest value: more is no rounding
_ANSWERS = {
    **dict.fromkeys(["1", "true", "yes", "y", "same", "alike", "similar", "match"], 0.0),
    **dict.fromkeys(["0", "-1", "false", "no", "n", "different", "unlike", "dissimilar"], 1.0),
}


def with_pairs(source: Source, given: Any, file_name: str = "") -> Source:
    """`given` is a DataFrame, an array, or a file's path or bytes. It replaces any target."""
    if isinstance(given, str | PathLike | bytes):
        table = read_table(given, keep=["footer", "units", "headers", "spellings", "text"])
        frame, empty = table.frame, Source.from_file(file_name, table).empty_columns
        if frame.shape[1] == len(frame) and len(empty) == 1:  # a triangle with no diagonal
            frame = frame.reindex(columns=[*frame.columns, *empty])
    else:
        frame = as_frame(given)
    if frame.shape[1] == 1 and is_vector(frame.iloc[:, 0]):
        frame = pd.DataFrame(as_vectors(frame.iloc[:, 0]))
    if frame.shape[1] == len(frame) + 1 and frame.shape[1] > 4:
        frame = frame.set_index(frame.columns[0])
    pairs: PairList | PairMatrix
    if frame.shape[1] == 3:
        pairs = _list(source, frame)
    elif frame.shape[1] == len(frame):
        pairs = _matrix(source, frame)
    else:
        raise InputError(
            f"The pairs have {len(frame):,} rows and {frame.shape[1]:,} columns. Give pairs as a "
            "square matrix, or as three columns: a row, another row, and a distance or yes or no."
        )
    return replace(source, pairs=replace(pairs, file_name=file_name), targets=())


def looks_like_pairs(values: Floats) -> bool:
    square = values.shape[0] == values.shape[1]
    return square and not values.diagonal().any() and np.allclose(values, values.T)


def _matrix(source: Source, frame: pd.DataFrame) -> PairMatrix:
    n_rows = len(source.frame)
    if len(frame) != n_rows or n_rows > MAX_MATRIX_ROWS:
        raise InputError(
            f"The matrix of pairs has {len(frame):,} rows, and the table has {n_rows:,}. It needs "
            f"one for each, and at most {MAX_MATRIX_ROWS:,}. Otherwise give a list of pairs."
        )
    down, across = _keys(frame.index), _keys(frame.columns)
    if sorted(down) == sorted(across) and across.is_unique:
        frame = frame.iloc[:, across.get_indexer(down)]
    values = _numbers(frame)
    values = np.where(np.isnan(values), values.T, values)  # one triangle is enough
    if not (np.tril(values, -1).any() and np.triu(values, 1).any()):
        values = values + values.T - np.diag(values.diagonal())
    np.fill_diagonal(values, np.nan_to_num(values.diagonal()))
    _check_distances(values)
    if values.diagonal().max() > ASYMMETRY * values.max():
        raise InputError(
            "The matrix of pairs is not 0 on its diagonal, so it seems to hold similarities. Give "
            "dissimilarities, such as the largest value less each value."
        )
    if (gaps := np.abs(values - values.T)).max() > ASYMMETRY * values.max():
        row, column = np.unravel_index(gaps.argmax(), gaps.shape)
        raise InputError(
            f"The matrix of pairs is not symmetric: row {row + 1}, column {column + 1} holds "
            f"{values[row, column]:g}, and its mirror {values[column, row]:g}. Give the mean of "
            "the matrix and its transpose."
        )
    naming, rows = _rows_of_matrix(source, frame)
    return PairMatrix((values + values.T) / 2, naming=naming).take(np.argsort(rows))


def _rows_of_matrix(source: Source, frame: pd.DataFrame) -> tuple[str, Indexes]:
    """By its names, where both it and the table have some. Otherwise by its order."""
    for labels in (frame.index, frame.columns):
        if isinstance(labels, pd.RangeIndex):
            continue
        keys = _keys(labels)
        naming, best = _best_naming(source, keys)
        if len(set(best.tolist()) - {-1}) == len(best):
            return naming, best
        if np.mean(best >= 0) > 0.5 and not keys.str.isdecimal().all():
            raise _unknown(labels[(best < 0) | keys.duplicated()])
    named = [keys for keys in _namings(source).values() if not keys.str.isdecimal().all()]
    if named and not _keys(frame.index).str.isdecimal().all():
        raise _unknown(frame.index)
    return "their order", np.arange(len(frame))


def _list(source: Source, frame: pd.DataFrame) -> PairList:
    if not MIN_PAIRS <= len(frame) <= MAX_PAIRS:
        raise InputError(
            f"There are {len(frame):,} pairs. Give from {MIN_PAIRS} to {MAX_PAIRS:,} pairs."
        )
    labels = pd.Index(frame.iloc[:, :2].to_numpy(dtype=object).ravel())
    naming, rows = _best_naming(source, _keys(labels))
    if (rows < 0).any():
        raise _unknown(labels[rows < 0])
    answers = _keys(frame.iloc[:, 2]).map(_ANSWERS)
    judged = not answers.hasnans
    values = answers.to_numpy(float) if judged else _numbers(frame.iloc[:, 2:])[:, 0]
    _check_distances(values)
    pairs = rows.reshape(-1, 2)
    own = pairs[:, 0] == pairs[:, 1]
    if values[own].any() or (
        not judged and "similar" in str(frame.columns[2]).lower().replace("dissimilar", "")
    ):
        raise InputError(
            "The pairs seem to hold similarities, as their heading says or a row's value with "
            "itself shows. Give distances, such as the largest value less each value."
        )
    _check_distances(values[~own])
    return PairList(len(source.frame), pairs[~own], values[~own], judged, naming=naming)


def _best_naming(source: Source, keys: pd.Index) -> tuple[str, Indexes]:
    found = {naming: names.get_indexer(keys) for naming, names in _namings(source).items()}
    return max(found.items(), key=lambda item: np.sum(item[1] >= 0))


def _namings(source: Source) -> dict[str, pd.Index]:
    """Ways to call the rows, the likeliest first. An index that only counts comes after IDs."""
    frame, index = source.frame, {"the index": source.given.index} if source.given else {}
    unique = [p for p in source.profiles if p.n_distinct == len(frame) and p.kind != "vector"]
    ids = {
        quoted(p.name): frame[p.name]
        for p in unique
        if p.kind == "text" or p.obstacle == "identifier"
    }
    counts = any(labels.equals(frame.index) for labels in index.values())
    ways = (ids | index if counts else index | ids) | {"their numbers from 1": frame.index + 1}
    return {way: keys for way, labels in ways.items() if (keys := _keys(labels)).is_unique}


def _keys(labels: pd.Index | pd.Series) -> pd.Index:
    codes, found = pd.factorize(np.asarray(labels, dtype=object), use_na_sentinel=False)
    return pd.Index([label_key(label_text(label)) for label in found], dtype=object)[codes]


def _unknown(labels: pd.Index) -> InputError:
    return InputError(
        f"The pairs name {listed(map(label_text, labels.unique()))}, which is not one row of the "
        "table. In the pairs, call rows as a column of unique names or IDs does, or as a "
        "DataFrame's index does, or else number them from 1."
    )


def _numbers(frame: pd.DataFrame) -> Floats:
    try:
        return frame.to_numpy(dtype=np.float64, na_value=np.nan, copy=True)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The pairs hold text among their values ({error}). Give pairs a distance each, or "
            "else yes or no each."
        ) from error


def _check_distances(values: Floats) -> None:
    if not np.isfinite(values).all():
        raise InputError("Some pairs have no value. Fill them in, or list only the pairs with one.")
    if not len(values) or values.min() == values.max():
        raise InputError(
            "The pairs are all of one kind, so there is nothing to learn. Give pairs that are "
            "alike and pairs that are not."
        )
    if values.min() < 0:
        raise InputError(
            "Some pairs have a negative value, as similarities can and distances cannot. Give "
            "distances, such as the largest value less each value."
        )
    if not 1 / MAX_MAGNITUDE <= values.max() <= MAX_MAGNITUDE:
        raise InputError(f"The pairs' values reach {values.max():g}. Give them in other units.")
