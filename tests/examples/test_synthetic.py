import numpy as np
import pytest

from metricviz import InputError, make_synthetic


def test_column_j_has_mean_j_and_variance_j():
    X = make_synthetic(40_000, 4, correlation=0.6, random_state=0).X
    assert X.mean(axis=0) == pytest.approx([1, 2, 3, 4], rel=0.03)
    assert X.var(axis=0) == pytest.approx([1, 2, 3, 4], rel=0.03)
    assert np.corrcoef(X.T)[np.triu_indices(4, 1)] == pytest.approx(0.6, abs=0.02)


@pytest.mark.parametrize("noise", [0, 0.5])
def test_noise_is_a_share_of_each_response_s_spread(noise):
    setup = make_synthetic(20_000, 5, n_responses=2, noise=noise, random_state=0)
    exact = setup.X @ setup.A_bar
    assert (setup.Y - exact).std(axis=0) == pytest.approx(noise * exact.std(axis=0), rel=0.03)


@pytest.mark.parametrize(
    "options", [{"n_samples": 0}, {"n_features": 2.5}, {"noise": -1}, {"correlation": 1}]
)
def test_a_bad_setting_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        make_synthetic(**options)
