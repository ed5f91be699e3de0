import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.base import clone

import metricviz
from metricviz.core import neighbours as core
from metricviz.errors import InputError, MetricWarning
from metricviz.neighbours import search as neighbours
from metricviz.neighbours.restriction import Restriction
from metricviz.neighbours.search import nearest_rows
from metricviz.table.batch import batch_from_frame

ASIDE = {"kind": "aside", "floor": "aside", "sold": "aside", "age": "aside"}


def sales(n_rows, seed, n_features=3):
    """Few values in each column that restricts, so that they tie, and a gap in a tenth of them."""
    rng = np.random.default_rng(seed)
    cells = {
        "kind": rng.choice(["flat", "house", "barn"], n_rows, p=[0.5, 0.45, 0.05]),
        "floor": rng.integers(3, size=n_rows),
        "sold": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(9, size=n_rows), "D"),
        "age": rng.integers(-4, 5, size=n_rows) / 2,
    }
    limits = pd.DataFrame(cells).mask(rng.random((n_rows, 4)) < 0.1)
    return pd.DataFrame(rng.normal(size=(n_rows, n_features))).add_prefix("x").join(limits)


def brute_force(known, asking, same, before):
    """Every distance, and infinity where the known row may not answer."""
    X, points = known.filter(like="x").to_numpy(), asking.filter(like="x").to_numpy()
    distances = cdist(points / X.std(axis=0), X / X.std(axis=0))
    for place, (_, row) in enumerate(asking.iterrows()):
        allowed = pd.Series(asking is not known or known.index != place, known.index)
        for name in same:
            allowed &= known[name] == row[name]
        if before:
            allowed &= known[before] < row[before]
        distances[place, ~allowed] = np.inf
    return distances


def assert_as_brute_force(known, asking, k, same, before):
    study = metricviz.diagnose(known, roles=ASIDE)._inquiry.study
    source = study.dataset.source if asking is known else batch_from_frame(study.dataset, asking)
    found = nearest_rows(study, None, source, k, Restriction(same, before))
    distances = brute_force(known, asking, same, before)
    order = distances.argsort(axis=1)[:, : min(k, len(known) - (asking is known))]
    expected = np.take_along_axis(distances, order, axis=1)
    assert found.distances == pytest.approx(expected)
    assert found.rows.tolist() == np.where(np.isinf(expected), -1, order).tolist()
    n_short = np.isinf(expected).any(axis=1).sum()
    assert found.note.startswith(f"{n_short} of {len(asking)} row") if n_short else not found.note


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 999),
    n_rows=st.integers(15, 60),
    n_new=st.sampled_from([0, 1, 9]),
    k=st.sampled_from([1, 3, 70]),
    same=st.sampled_from([(), ("kind",), ("floor",), ("floor", "kind"), ("sold",)]),
    before=st.sampled_from([None, "sold", "age"]),
)
def test_same_and_before_give_what_brute_force_gives(seed, n_rows, n_new, k, same, before):
    known = sales(n_rows, seed)
    assert_as_brute_force(known, sales(n_new, seed + 1) if n_new else known, k, same, before)


@pytest.mark.parametrize("before", [None, "sold"])
def test_so_does_the_search_in_single_precision(before, monkeypatch):
    monkeypatch.setattr(core, "MIN_SINGLE_WORK", 0)
    known = sales(150, 0, n_features=70)
    assert_as_brute_force(known, known, 3, ("floor",), before)


def test_a_row_with_too_few_candidates_gets_fewer_and_is_told_so():
    frame = sales(20, 0).assign(kind=["barn"] * 2 + ["flat"] * 18, sold=np.arange(20) % 18 / 4)
    result = metricviz.diagnose(frame, roles=ASIDE)
    with pytest.warns(MetricWarning, match=r"4 of 20 rows get fewer than 2 .*\(2 none at all\)"):
        found = result.neighbours(k=2, same="kind", before="sold")
    counts = found["row"].value_counts().reindex(frame.index, fill_value=0)
    assert counts.tolist() == [0, 1, *[2] * 16, 0, 1]
    assert found.query("row == 19")["neighbour"].tolist() == [18]


def test_new_rows_may_spell_labels_and_dates_in_their_own_way():
    known = sales(60, 0)
    new = sales(9, 1).dropna().assign(sold=pd.Timestamp("2020-01-08"), kind="flat")
    spelt = new.assign(sold="8 January 2020", kind=" Flat", floor=new["floor"].map("{:g}".format))
    result, limits = metricviz.diagnose(known, roles=ASIDE), {"same": ["kind", "floor"]}
    found = [result.neighbours(rows, k=1, before="sold", **limits) for rows in (new, spelt)]
    assert len(found[0]) == len(new) and found[0].equals(found[1])


def test_a_code_for_a_gap_is_not_an_early_time():
    frame = sales(30, 0).assign(age=np.r_[[-999] * 10, np.arange(20) / 2])
    result = metricviz.diagnose(frame, roles=ASIDE, missing={"age": -999})
    with pytest.warns(MetricWarning, match="11 of 30 rows get no neighbour"):
        assert result.neighbours(k=1, before="age")["neighbour"].min() == 10


@pytest.mark.parametrize(
    ("new", "limits", "message"),
    [
        (None, {"same": ["knd"]}, "“knd”"),
        (None, {"before": "kind"}, "neither dates nor numbers.*such as “sold”"),
        (sales(5, 1).drop(columns="kind"), {"same": ["kind"]}, "no column “kind” in the new rows"),
        (sales(5, 1).assign(sold="soon"), {"before": "sold"}, "holds dates.*“soon”"),
    ],
)
def test_a_restriction_that_cannot_work_is_refused(new, limits, message):
    with pytest.raises(InputError, match=message):
        metricviz.diagnose(sales(30, 0), roles=ASIDE).neighbours(new, **limits)


def test_names_that_repeat_come_with_the_rows_numbers():
    frame = sales(30, 0).assign(owner=["Ann", "Bo", "Cy"] * 10)
    found = metricviz.diagnose(frame, roles=ASIDE | {"owner": "name"}).neighbours(k=1)
    nearest = brute_force(frame, frame, (), None).argmin(axis=1)
    assert found["neighbour"].tolist() == frame["owner"][nearest].tolist()
    assert found["neighbour_number"].tolist() == (nearest + 1).tolist()


def test_a_restricted_search_is_refused_by_the_pairs_that_it_would_compare(monkeypatch):
    monkeypatch.setattr(neighbours, "MAX_RESTRICTED_PAIRS", 450)
    result = metricviz.diagnose(sales(30, 0).assign(kind=["a", "b"] * 15), roles=ASIDE)
    assert len(result.neighbours(k=1, same="kind")) == 30
    with pytest.raises(InputError, match="the limit is 450"):
        result.neighbours(before="sold")


def test_mahalanobis_distances_are_scipys_also_after_a_refit():
    X = np.random.default_rng(0).normal(size=(60, 3)) @ [[1, 2, 0], [0, 1, 0], [3, 0, 9]]
    result, expected = (
        metricviz.diagnose(X),
        cdist(X, X, "mahalanobis", VI=np.linalg.inv(np.cov(X.T))),
    )
    found = result.neighbours(distance="mahalanobis")
    assert found["distance"].to_numpy() == pytest.approx(expected[found["row"], found["neighbour"]])
    points = clone(result.pipeline("mahalanobis")).fit_transform(X)
    assert cdist(points, points) == pytest.approx(expected)


def test_ties_do_not_favour_the_top_of_a_sorted_file():
    frame = pd.DataFrame({"a": np.arange(400) % 8 // 2, "b": np.arange(400) % 2})
    found = metricviz.diagnose(frame).neighbours(distance="euclidean")
    assert 0.25 < np.mean(found["neighbour"] >= 200) < 0.75


def test_too_long_a_list_is_refused_at_once():
    result = metricviz.diagnose(np.random.default_rng(0).normal(size=(6_000, 2)), sample=100)
    with pytest.raises(InputError, match="at most 4,166 each"):
        result.neighbours(k=6_000)
