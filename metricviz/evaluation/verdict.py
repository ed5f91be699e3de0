"""Which distance to use, and whether its lead is more than noise."""

from collections.abc import Mapping
from dataclasses import dataclass

from metricviz.core.arrays import Floats
from metricviz.evaluation.distances import DISTANCES, EUCLIDEAN, Distance
from metricviz.evaluation.folds import Folds
from metricviz.evaluation.intervals import Interval, mean_interval, standard_error


@dataclass(frozen=True)
class Verdict:
    distance: Distance  # the one to use
    challenger: Distance  # the winner or, where none wins, the best besides Euclidean
    gain: Interval  # of the challenger over Euclidean
    headline: str
    explanation: str

    @property
    def has_winner(self) -> bool:
        return self.distance is not EUCLIDEAN


def reach_verdict(row_scores: Mapping[str, Floats], baseline: Floats, folds: Folds) -> Verdict:
    """A winner beats both Euclidean and the baseline, row by row on the shared folds.

    Among winners, the simplest that is within one standard error of the best is named.
    """
    euclidean = row_scores[EUCLIDEAN.name]
    challengers = [name for name in row_scores if name != EUCLIDEAN.name]
    gains = {
        name: mean_interval(row_scores[name] - euclidean, folds, len(challengers))
        for name in challengers
    }
    # Pairing helps with a dominant class, but for R² adds the targets' own spread as noise.
    guessing = baseline if folds.dataset.has_classes else baseline.mean()
    skilled = {
        name
        for name, scores in row_scores.items()
        if mean_interval(scores - guessing, folds, len(row_scores)).low > 0
    }
    winners = [name for name in challengers if gains[name].low > 0 and name in skilled]
    best = named = max(winners or challengers, key=lambda name: gains[name].mean)
    for name in winners:
        behind = row_scores[best] - row_scores[name]
        if behind.mean() <= standard_error(behind, folds) + 1e-9:
            named = name
            break

    challenger, gain = DISTANCES[named], gains[named]
    lead = (
        f"{gain.mean:+z.3f} in {folds.dataset.score_name} (95% interval {gain.low:+z.3f} to "
        f"{gain.high:+z.3f}, allowing for {len(challengers)} challengers)"
    ).replace("-", "−")
    if winners:
        explanation = f"It beats Euclidean by {lead}. That is more than noise."
        if gains[best].mean - gain.mean >= 0.0005:
            explanation += (
                f" {DISTANCES[best].label} scores a little higher, but within noise of it, "
                "and is less simple."
            )
        top = max(challengers, key=lambda name: gains[name].mean)
        if gains[top].mean - gains[best].mean >= 0.0005:
            explanation += f" {DISTANCES[top].label} ranks first, but its lead is less certain."
        return Verdict(challenger, challenger, gain, f"Use: {challenger.label}", explanation)

    explanation = f"The best challenger, {challenger.label}, differs from it by {lead}."
    headline = "No real difference: keep Euclidean"
    if not skilled or gain.low > 0:
        explanation += (
            " Neither is clearly better than guessing, so neighbours may say little about this "
            "target."
        )
    elif gain.high < 0:
        headline = "Euclidean wins: keep it"
    elif gain.low == gain.high:
        explanation = f"The best challenger, {challenger.label}, scores the same on every row."
    else:
        explanation += " That could be noise."
    return Verdict(EUCLIDEAN, challenger, gain, headline, explanation)
