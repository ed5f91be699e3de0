"""The one error and the one warning that metricviz raises on purpose."""


class InputError(ValueError):
    """Data or a setting cannot work. The message names the cause and the remedy."""


class MetricWarning(UserWarning):
    """A result was computed, but deserves less trust than usual."""
