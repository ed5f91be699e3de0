"""A short script that rebuilds a pipeline from the original table, by way of `diagnose`.

Every name from the table goes in through `repr`, so it can only ever be a string.
"""

from dataclasses import asdict
from pprint import pformat
from typing import Any

from metricviz.reading.options import reading_arguments
from metricviz.study.distances import Distance, MetricSettings
from metricviz.study.study import Study
from metricviz.table.spreadsheet import id_columns
from metricviz.wording import joined


def snippet(study: Study, distance: Distance, settings: MetricSettings) -> str:
    dataset, source = study.dataset, study.dataset.source
    guessed = (*dataset.target.names, *dataset.subjects)  # a group that is named is no feature
    roles = {name: role.value for name, role in dataset.roles.items() if name not in guessed}
    options, chosen = _options(study, settings), _chosen(study, distance, settings)
    separate = source.given and source.given.separate_target
    own_pairs = source.pairs and not source.pairs.file_name
    table = "table" if source.given else repr(source.file_name)
    target = "y" if separate else repr(list(dataset.target.names))

    lines = [f"from metricviz import diagnose{'' if source.given else ', read_table'}", ""]
    needed = {"`table`": source.given, "`y`": separate, "`pairs`": own_pairs}
    if yours := [name for name in needed if needed[name]]:
        lines.append(f"# Set {joined(yours)} to what you diagnosed.")
    lines += [
        f"roles = {pformat(roles, sort_dicts=False)}",
        f"options = {pformat(options, sort_dicts=False)}",
        f"result = diagnose({table}, {target}, roles=roles, {'pairs=pairs, ' if own_pairs else ''}"
        "**options)",
        f"pipeline = result.pipeline({chosen})",
        *([f"predictor = result.predictor({chosen})"] if dataset.has_target else []),
        "",
    ]
    if not source.given:
        lines.append(f"table = read_table({table}, **options.get('reading', {{}})).frame")
    if len(dataset) < len(source.frame):
        lines.append("table = table.iloc[result.used_rows]  # those that have a target")
    lines.append("transformed = pipeline.transform(table)")
    if not source.given and (known := [*id_columns(dataset), *dataset.target.names]):
        lines.append(f"ids = table[{known!r}]  # of the same rows, in the same order")
    return "\n".join(lines) + "\n"


def _options(study: Study, settings: MetricSettings) -> dict[str, Any]:
    dataset, source = study.dataset, study.dataset.source
    reading = reading_arguments(source.options)
    options = asdict(study.scoring)
    options["folds"] = options.pop("n_folds")
    more = {
        "task": dataset.has_target and dataset.target.kind,
        "insist": dict(settings.insist),
        "missing": dict(source.missing),
        "reading": reading | ({"labels": source.labels_file} if source.labels_file else {}),
        "pairs": source.pairs and source.pairs.file_name,
    }
    return options | {name: value for name, value in more.items() if value}


def _chosen(study: Study, distance: Distance, settings: MetricSettings) -> str:
    """The distance, and those of its settings that are not the usual ones."""
    own, usual = map(distance.recipe, (settings, MetricSettings(seed=study.scoring.seed)))
    changed = dict(sorted({*own.arguments} - {*usual.arguments})) if own and usual else {}
    return repr(distance.name) + (f", parameters={changed!r}" if changed else "")
