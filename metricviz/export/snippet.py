"""A short scikit-learn script that rebuilds a pipeline from the original file.

Every name from the table goes in through `repr`, so it can only ever be a string.
"""

from collections.abc import Sequence
from dataclasses import asdict
from pprint import pformat

from metricviz.analysis.scoring.models import better_model
from metricviz.analysis.study import Study
from metricviz.evaluation.distances import Distance, MetricSettings
from metricviz.evaluation.models import model_step
from metricviz.tables.dataset import Dataset
from metricviz.tables.reading import reading_arguments
from metricviz.tables.roles import Role
from metricviz.tables.target import ClassTarget

LINE_LENGTH = 88


def snippet(study: Study, distance: Distance, settings: MetricSettings) -> str:
    dataset, recipe = study.dataset, distance.recipe(settings)
    if dataset.source.given:
        return _for_a_frame(study, distance, dataset.source.given.separate_target)
    imports = {"metricviz": ["TableEncoder", "read_table"], "sklearn.pipeline": ["make_pipeline"]}

    def use(module: str, name: str, arguments: dict[str, object]) -> str:
        imports.setdefault(module, []).append(name)
        return f"{name}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})"

    options = "" if study.scoring.standardise else ", standardise=False"
    options += ", decimal=','" if dataset.source.decimal == "," else ""
    stages = ["encoder"]
    if recipe is not None:
        stages.append(use(recipe.module, recipe.estimator, recipe.arguments_for(study.targets)))
    body = [
        *_table_lines(dataset),
        "",
        f"encoder = TableEncoder(numbers, categories{options})",
        f"pipeline = make_pipeline({', '.join(stages)})",
        f"transformed = pipeline.fit_transform(table{', y' if dataset.has_target else ''})",
    ]
    if dataset.has_target:
        step = model_step(better_model(study, recipe).name, dataset.target)
        changed = {"class_weight": "balanced"} if getattr(step, "class_weight", None) else {}
        body += [
            "",
            "# The better of tuned neighbours and the kernel on held-out rows.",
            f"model = {use('metricviz', type(step).__name__, dict(changed))}.fit(transformed, y)",
            "predictor = make_pipeline(pipeline, model)  # predictor.predict(new_rows)",
        ]
    head = ["import numpy as np"] if dataset.has_target else []
    head += [f"from {name} import {', '.join(sorted(imports[name]))}" for name in sorted(imports)]
    return "\n".join([*head, "", *body]) + "\n"


def _for_a_frame(study: Study, distance: Distance, separate_target: bool) -> str:
    """There is no file to read again, and only `diagnose` tidies a DataFrame as it was tidied."""
    dataset, scoring = study.dataset, study.scoring
    target = "y" if separate_target else repr(list(dataset.target.names))
    roles = {name: role.value for name, role in dataset.roles.items() if role != Role.TARGET}
    options = {"task": dataset.target.kind} if dataset.has_target else {}
    arguments = options | asdict(scoring)
    arguments["folds"] = arguments.pop("n_folds")
    lines = [
        "from metricviz import diagnose",
        "",
        f"# `table` {'and `y` are' if separate_target else 'is'} what you diagnosed.",
        f"roles = {pformat(roles, sort_dicts=False)}",
        f"options = {pformat(arguments, sort_dicts=False)}",
        f"result = diagnose(table, {target}, roles=roles, **options)",
        f"pipeline = result.pipeline({distance.name!r})",
        "transformed = pipeline.transform(table)",
        *(["predictor = result.predictor()"] if dataset.has_target else []),
    ]
    return "\n".join(lines) + "\n"


def _table_lines(dataset: Dataset) -> list[str]:
    source, target = dataset.source, dataset.target
    options = reading_arguments(source.reading) if source.reading else {}
    arguments = [repr(source.file_name)]
    arguments += [f"{name}={value!r}" for name, value in options.items() if value or value == 0]
    lines = [f"table = read_table({', '.join(arguments)}).frame"]
    columns = list(source.frame.columns)
    lines += _list_lines("numbers", dataset.numbers, columns)
    lines += _list_lines("categories", dataset.categories, columns)
    if not dataset.has_target:
        return lines
    lines += _list_lines("targets", target.names, columns)
    if any(source.frame[name].dtype != dataset.frame[name].dtype for name in target.names):
        numbers = f"TableEncoder(targets, decimal={source.decimal!r}).numbers_of(table)"
        lines.append(f"table[targets] = {numbers}")
    lines.append("table = table.replace([np.inf, -np.inf], np.nan).dropna(subset=targets)")
    y = "table[targets[0]]" if len(target.names) == 1 else "table[targets]"
    if isinstance(target, ClassTarget) and dataset.frame[target.names[0]].dtype.kind == "f":
        y += ".astype(int)" if target.labels.dtype.kind == "i" else ".astype(str)"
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
