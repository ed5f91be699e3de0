"""Pipeline(encoder, metric), fitted on all rows: for pictures, downloads and the user."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from sklearn.pipeline import Pipeline

from metricviz.analysis.study import Study, once_per_table
from metricviz.core.arrays import Floats
from metricviz.evaluation.distances import Recipe


@dataclass(frozen=True, eq=False)
class FittedMap:
    """The pipeline's second step, which takes encoded rows. None leaves them as they are."""

    step: Any

    def apply(self, X: Floats) -> Floats:
        return X if self.step is None else self.step.transform(X)

    @property
    def components(self) -> Floats | None:
        """A, where the distance is ‖A(x − x′)‖. None for Euclidean and cosine."""
        if hasattr(self.step, "scalings_"):  # LDA
            return self.step.scalings_[:, : len(self.step.get_feature_names_out())].T
        return getattr(self.step, "components_", None)


@once_per_table
def fitted_map(study: Study, recipe: Recipe | None) -> FittedMap:
    return FittedMap(recipe and recipe.fit(study.X, study.targets))


def fitted_pipeline(study: Study, recipe: Recipe | None) -> Pipeline:
    """A copy, so that nothing the user does with it changes another result."""
    step = fitted_map(study, recipe).step
    metric = "passthrough" if step is None else step
    return deepcopy(Pipeline([("encoder", study.encoder), ("metric", metric)]))
