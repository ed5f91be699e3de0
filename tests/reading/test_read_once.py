"""What a cell becomes is decided on the known rows, and never by the other rows of its batch."""

import pickle
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from metricviz import InputError, MetricWarning, TableEncoder, diagnose, read_table
from metricviz.estimators.encoder import encoder_for
from metricviz.export.snippet import snippet
from metricviz.neighbours.restriction import Restriction, standings
from metricviz.table.batch import batch_from_file, batch_from_frame
from metricviz.table.dataset import build_dataset
from metricviz.table.roles import Role, changes_for
from metricviz.table.source import Source, frame_source
from tests.kinds import GENRES, WORDS
from tests.making import clean_frame

FILES = Path(__file__).parent / "files"
START = pd.Timestamp("2019-01-01")


def day(n):
    return START + pd.Timedelta(n, "D")


def in_sydney(n):
    return (START + pd.Timedelta(7 * n, "h")).tz_localize("UTC").tz_convert("Australia/Sydney")


# For each kind of column: its role, and a whole number's cell as it is written and already typed.
KINDS = {
    "comma": ("number", lambda n: f"{n / 8}".replace(".", ","), lambda n: n / 8),
    "unit": (
        "number",
        lambda n: f"{n} g" if n < 500 else f"{n / 1000} kg".replace(".", ","),
        float,
    ),
    "scale": (
        "number",
        lambda n: f"€{n}K" if n % 2 else f"€{n}M",
        lambda n: n * (1e3 if n % 2 else 1e6),
    ),
    "band": ("number", lambda n: f"{n % 20 + 1}0-{n % 20 + 1}9", lambda n: 10 * (n % 20) + 14.5),
    "duration": ("number", lambda n: f"{n // 60}h {n % 60}m", lambda n: timedelta(minutes=n)),
    "coded": (
        "number",
        lambda n: str(n % 50 if n % 9 else -999),
        lambda n: n % 50 if n % 9 else -999,
    ),
    "flag": ("number", lambda n: str(n % 2), lambda n: bool(n % 2)),
    "day first": ("date", lambda n: f"{day(n):%d/%m/%Y}", day),
    "month first": ("date", lambda n: f"{day(n):%m/%d/%y}", lambda n: day(n).date()),
    "born": ("date", lambda n: f"{day(30 * n - 33_000):%d-%b-%y}", lambda n: day(30 * n - 33_000)),
    "numbered": ("date", lambda n: f"{day(n):%Y%m%d}", day),
    "timestamp": ("date", lambda n: str(1_546_300_800 + 86_400 * n), day),
    "zoned": ("date", lambda n: in_sydney(n).isoformat(), in_sydney),
    "code": ("category", lambda n: f"{n % 5:03}", lambda n: n % 5),
    "truth": ("category", lambda n: str(n % 2 == 0), lambda n: n % 2 == 0),
    "dose": ("category", lambda n: f"0,{n % 3 + 1} mg", lambda n: np.float32((n % 3 + 1) / 10)),
    "quarter": (
        "category",
        lambda n: f"2020Q{n % 4 + 1}",
        lambda n: pd.Timestamp(2020, n % 4 * 3 + 1, 1),
    ),
    "many": ("category", lambda n: f"Maker {n % 150}", lambda n: f"MAKER  {n % 150}"),
    "note": ("text", lambda n: f"{WORDS[n % 24]} {WORDS[n % 7]}", None),
    "tags": ("tags", lambda n: "|".join(GENRES[: n % 5 + 1]), lambda n: GENRES[: n % 5 + 1]),
    "vector": ("vector", lambda n: f"[{n / 4}, {n % 7}.5]", lambda n: [n / 4, n % 7 + 0.5]),
}


def rows(numbers, typed=lambda name, row: False):
    """None stands for a row of gaps."""
    columns = {
        name: [
            None if n is None else (held if held and typed(name, row) else written)(n)
            for row, n in enumerate(numbers)
        ]
        for name, (_, written, held) in KINDS.items()
    }
    return pd.DataFrame(columns, dtype=object).infer_objects().assign(place=0.5)


def as_file(frame):
    return frame.to_csv(index=False, sep=";", decimal=",").encode()


def dataset_of(source, roles=None):
    return build_dataset(
        source, changes_for(source, {n: Role(r) for n, r in (roles or {}).items()})
    )


@pytest.fixture(scope="module")
def fitted():
    """A data set and its encoder: from a file, from a frame, and fitted again on the raw cells."""
    known, roles = rows(range(1, 1_000, 3)), {name: kind[0] for name, kind in KINDS.items()}
    known["many"] = [f"Maker {n % 150}" for n in range(len(known))]
    sources = Source.from_file("known", read_table(as_file(known))), frame_source(known)
    datasets = [dataset_of(source, roles) for source in sources]
    encoders = [encoder_for(dataset, True).fit(dataset.frame) for dataset in datasets]
    return datasets[0], [*encoders, pickle.loads(pickle.dumps(clone(encoders[0]).fit(known)))]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(5))
def test_a_row_is_transformed_alike_however_it_arrives(fitted, seed):
    dataset, (encoder, *others) = fitted
    rng = np.random.default_rng(seed)
    numbers = rng.permutation([None, *rng.integers(1, 1_000, 5).tolist()]).tolist()
    written = rows(numbers)
    typed, mixed = rows(numbers, lambda *_: True), rows(numbers, lambda *_: rng.random() < 0.5)
    expected = encoder.transform(typed)
    alike = {
        "as text": encoder.transform(written),
        "partly typed": encoder.transform(mixed),
        "alone": np.vstack([encoder.transform(rows([n])) for n in numbers]),
        "from a file": encoder.transform(batch_from_file(dataset, "new", as_file(written)).frame),
        "as a batch": encoder.transform(batch_from_frame(dataset, mixed).frame),
        "fitted on a frame": others[0].transform(written),
        "fitted on raw cells": others[1].transform(written),
    }
    for way, found in alike.items():
        differing = {
            *np.array(encoder.owners_)[~np.isclose(found, expected, atol=1e-6).all(axis=0)]
        }
        assert not differing, way


@pytest.mark.parametrize("reading", [{}, {"decimal": ","}])
def test_the_pipeline_keeps_the_decimal_mark(reading):
    frame = clean_frame().assign(a=lambda t: [f"{a + 9:.3f}".replace(".", ",") for a in t.a])
    frame["b"] = (
        frame["b"].map(lambda b: f"{b:.1f}".replace(".", ",")) if not reading else frame["b"]
    )
    encoder = diagnose(frame, reading=reading).pipeline("euclidean")["encoder"]
    assert encoder.numbers_of(frame[:1].assign(a="3,697"))[0, 0] == 3.697


def dates_of(known, new, **options):
    encoder = TableEncoder(dates=["d"], **options).fit(pd.DataFrame({"d": known}))
    return encoder, encoder.transform(pd.DataFrame({"d": pd.Series(new, dtype=object)}))


def test_a_date_in_the_other_order_is_reported_and_changes_no_other():
    days = pd.date_range("2021-01-01", periods=400)
    with pytest.warns(MetricWarning, match="“d” has 1 cell .* “25/03/2021”"):
        encoder, found = dates_of(days.strftime("%m/%d/%Y"), ["01/12/2021", "25/03/2021"])
    expected = encoder.transform(pd.DataFrame({"d": pd.to_datetime(["2021-01-12", None])}))
    assert found == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore::metricviz.MetricWarning")
@pytest.mark.parametrize(
    ("layout", "new", "meant"),
    [
        ("%Y-%m-%d", [1610409600, 0], ["2021-01-12", None]),
        ("%Y-%m-%d", ["2021-01-12", 20210325, "9999-12-31"], ["2021-01-12", "2021-03-25", None]),
        ("%Y-%m-%d", ["2021-01-12", "0000-01-01"], ["2021-01-12", None]),
        ("%Y-%m-%d", ["2021-01-12 10", "x"], ["2021-01-12 10:00", None]),
        ("%Y-%m-%d", ["2021-01-12T10", "x"], ["2021-01-12 10:00", None]),
        ("%b-%d", ["Feb-10"], ["2000-02-10"]),
    ],
)
def test_each_new_date_is_read_by_itself(layout, new, meant):
    encoder, found = dates_of(pd.date_range("2020-01-01", periods=366).strftime(layout), new)
    assert found == pytest.approx(encoder.transform(pd.DataFrame({"d": pd.to_datetime(meant)})))


def test_a_fit_owes_nothing_to_the_one_before():
    times = 1_600_000_000_000 + 977_001 * np.arange(30)
    frame = read_table(pd.DataFrame({"timestamp": times}).to_csv(index=False).encode()).frame
    encoder = TableEncoder(["timestamp"], standardise=False).fit(frame / 1000)
    assert encoder.fit_transform(frame).ravel().tolist() == times.tolist()


@pytest.mark.filterwarnings("error")
def test_flags_match_however_they_are_spelt():
    result = diagnose(FILES / "flag_known.csv", "y", folds=2)
    new, pipeline = pd.read_csv(FILES / "flag_new.csv"), result.pipeline("euclidean")
    assert pipeline.transform(new)[:, 1].tolist() == new["member"].tolist()
    encoder = TableEncoder(["x"], standardise=False).fit(pd.DataFrame({"x": [0, 0, 1]}))
    assert encoder.transform(pd.DataFrame({"x": [True, None]})).tolist() == [[1], [0]]
    with pytest.warns(MetricWarning, match="Most labels of “member” are new"):
        result.predictor().predict(new.assign(member="ja"))


@pytest.mark.parametrize(
    ("known", "asking", "matches"),
    [
        (["AA", "Aa", "aa"], ["aa", "Aa", "aA"], [2, 1, None]),
        (["007", "008", "010"], [7, "0010", 9], [0, 2, None]),
        (["1", "2", "2020Q2"], ["2.00", "2020-04-01", "x"], [1, 2, None]),
        (["007", "7", "x"], ["7", "007", "X."], [1, 0, 2]),
    ],
)
def test_same_matches_labels_as_the_encoder_does(known, asking, matches):
    table, new = pd.DataFrame({"g": known}), pd.DataFrame({"g": asking})
    blocks = standings(Restriction(("g",)), frame_source(table), new)["block"].tolist()
    assert [blocks.index(b) if b in blocks[:3] else None for b in blocks[3:]] == matches
    encoder = TableEncoder(categories=["g"]).fit(table)
    encoded = encoder.transform(table).tolist()
    assert [
        encoded.index(row) if any(row) else None for row in encoder.transform(new).tolist()
    ] == matches


def test_a_marker_among_written_vectors_is_a_gap():
    frame = pd.DataFrame({"v": ["[0.5, 1.5]", "[1.5, 3.5]", "NA"]})
    assert TableEncoder(vectors=["v"], standardise=False).fit_transform(frame)[2].tolist() == [
        1,
        2.5,
    ]


@pytest.mark.parametrize("table", [clean_frame(), FILES / "bands.csv"], ids=["frame", "file"])
def test_a_mistyped_option_is_refused(table):
    with pytest.raises(InputError, match=r"decimals.*Its keys are .*decimal"):
        diagnose(table, reading={"decimals": ","})


def test_new_rows_may_lack_a_guessed_subject():
    frame = clean_frame().assign(patient_id=[f"P{n // 5}" for n in range(90)])
    dataset = dataset_of(frame_source(frame), {"label": "target"})
    encoder = encoder_for(dataset, True).fit(dataset.frame)
    strangers = batch_from_frame(dataset, frame.drop(columns="patient_id")).frame
    assert dataset.subjects == ["patient_id"]
    assert encoder.transform(strangers) == pytest.approx(
        encoder.transform(frame.assign(patient_id="P99"))
    )


def test_the_script_gives_the_rows_that_have_a_target(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = clean_frame().assign(
        id=[f"A{n}" for n in range(90)], a=lambda t: (50 + t.a).astype(object)
    )
    frame.loc[[3, 5, 8], "a"] = None, "unknown", -999
    frame.to_csv("t.csv", index=False)
    inquiry, names = diagnose("t.csv", "a", folds=2)._inquiry, {}
    exec(snippet(inquiry.study, inquiry.distance, inquiry.settings), names)
    assert names["ids"]["id"].tolist() == frame["id"].drop([3, 5, 8]).tolist()
    assert len(names["transformed"]) == 87


def test_predict_warns_of_cells_that_it_cannot_read():
    frame = clean_frame().assign(power=[f"{50 + n % 37} bhp" for n in range(90)])
    with pytest.warns(MetricWarning, match="“power” .“70 kW” in row 2"):
        diagnose(frame, "label", folds=2).predict(frame[:2].assign(power=["80", "70 kW"]))


def test_an_encoder_of_format_2_reads_a_batch_as_it_did():
    """It converted no unit, kept UTC, and let each batch show its mark and its order."""
    times = pd.date_range("2021-03-11", periods=3)
    meant = pd.DataFrame(
        {"x": [2.5, 3.697, np.nan], "day": times, "at": times - timedelta(hours=10)}
    )
    encoder = TableEncoder(["x"], dates=["day", "at"]).fit(meant)
    state = encoder.__getstate__() | {"_metricviz_format": 2}
    for name in ("readings", "readings_", "by_batch_", "ends_"):
        del state[name]
    (old := TableEncoder.__new__(TableEncoder)).__setstate__(state)
    new = {"x": ["2,5 kg", "3,697 g", "1K"], "day": times.strftime("%d/%m/%Y")}
    with pytest.warns(MetricWarning, match="“1K”"):
        found = old.transform(pd.DataFrame(new).assign(at=times.strftime("%Y-%m-%dT00:00+10:00")))
    assert found == pytest.approx(encoder.transform(meant))


@pytest.mark.parametrize("n_rows", [2, 30])
def test_codes_in_a_second_file_show_no_decimal_mark(n_rows):
    lines = ["code;dose", *(f"{401 + n % 7}.1;3,{601 + n}" for n in range(30))]
    dataset = dataset_of(Source.from_file("t", read_table("\n".join(lines).encode(), decimal=",")))
    batch = batch_from_file(dataset, "new", "\n".join(lines[: 1 + n_rows]).encode())
    assert batch.frame["dose"][0] == 3.601


def test_repeated_names_are_numbered_alike_in_a_file_and_a_frame():
    frame = clean_frame().iloc[:, :3].set_axis(["a", "a", "a (2)"], axis=1)
    read = read_table(frame.to_csv(index=False).encode()).frame
    assert [*frame_source(frame).frame] == [*read] == ["a", "a (3)", "a (2)"]
