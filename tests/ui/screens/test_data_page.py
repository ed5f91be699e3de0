import numpy as np
import pandas as pd
import pytest

from metricviz.table.roles import Role
from metricviz.ui.widgets.roles_form import NONE, ROW_ORDER
from tests.making import clean_frame, csv_bytes


def roles(app):
    return app.session_state.metricviz.study.dataset.roles


def walks(n_rows=200):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(n_rows, 4)).cumsum(axis=0).round(3))
    frame.columns = ["a", "b", "c", "outcome"]
    return frame.assign(day=pd.date_range("2020-01-01", periods=n_rows))


def test_a_table_of_measurements_gets_no_target_and_none_is_always_a_choice(open_app):
    frame = clean_frame().select_dtypes("number")
    app = open_app().upload("measures.csv", csv_bytes(frame))
    assert "no target" in app.text and not app.error
    assert "(numeric)" in app.set("multiselect", "Target", [frame.columns[0]]).text
    app.set("multiselect", "Target", [frame.columns[0], NONE])
    assert set(roles(app).values()) == {Role.NUMBER}


@pytest.mark.parametrize("choice", [[], ["species", "size"]])
def test_a_target_with_one_value_is_named_and_another_asked_for(open_app, choice):
    frame = clean_frame().select_dtypes("number").assign(species="setosa", size=np.arange(90) % 3)
    app = open_app().upload("one.csv", csv_bytes(frame))
    assert "“species” has only one value" in app.text
    app.set("multiselect", "Target", choice)
    assert not app.error and ("target “size”" if choice else "no target") in app.text


def test_a_proposed_time_is_shown_and_outlives_other_changes(open_app):
    app = open_app(panel="columns").upload("walks.csv", csv_bytes(walks()))
    assert app.widget("selectbox", "Time").value == "day" and "Time: “day”" in app.text
    app.set("multiselect", "Columns to set aside", ["c"])
    assert app.view.roles == ((2, Role.ASIDE),) and roles(app)["day"] == Role.TIME

    app.set("selectbox", "Time", "a")
    assert (roles(app)["a"], roles(app)["day"]) == (Role.TIME, Role.DATE)
    app.set("selectbox", "Time", ROW_ORDER)
    assert "by the order of the rows" in app.go("compare").text


@pytest.mark.parametrize("page", ["data", "closed-form", "compare"])
def test_with_no_target_a_page_offers_to_pick_one(open_app, page):
    app = open_app(page, data="iris", roles="5-aside", panel="balance")
    assert not app.error and ("needs a target" in app.text) == (page != "data")
    if page == "compare":
        assert "Report (HTML)" in [button.proto.label for button in app.get("download_button")]
    app.set("multiselect", "Target", ["species"])
    assert "needs a target" not in app.text and "target “species”" in app.text


def test_a_code_that_is_treated_as_missing_is_counted_so(open_app):
    app = open_app(data="iris", missing="petal width (cm):0.2", panel="columns")
    assert app.dataframe[0].value["Missing"].tolist() == [0, 0, 0, 29, 0]
