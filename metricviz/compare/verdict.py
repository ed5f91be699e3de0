"""Which distance to use, and separately how sure that is."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from metricviz.core.arrays import Floats
from metricviz.core.interval import Interval
from metricviz.study.distances import DISTANCES, EUCLIDEAN
from metricviz.study.folds import Folds
from metricviz.study.intervals import Estimate
from metricviz.table.target import Measure

# How far all learned distances stray together from their usual gains, as a share of Euclidean's
# error: a table that rewards one rewards most.
SHARED_SPREAD = 0.25
MIN_ERROR = 0.05
LIKELY_EVIDENCE = 1.0  # standard errors
WORTHWHILE_GAIN = 0.005
WIDE_MARGIN = 0.03  # an interval that reaches past this could hide a difference that matters
TIE = 0.0005  # scores this close print alike
NO_SKILL = "No distance does clearly better than guessing."
ONLY_DRIFT = (
    "No distance clearly follows the target from one row to the next, so any lead over guessing "
    "may come from drift alone."
)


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
    challenger: str  # the advised distance or, where that is Euclidean, the best-scoring other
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
    means = {name: round(gain.mean, 9) for name, gain in gains.items()}
    expected = expected_gains(gains, error=1 - Estimate(euclidean, folds, measure).mean)
    # What a distance usually gains cannot outweigh a proven loss on this table.
    expected |= {name: -np.inf for name, gain in gains.items() if gain.interval().high < 0}
    favourite = max(gains, key=expected.__getitem__)
    learned = has_signal and expected[favourite] > 0
    if learned:
        alike = [name for name in gains if np.allclose(row_scores[name], row_scores[favourite])]
        advised = challenger = max(alike, key=lambda name: DISTANCES[name].usual_gain)
    else:
        advised, challenger = EUCLIDEAN.name, max(gains, key=means.__getitem__)
    lead, gain, sign = gains[challenger], gains[challenger].interval(), 1 if learned else -1

    # Pairing helps with a dominant class, but for R² adds the targets' own spread as noise.
    guessing = baseline.mean() if measure == Measure.R2 else baseline
    skill = Estimate(row_scores[advised] - guessing, folds, measure).interval()
    proven = learned and gain.low > 0 and skill.low > 0
    if not has_signal:
        confidence = Confidence.NO_SIGNAL
    elif proven or (all(other.interval().high < 0 for other in gains.values()) and not learned):
        confidence = Confidence.CLEAR
    elif (
        sign * lead.evidence >= LIKELY_EVIDENCE
        and sign * lead.mean >= WORTHWHILE_GAIN
        and skill.mean > 0
    ):
        confidence = Confidence.LIKELY
    else:
        confidence = Confidence.TOSS_UP

    label, rival = DISTANCES[advised].label, DISTANCES[challenger].label
    sentences = [_gain_sentence(learned, rival, gain, measure)]
    if confidence == Confidence.NO_SIGNAL:
        headline = "No signal: keep Euclidean"
        sentences.insert(0, NO_SKILL if folds.times is None else ONLY_DRIFT)
    elif skill.mean <= 0:
        headline = "A toss-up: there is a faint signal, but guessing does as well"
        confidence = Confidence.TOSS_UP
        sentences.append(
            f"{label} is the best bet, but scores no better than guessing. Try more neighbours, "
            "or another kind of model."
        )
    elif confidence == Confidence.TOSS_UP:
        headline = f"A toss-up: Euclidean does as well as {rival}"
        doubt = ", as far as these rows can tell" if max(gain.high, -gain.low) > WIDE_MARGIN else ""
        reason = "it is expected to gain a little on new rows" if learned else "it is the simplest"
        sentences.append(f"Either will do{doubt}. {label} is the best bet, as {reason}.")
        if max(means.values()) > max(means[challenger], 0) + WORTHWHILE_GAIN:
            sentences.append(_why_not_the_top(advised, means))
    else:
        surely = "clearly" if confidence == Confidence.CLEAR else "likely"
        headline = (
            f"Use {label}: {surely} better than Euclidean"
            if learned
            else f"Keep Euclidean: it is {surely} the best"
        )
        sentences.append(_why_not_the_top(advised, means | {EUCLIDEAN.name: 0.0}))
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


def _gain_sentence(learned: bool, label: str, gain: Interval, measure: Measure) -> str:
    subject = label if learned else f"The best challenger, {label},"
    if gain.low == gain.high == 0:
        return f"{subject} scores the same as Euclidean on every row."
    mean, low, high = (f"{x:+z.3f}".replace("-", "−") for x in (gain.mean, gain.low, gain.high))
    return (
        f"{subject} scores {mean} in {measure.label} against Euclidean (95% interval {low} to "
        f"{high})."
    )


def _why_not_the_top(advised: str, means: Mapping[str, float]) -> str:
    top = max((name for name in means if name != advised), key=means.__getitem__)
    behind, label = means[top] - means[advised], DISTANCES[top].label
    if behind < -TIE:
        return ""
    if behind <= TIE:
        return f"{label} ties with it here, but is the weaker bet for new rows."
    return f"{label} scores {behind:.3f} higher here, but so uncertain a lead is often luck."
