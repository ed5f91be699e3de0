"""Settings and roles belong to a table, and a link is held to what the table has."""

import contextvars
import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from metricviz.compare import inquiry
from metricviz.core.interruption import Abandoned, checkpoint
from metricviz.examples.catalogue import EXAMPLES
from metricviz.table.roles import Role
from metricviz.ui.session.costly_link import oversized
from metricviz.views import built_in
from metricviz.views.view import View
from tests.making import clean_frame, csv_bytes

CLEAN = csv_bytes(clean_frame())
HEAVY = {"data": "synthetic", "rows": "20000", "features": "200", "responses": "100"}


def files(app):
    options = app.widget("selectbox", "Data set").options
    return [label.split()[-1] for label in options if label.startswith("Your file")]


def test_each_table_keeps_its_own_settings(open_app):
    app = open_app(data="wine", standardise="0", k="1", centre="0", pairs="50", panel="columns")
    wine = app.view
    assert app.set("selectbox", "Data set", "iris").view == View("iris", panel="columns")
    own = app.upload("own.csv", CLEAN).view.data
    assert app.view == View(own, panel="columns")
    app.set("toggle", "Standardise", False)
    assert app.set("selectbox", "Data set", "wine").view == wine
    assert not app.set("selectbox", "Data set", own).view.standardise


def test_roles_do_not_pass_to_another_file_of_the_same_width(open_app):
    first, second = (clean_frame(n).to_csv(index=False, header=False).encode() for n in (90, 60))
    app = open_app().upload("first.csv", first)
    app.set("multiselect", "Target", [app.widget("multiselect", "Target").options[1]])
    assert app.view.roles and "(numeric)" in app.text
    assert not app.upload("second.csv", second).view.roles and "60 rows" in app.text


def test_roles_follow_their_columns_through_other_readings(open_app):
    frame = clean_frame()
    name = frame.columns[1]
    app = open_app().upload("table.csv", csv_bytes(frame)).set("multiselect", "Target", [name])
    for label, wrong in [("Header row", 3), ("Separator", ";")]:
        app.set("selectbox", label, wrong)
        assert app.error or f"target “{name}”" not in app.text
        app.set("selectbox", label, "")
        assert f"target “{name}”" in app.text and not app.error


def test_a_refused_file_leaves_the_good_one_open_and_on_offer(open_app):
    app = open_app(panel="columns").upload("good.csv", CLEAN).set("toggle", "Standardise", False)
    good = app.view.data
    app.upload("bad.csv", b"a,b\n")
    assert "“bad.csv” is not open" in app.text and "those of “good.csv”" in app.text
    assert "90 rows" in app.go("compare").text and "raw units" in app.text
    app.set("selectbox", "Data set", "iris").set("selectbox", "Data set", good)
    assert not app.error and "good.csv" in app.text and "raw units" in app.text
    assert not app.go("data").upload("bad.csv", b"a,b\n").click("Go back").error


def test_a_reload_says_that_the_upload_is_gone(open_app):
    app = open_app().upload("secret.csv", CLEAN).set("multiselect", "Target", ["a"])
    assert app.query_params.keys() == {"v", "data"}
    reloaded = open_app(**app.query_params)
    assert "Upload the file again" in reloaded.text and reloaded.view == View()


def test_a_link_is_cut_down_to_its_table(open_app):
    app = open_app(data="wine", components="50", row="500", pairs="20000")
    assert app.view == View("wine") and "“components”, “pairs” and “row”" in app.text
    app = open_app(data="wine", components="13", missing="nope:3,ash:2")
    assert (
        app.view == View("wine", components=13, missing=(("ash", 2),)) and "“missing”" in app.text
    )
    app = open_app(data="synthetic", rows="10", k="25", folds="20")
    assert (app.view.folds, app.view.k) == (10, 9)


def test_the_shelf_stays_with_its_table(open_app):
    app = open_app(data="iris")
    session, address = app.session_state.metricviz, dict(app.query_params)
    session.open.shelf["batch"] = 1
    assert app.set("multiselect", "Target", []) and "batch" in session.open.shelf
    assert app.set("selectbox", "Data set", "wine") and "batch" not in session.open.shelf
    assert app.follow(address) and "batch" in session.open.shelf


def test_back_and_forward_lose_neither_upload(open_app):
    app = open_app()
    addresses = [dict(app.upload("a.csv", CLEAN).query_params)]
    addresses.append(dict(app.set("selectbox", "Header row", 0).query_params))
    addresses.append(dict(app.upload("b.csv", csv_bytes(clean_frame(60))).query_params))
    for step in (1, 0, 1):
        assert "a.csv** · 91 rows" in app.follow(addresses[step]).text
    assert "b.csv** · 60 rows" in app.follow(addresses[2]).text


def test_back_while_a_file_is_being_opened_does_not_lose_it(open_app):
    app = open_app(data="iris")
    app.file_uploader[0].set_value(("slow.csv", CLEAN, "text/csv"))
    assert app.follow({"data": "wine"}).view.data == "wine" and files(app) == ["slow.csv"]


def test_the_last_two_uploads_are_kept_and_the_one_before_is_freed(open_app):
    app = open_app(panel="columns").upload("first.csv", CLEAN)
    first, address = weakref.ref(app.session_state.metricviz.open.source), dict(app.query_params)
    app.upload("second.csv", CLEAN).upload("bad.csv", b"a,b\n")
    assert files(app) == ["first.csv", "second.csv"]
    assert files(app.upload("third.csv", CLEAN)) == ["second.csv", "third.csv"]
    gc.collect()
    assert first() is None
    assert files(app.click("Close “third")) == ["second.csv"] and "second.csv**" in app.text
    assert "Upload the file again" in app.follow(address).text


@pytest.mark.parametrize("page", ["data", "compare", "lessons"])
def test_a_costly_link_starts_nothing(open_app, monkeypatch, page):
    monkeypatch.setattr(built_in, "make_synthetic", None)
    app = open_app(page, pairs="200000", sample="100000", **HEAVY)
    assert "Nothing has been started" in app.text and app.query_params["rows"] == "20000"


def test_a_costly_link_can_be_followed_or_lightened(open_app):
    link = {"data": "digits", "rivals": "1", "folds": "20"}
    app = open_app(**link).click("Go on").run()
    assert app.view == View("digits", rivals=True, folds=20) and "1,797 rows" in app.text
    app = open_app(**link).click("Open it with the usual")
    assert app.view == View("digits") and "Nothing has been started" in app.follow(link).text


def test_every_way_to_a_long_run_counts_and_no_example_does():
    assert not any(oversized(View(data)) for data in [*EXAMPLES, "synthetic"])
    assert not oversized(View("wine", rivals=True, folds=20, sample=100_000))
    as_categories = tuple((position, Role.CATEGORY) for position in range(64))
    for name, view in {
        "pairs": View("digits", pairs=200_000),
        "rivals": View("digits", rivals=True),
        "folds": View("digits", folds=20),
        "rows": View("synthetic", rows=20_000),
        "features": View("synthetic", features=200),
        "responses": View("synthetic", responses=100),
        "roles": View("digits", roles=as_categories),
    }.items():
        assert oversized(view) == [name]


def test_a_slow_table_holds_up_only_those_who_wait_for_it(monkeypatch):
    started, may_finish, make = threading.Event(), threading.Event(), built_in.make_synthetic

    def slowly(*args, **options):
        started.set()
        assert may_finish.wait(30)
        return make(*args, **options)

    monkeypatch.setattr(built_in, "make_synthetic", slowly)
    with ThreadPoolExecutor(2) as pool:
        waiting = [pool.submit(built_in.built_in_study, View("synthetic", draw=913)) for _ in "ab"]
        assert started.wait(30)
        assert len(built_in.built_in_study(View("iris", draw=913)).dataset) == 150
        may_finish.set()
    assert waiting[0].result().memo is waiting[1].result().memo


def test_a_change_abandons_the_work_of_the_run_before(open_app, monkeypatch):
    runs = []
    monkeypatch.setattr(
        inquiry, "findings", lambda *_: runs.append(contextvars.copy_context()) or ()
    )
    app = open_app(data="iris")
    working = runs[-1]
    working.run(checkpoint)
    app.set("selectbox", "Data set", "wine")
    runs[-1].run(checkpoint)
    with pytest.raises(Abandoned):
        working.run(checkpoint)


def test_many_other_tables_push_no_example_out():
    first = built_in.built_in_study(View("iris"))
    for draw in range(1, 2 * built_in.MAX_KEPT):
        built_in.built_in_study(View("two-features", draw=draw))
    assert built_in.built_in_study(View("iris")).memo is first.memo


def test_each_page_keeps_its_own_row_and_tab(open_app):
    app = open_app("neighbours", data="iris", row="7", panel="why", right="cosine")
    assert app.go("unusual").view == View("iris", right="cosine")
    assert app.go("neighbours").view == View("iris", row=7, panel="why", right="cosine")


def test_a_link_is_not_rewritten_so_back_has_no_empty_step(open_app):
    link = {"data": "wine", "k": "5", "what": "1"}
    assert open_app(**link).run().query_params == link
