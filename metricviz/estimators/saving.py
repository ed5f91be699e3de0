"""The version of the format in which estimators are saved, by joblib or pickle."""

from typing import Any

from sklearn.base import BaseEstimator

from metricviz.errors import InputError

FORMAT_VERSION = 3  # a file that states none is of version 1
_KEY = "_metricviz_format"


class Versioned(BaseEstimator):
    """A saved file names our modules, classes and attributes. Rename none without an `_upgrade`."""

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), _KEY: FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        version = state.pop(_KEY, 1)
        if version > FORMAT_VERSION:
            raise InputError(
                f"This {type(self).__name__} was saved in format {version}, and this metricviz "
                f"reads formats up to {FORMAT_VERSION}. Install a newer metricviz."
            )
        super().__setstate__(state)
        if version < FORMAT_VERSION:
            self._upgrade(version)

    def _upgrade(self, version: int) -> None:
        """Fill in what a file of this earlier format lacks."""
