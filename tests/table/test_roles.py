import numpy as np
import pandas as pd
import pytest

from metricviz import InputError, diagnose
from metricviz.study.naming import name_column, shown_column
from metricviz.table.dataset import build_dataset
from metricviz.table.roles import Role, assign_roles, changes_for
from metricviz.table.source import frame_source
from tests.kinds import GENRES, WORDS, every_kind
from tests.making import clean_frame

RNG = np.random.default_rng(0)
PEOPLE = [f"{a.title()} {b.title()}" for a in WORDS for b in WORDS][:300]


def dataset_of(frame, **roles):
    source = frame_source(frame)
    return build_dataset(source, changes_for(source, {n: Role(r) for n, r in roles.items()}))


@pytest.mark.parametrize(
    ("role", "name", "cells"),
    [
        ("name", "who", PEOPLE),
        ("name", "Name", [f"{person}, Mr. John" for person in PEOPLE]),
        ("text", "model", RNG.choice(PEOPLE, 300)),
        ("text", "review", [f"we liked {person} very much" for person in PEOPLE]),
        ("text", "感想", ["".join(map(chr, row)) for row in RNG.integers(20e3, 21e3, (300, 12))]),
        ("tags", "genres", [", ".join(GENRES[n % 5 :][: n % 4 + 1]) for n in range(300)]),
        ("category", "town", [f"{WORDS[n % 24]}, {WORDS[n % 5]}" for n in range(300)]),
        ("category", "agent", [f"K{n % 130}" for n in range(300)]),
        ("aside", "visit", [f"Patient {n} visit A" for n in range(300)]),
        ("aside", "hash", [RNG.bytes(16).hex() for _ in range(300)]),
        ("aside", "ACCTNUM", RNG.integers(4e8, 5e8, 300)),
        ("aside", "card", RNG.integers(1e8, 1e9, 300)),
        ("number", "population", np.exp(RNG.normal(18, 1, 300)).round()),
        ("number", "price", RNG.integers(1e4, 1e5, 300) * 1_000),
    ],
)
def test_the_proposed_role(role, name, cells):
    source = frame_source(pd.DataFrame({"x": RNG.normal(size=300), name: cells}))
    assert assign_roles(source, propose_target=False)[1] == role


def test_a_table_of_every_kind_needs_no_roles_and_speaks_of_its_columns():
    frame, new = every_kind(), every_kind(200, seed=1)
    result = diagnose(frame, "label", progress=False)
    expected = ["aside", "number", "category", "date", "text", "tags", "vector", "target"]
    assert list(result.roles.values()) == expected
    assert np.mean(result.predictor().predict(new.drop(columns="label")) == new["label"]) > 0.7
    assert result.to_dict()["features"] == list(frame.columns[1:-1])
    assert " = part" not in repr(result) + result.to_html()
    (gaps,) = [finding for finding in result.findings if finding.code == "missing"]
    assert set(gaps.columns) == set(frame.columns[1:-1])


def test_rows_are_joined_by_their_id_and_shown_by_their_text_unless_they_have_a_name():
    plain, named = dataset_of(every_kind()), dataset_of(every_kind(), shop="name")
    assert (name_column(plain), shown_column(plain)) == ("id", "note")
    assert (name_column(named), shown_column(named)) == ("shop", "shop")
    assert "shop" not in named.features


def test_the_time_stays_a_feature_unless_it_only_counts_the_rows():
    frame = every_kind().assign(step=range(120))
    assert "day" in dataset_of(frame, day="time").features
    assert "step" not in dataset_of(frame, step="time").features


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"embedding": "group"}, "“embedding” holds vectors"),
        ({"day": "number"}, "“day” holds dates"),
        ({"note": "date"}, "“note” holds .* not one date"),
        ({"note": "vector"}, "“note” is no list of numbers"),
        ({"size": "vector"}, "“size”"),
    ],
)
def test_a_role_that_the_cells_cannot_have_is_refused(roles, message):
    with pytest.raises(InputError, match=message):
        dataset_of(every_kind(), **roles)


def test_with_no_usable_feature_each_column_is_given_its_reason():
    frame = clean_frame()[["a", "label"]].assign(id=range(90), site="Oslo")
    with pytest.raises(InputError, match=r"Set aside: “a”.* IDs: “id”. Only one value: “site”"):
        dataset_of(frame, a="aside")


def test_too_many_features_are_refused_and_the_widest_column_is_named():
    frame = clean_frame(12).assign(embedding=list(RNG.normal(size=(12, 5_100))))
    with pytest.raises(InputError, match=r"5,104 features .* limit is 5,000.*embedding"):
        dataset_of(frame)
