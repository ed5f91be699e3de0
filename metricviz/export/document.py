"""A diagnosis as JSON."""

import json
from dataclasses import asdict
from typing import Any

from metricviz.compare import words
from metricviz.compare.contrasts import against_cosine, cost_of_insisting
from metricviz.compare.inquiry import Inquiry
from metricviz.compare.verdict import Verdict
from metricviz.explore.shrinkage import overlap_in_use
from metricviz.study.folds import guessed_groups
from metricviz.study.scores import Score, score, usable_k
from metricviz.unusual.batch import Batch
from metricviz.unusual.words import headline

FORMAT_VERSION = 1
DIGITS = 10  # the last digits of a float differ between machines


def as_json(result: Inquiry, batch: Batch | None = None) -> str:
    study, dataset = result.study, result.study.dataset
    reading = dataset.source.reading
    document = {
        "format_version": FORMAT_VERSION,
        "rows": len(dataset),
        "rows_scored": study.folds.n_scored,
        "features": dataset.feature_columns,
        "targets": list(dataset.target.names),
        "task": dataset.target.task,
        "k": usable_k(study, result.k),
        "folds": len(study.folds),
        "seed": study.scoring.seed,
        "standardised": study.scoring.standardise,
        "reading": reading and asdict(reading),
        "findings": [asdict(finding) for finding in result.findings],
        "scores": score_entries(result),
        "verdict": result.verdict and _verdict(result.verdict),
        "notes": result.notes,
        "split": result.split,
        "roles": result.roles,
        "penalty": float(f"{result.penalty:.{DIGITS}g}"),
        "why": _why(result),
        "insist": dict(result.settings.insist),
        "unusual": headline(study),
    }
    if result.settings.insist and dataset.is_scored:
        change = cost_of_insisting(result)
        document["insist_gain"] = _rounded(asdict(change))
    if found := against_cosine(result):
        gain = found.gain and _rounded(asdict(found.gain))
        document["cosine"] = {"gain": gain} | _rounded({"neighbours_kept": found.kept})
    if not dataset.is_scored:
        document["shared_neighbours"] = _rounded(overlap_in_use(study, result.settings, result.k))
    if dataset.is_scored and (known := result.comparison().known):
        new = score(study, result.distance, result.settings, usable_k(study, result.k)).interval
        scores = {"seen": _rounded(asdict(known)), "new": _rounded(asdict(new))}
        column = guessed_groups(dataset)[0]
        document["subjects"] = {"column": column, "distance": result.distance.name} | scores
    if result.with_models:
        models = result.model_comparison()
        document["models"] = {name: _rounded(asdict(s)) for name, s in models.scores.items()}
        document["model_advice"] = models.advice
        document["notes"] = [*result.notes, *models.caveats]
    if batch:
        document["new"] = {
            "rows": len(batch.source.frame),
            "flagged": int(batch.oddness.flagged().sum()),
            "stands_clear": int((batch.far_out & batch.oddness.flagged()).sum()),
            "differs": batch.whole.differs,
            "p_value": batch.whole.p_value and float(f"{batch.whole.p_value:.3g}"),
            "moved": batch.whole.moved,
            "message": batch.message,
        }
    return json.dumps(document, indent=2, allow_nan=False)


def score_entries(result: Inquiry) -> dict[str, dict[str, Any]]:
    scores = result.comparison().scores if result.study.dataset.is_scored else ()
    return {score.name: _score_entry(score, result) for score in scores}


def _score_entry(score: Score, result: Inquiry) -> dict[str, Any]:
    entry = asdict(score.plain)
    if score.balanced:
        mean, low, high = asdict(score.balanced).values()
        entry |= {"balanced_accuracy": mean, "balanced_low": low, "balanced_high": high}
    if score.true_neighbours is not None:
        entry["true_neighbours_found"] = score.true_neighbours
    if result.rivals:  # fit times differ from run to run, so they are given only with the rivals
        entry["fit_seconds"] = score.fit_seconds
    entry = _rounded(entry)
    errors = [float(f"{error:.{DIGITS}g}") for error in score.errors]
    if len(errors) == 1:
        entry["rmse"] = errors[0]
    elif errors:
        entry["rmse_by_target"] = dict(zip(result.study.dataset.target.names, errors, strict=True))
    return entry


def _why(result: Inquiry) -> dict[str, Any]:
    why = words.why_of(result)
    return {
        "distance": why.distance.name,
        "message": words.why_sentences(result, why),
        "note": why.note,
        "columns": {name: _rounded(row) for name, row in why.columns.to_dict("index").items()},
    }


def _verdict(verdict: Verdict) -> dict[str, Any]:
    return {
        "distance": verdict.distance,
        "beats_euclidean": verdict.beats_euclidean,
        "challenger": verdict.challenger,
        "gain": _rounded(asdict(verdict.gain)),
        "message": verdict.message,
        "confidence": verdict.confidence,
        "measure": verdict.measure,
    }


def _rounded(numbers: dict[str, float]) -> dict[str, Any]:
    return {key: round(value, DIGITS) + 0.0 for key, value in numbers.items()}
