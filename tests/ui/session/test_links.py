import re
from dataclasses import fields, replace
from urllib.parse import parse_qsl

import pytest

from metricviz.lessons import LESSONS
from metricviz.table.roles import Role
from metricviz.ui.session.links import RANGES, TITLES, ReadLink, from_query, to_query
from metricviz.views.built_in import built_in_study
from metricviz.views.view import UPLOAD, View
from tests.making import ROOT

# Links of this form have been shared, so it must go on opening this view.
VERSION_1 = (
    "v=1&data=synthetic&roles=1-aside_3-category&task=numeric&standardise=0&rows=50&features=4"
    "&responses=2&noise=0.5&correlation=0.25&draw=3&pairs=200&projection=optimal&penalty=1e-05"
    "&components=2&centre=0&route=gram&scatter=within&k=7&folds=4&sample=60&seed=9&rivals=1"
    "&panel=found&distance=nca&left=lda&right=mahalanobis&row=12&lesson=6&step=0&row_order=1&rate=0.01"
    "&missing=x1:-999.0&insist=x1:0.1,a%252Cb%253A c:0.25&same=x2,x3&before=x4&other=3"
)
EVERYTHING = View(
    *("synthetic", ((0, Role.ASIDE), (2, Role.CATEGORY)), "numeric", False, 50, 4, 2, 0.5, 0.25, 3),
    *(200, "optimal", 1e-5, 2, False, "gram", "within", 7, 4, 60, 9, True),
    *("found", "nca", "lda", "mahalanobis", 12, 6, 0, True, 0.01),
    *((("x1", -999.0),), (("x1", 0.1), ("a,b: c", 0.25)), ("x2", "x3"), "x4", 3),
)


def test_a_link_holds_every_setting():
    query = dict(parse_qsl(VERSION_1))
    assert set(query) == {"v", "centre", "route", *(field.name for field in fields(View))} - {
        "center",
        "solver",
    }
    assert to_query(EVERYTHING) == query
    assert (from_query(query).view, from_query(query).ignored) == (EVERYTHING, ())


@pytest.mark.parametrize(
    "pair",
    [
        *("k=0", "k=x", "penalty=nan", "penalty=inf", "data=x", "roles=1", "v=9"),
        *("insist=a", "insist=a:0.6,b:0.6", "insist=a:-1", "missing=a:nan"),
    ],
)
def test_a_bad_value_gives_the_default_and_is_named(pair):
    key, text = pair.split("=")
    link = from_query({key: text})
    assert (link.view, link.ignored) == (View(), (key,))


def test_only_a_bare_address_opens_the_new_default():
    assert from_query({}) == from_query({"utm_source": "mail"}) == ReadLink(View(), ())
    assert from_query({"v": "1"}).view.data == from_query({"k": "7"}).view.data == "breast-cancer"


def test_nothing_of_an_uploads_columns_goes_into_a_link():
    query = to_query(replace(EVERYTHING, data=UPLOAD))
    assert query["k"] == "7" and "roles" not in query and not re.search(r"x\d", str(query))


def test_links_reach_every_lesson():
    assert RANGES["lesson"] == (1, len(LESSONS))


def test_the_links_in_the_docs_open():
    text = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md"))
    links = re.findall(r"127\.0\.0\.1:8501/([a-z-]*)\?([^\s)>]+)", text)
    assert len(links) > len(LESSONS)
    for page, query in links:
        link = from_query(dict(parse_qsl(query)))
        assert (page or "data") in TITLES and not link.ignored
        built_in_study(link.view)
