"""Links of version 1 open whole. Add to these lists; never change what is in them."""

from urllib.parse import parse_qsl

import pytest

from metricviz.ui.session.links import TITLES, from_query, to_query

LINK = (
    "v=1&data=synthetic&roles=1-aside_3-category&task=numeric&standardise=0&rows=50&features=4"
    "&responses=2&noise=0.5&correlation=0.25&draw=3&pairs=200&projection=optimal&penalty=1e-05"
    "&components=2&centre=0&route=gram&scatter=within&k=7&folds=4&sample=60&seed=9&rivals=1"
    "&panel=found&distance=nca&left=lda&right=mahalanobis&row=12&lesson=6&step=0"
)
EXAMPLES = (
    "breast-cancer iris wine digits diabetes penguins coffee cafes visits two-features echoes "
    "faint-noise fading far-from-zero uneven-units chequerboard synthetic upload"
)


def test_a_link_of_version_1_is_read_whole():
    query = dict(parse_qsl(LINK))
    link = from_query(query)
    assert not link.ignored
    assert to_query(link.view) == query


@pytest.mark.parametrize("data", EXAMPLES.split())
def test_every_example_keeps_its_link(data):
    link = from_query(dict(parse_qsl(f"v=1&data={data}&row_order=1&rate=0.01&lesson=9")))
    assert not link.ignored
    assert (link.view.data, link.view.row_order, link.view.rate) == (data, True, 0.01)


def test_a_link_of_version_1_that_names_no_table_opens_the_one_it_did():
    assert from_query({"v": "1", "k": "7"}).view.data == "breast-cancer"


def test_the_pages_keep_their_paths():
    paths = {"data", "closed-form", "shrinkage", "compare", "neighbours", "unusual", "lessons"}
    assert paths <= set(TITLES)
