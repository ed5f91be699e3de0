"""What the λ control's script needs in order to draw every λ without Python."""

from base64 import b64encode
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from metricviz.charts.chart import Spec, colour_of
from metricviz.charts.funnel import MAX_ROWS, REACH, anonymous, funnel_rows, relative
from metricviz.charts.groups import point_groups
from metricviz.charts.picture import BLUE
from metricviz.core.arrays import Floats, Indexes
from metricviz.core.penalty import penalty_grid
from metricviz.core.spectrum import Spectrum
from metricviz.errors import InputError
from metricviz.explore.shrinkage import ENDS, penalty_in_use, shape_of, sweep, whole_spectrum
from metricviz.study.distances import DISTANCES, MetricSettings
from metricviz.study.method import describe_method
from metricviz.study.parallel import Progress
from metricviz.study.scores import usable_k
from metricviz.study.study import Study, once_per_scoring
from metricviz.table.pairs import PairList, PairTarget
from metricviz.wording import counted, rounded

N_STOPS = 161
STRIDE, COSTLY_STRIDE = 4, 16  # from one stop that is scored to the next
MAX_CELLS = 150_000  # the browser is sent every coordinate of the rows that it draws
FEW_ROWS = 300  # are drawn however wide they are, and no more where every two have a value
N_CANDIDATES = 100  # for the row that is picked at first
CLOUD_EIGENVALUE_RATIO = 16  # the raw cloud is then about four times as wide as high
FAINT_SHARE = 0.1  # of the variance
CLEAR_LOSS = 0.05  # of the score
EQUALLY_FAR = 0.5  # the nearest row's distance, over the median


@dataclass(frozen=True, eq=False)
class DrawnRows:
    spectrum: Spectrum
    places: Indexes  # in the sample
    coordinates: Floats  # centred, in every kept direction
    stops: tuple[float, float, float]  # zero, the suggested λ, and one that is as good as infinite
    typical: int  # the row that fares most like the average at those three
    contrast: float  # at λ = 0: the nearest row's distance over the median, on average


def shrinkage_stage(
    study: Study,
    settings: MetricSettings,
    k: int,
    progress: Progress | None = None,
    to_share: bool = False,
) -> Spec:
    """A stage `to_share` holds one row's drawn positions, and no name, cell or coordinate."""
    drawn, whole = _drawn_rows(study, shape_of(settings)), whole_spectrum(study, settings)
    values, places = drawn.spectrum.eigenvalues, study.folds.rows[drawn.places]
    k = usable_k(study, k)
    is_sample = len(places) < len(study.dataset)
    is_costly = to_share or (is_sample and isinstance(study.dataset.target, PairTarget))
    grid = _grid(drawn.spectrum)
    scored = sorted({*grid[:: COSTLY_STRIDE if is_costly else STRIDE], *drawn.stops})
    score = _score(study, settings, k, scored, progress)
    rows, n_zero = funnel_rows(study, places, n_origins=len(places)), np.sum(values == 0)
    caption = [
        f"The nearest are sought among {len(places):,} of the {len(study.dataset):,} rows."
        if is_sample
        else "",
        f"The spectrum leaves out {n_zero:,} with an eigenvalue of zero." if n_zero else "",
        f"The curve is measured on hidden rows. {describe_method(study, k)}",
    ]
    stage = {
        "stage": "shrinkage",
        "table": study.dataset.source.name,
        "dial": {"stops": [0, *grid], "suggested": drawn.stops[1]},
        "stops": _stops(study, drawn, settings.scatter, score),
        "eigenvalues": values,
        # The top directions within classes are a rotation of their own, and no part of the whole.
        "dropped": whole.eigenvalues[len(values) :] if whole.class_means is None else [],
        "k": k,
        "score": score,
        "subject": f"{len(places):,} sampled rows" if is_sample else "Every row",
        "picked": drawn.typical,
        "caption": " ".join(filter(None, caption)),
    }
    if to_share:
        return stage | _positions_only(drawn, rows, score["penalties"], k)
    return stage | {"rows": rows, "cloud": _cloud(study, drawn)}


def _positions_only(drawn: DrawnRows, rows: Spec, penalties: Floats, k: int) -> Spec:
    squares, views = np.square(drawn.coordinates - drawn.coordinates[drawn.typical]), []
    for penalty in penalties:
        distances = relative(np.sqrt(squares @ drawn.spectrum.scales(penalty) ** 2))
        order = np.argsort(distances, kind="stable")
        nearest = order[order != drawn.typical][:k]
        views.append({"distances": distances.clip(max=REACH).round(2), "nearest": nearest})
    heights = rows.get("heights", [relative(np.sqrt(squares.sum(axis=1)))])
    return {"rows": anonymous(rows, heights[drawn.typical % len(heights)]), "drawn": views}


def _grid(spectrum: Spectrum) -> list[float]:
    """The slider's stops. Few digits, so that a λ read off the page can be typed in."""
    grid = penalty_grid(spectrum, N_STOPS)
    digits = 2 if grid[1] > 1.1 * grid[0] else 3  # no two may be alike
    return [float(f"{value:.{digits}g}") for value in grid]


@once_per_scoring
def _drawn_rows(study: Study, shape: MetricSettings) -> DrawnRows:
    whole, target, sample = whole_spectrum(study, shape), study.dataset.target, study.folds.rows
    if not whole.eigenvalues.any():
        raise InputError(
            "The rows of each class are identical, so there is no scatter to shrink. "
            "Use the spread of all rows, or add features that vary within a class."
        )
    spectrum = whole.top(shape.n_components)
    places = np.random.default_rng(0).permutation(len(sample))
    if isinstance(target, PairList):  # so that the drawn rows have their partners with them
        places = pd.unique(np.r_[target.take(sample).pairs.ravel(), places])
    most = FEW_ROWS if isinstance(target, PairTarget) else MAX_ROWS
    places = places[: np.clip(MAX_CELLS // len(spectrum.eigenvalues), FEW_ROWS, most)]
    coordinates = spectrum.coordinates(study.X[sample[places]])
    coordinates -= coordinates.mean(axis=0)

    stops = (0.0, penalty_in_use(study, shape), _grid(spectrum)[-1])
    traits = []
    for penalty in stops:
        points = coordinates * spectrum.scales(penalty)
        distances = np.array([relative(row) for row in cdist(points[:N_CANDIDATES], points)])
        order = np.argsort(distances, axis=1)[:, 1:6]
        traits.append(np.take_along_axis(distances, order, axis=1)[:, 0])
        if study.dataset.has_target:
            pairs = np.column_stack([np.indices(order.shape)[0].ravel(), order.ravel()])
            misses = study.folds.targets.squared_distances(places[pairs])
            traits.append(np.sqrt(misses).reshape(order.shape).mean(axis=1))
    oddness = sum(((trait - trait.mean()) / (trait.std() or 1)) ** 2 for trait in traits)
    typical = int(np.argmin(oddness))
    return DrawnRows(spectrum, places, coordinates, stops, typical, traits[0].mean())


def _score(
    study: Study,
    settings: MetricSettings,
    k: int,
    penalties: list[float],
    progress: Progress | None,
) -> Spec:
    """The user's λ is swept by itself, so that the other scores are remembered."""
    dataset, shape = study.dataset, shape_of(settings)
    own = [] if settings.penalty is None or settings.penalty in penalties else [settings.penalty]
    swept = [
        sweep(study, shape, tuple(part), overlap=not dataset.is_scored, progress=progress)
        for part in (penalties, own)
        if part
    ]
    order = np.argsort(penalties + own)
    values = np.concatenate(swept)[order, :, k - 1].T
    score = {"penalties": np.array(penalties + own)[order], "shares": not dataset.is_scored}
    if dataset.is_scored:
        measure = f"{k}-NN " if dataset.has_target else ""
        title = f"Score on hidden rows: {measure}{dataset.target.measure.label}"
        return score | {"title": title, "curves": [{"y": values[0], "colour": BLUE}]}
    curves = [
        {"y": shares, "name": end.label, "colour": colour_of(end), "dash": end.name == "euclidean"}
        for end, shares in zip(map(DISTANCES.__getitem__, ENDS), values, strict=True)
    ]
    return score | {"title": "Neighbours shared with each end", "curves": curves}


def _stops(study: Study, drawn: DrawnRows, scatter: str, score: Spec) -> list[Spec]:
    """The two ends of λ and the suggested one, each with what it does to this table."""
    values, variances = drawn.spectrum.eigenvalues, drawn.coordinates.var(axis=0)
    shares, suggested = variances / (variances.sum() or 1), drawn.stops[1]
    scores = score["curves"][0]["y"][np.searchsorted(score["penalties"], drawn.stops)]
    faint, n_above = values <= suggested, int(np.sum(values > suggested))
    zero = f"All {len(values):,} directions count alike, the faintest as much as the widest."
    if faint.any() and (share := shares[faint].sum()) < FAINT_SHARE:
        zero = (
            f"All {len(values):,} directions count alike, even the {faint.sum():,} with only "
            f"{rounded(100 * share, 1)}% of the variance."
        )
        if study.dataset.is_scored and scores[0] < scores[1] - CLEAR_LOSS:
            zero += " Their noise " + (
                "makes all rows about equally far." if drawn.contrast > EQUALLY_FAR else "misleads."
            )
    middle = "No d is above λ, so this is close to Euclidean distance."
    if n_above:
        middle = f"It whitens {counted(n_above, 'wide direction')}"
        middle += f", and lets the {faint.sum():,} under λ fade." if faint.any() else "."
    dimension = drawn.spectrum.effective_dimension(suggested)
    texts = [
        zero,
        f"{middle} Effective dimension (sum of squared weights): {rounded(dimension)}.",
        f"Each direction counts by its variance. The widest is {shares.max():.0%} of the "
        "squared distance"
        + (", and drowns out the others." if shares.max() > 1 - FAINT_SHARE else "."),
    ]
    if len(values) == 1:
        texts = ["With one direction, λ only rescales the distance, so only ties can move."] * 3
    titles = [
        f"λ = 0: {'within-class' if scatter == 'within' else 'Mahalanobis'}",
        f"Suggested: λ = {rounded(suggested)}",
        "Large λ: Euclidean",
    ]
    return [
        {"penalty": penalty, "title": title, "text": text}
        | {"score": "" if score["shares"] else f"score {value:z.3f}"}
        for penalty, title, text, value in zip(drawn.stops, titles, texts, scores, strict=True)
    ]


def _cloud(study: Study, drawn: DrawnRows) -> Spec:
    values, (looks, codes) = drawn.spectrum.eigenvalues, point_groups(study)
    ratios = values[1:] / (values[0] or 1.0) * CLOUD_EIGENVALUE_RATIO
    # One factor for all changes no neighbour, and keeps any units within the range of 32 bits.
    scaled = drawn.coordinates / (np.abs(drawn.coordinates).max() or 1.0)
    return {
        "packed": b64encode(scaled.astype("<f4").tobytes()).decode(),
        "directions": [0, *1 + np.argsort(np.abs(np.log(ratios + 1e-300)))[:1]],
        "codes": codes[drawn.places],
        "groups": looks,
    }
