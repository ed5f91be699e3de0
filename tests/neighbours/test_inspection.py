import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from metricviz.charts.appearance import curve_of
from metricviz.neighbours.inspection import neighbourhood
from metricviz.neighbours.restriction import Restriction
from metricviz.study.distances import DISTANCES, MetricSettings
from metricviz.study.naming import own_names
from metricviz.table.roles import Role
from metricviz.unusual.contrast import contrast, lookalikes
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View
from tests.making import clean_frame, correlated, diagnosis_of, study_of
from tests.rows import mixed_rows, spectra


def recipe(name, **settings):
    return DISTANCES[name].recipe(MetricSettings(**settings))


def test_with_no_target_neighbours_are_the_nearest_of_all_other_rows_by_the_formula():
    X = correlated(120)[0]
    study = study_of(pd.DataFrame(X, columns=list("abcde")), None, sample=50)
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    expected = cdist(Z, Z, "mahalanobis", VI=np.linalg.inv(Z.T @ Z + 3 * np.eye(5)))
    for row in (0, 57, 119):
        found = neighbourhood(study, recipe("penalized_mahalanobis", penalty=3.0), row, 5)
        assert found.neighbours.tolist() == expected[row].argsort()[1:6].tolist()
        assert found.distances() == pytest.approx(np.sort(expected[row])[:6])


@pytest.mark.parametrize("insist", [(), (("c", 0.9),)], ids=["free", "insisting"])
@pytest.mark.parametrize("name", ["euclidean", "cosine", "local"])
def test_parts_add_up_to_the_distance_that_found_the_neighbours(name, insist):
    study, chosen = study_of(mixed_rows(90)), recipe(name, insist=insist)
    found = neighbourhood(study, chosen, 7, 89)
    parts, extreme = found.parts(), found.neighbours == study.dataset.frame["c"].argmax()
    assert list(parts) == ["a", "b", "c", "colour", "size"]
    assert np.sqrt(parts.sum(axis=1)).tolist() == pytest.approx(np.sort(found.all_distances())[1:])
    assert not insist or (parts["c"] / parts.sum(axis=1))[extreme].item() > 0.9


def test_a_part_is_a_columns_term_and_half_of_its_cross_terms():
    X = correlated(80, 3)[0]
    study = study_of(pd.DataFrame(X, columns=list("abc")), None)
    found, B = neighbourhood(study, recipe("mahalanobis"), 0, 20), np.linalg.inv(np.cov(X.T))
    terms = np.array([(np.outer(v, v) * B).sum(axis=1) for v in X[0] - X[found.neighbours]])
    assert found.parts().to_numpy() == pytest.approx(terms) and terms.min() < 0


def test_rows_that_differ_in_one_label_owe_it_all_and_share_the_rest():
    frame = mixed_rows(60).drop(columns="label")
    frame.iloc[[1, 2]] = frame.iloc[[0, 0]].assign(id=["x", "y"]).to_numpy()
    frame.loc[[0, 1, 2], "colour"] = ["red", "blue", "red"]
    found = neighbourhood(study_of(frame, None), None, 0, 1).including(1)
    assert found.rows.tolist() == [0, 2, 1]
    assert found.parts().to_numpy() == pytest.approx(np.array([[0] * 5, [0, 0, 0, 2, 0]]))
    assert found.is_close().to_numpy().tolist() == [[True] * 5, [True, True, True, False, True]]


def test_the_barred_rows_are_those_that_the_search_would_never_give():
    frame = mixed_rows(60)
    frame.loc[:4, "label"] = None
    study = study_of(frame)
    for row in (2, 30):
        found = neighbourhood(study, None, row, 60, Restriction(("size",), "b"))
        assert set(study.dataset.rows[~found.barred()]) - {row} == set(found.neighbours) != set()


def test_rows_are_called_and_found_by_name_id_or_number():
    names = [f"Town {n}" for n in range(90)]
    names[7] = names[8] = "A.*"
    named = own_names(study_of(clean_frame().assign(town=names)))
    assert [named[0], named[7], named[8]] == ["Town 0", "A.* (row 8)", "A.* (row 9)"]
    assert named.search(" town 5").tolist() == [5, *range(50, 60), 15, 25, 35, 45, 65, 75, 85]
    assert named.search(".*").tolist() == [7, 8] and named.search("row 90").tolist() == [89]
    coded = own_names(study_of(clean_frame().assign(id=np.arange(90) + 31)))
    assert coded[0] == "id 31" and coded.search("31").tolist() == [0, 30]
    assert coded.search("id 40")[0] == 9
    plain = own_names(study_of(clean_frame()))
    assert plain[4] == "Row 5" and plain.search("5").tolist() == [4]
    assert not len(plain.search("91")) + len(plain.search("9" * 30))


def test_a_search_reads_every_id_ignores_accents_and_puts_a_title_before_a_row_number():
    titles = [f"Film {letter}" for letter in "abcdefghi" * 10]
    titles[60:63] = ["The Škoda of 1920", "20: A Space Odyssey", "ŠKODA"]
    titles[70] = "Łódź to Tromsø"
    frame = clean_frame().assign(code=[f"X-{n}z" for n in range(90)], title=titles)
    names = own_names(study_of(frame, roles={"title": Role.NAME}))
    assert [names[0], names[62]] == ["Film a (row 1)", "ŠKODA"]
    assert names.search("skoda").tolist() == [62, 60] and names.search("1920 the").tolist() == [60]
    assert names.search("20").tolist() == [61, 60, 20, 19] and names.search("Row 20")[0] == 19
    assert names.search("lodz tromso").tolist() == [70]
    assert names.search("x-33z").tolist() == [33] and len(names.search("film b")) == 10


def test_a_row_is_set_against_the_middle_of_the_table_and_not_against_itself():
    days = pd.date_range("2020-01-01", periods=81).to_series(index=range(81))
    frame = mixed_rows(81).assign(day=np.random.default_rng(0).permutation(days))
    study = study_of(frame)
    alike = lookalikes(study, 3)
    usual = frame[~diagnosis_of(study).unusual()["flagged"]]
    lines = {
        name: rest
        for name, *rest in zip(*dict(contrast(study, 3, alike, ("a",))).values(), strict=True)
    }
    assert float(lines["● a"][2].replace("−", "-")) == frame["a"][alike].median()
    share = (usual["size"] == frame["size"][3]).mean()
    assert lines["size"][:2] == [frame["size"][3], f"{share:.0%} have this"]
    first, last = usual["day"].sort_values().iloc[[4, -5]]
    assert lines["day"][:2] == [f"{frame['day'][3]:%F}", f"{first:%F} to {last:%F}"]


def test_odd_rows_are_not_each_others_lookalikes():
    frame = clean_frame().drop(columns="label")
    frame.loc[:9, "a"] += 35
    assert lookalikes(study_of(frame, None), 0).min() >= 10


def test_a_curve_is_told_from_the_values_and_leaves_out_other_measurements():
    frame = spectra(60).drop(columns="sample")
    channels = list(frame.columns[:-1])
    curve = curve_of(study_of(frame, None))
    assert list(curve.names) == channels and curve.positions[[0, -1]].tolist() == [1100, 1178]
    rng = np.random.default_rng(0)
    lettered = frame[channels].set_axis([f"{a}{b}" for a in "abcde" for b in "stuvwxyz"], axis=1)
    assert curve_of(study_of(lettered, None)).positions[-1] == 40
    shuffled = frame[rng.permutation(channels)]
    one_factor = lettered * 0 + rng.normal(size=(60, 1)) + 0.1 * rng.normal(size=(60, 40))
    rising_means = lettered * 0 + np.arange(40) + rng.normal(size=(60, 40))
    for table in (shuffled, one_factor, rising_means):
        assert curve_of(study_of(table, None)) is None
    assert curve_of(built_in_study(View(data="coffee")))
    assert curve_of(built_in_study(View(data="breast-cancer"))) is None
