import numpy as np
import pandas as pd
import pytest

from metricviz.checks.findings import findings
from metricviz.table.roles import Role
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View
from tests.making import clean_frame, study_of

N_ROWS = 300


def with_code(code, frame, **options):
    return [found for found in findings(study_of(frame, **options)) if found.code == code]


def leak_in(frame, **options):
    (found,) = with_code("leak", frame, **options)
    assert (found.severity, found.remedy) == ("serious", "aside")
    return found


@pytest.mark.parametrize("formula", ["p + q", "p - 2 * q", "p * q", "p / q ** 2"])
@pytest.mark.parametrize("n_exceptions", [0, 6])
def test_a_sum_or_a_product_is_a_leak(formula, n_exceptions):
    p, q = np.random.default_rng(0).integers(100, 400, size=(2, N_ROWS))
    frame = clean_frame(N_ROWS).assign(p=p, q=q)
    frame["label"] = frame.eval(formula) * np.where(np.arange(N_ROWS) < n_exceptions, 1.5, 1)
    assert leak_in(frame).columns == ("p", "q")


def test_a_good_linear_fit_is_no_leak():
    frame = clean_frame(N_ROWS)
    noise = np.random.default_rng(1).normal(scale=0.05, size=N_ROWS)
    assert not with_code("leak", frame.assign(label=frame["a"] + frame["b"] + noise))


@pytest.mark.parametrize("spelling", [(0, 1), ("no", "yes")])
def test_flags_of_which_any_sets_the_target_are_a_leak(spelling):
    flags = np.random.default_rng(0).random((N_ROWS, 4)) < 0.08
    columns = dict(
        zip(["jam", "crack", "burn", "dusty"], np.take(spelling, flags.T * 1), strict=True)
    )
    frame = clean_frame(N_ROWS).assign(**columns, label=flags[:, :3].any(axis=1) * 1)
    assert leak_in(frame).columns == ("jam", "crack", "burn")


def test_four_leaks_among_more_columns_are_as_serious_as_one():
    frame = clean_frame(N_ROWS).assign(e=np.cos(np.arange(N_ROWS)))
    codes = pd.factorize(frame["label"])[0]
    leaks = {
        "bill": frame["label"] + "!",
        "cost": 100 * codes + frame["e"],
        "x": codes,
        "z": -codes,
    }
    assert leak_in(frame.assign(**leaks)).columns == tuple(leaks)


@pytest.mark.parametrize("data", ["coffee", "iris", "synthetic"])
def test_an_easy_example_is_no_leak(data):
    assert "leak" not in [found.code for found in findings(built_in_study(View(data=data)))]


def remarks(last_words):
    rng = np.random.default_rng(0)
    words = [
        "the",
        "a",
        "parcel",
        "was",
        "left",
        "at",
        "door",
        "late",
        "early",
        "box",
        "phone",
        "call",
    ]
    return [f"{' '.join(rng.choice(words, 6))} {last}" for last in last_words]


def test_a_text_that_holds_the_target_is_a_leak():
    frame, roles = clean_frame(N_ROWS), {"note": Role.TEXT}
    half = frame["label"].where(np.arange(N_ROWS) % 2 == 0, "")
    assert "in 50% of rows" in leak_in(frame.assign(note=remarks(half)), roles=roles).message
    synonyms = frame["label"].map({"red": "refunded", "green": "shipped", "blue": "lost"})
    assert "words such as" in leak_in(frame.assign(note=remarks(synonyms)), roles=roles).message
    price = np.random.default_rng(0).integers(1_000, 9_000, N_ROWS)
    sold = frame.assign(label=price, note=remarks(f"for ${value:,}." for value in price))
    assert leak_in(sold, roles=roles).columns == ("note",)
    unrelated = frame.assign(note=remarks(np.random.default_rng(0).permutation(half)))
    assert not with_code("leak", unrelated, roles=roles)


@pytest.mark.parametrize("code", [-1, 0])
def test_a_doubtful_code_for_missing_is_named_with_its_columns_and_counts(code):
    frame = clean_frame(N_ROWS)
    frame[["a", "b"]] = 70 + 8 * frame[["a", "b"]]
    frame.loc[:79, "a"], frame.loc[100:104, "b"] = code, code
    (found,) = with_code("missing_code", frame)
    assert (found.columns, found.missing, found.severity) == (("a", "b"), (code, code), "warning")
    assert "80 cells of “a” and 5 cells of “b”" in found.message


def test_a_doubtful_code_in_the_target_is_serious():
    frame = clean_frame(N_ROWS)
    frame["a"] = (70 + 8 * frame["a"]).mask(frame.index < 60, -1)
    assert [found.severity for found in with_code("missing_code", frame, target="a")] == ["serious"]


def test_true_zeros_and_nines_are_spared():
    rng = np.random.default_rng(0)
    columns = {
        "calves": rng.poisson(1.5, N_ROWS),
        "rain": rng.exponential(5, N_ROWS).round(1) * (rng.random(N_ROWS) < 0.6),
        "pool": rng.integers(300, 600, N_ROWS) * (rng.random(N_ROWS) < 0.1),
        "dose": rng.choice([0, 50, 60, 70], N_ROWS),
        "percentile": rng.integers(80, 100, N_ROWS),
        "opinion": rng.integers(-1, 4, N_ROWS),
    }
    assert not with_code("missing_code", clean_frame(N_ROWS).assign(**columns))
