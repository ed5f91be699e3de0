"""Numbers as people write them are numbers, and codes stay labels."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from metricviz import InputError, diagnose, read_table
from metricviz.table.dataset import build_dataset
from metricviz.table.roles import Role, changes_for
from metricviz.table.source import Source, frame_source

FILES = Path(__file__).parent / "files"
RNG = np.random.default_rng(0)
N = RNG.integers(1, 60, 80)
M = RNG.integers(0, 60, 80)


def spelt(pattern, *columns):
    return [pattern.format(*row) for row in zip(*columns, strict=True)]


def either(first, second):
    return np.where(np.arange(80) % 3 > 0, first, second).tolist()


def both_ways(cells):
    """A table that shows no decimal mark, as a frame and as a file."""
    frame = pd.DataFrame({"n": np.arange(len(cells)) % 7, "x": cells, "m": 1})
    return frame_source(frame), Source.from_file(
        "t", read_table(frame.to_csv(index=False).encode())
    )


def dataset_of(source, task="auto", **roles):
    return build_dataset(source, changes_for(source, {n: Role(r) for n, r in roles.items()}), task)


QUANTITIES = {
    "any unit": (spelt("{}.5 bhp", N), N + 0.5),
    "no space": (spelt("{}rpm", N), N),
    "words": (spelt("{} sq. ft.", N), N),
    "a rating": (spelt("{}.5/10", N % 10), N % 10 + 0.5),
    "stars": (spelt("{}.5 out of 5", N % 5), N % 5 + 0.5),
    "a rate": (spelt("{}.5 l/100km", N), N + 0.5),
    "plurals and case": (either(spelt("{} Seats", N), spelt("{} seat", N)), N),
    "thousands": (spelt("{},000 kms", N), 1000 * N),
    "money for a time": (spelt("${}/hr", N), N),
    "rupees": (spelt("Rs. {}.5 Lakh", N), 1e5 * (N + 0.5)),
    "one scale": (spelt("${}k", N), 1000 * N),
    "two scales": (either(spelt("€{}.5M", N), spelt("€{}K", N)), either(1e6 * N + 5e5, 1e3 * N)),
    "spaced scales": (either(spelt("{} M", N), spelt("{} K", N)), either(1e6 * N, 1e3 * N)),
    "billions": (either(spelt("{}B", N), spelt("{}M", N)), either(1e9 * N, 1e6 * N)),
    "trillions": (either(spelt("{}.5B", N), spelt("{}T", N)), either(1e9 * N + 5e8, 1e12 * N)),
    "scales in words": (either(spelt("{} million", N), spelt("{}bn", N)), either(1e6 * N, 1e9 * N)),
    "scale and unit": (spelt("{}k miles", N), 1000 * N),
    "kelvin": (spelt("{} K", N), N),
    "metres": (spelt("{}m", N), N),
    "mass": (either(spelt("{}.5 kg", N), spelt("{} g", N)), either(1000 * N + 500, N)),
    "bytes": (either(spelt("{}MB", N), spelt("{}.5GB", N)), either(N, 1000 * N + 500)),
    "power": (either(spelt("{} kW", N), spelt("{} MW", N)), either(N, 1000 * N)),
    "ages": (either(spelt("{} years", N), spelt("{} months", N)), either(12 * N, N)),
    "plus": (spelt("{},000+", N), 1000 * N),
    "plus and unit": (either(spelt("{} years", N), ["60+ years"] * 80), either(N, 60)),
    "bands": (spelt("{}0 - {}9", N, N), 10 * N + 4.5),
    "few bands": (["Under 18", "18–24", "25 to 34", "35 or more"] * 5, [18, 21, 29.5, 35] * 5),
    "bands of money": (spelt("${}-{}k", N, N + M + 1), 1000 * N + 500 * (M + 1)),
    "bands across a scale": (["$500-1k", "$1k-$2.5k"] * 10, [750, 1750] * 10),
    "hours and minutes": (either(spelt("{}h {}m", N, M), spelt("{}m", M)), either(60 * N + M, M)),
    "in words": (
        either(spelt("{} hr {} min", N, M), spelt("{} hr", N)),
        either(60 * N + M, 60 * N),
    ),
    "a clock": (spelt("{}:{:02}", N, M), 60 * N + M),
    "short times": (spelt("{}:{:02}", N % 9, M), 60 * (N % 9) + M),
    "laps": (spelt("1:{:02}.25", M), 60.25 + M),
    "races": (
        either(spelt("1:{:02}:30", M), spelt("{}:30", N)),
        either(3630 + 60 * M, 60 * N + 30),
    ),
    "as pandas writes": (pd.to_timedelta(N, "h").astype(str).tolist(), 3600 * N),
    "feet": (spelt("{}'{}\"", N % 3 + 4, M % 12), 12 * (N % 3 + 4) + M % 12),
    "feet in words": (spelt("{} ft {} in", N % 3 + 4, M % 12), 12 * (N % 3 + 4) + M % 12),
    "pounds": (spelt("{} lb {} oz", N, M % 16), 16 * N + M % 16),
    "places": ([f"{n}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(n % 20, 'th') }" for n in N], N),
}
LABELS = {
    "seats": spelt("{}{}", N, RNG.choice([*"ABCDEFK"], 80)),
    "flats": spelt("{}{}", N, RNG.choice(["", "A", "B"], 80)),
    "scores": spelt("{}-{}", N % 5, M % 4),
    "defeats": spelt("{}-{}", N % 3, N % 3 + M % 4 + 1),
    "postcodes": spelt(
        "{} {}", 1000 + 17 * N, RNG.choice([a + b for a in "ACEX" for b in "DPZ"], 80)
    ),
    "long postcodes": spelt("{}-{}", 10_000 + 317 * N, 1000 + 91 * M),
    "telephones": spelt("555-{}", 1000 + 91 * N),
    "full telephones": spelt("+44 20 7946 {:04}", 91 * N),
    "bare telephones": spelt("+4479460{:05}", 91 * N),
    "grouped telephones": spelt("+34 625 {} {}", 100 + N, 500 + M),
    "padded parts": spelt("{:04}A", 7 * N),
    "drawings": spelt("CAD{:04}", 7 * N),
    "addresses": spelt("{} {} Street", N, RNG.choice(["High", "Mill", "Oak", "Elm", "New"], 80)),
    "seasons": spelt("{}-{}", 1950 + N % 40, 51 + N % 40),
    "families": [*map(str, N), "36A", "36A"],
    "overtime": ["1", "2", "3", "4"] * 9 + ["1OT"],
    "pressures": spelt("{}/{}", 100 + N, 70 + M % 7 * 5),
    "networks": ["3G", "4G", "5G"] * 9,
    "classes": ["1st", "2nd", "3rd"] * 9,
    "incomes": ["<=50K", ">50K"] * 9,
    "markets": spelt("Market {}", N % 28 + 1),
}


@pytest.mark.parametrize(("cells", "values"), QUANTITIES.values(), ids=QUANTITIES)
def test_one_quantity_is_a_number_and_the_reading_says_so(cells, values):
    for source in both_ways(cells):
        assert source.frame["x"].tolist() == pytest.approx(list(values), rel=1e-12)
        assert {found.code for found in source.findings} in (
            {"signs"},
            {"bounds"},
            {"signs", "bounds"},
        )
    kept = read_table(pd.DataFrame({"n": 1, "x": cells}).to_csv(index=False).encode(), keep="text")
    assert kept.frame["x"].dtype.kind == "O"


@pytest.mark.parametrize("cells", LABELS.values(), ids=LABELS)
def test_codes_stay_labels(cells):
    for source in both_ways(cells):
        assert (source.frame["x"].tolist(), source.profile_of["x"].kind) == (cells, "text")
        assert not source.findings


@pytest.mark.parametrize(
    ("name", "column", "first"),
    [
        ("units_unknown", "power", [124.4, 183.7]),
        ("units_unknown", "engine", [2515, 2039]),
        ("units_thousands", "driven", [92_000, 51_000]),
        ("mixed_units", "weight", [2110, 1030]),
        ("money_suffix", "worth", [2_800_000, 437_000]),
        ("count_suffix", "views", [36, 33]),
        ("plus_tags", "downloads", [1_000, 50_000]),
        ("plus_counts", "downloads", [1e6, 5e8]),
        ("bands", "score_band", [344.5, 544.5]),
        ("durations", "trip", [254, 684]),
        ("minutes_seconds", "lap", [920, 1082]),
        ("feet_inches", "height", [60, 63]),
        ("three_decimals", "b", [37.897, 84.305]),
    ],
)
def test_files(name, column, first):
    values = read_table(FILES / f"{name}.csv").frame[column]
    assert (values[:2].tolist(), values.hasnans) == (first, False)


@pytest.mark.parametrize("stray", ["2 xy", "2 x", "7 kg", "12A"])
def test_a_number_with_a_suffix_is_no_year(stray):
    for source in both_ways([*map(str, 1990 + N % 30), stray, "2004 est"]):
        assert source.frame["x"].tolist()[-2:] == pytest.approx([np.nan, 2004], nan_ok=True)
        assert stray in source.findings[0].message


@pytest.mark.parametrize("units", [("${}.50", "€{}.50"), ("{} °C", "{} °F")])
def test_units_that_cannot_be_converted_are_named_and_the_remedy_works(units):
    for source in both_ways(either(spelt(units[0], N), spelt(units[1], N))):
        (found,) = source.findings
        assert (found.code, found.columns) == ("mixed_signs", ("x",))
        assert "the role “number”" in found.message
        values = dataset_of(source, x="number").frame["x"]
        assert (values // 1).tolist() == pytest.approx(either(N, np.nan), nan_ok=True)


def test_a_doubtful_mark_is_asked_about_and_the_remedy_works():
    frame = pd.DataFrame({"x": spelt("{},{} kms", N, 101 + M), "y": N})
    with pytest.raises(InputError, match=r"“x” has .* Set the decimal mark"):
        frame_source(frame)
    assert frame_source(frame, decimal=".").frame["x"].tolist() == [*1000 * N + 101 + M]


@pytest.mark.parametrize(
    ("cells", "role", "task", "values"),
    [
        (20_200_101 + N % 28, "number", "auto", 20_200_101 + N % 28),
        (20_200_101 + N % 28, "target", "numeric", 20_200_101 + N % 28),
        (spelt("2020Q{}", N % 4 + 1), "target", "auto", spelt("2020Q{}", N % 4 + 1)),
        (spelt("2020Q{}", N % 4 + 1), "category", "auto", spelt("2020Q{}", N % 4 + 1)),
        (spelt("{}:{:02}", N % 12 + 12, M), "number", "auto", 60 * (N % 12 + 12) + M),
        (spelt("{0}0-{0}9", N % 4 + 1), "category", "auto", spelt("{0}0-{0}9", N % 4 + 1)),
        (spelt("{0}0-{0}9", N % 4 + 1), "target", "classes", spelt("{0}0-{0}9", N % 4 + 1)),
        (["1", "2", "3+", "2"] * 20, "target", "auto", ["1", "2", "3+", "2"] * 20),
        (spelt("€{}K", N), "target", "auto", 1000 * N),
    ],
)
def test_a_given_role_stands(cells, role, task, values):
    for source in both_ways(cells):
        assert dataset_of(source, task, x=role).frame["x"].tolist() == list(values)


def test_written_numbers_score_as_their_clean_twin():
    clean = pd.DataFrame({"time": 60 * N + M, "size": N[::-1] * 100.0})
    clean["price"] = 1000.0 * (N + N[::-1])
    written = {"time": spelt("{} hr {} min", N, M), "price": spelt("${}k", N + N[::-1])}
    written["size"] = [f"{mb:g}MB" if mb < 1000 else f"{mb / 1000}GB" for mb in clean["size"]]
    twin, found = (diagnose(t, "price", folds=2) for t in (clean, pd.DataFrame(written)[[*clean]]))
    assert found.scores["mean"].to_dict() == pytest.approx(twin.scores["mean"].to_dict())
    assert found.scores["mean"].max() > 0.8


@pytest.mark.parametrize(
    "cells",
    [["2021-01-05 10:00+25:00"], ["5 thouſand"], ["1" * 5_000 + ",2", "1", "2"]],
    ids=["an offset past a day", "a long s", "a huge choice"],
)
def test_freak_cells_are_read_without_a_traceback(cells):
    frame = pd.DataFrame({"n": np.arange(12) / 8, "x": cells * (12 // len(cells))})
    assert frame_source(frame).frame["x"].notna().all()
