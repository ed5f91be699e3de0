"""A short scikit-learn script that rebuilds a pipeline from the original file.

Every name from the table goes in through `repr`, so it can only ever be a string.
"""

from collections.abc import Sequence
from dataclasses import asdict
from pprint import pformat
from typing import Any

from sklearn.preprocessing import Normalizer

from metricviz.estimators.encoder import encoder_for
from metricviz.predict.models import model_step
from metricviz.reading.options import reading_arguments
from metricviz.study.distances import Distance, MetricSettings
from metricviz.study.folds import Split
from metricviz.study.study import Study
from metricviz.table.dataset import Dataset
from metricviz.table.source import Source
from metricviz.table.target import ClassTarget
from metricviz.wording import joined

LINE_LENGTH = 88


def snippet(study: Study, distance: Distance, settings: MetricSettings) -> str:
    """Step by step, where that is short. Kin, pairs and steering are left to `diagnose`."""
    dataset, recipe = study.dataset, distance.recipe(settings)
    source, is_cosine = dataset.source, distance.name == "cosine"
    steered = settings.insist or source.missing or (is_cosine and dataset.vectors)
    if source.given or source.pairs or steered or study.folds.split != Split.SHUFFLED:
        return _by_diagnose(study, distance, settings)
    imports = {"metricviz": ["read_table"], "sklearn.pipeline": ["make_pipeline"]}

    def call(step: Any, module: str = "metricviz", variables: Sequence[str] = ()) -> str:
        imports.setdefault(module, []).append(type(step).__name__)
        usual, given = type(step)().get_params(), step.get_params()
        changed = [name for name in given if name in variables or given[name] != usual[name]]
        values = (f"{name}={name if name in variables else repr(given[name])}" for name in changed)
        return f"{type(step).__name__}({', '.join(values)})"

    encoder = encoder_for(dataset, study.scoring.standardise)
    encoder.set_params(decimal="," if source.decimal == "," else None)
    kinds = {name: held for name, held in encoder.get_params().items() if isinstance(held, list)}
    encoder.set_params(**{name: () for name in kinds if not kinds[name]})
    kinds = {name: held for name, held in kinds.items() if held}
    stages = ["encoder"]
    if is_cosine:
        stages.append(call(Normalizer(), "sklearn.preprocessing"))
    elif recipe and recipe.estimator:
        step = recipe.step(dataset, study.scoring.standardise)
        stages.append(call(step, recipe.estimator.rpartition(".")[0]))
    body = [
        *_table_lines(dataset, kinds),
        "",
        f"encoder = {call(encoder, variables=list(kinds))}",
        f"pipeline = make_pipeline({', '.join(stages)})",
        f"transformed = pipeline.fit_transform(table{', y' if dataset.has_target else ''})",
    ]
    if dataset.has_target:
        model = model_step("kernel", dataset.target)
        body += [
            "",
            f"model = {call(model)}.fit(transformed, y)",
            "predictor = make_pipeline(pipeline, model)  # predictor.predict(new_rows)",
        ]
    head = ["import numpy as np"] if dataset.has_target else []
    head += [f"from {name} import {', '.join(sorted(imports[name]))}" for name in sorted(imports)]
    return "\n".join([*head, "", *body]) + "\n"


def _by_diagnose(study: Study, distance: Distance, settings: MetricSettings) -> str:
    dataset, source = study.dataset, study.dataset.source
    separate = source.given and source.given.separate_target
    target = "y" if separate else repr(list(dataset.target.names))
    guessed = (*dataset.target.names, *dataset.subjects)  # a group that is named is no feature
    roles = {name: role.value for name, role in dataset.roles.items() if name not in guessed}
    options = asdict(study.scoring)
    options["folds"] = options.pop("n_folds")
    more = {
        "task": dataset.has_target and dataset.target.kind,
        "insist": dict(settings.insist),
        "missing": dict(source.missing),
        "reading": _reading(source),
        "pairs": source.pairs and source.pairs.file_name,
    }
    options |= {name: value for name, value in more.items() if value}
    own_pairs = source.pairs and not source.pairs.file_name
    yours = [*["table"] * bool(source.given), *["y"] * bool(separate), *["pairs"] * bool(own_pairs)]
    recipe, usual = (
        distance.recipe(settings),
        distance.recipe(MetricSettings(seed=study.scoring.seed)),
    )
    changed = dict(sorted({*recipe.arguments} - {*usual.arguments})) if recipe and usual else {}
    chosen = repr(distance.name) + (f", parameters={changed!r}" if changed else "")
    lines = [f"from metricviz import diagnose{'' if source.given else ', read_table'}", ""]
    if yours:
        lines.append(f"# Set {joined([f'`{name}`' for name in yours])} to what you diagnosed.")
    if not source.given:
        lines.append(_reading_line(source))
    table = "table" if source.given else repr(source.file_name)
    lines += [
        f"roles = {pformat(roles, sort_dicts=False)}",
        f"options = {pformat(options, sort_dicts=False)}",
        f"result = diagnose({table}, {target}, roles=roles, {'pairs=pairs, ' * bool(own_pairs)}"
        "**options)",
        f"pipeline = result.pipeline({chosen})",
        "transformed = pipeline.transform(table)",
        *([f"predictor = result.predictor({chosen})"] if dataset.has_target else []),
    ]
    return "\n".join(lines) + "\n"


def _reading(source: Source) -> dict[str, Any]:
    options = reading_arguments(source.reading) if source.reading else {}
    options["labels"] = source.labels_file
    return {name: value for name, value in options.items() if value or value == 0}


def _reading_line(source: Source) -> str:
    options = [f"{name}={value!r}" for name, value in _reading(source).items()]
    return f"table = read_table({', '.join([repr(source.file_name), *options])}).frame"


def _table_lines(dataset: Dataset, kinds: dict[str, list[str]]) -> list[str]:
    source, target, columns = dataset.source, dataset.target, list(dataset.roles)
    lines = [_reading_line(source)]
    for kind, names in kinds.items():
        lines += _list_lines(kind, names, columns)
    if not dataset.has_target:
        return lines
    lines += _list_lines("targets", target.names, columns)
    if any(source.frame[name].dtype != dataset.frame[name].dtype for name in target.names):
        numbers = f"TableEncoder(targets, decimal={source.decimal!r}).numbers_of(table)"
        lines.append(f"table[targets] = {numbers}")
    lines.append(
        "table = table[table[targets].replace([np.inf, -np.inf], np.nan).notna().all(axis=1)]"
    )
    y = "table[targets[0]]" if len(target.names) == 1 else "table[targets]"
    if isinstance(target, ClassTarget) and target.labels.dtype.kind == "i":
        y += ".astype(int)"
    return [*lines, f"y = {y}"]


def _list_lines(variable: str, names: Sequence[str], columns: Sequence[str]) -> list[str]:
    single = f"{variable} = {list(names)!r}"
    if len(single) <= LINE_LENGTH:
        return [single]
    wanted = set(names)
    others = [name for name in columns if name not in wanted]
    if 0 < len(others) < len(names) / 2:
        lines = _list_lines(f"not_{variable}", others, ())
        return [*lines, f"{variable} = list(table.columns.drop(not_{variable}))"]
    lines = ["   "]
    for name in names:
        if len(lines[-1]) + len(repr(name)) > LINE_LENGTH:
            lines.append("   ")
        lines[-1] += f" {name!r},"
    return [f"{variable} = [", *lines, "]"]
