"""New rows that lose a column's values are never answered in silence."""

import warnings

import numpy as np
import pandas as pd
import pytest

from metricviz import MetricWarning, diagnose

RNG = np.random.default_rng(0)
KNOWN = pd.DataFrame(RNG.normal(size=(80, 3)).round(2), columns=["a", "b", "sparse"])
KNOWN = KNOWN.assign(kind=RNG.choice(list("uvw"), 80), y=3 * KNOWN.a + KNOWN.b)
KNOWN.loc[:55, "sparse"] = np.nan


@pytest.fixture(scope="module")
def result():
    return diagnose(KNOWN, "y", folds=2)


@pytest.mark.parametrize("from_file", [False, True])
@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ({}, None),
        ({"a": [np.nan, 1, 2, 3]}, None),
        ({"a": ["oops", 1, 2, 3]}, "“a” (“oops”"),
        ({"a": "oops"}, "“a” (“oops”"),
        ({"a": [1, np.nan, np.nan, np.nan]}, "no usable value in “a”,"),
        ({"a": "n/a"}, "no usable value in “a”,"),
        ({"a": np.inf}, "no usable value in “a”,"),
        ({"kind": None}, "no usable value in “kind”,"),
    ],
)
def test_unreadable_cells_and_lost_columns_warn_once(result, tmp_path, cells, said, from_file):
    new = KNOWN[:4].assign(**cells)
    new.to_csv(tmp_path / "new.csv", index=False)
    with warnings.catch_warnings(record=True, action="always", category=MetricWarning) as caught:
        result.predict(tmp_path / "new.csv" if from_file else new)
    assert [said in str(warning.message) for warning in caught] == ([True] if said else [])
