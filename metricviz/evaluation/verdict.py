"""Which distance to use, and separately how sure that is."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from metricviz.core.arrays import Floats
from metricviz.evaluation.distances import DISTANCES, EUCLIDEAN
from metricviz.evaluation.folds import Folds
from metricviz.evaluation.intervals import Estimate, Interval
from metricviz.tables.target import Measure

# How far all learned distances stray together from their usual gains, as a share of Euclidean's
# error: a table that rewards one rewards most.
SHARED_SPREAD = 0.25
MIN_ERROR = 0.05
LIKELY_EVIDENCE = 1.0  # standard errors
WORTHWHILE_GAIN = 0.005
WIDE_MARGIN = 0.03  # an interval wider than ± this could hide a gain that matters
TIE = 0.0005  # scores this close print alike


class Confidence(StrEnum):
    CLEAR = "clear"
    LIKELY = "likely"
    TOSS_UP = "toss_up"
    NO_SIGNAL = "no_signal"


@dataclass(frozen=True)
class Verdict:
    distance: str  # the best bet for new rows, proven or not
    confidence: Confidence
    measure: Measure
    beats_euclidean: bool  # by a 95% test
    challenger: str  # the advised distance or, where that is Euclidean, the best other
    gain: Interval  # of the challenger over Euclidean
    headline: str
    explanation: str

    @property
    def message(self) -> str:
        return f"{self.headline}. {self.explanation}"


def reach_verdict(
    row_scores: Mapping[str, Floats], baseline: Floats, folds: Folds, has_signal: bool
) -> Verdict:
    measure = folds.dataset.target.measure
    euclidean = row_scores[EUCLIDEAN.name]
    gains = {
        name: Estimate(scores - euclidean, folds, measure)
        for name, scores in row_scores.items()
        if name != EUCLIDEAN.name
    }
    means = {EUCLIDEAN.name: 0.0} | {name: gain.mean for name, gain in gains.items()}
    expected = expected_gains(gains, error=1 - Estimate(euclidean, folds, measure).mean)
    # Whatever is usual, a distance that did no better than Euclidean here is never advised.
    ahead = [name for name in gains if gains[name].mean > 1e-12 and expected[name] > 0]
    challenger = max(ahead or gains, key=(expected if ahead else means).__getitem__)
    alike = [name for name in gains if np.allclose(row_scores[name], row_scores[challenger])]
    challenger = max(alike, key=lambda name: DISTANCES[name].usual_gain)
    lead, gain = gains[challenger], gains[challenger].interval(len(gains))
    advised = challenger if has_signal and ahead else EUCLIDEAN.name

    # Pairing helps with a dominant class, but for R² adds the targets' own spread as noise.
    guessing = baseline.mean() if measure == Measure.R2 else baseline
    skill = Estimate(row_scores[advised] - guessing, folds, measure)
    proven = advised == challenger and gain.low > 0 and skill.interval(len(row_scores)).low > 0
    sign = 1 if advised == challenger else -1
    if not has_signal:
        confidence = Confidence.NO_SIGNAL
    elif proven or (sign < 0 and all(g.interval(len(gains)).high < 0 for g in gains.values())):
        confidence = Confidence.CLEAR
    elif (
        sign * lead.evidence >= LIKELY_EVIDENCE
        and sign * lead.mean >= WORTHWHILE_GAIN
        and skill.mean > 0
    ):
        confidence = Confidence.LIKELY
    else:
        confidence = Confidence.TOSS_UP

    wide = gain.high - gain.mean > WIDE_MARGIN
    sentences = [_gain_sentence(advised, challenger, gain, measure, len(gains))]
    sentences.append(_HOW_SURE[confidence] if confidence != Confidence.TOSS_UP else _TOSS_UP[wide])
    if has_signal:
        sentences.append(_why_not_the_top(advised, means))
        if skill.mean <= 0:
            sentences.append(
                "Neighbours do resemble each other in the target, but their vote does no better "
                "than guessing. Try more neighbours, or another kind of model."
            )
    headline = _headline(advised, confidence, wide)
    explanation = " ".join(filter(None, sentences))
    return Verdict(advised, confidence, measure, proven, challenger, gain, headline, explanation)


def expected_gains(gains: Mapping[str, Estimate], error: float) -> dict[str, float]:
    """Pull each measured gain toward what that distance usually gains, the more the noisier it is.

    This is the posterior mean under a normal prior. The top score alone would chase noise.
    """
    unit = min(max(error, MIN_ERROR), 1.0)
    usual = unit * np.array([DISTANCES[name].usual_gain for name in gains])
    learns = np.array([DISTANCES[name].linear for name in gains], dtype=float)
    own = np.array([DISTANCES[name].gain_spread for name in gains])
    prior = unit**2 * (SHARED_SPREAD**2 * np.outer(learns, learns) + np.diag(own**2))
    parts = np.array([gain.unit_parts for gain in gains.values()])
    measured = np.array([gain.mean for gain in gains.values()])
    pulled = usual + prior @ np.linalg.solve(prior + parts @ parts.T, measured - usual)
    return dict(zip(gains, pulled.tolist(), strict=True))


_HOW_SURE = {
    Confidence.CLEAR: "That is more than noise.",
    Confidence.LIKELY: "The lead is probably real, but these rows do not prove it.",
    Confidence.NO_SIGNAL: "Under no distance are a row's neighbours clearly a better guide to its "
    "target than guessing, so there is no ground for learning one.",
}
_TOSS_UP = {
    True: "There are too few rows to tell them apart: Euclidean may do about as well.",
    False: "Any difference is small.",
}


def _headline(advised: str, confidence: Confidence, wide: bool) -> str:
    if confidence == Confidence.NO_SIGNAL:
        return "No signal: keep Euclidean"
    if advised == EUCLIDEAN.name:
        ending = {
            Confidence.CLEAR: "it is clearly the best",
            Confidence.LIKELY: "it is likely the best",
            Confidence.TOSS_UP: "too few rows to tell" if wide else "the others do about as well",
        }
        return f"Keep Euclidean: {ending[confidence]}"
    ending = {
        Confidence.CLEAR: "clearly better than Euclidean",
        Confidence.LIKELY: "likely better than Euclidean",
        Confidence.TOSS_UP: "the best bet, but too few rows to tell"
        if wide
        else "a toss-up, and Euclidean would do about as well",
    }
    return f"Use {DISTANCES[advised].label}: {ending[confidence]}"


def _gain_sentence(
    advised: str, challenger: str, gain: Interval, measure: Measure, n_challengers: int
) -> str:
    label = DISTANCES[challenger].label
    subject = label if advised == challenger else f"The best challenger, {label},"
    if gain.low == gain.high == 0:
        return f"{subject} scores the same as Euclidean on every row."
    mean, low, high = (f"{x:+z.3f}".replace("-", "−") for x in (gain.mean, gain.low, gain.high))
    return (
        f"{subject} scores {mean} in {measure.label} against Euclidean (95% interval {low} to "
        f"{high}, allowing for {n_challengers} challengers)."
    )


def _why_not_the_top(advised: str, means: Mapping[str, float]) -> str:
    top = max((name for name in means if name != advised), key=means.__getitem__)
    behind, label = means[top] - means[advised], DISTANCES[top].label
    if behind < -TIE:
        return ""
    if behind <= TIE:
        usual = DISTANCES[advised].usual_gain > DISTANCES[top].usual_gain
        reason = "usually does less well on new rows" if usual else "shows no gain worth having"
        return f"{label} ties with it, but {reason}."
    return (
        f"{label} scores {behind:.3f} higher, but a lead that is so uncertain is often luck, "
        f"and on the whole evidence {DISTANCES[advised].label} is the safer bet for new rows."
    )
