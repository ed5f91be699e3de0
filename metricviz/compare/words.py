"""The advice and its reasons, as sentences and small tables."""

from collections.abc import Callable
from functools import partial
from itertools import takewhile

from metricviz.charts.appearance import Curve, curve_of
from metricviz.compare.contrasts import against_cosine, cost_of_insisting
from metricviz.compare.inquiry import Inquiry
from metricviz.compare.why import LOOSER, N_NAMED, Why, explain
from metricviz.explore.shrinkage import overlap_in_use
from metricviz.finding import Finding
from metricviz.study.distances import BY_SCATTER, EUCLIDEAN, Distance
from metricviz.study.fitting import fitted_map
from metricviz.study.intervals import Interval, interval_cells
from metricviz.study.scores import usable_k
from metricviz.table.target import Measure
from metricviz.wording import Rows, abridged, counted, duration, joined, listed, quoted, rounded

MAX_ERROR_COLUMNS = 3
LOOSE_MATCH = 0.35
IMPORTANCE = "Importance is the {} that is lost when the column is shuffled."
MATCH = "Match is 1 if neighbours are equal in it, and 0 if they are no closer than any two rows."
WHY_HEADINGS = {"importance": "Importance", "match": "Match", "euclidean_match": "Euclidean match"}


def answer(result: Inquiry) -> tuple[str, str]:
    """The headline, and the sentences under it: the result, and what the user has set."""
    if verdict := result.verdict:
        title, explanation = verdict.headline, verdict.explanation
    else:
        shared = overlap_in_use(result.study, result.settings, result.k)
        title = "No target, so no distance can be called the best"
        explanation = (
            f"Neighbours are found by {result.distance.label}. Of a row's "
            f"{usable_k(result.study, result.k)} nearest, Euclidean distance would pick "
            f"{shared['euclidean']:.0%} too, and Mahalanobis distance {shared['mahalanobis']:.0%}. "
            "Name a target to get scores."
        )
    sentences = [explanation, _cosine_sentence(result), own_settings(result)]
    return title, " ".join(filter(None, sentences))


def own_settings(result: Inquiry) -> str:
    """What the user has set of the penalized distance, which would otherwise be tuned."""
    settings, told = result.settings, []
    if settings.penalty is not None:
        told.append(_penalty(result))
    if settings.n_components:
        told.append(f"the top {counted(settings.n_components, 'component')}")
    if not settings.center:
        told.append("no centring")
    return (
        f"As you set it, {BY_SCATTER[settings.scatter].label} has {joined(told)}." if told else ""
    )


def _penalty(result: Inquiry) -> str:
    recipe = BY_SCATTER[result.settings.scatter].recipe(result.settings)
    step = fitted_map(result.study, recipe).learned
    dimension = f"{rounded(step.effective_dimension_, 2)} of {step.n_features_in_:,}"
    return f"λ = {rounded(step.penalty_)} (effective dimension {dimension})"


def doubts(result: Inquiry) -> list[Finding]:
    """The findings that stand before the advice."""
    return [finding for finding in result.findings if finding.bears_on_verdict]


def definition(distance: Distance) -> str:
    return distance.label + distance.summary.removeprefix("It")


def _cosine_sentence(result: Inquiry) -> str:
    if not (found := against_cosine(result)):
        return ""
    kept = f"keeps {found.kept:.0%} of cosine's neighbours"
    if found.gain:
        kept = f"scores {_signed(found.gain)} and {kept}"
    return f"Against the cosine of the raw vectors, {result.distance.label} {kept}."


def _signed(gain: Interval) -> str:
    text = f"{gain.mean:+z.3f} (95% interval {gain.low:+z.3f} to {gain.high:+z.3f})"
    return text.replace("-", "−")


def why_of(result: Inquiry, distance: Distance | None = None) -> Why:
    return explain(result.study, distance or result.distance, result.settings, result.k)


def why_sentences(result: Inquiry, why: Why) -> str:
    """What the distance is, how well its neighbours do, and on which columns they match."""
    named = partial(_families, why, curve_of(result.study))
    if why.measure:
        sentences = definition(why.distance), _misses(result, why.distance), _matches(why, named)
        return " ".join(filter(None, sentences))
    names = [*why.families]
    match, how = why.columns.match[names], f"most closely on {named(names[:2])}"
    if len(names) > 1 and match.max() - match.min() < LOOSER:
        how = "about equally on every column"
    elif len(names) > 2:
        how += f", and least on {named(names[-1:])}"
    return f"{definition(why.distance)} Its neighbours match {how}."


def _misses(result: Inquiry, distance: Distance) -> str:
    """For one numeric target, the score in its own units."""
    other, rival = (None, "guessing") if distance is EUCLIDEAN else (EUCLIDEAN, "Euclidean")
    errors = {score.distance: score.errors for score in result.comparison().scores}
    if len(errors[distance]) != 1:
        return ""
    return (
        f"Its neighbours miss {listed(result.study.dataset.target.names)} by "
        f"{rounded(errors[distance][0])} (root mean squared error), against "
        f"{rounded(errors[other][0])} for {rival}."
    )


def _matches(why: Why, named: Callable[[list[str]], str]) -> str:
    leading = why.columns.loc[[name for name in why.families if name in why.clear][:N_NAMED]]
    names = named(leading.index.tolist())
    if leading.empty:
        return "No single column clearly matters on its own."
    if (leading.match < leading.euclidean_match - LOOSER).all():
        opening = f"It relies on a blend of columns, led by {names}"
    else:
        opening = f"It relies most on {names}"
    for name in why.given_up[:1]:
        stops = why.columns.match[name] < LOOSE_MATCH
        verb = "stops matching on" if stops else "cares less than Euclidean about"
        return f"{opening}, and {verb} {named([name])}."
    return f"{opening}."


def _families(why: Why, curve: Curve | None, names: list[str]) -> str:
    def named(first: str, *copies: str) -> str:
        onward = (
            curve.names[curve.names.index(first) + 1 :] if curve and first in curve.names else ()
        )
        if band := list(takewhile(copies.__contains__, onward)):
            return f"the band {quoted(first)} to {quoted(band[-1])}"
        beside = f" (with {counted(len(copies), 'near copy', 'near copies')})" if copies else ""
        return quoted(first) + beside

    return joined([named(*why.families[name]) for name in names])


def why_table(why: Why) -> Rows:
    cells = why.shown.map("{:z.3f}".format).rename(columns=WHY_HEADINGS).to_dict("index")
    return [{"Column": why.label(name), **row} for name, row in cells.items()]


def insist_sentences(result: Inquiry) -> str:
    study, settings = result.study, result.settings
    shares = [f"{100 * share:.3g}% to {quoted(name)}" for name, share in settings.insist]
    if not shares:
        return ""
    given = f"Of every distance, Euclidean too, you give at least {joined(shares)}."
    if not result.is_scored:
        return given
    change = _signed(cost_of_insisting(result))
    return f"{given} That changes the held-out {study.dataset.target.measure.label} by {change}."


def penalty_sentence(result: Inquiry) -> str:
    tuned = result.study.dataset.target.learned_as
    how = "chosen by leave-one-out kNN" if tuned else "the largest eigenvalue"
    how = how if result.settings.penalty is None else "as you set it"
    label = BY_SCATTER[result.settings.scatter].label
    return f"On the whole table, {label} has {_penalty(result)}, {how}."


def score_table(result: Inquiry, detailed: bool = False) -> Rows:
    """`detailed` adds the fit times and the true neighbours found."""
    if not result.is_scored:
        return []
    target, table = result.study.dataset.target, []
    for score in result.comparison().scores:
        row = {"Distance": score.label, **interval_cells(score.interval, target.measure)}
        if target.measure == Measure.BALANCED_ACCURACY:
            row["Accuracy"] = f"{score.plain.mean:.3f}"
        for number, (name, error) in enumerate(zip(target.names, score.errors, strict=False), 1):
            if number <= MAX_ERROR_COLUMNS:
                heading = f"RMS error in {abridged(name, 20)}"
                row[f"{heading} ({number})" if heading in row else heading] = rounded(error)
        if detailed and score.true_neighbours is not None:
            row["True neighbours found"] = f"{score.true_neighbours:.1%}"
        if detailed:
            row["Fit time"] = duration(score.fit_seconds) if score.fit_seconds else "none"
        table.append(row)
    return table
