"""A short scikit-learn script that rebuilds a pipeline from the original file.

Every name from the table goes in through `repr`, so it can only ever be a string.
"""

from collections.abc import Sequence

from metricviz.analysis.study import Study
from metricviz.evaluation.distances import Distance, MetricSettings
from metricviz.tables.dataset import EMPTY_LEVEL, Dataset

LINE_LENGTH = 88
READING_OPTIONS = ("encoding", "separator", "decimal", "header_row", "sheet")


def snippet(study: Study, distance: Distance, settings: MetricSettings) -> str:
    dataset, recipe = study.dataset, distance.recipe(settings)
    imports = {
        "metricviz": ["read_table"],
        "sklearn.compose": ["make_column_transformer"],
        "sklearn.pipeline": ["make_pipeline"],
    }

    def use(module: str, name: str, arguments: str = "") -> str:
        imports.setdefault(module, []).append(name)
        return f"{name}({arguments})"

    steps = []
    if dataset.numbers:
        step = use("sklearn.impute", "SimpleImputer", "strategy='median'")
        if study.protocol.standardise:
            step = f"make_pipeline({step}, {use('sklearn.preprocessing', 'StandardScaler')})"
        steps.append(f"    ({step}, numbers),")
    if dataset.categories:
        arguments = "drop='if_binary', handle_unknown='ignore', sparse_output=False"
        steps.append(
            f"    ({use('sklearn.preprocessing', 'OneHotEncoder', arguments)}, categories),"
        )
    stages = ["prepare"]
    if recipe is not None:
        arguments = ", ".join(f"{name}={value!r}" for name, value in recipe.arguments)
        stages.append(use(recipe.module, recipe.estimator, arguments))
    lines = [
        "import numpy as np",
        *(
            f"from {module} import {', '.join(sorted(imports[module]))}"
            for module in sorted(imports)
        ),
        "",
        *_table_lines(dataset),
        "",
        "prepare = make_column_transformer(",
        *steps,
        ")",
        f"pipeline = make_pipeline({', '.join(stages)})",
        "transformed = pipeline.fit_transform(table, y)",
    ]
    return "\n".join(lines) + "\n"


def _table_lines(dataset: Dataset) -> list[str]:
    source = dataset.source
    options = [(name, getattr(source.reading, name, None)) for name in READING_OPTIONS]
    arguments = [repr(source.file_name)]
    arguments += [f"{name}={value!r}" for name, value in options if value is not None]
    lines = [f"table = read_table({', '.join(arguments)}).frame"]
    lines += _list_lines("targets", dataset.target_names, source.frame.columns)
    if dataset.numbers:
        lines += _list_lines("numbers", dataset.numbers, source.frame.columns)
    lines.append("table = table.replace([np.inf, -np.inf], np.nan).dropna(subset=targets)")
    if dataset.categories:
        names = [category.name for category in dataset.categories]
        lines += _list_lines("categories", names, source.frame.columns)
        lines.append(f"table[categories] = table[categories].astype('str').fillna({EMPTY_LEVEL!r})")
    if dataset.has_classes:
        return [*lines, "y = table[targets[0]].factorize(sort=True)[0]"]
    return [*lines, "y = table[targets].to_numpy()"]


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
