"""λ where there is no target: `python -m benchmarks.no_target [FOLDER]`.

Each table's target is withheld from the distance, which is fitted on at most 400 rows. Five
neighbours then predict it for other rows. FOLDER holds mixed.csv, which lists the design tables.
"""

import sys

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from benchmarks.measuring import print_header, print_row
from benchmarks.mixed import MixedTable, load_final_check, load_mixed
from metricviz import PenalizedMahalanobis, diagnose


def scores(table: MixedTable) -> list[float]:
    frame = table.frame.sample(frac=1, random_state=0).head(2_400)
    y, n_known = frame.pop(table.target), min(400, int(0.6 * len(frame)))
    result = diagnose(frame[:n_known], progress=False)
    plain = result.pipeline("euclidean").transform(frame)
    shrunk = PenalizedMahalanobis("auto").fit(plain[:n_known]).transform(plain)
    knn = KNeighborsClassifier() if table.task == "classes" else KNeighborsRegressor()
    return [
        knn.fit(points[:n_known], y[:n_known]).score(points[n_known:], y[n_known:])
        for points in (result.pipeline().transform(frame), plain, shrunk)
    ]


if __name__ == "__main__":
    groups = {"design": load_mixed(sys.argv[1])} if sys.argv[1:] else {}
    print_header("Mean accuracy or R²", ["tables", "the default", "Euclidean", "Ledoit-Wolf"])
    for name, tables in (groups | {"other": load_final_check()}).items():
        means = np.mean([scores(table) for table in tables], axis=0)
        print_row(f"{len(tables)} {name}", *(f"{mean:.3f}" for mean in means))
