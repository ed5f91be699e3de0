"""Which distance to use, and separately how sure that is."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from metricviz.compare.signal import Signal
from metricviz.core.arrays import Floats
from metricviz.study.distances import DISTANCES, EUCLIDEAN, FAVOURITES
from metricviz.study.folds import Folds, guessed_groups
from metricviz.study.intervals import Estimate, Interval
from metricviz.table.target import Measure
from metricviz.wording import listed

LIKELY_EVIDENCE = 1.0  # standard errors
WORTHWHILE_GAIN = 0.005
WIDE_MARGIN = 0.03  # an interval that reaches past this could hide a difference that matters
TIE = 0.0005  # scores this close print alike

RowScores = Mapping[str, Floats]  # by the distance's name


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


def advise(row_scores: RowScores, folds: Folds) -> str:
    """The favourite if it scores above Euclidean, else Euclidean, unless another clearly leads it.

    The top score alone would chase noise.
    """
    means = _means(row_scores, folds)
    favourite = next((name for name in FAVOURITES if name in means), EUCLIDEAN.name)
    choice = favourite if means[favourite] > means[EUCLIDEAN.name] else EUCLIDEAN.name
    leaders = [name for name in means if _lead(row_scores, name, choice, folds).interval().low > 0]
    return max(leaders, key=means.__getitem__, default=choice)


def reach_verdict(row_scores: RowScores, baseline: Floats, folds: Folds, signal: Signal) -> Verdict:
    measure, means = folds.dataset.target.measure, _means(row_scores, folds)
    advised = EUCLIDEAN.name if signal == Signal.NONE else advise(row_scores, folds)
    learned, others = advised != EUCLIDEAN.name, [name for name in means if name != EUCLIDEAN.name]
    challenger = advised if learned else max(others, key=means.__getitem__)
    gains = {name: _lead(row_scores, name, EUCLIDEAN.name, folds) for name in others}
    gain, sign = gains[challenger], 1 if learned else -1
    # Pairing helps with a dominant class, but for R² adds the targets' own spread as noise.
    guessing = baseline.mean() if measure == Measure.R2 else baseline
    skill = Estimate(row_scores[advised] - guessing, folds, measure).interval()
    if learned:
        is_proven = gain.interval().low > 0 and skill.low > 0
    else:
        is_proven = all(other.interval().high < 0 for other in gains.values())

    if signal == Signal.NONE:
        confidence = Confidence.NO_SIGNAL
    elif signal == Signal.KNOWN_CODES or skill.mean <= 0:
        confidence = Confidence.TOSS_UP
    elif is_proven:
        confidence = Confidence.CLEAR if signal == Signal.FULL else Confidence.LIKELY
    elif sign * gain.evidence >= LIKELY_EVIDENCE and sign * gain.mean >= WORTHWHILE_GAIN:
        confidence = Confidence.LIKELY
    else:
        confidence = Confidence.TOSS_UP

    headline, limit = _limits(advised, folds, signal, beats_guessing=skill.mean > 0)
    top, guess = max(means, key=means.__getitem__), Estimate(baseline, folds, measure).mean
    sentences = [limit, f"{_label(advised)} scores {figure(means[advised])} in {measure.label},"]
    if signal == Signal.NONE or skill.mean <= 0:
        sentences.append(f"against {figure(guess)} for guessing.")
    else:
        rival = EUCLIDEAN.name if learned else challenger
        sentences.append(_against(rival, means[rival], gain.interval()))
    if not headline and learned and gain.interval().low > 0 >= skill.low:
        sentences.append("Its lead over guessing is less sure.")
    if not headline and top != challenger and means[top] > means[advised] + TIE:
        ahead = means[top] - means[advised]
        sentences.append(f"{_label(top)} scores {ahead:.3f} more, which may be luck.")
    return Verdict(
        distance=advised,
        confidence=confidence,
        measure=measure,
        beats_euclidean=learned and confidence == Confidence.CLEAR,
        challenger=challenger,
        gain=gain.interval(),
        headline=headline or _headline(advised, confidence, gain.interval()),
        explanation=" ".join(filter(None, sentences)),
    )


def _means(row_scores: RowScores, folds: Folds) -> dict[str, float]:
    """Simplest first, so that a tie goes to the simpler distance."""
    measure, names = folds.dataset.target.measure, [n for n in DISTANCES if n in row_scores]
    return {name: round(Estimate(row_scores[name], folds, measure).mean, 9) for name in names}


def _lead(row_scores: RowScores, name: str, other: str, folds: Folds) -> Estimate:
    lead = (row_scores[name] - row_scores[other]).round(9)
    return Estimate(lead, folds, folds.dataset.target.measure)


def _headline(advised: str, confidence: Confidence, gain: Interval) -> str:
    label, surely = _label(advised), {"clear": "clearly", "likely": "likely"}
    if advised == EUCLIDEAN.name and confidence in surely:
        return f"Keep Euclidean: it is {surely[confidence]} the best"
    if advised == EUCLIDEAN.name:
        return "Keep Euclidean: no other distance is clearly better"
    if confidence in surely:
        return f"Use {label}: {surely[confidence]} better than Euclidean"
    doubt = "its lead may be luck" if gain.high > WIDE_MARGIN else "Euclidean is about as good"
    return f"Use {label}, though {doubt}"


def _limits(advised: str, folds: Folds, signal: Signal, beats_guessing: bool) -> tuple[str, str]:
    """The headline and the first sentence, where the ranking matters less than a lack of skill."""
    use = "Keep Euclidean" if advised == EUCLIDEAN.name else f"Use {_label(advised)}"
    if signal == Signal.NONE and folds.times is None:
        return "No signal: keep Euclidean", "No distance does clearly better than guessing."
    drift = "No distance follows the target's moves, or clearly beats repeating its latest values."
    if signal == Signal.NONE:
        return "No signal beyond drift: keep Euclidean", drift
    if signal == Signal.LEVELS:
        return f"{use}, but expect only the level of each {listed(folds.series)}", drift
    if signal == Signal.KNOWN_CODES:
        names = listed(guessed_groups(folds.dataset))
        headline = f"{use}, but only known values of {names} can be predicted"
        return headline, "For new values, no distance does clearly better than guessing."
    if not beats_guessing:
        remedy = "There is a faint signal, which more neighbours or the predictor may bring out."
        return f"{use}, but it does no better than guessing", remedy
    return "", ""


def _against(rival: str, score: float, gain: Interval) -> str:
    name = "Euclidean" if rival == EUCLIDEAN.name else f"the best other, {_label(rival)}"
    if gain.low == gain.high == 0:
        return f"and so does {name}."
    # The lead is that of whichever is ahead, so that it reads as a plain positive number.
    low, high = (gain.low, gain.high) if gain.mean >= 0 else (-gain.high, -gain.low)
    return (
        f"against {figure(score)} for {name}: a difference of {figure(abs(gain.mean))} "
        f"(95% interval {figure(low)} to {figure(high)})."
    )


def _label(name: str) -> str:
    return DISTANCES[name].label


def figure(score: float) -> str:
    return f"{score:z.3f}".replace("-", "−")
