def test_ten_targets_are_told_the_way_to_negative_eigenvalues(open_app):
    app = open_app("closed-form", v="1", data="synthetic")
    assert "10 targets" in app.text and "No eigenvalue is negative" in app.text
    assert "Choose fewer" in app.text
    fewer = open_app("closed-form", data="synthetic", responses="2", noise="0.5")
    assert "No eigenvalue is negative" not in fewer.text


def test_the_advice_to_repair_optimally_goes_once_it_is_taken(open_app):
    query = {"data": "wine", "standardise": "0", "pairs": "15753"}  # which is all of them
    assert "Choose the optimal repair" in open_app("closed-form", **query).text
    assert not open_app("closed-form", projection="optimal", **query).warning
