def n_negative(app):
    return int(app.widget("metric", "Negative").value.split()[0])


def test_raising_the_noise_shows_negative_eigenvalues_at_once(open_app):
    app = open_app("closed-form").set("selectbox", "Data set", "synthetic")
    assert n_negative(app) == 0
    for noise in (0.05, 0.5, 1.5, 3.0):
        assert n_negative(app.set("slider", "Noise", noise)) >= 2
        assert "Before, negative" in app.get("plotly_chart")[0].proto.spec
    assert open_app("closed-form", **app.query_params).view == app.view


def test_a_released_link_keeps_its_ten_responses_and_is_told_the_way(open_app):
    app = open_app("closed-form", v="1", data="synthetic", noise="1")
    assert "10 targets" in app.text and n_negative(app) == 0
    assert n_negative(app.click("Use 2 responses")) >= 2
