"""One small transformer for each kind of column that is not a plain number.

Each takes a column that has been read, and gives a block of features. A saved pipeline names these
classes, so they must stay importable here.
"""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.utils.extmath import randomized_svd

from metricviz.core.arrays import Floats, centred, with_fixed_signs
from metricviz.errors import InputError
from metricviz.estimators.saving import Versioned
from metricviz.reading.cells import Labels
from metricviz.reading.labels import EMPTY_LEVEL, places_among
from metricviz.reading.profiles import MAX_TAGS, tag_separator, tags_in
from metricviz.wording import quoted

PLACE_IN_TIME = "place in time"
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MAX_FITTED_TEXTS = 5_000
MAX_TEXT_LENGTH = 2_000  # characters
MAX_GRAMS = 20_000


class Part(TransformerMixin, Versioned, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    names_: list[str]  # one for each feature


class Indicators(Part):
    """One for each label, or one in all for two. An empty cell is a label of its own.

    They stay 0 or 1: scaled, a rare label would dominate the distance.
    """

    def fit(self, labels: Labels, y: Any = None) -> Self:
        self.levels_ = sorted({label or EMPTY_LEVEL for label in labels.spellings})
        self.names_ = self.levels_[1:] if len(self.levels_) == 2 else self.levels_
        return self

    def transform(self, labels: Labels) -> Floats:
        """An unseen label has none of the indicators; half, where there is one."""
        codes = places_among(labels.spellings, self.levels_)[labels.codes, None]
        if len(self.levels_) == 2:
            return np.where(codes < 0, 0.5, codes)
        return (codes == np.arange(len(self.levels_))).astype(np.float64)


class Spelling(Part):
    """TF-IDF of the runs of three and four letters within words, cut down by an SVD."""

    n_passes = 3

    def __init__(self, width: int = 30) -> None:
        self.width = width

    def fit(self, labels: Labels, y: Any = None) -> Self:
        texts = labels.column().sample(min(len(labels.codes), MAX_FITTED_TEXTS), random_state=0)
        codes, distinct = pd.factorize(texts.fillna(EMPTY_LEVEL))
        self.grams_ = CountVectorizer(
            analyzer="char_wb", ngram_range=(3, 4), max_features=MAX_GRAMS, dtype=np.float64
        )
        counts = _through_words(distinct, self.grams_.fit_transform)
        self.weights_ = TfidfTransformer(sublinear_tf=True).fit(counts[codes])
        rows, repeats = self.weights_.transform(counts), np.bincount(codes)
        # A text counts by the root of its repeats, which leaves room for the rarer ones.
        weighted = sparse.diags_array(repeats**0.25) @ rows
        width = min(self.width, *rows.shape)
        _, sizes, axes = randomized_svd(weighted, width, n_iter=self.n_passes, random_state=0)
        axes = with_fixed_signs(axes[sizes > 1e-8 * sizes[0]].T)
        self.axes_ = axes / total_spread((rows @ axes)[codes])
        self.names_ = [f"part {number + 1}" for number in range(axes.shape[1])]
        return self

    def transform(self, labels: Labels) -> Floats:
        distinct = pd.Index([label or EMPTY_LEVEL for label in labels.spellings])
        blocks = [
            self.weights_.transform(_through_words(some, self.grams_.transform)) @ self.axes_
            for start in range(0, len(distinct), MAX_FITTED_TEXTS)
            for some in [distinct[start : start + MAX_FITTED_TEXTS]]
        ]
        return np.vstack(blocks)[labels.codes]


class ManyLabels(Spelling):
    """A category with too many labels for an indicator each."""

    n_passes = 0  # an exact SVD would put all rare labels at one point; a sketch keeps them apart

    def fit(self, labels: Labels, y: Any = None) -> Self:
        self.levels_ = sorted({label or EMPTY_LEVEL for label in labels.spellings})
        return super().fit(labels)

    def transform(self, labels: Labels) -> Floats:
        places = zip(labels.spellings, places_among(labels.spellings, self.levels_), strict=True)
        known = [label if place < 0 else self.levels_[place] for label, place in places]
        return super().transform(Labels(labels.codes, known))


class Tagged(Part):
    """One indicator for each of the commonest tags in cells such as `Drama|Comedy`."""

    def fit(self, labels: Labels, y: Any = None) -> Self:
        self.separator_ = tag_separator(cells := labels.column())
        counts = tags_in(cells, self.separator_).value_counts().sort_index()
        self.names_ = sorted(counts.nlargest(MAX_TAGS).index) or [EMPTY_LEVEL]
        self.spread_ = 1.0
        self.spread_ = max(1.0, total_spread(self.transform(labels)))
        return self

    def transform(self, labels: Labels) -> Floats:
        tags = tags_in(labels.column(), self.separator_)
        places = pd.Index(self.names_).get_indexer(tags)
        encoded = np.zeros((len(labels.codes), len(self.names_)))
        encoded[tags.index[places >= 0], places[places >= 0]] = 1 / self.spread_
        return encoded


class Calendar(Part):
    """A date's place in time, its phase in the year and in the day, and its weekday."""

    def fit(self, dates: pd.Series, y: Any = None) -> Self:
        features = _calendar(dates.dropna())
        varies = features.max() - features.min() > 1e-9
        steps = dates.dt.floor("D").drop_duplicates().sort_values().diff()
        if steps.min() >= pd.Timedelta(28, "D"):
            varies[list(WEEKDAYS)] = False  # of monthly figures
        self.names_ = features.columns[varies].tolist() or [PLACE_IN_TIME]
        self.mean_ = features[self.names_].mean().fillna(0).to_numpy()
        days = features[PLACE_IN_TIME].std(ddof=0) if varies[PLACE_IN_TIME] else np.inf
        self.scale_ = np.where(np.equal(self.names_, PLACE_IN_TIME), days, 1.0)
        self.scale_ *= total_spread(self.transform(dates))
        return self

    def transform(self, dates: pd.Series) -> Floats:
        """A gap gets the mean of each feature."""
        values = (_calendar(dates)[self.names_].to_numpy() - self.mean_) / self.scale_
        return np.where(dates.isna().to_numpy()[:, None], 0.0, values)


class Vector(Part):
    """The vectors as they are. A gap gets the mean."""

    def __init__(self, column: str = "") -> None:
        self.column = column

    def fit(self, vectors: Floats, y: Any = None) -> Self:
        self.mean_ = pd.DataFrame(vectors).mean().fillna(0).to_numpy()
        self.names_ = [f"part {number + 1}" for number in range(len(self.mean_))]
        return self

    def transform(self, vectors: Floats) -> Floats:
        if not vectors.size or not self.mean_.size:
            return np.tile(self.mean_, (len(vectors), 1))
        if vectors.shape[1] != len(self.mean_):
            raise InputError(
                f"The vectors in {quoted(self.column)} have {vectors.shape[1]:,} numbers, and the "
                f"first table's had {len(self.mean_):,}. Make them with the same model."
            )
        return np.where(np.isnan(vectors), self.mean_, vectors)


def total_spread(block: Floats) -> float:
    """Divided by this, a block counts in a distance as much as one standardised number."""
    unit = float(np.abs(block).max(initial=0)) or 1.0  # whose square cannot underflow
    spread = float(np.linalg.norm(centred(block / unit)[0]) / np.sqrt(len(block)))
    return unit * spread if spread > 1e-12 else 1.0


def _through_words(texts: pd.Index, count_grams: Any) -> Any:
    """Each word is cut into runs of letters once, however often it occurs."""
    words = CountVectorizer(token_pattern=r"\S+")
    counts = words.fit_transform(texts.str[:MAX_TEXT_LENGTH])
    return counts @ count_grams(words.get_feature_names_out())


def _calendar(dates: pd.Series) -> pd.DataFrame:
    days = (dates.dt.as_unit("us") - np.datetime64(0, "us")) / pd.Timedelta(1, "D")
    year = (dates.dt.day_of_year - 1) / (365 + dates.dt.is_leap_year)
    features = {PLACE_IN_TIME: days}
    for name, phase in [("year", year), ("day", days % 1)]:
        for turns in (1, 2, 3):  # the faster waves can follow a rush hour or a holiday
            angle = 2 * np.pi * turns * phase
            features[f"sine {turns} of the {name}"] = np.sin(angle) / np.sqrt(turns)
            features[f"cosine {turns} of the {name}"] = np.cos(angle) / np.sqrt(turns)
    features |= {name: dates.dt.day_of_week == day for day, name in enumerate(WEEKDAYS)}
    return pd.DataFrame(features).astype(np.float64)
