"""How often the verdict is wrong, and right: `python -m benchmarks.verdict`."""

from collections import Counter

import numpy as np

from benchmarks.measuring import print_header, print_row
from metricviz import make_synthetic
from metricviz.analysis.comparison import compare
from metricviz.analysis.study import Study
from metricviz.analysis.view import View
from metricviz.tables.dataset import build_dataset
from metricviz.tables.examples import example_source, synthetic_source
from metricviz.tables.source import Source

N_SHUFFLED = 200
N_SYNTHETIC = 20
EXAMPLES = ("iris", "wine", "breast-cancer", "penguins", "diabetes")


def shuffled(seed: int) -> Source:
    """Some rows of a real table, with the target shuffled."""
    rng, source = np.random.default_rng(seed), example_source(EXAMPLES[seed % len(EXAMPLES)])
    frame = source.frame.sample(rng.integers(40, len(source.frame)), random_state=rng)
    frame[source.targets[0]] = rng.permutation(frame[source.targets[0]].to_numpy())
    return Source(source.name, source.file_name, frame, targets=source.targets)


def named(source: Source) -> str:
    study, view = Study.of(build_dataset(source)), View()
    return compare(study, view.metric_settings, view.k, False).verdict.distance.label


def main() -> None:
    print_header("The distance that the verdict names", ["tables", "verdicts"])
    groups = {f"{N_SHUFFLED} with shuffled targets": map(shuffled, range(N_SHUFFLED))}
    for noise in (0.0, 0.5):
        groups[f"{N_SYNTHETIC} synthetic setups, noise {noise:g}"] = [
            synthetic_source(make_synthetic(noise=noise, random_state=seed))
            for seed in range(N_SYNTHETIC)
        ]
    for title, sources in groups.items():
        counts = Counter(map(named, sources)).most_common()
        print_row(title, "; ".join(f"{label}: {count}" for label, count in counts))


if __name__ == "__main__":
    main()
