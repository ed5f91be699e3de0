"""The λ control in the app, and in a file against Python's values."""

import xml.etree.ElementTree as ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from sklearn.datasets import load_wine

from metricviz import diagnose
from metricviz.charts.stage import stage_values
from metricviz.explore.shrinkage_stage import shrinkage_stage
from metricviz.study.distances import DISTANCES, MetricSettings
from metricviz.study.scores import score
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View
from metricviz.wording import rounded
from tests.dragging import dial, drag, note_of, outlines, penalty_of, traffic_of, type_penalty
from tests.driving import choose, open_page, settle, visit


def nearest_listed(page):
    return page.locator(".nearest").inner_text().removeprefix("Nearest first: ").split(" · ")


def dial_of(data):
    return shrinkage_stage(built_in_study(View(data=data)), MetricSettings(), 5)["dial"]


def wait_for_link(page, penalty):
    page.wait_for_url(lambda address: f"penalty={penalty}" in address)
    settle(page)


def test_a_drag_moves_every_picture_and_its_release_reaches_compare_and_the_link(open_tab, url):
    page, other = open_tab(), open_tab()
    sent = traffic_of(page)
    visit(page, f"{url}/shrinkage?data=wine")
    study = built_in_study(View(data="wine"))
    assert penalty_of(page) == pytest.approx(dial_of("wine")["suggested"], rel=0.01)
    bottoms = [
        box["y"] + box["height"]
        for box in (p.bounding_box() for p in page.locator(".plot, .tools").all())
    ]
    assert max(bottoms) <= 720

    before, n_sent = outlines(page), len(sent)
    drag(page, dial(page), 0.2, 0.3, 0.4)
    assert len(before) == 4 and all(a != b for a, b in zip(before, outlines(page), strict=True))
    assert len(sent) == n_sent
    page.mouse.up()
    penalty = penalty_of(page)
    wait_for_link(page, penalty)
    assert len(sent) > n_sent
    on_compare = score(
        study, DISTANCES["penalized_mahalanobis"], MetricSettings(penalty=penalty), 5
    )
    said = f"{on_compare.interval.mean:.3f} at λ = {rounded(penalty)}"
    assert note_of(page, "score") == said

    visit(other, page.url)
    assert penalty_of(other) == penalty and outlines(other) == outlines(page)
    open_page(page, "Compare")
    expect(page.get_by_text("As you set it")).to_contain_text(f"λ = {rounded(penalty)}")


def test_the_keyboard_alone_sets_types_plays_and_resets(page, url):
    visit(page, f"{url}/shrinkage?data=iris&penalty=2")
    assert penalty_of(page) == 2
    page.get_by_role("combobox", name="Data set").focus()
    for _ in range(10):
        page.keyboard.press("Tab")
        if dial(page).evaluate("slider => slider.matches(':focus')"):
            break
    for key in ("Home", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    second = dial_of("iris")["stops"][2]
    wait_for_link(page, second)
    assert penalty_of(page) == second

    page.keyboard.press("Shift+Tab")
    page.keyboard.type("-1\n")
    expect(page.get_by_role("alert").filter(has_text="λ must be a number")).to_be_visible()
    assert penalty_of(page) == second
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("0\n")
    page.wait_for_url(lambda address: address.endswith("penalty=0.0"))
    assert note_of(page, "score").endswith("at λ = 0")

    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(dial(page)).not_to_have_attribute("aria-valuetext", "0")
    page.keyboard.press("Enter")
    played = penalty_of(page)
    wait_for_link(page, played)
    open_page(page, "Compare")
    expect(page.get_by_text("As you set it")).to_contain_text(f"λ = {rounded(played)}")
    open_page(page, "Shrinkage")
    page.get_by_role("button", name="Suggested").press("Enter")
    page.wait_for_url(lambda address: "penalty" not in address)


def test_play_ends_with_its_table(page, url):
    visit(page, f"{url}/shrinkage?data=iris")
    page.get_by_role("button", name="Play").click()
    choose(page, "Data set", "Wine")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    assert page.url.endswith("data=wine")


def test_on_a_phone_the_pictures_stack_under_a_control_that_stays_in_view(open_tab, url):
    page = open_tab(width=375, height=700, theme="dark")
    visit(page, f"{url}/shrinkage?data=cafes")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 375
    for plot in page.locator(".plot").all():
        assert plot.bounding_box()["width"] > 320
    cut_off = """labels => labels.filter(label => {
      const [own, all] = [label, label.ownerSVGElement].map(node => node.getBoundingClientRect());
      return own.width && (own.left < all.left - 2 || own.right > all.right + 2);
    }).map(label => label.textContent)"""
    assert page.locator(".plot > svg > g text").evaluate_all(cut_off) == []
    page.locator(".plot.spectrum").scroll_into_view_if_needed()
    dial(page).click(trial=True)
    expect(page.locator(".plot.spectrum")).to_be_in_viewport()


@pytest.fixture
def open_stage(page, tmp_path):
    """In a file of its own, as the offline lessons have it."""

    def open_stage(table, target):
        stage = shrinkage_stage(diagnose(table, target)._inquiry.study, MetricSettings(), 5)
        parts, path = stage_values(), tmp_path / "stage.html"
        path.write_text(
            f"<meta charset=utf-8>{parts['stage_head']}{parts['stage'](stage)}", "utf-8"
        )
        page.context.set_offline(True)
        page.goto(path.as_uri())
        return page

    return open_stage


def test_the_script_agrees_with_the_literal_formulas(open_stage):
    features = load_wine(as_frame=True).data
    page = open_stage(features.assign(name=[f"wine {n}" for n in range(178)]), None)
    X = ((features - features.mean()) / features.std(ddof=0)).to_numpy()
    d, lists = np.linalg.eigvalsh(X.T @ X)[::-1], set()
    page.get_by_role("combobox", name="Picked row").select_option(label="wine 70")
    for typed, penalty in [("0", 0), ("123,45", 123.45), ("19,700", 19_700), ("1e12", 1e12)]:
        type_penalty(page, typed)
        gaps = X - X[70]
        squared = np.sum(gaps @ np.linalg.inv(X.T @ X + penalty * np.eye(13)) * gaps, axis=1)
        assert nearest_listed(page) == [f"wine {row}" for row in np.argsort(squared)[1:6]]
        assert page.get_by_role("textbox").input_value() == rounded(penalty, 6)
        lists.add(tuple(nearest_listed(page)))
        dimension = np.sum(d / (d + penalty))
        assert page.locator(".remark").inner_text().endswith(f" {rounded(dimension)} of 13")
        reach = np.sqrt(np.sort(squared)[[1, 5]]) / np.median(np.sqrt(np.delete(squared, 70)))
        assert " to ".join(rounded(end, 2) for end in reach) in note_of(page, "funnel")
    assert len(lists) > 2


def test_labels_stay_text_on_the_page_and_in_saved_pictures(open_stage):
    labels = ["<b>x</b>", "constructor", "__proto__", "</script><!--"]
    rng, names = np.random.default_rng(0), [f"<i>{n}</i>" for n in range(60)]
    table = pd.DataFrame({"only": rng.normal(size=60), "label": labels * 15, "name": names})
    page = open_stage(table, "label")
    for as_cloud in (True, False):
        page.get_by_label("Show as a cloud").set_checked(as_cloud)
        assert set(labels) <= set(page.locator(".plot.funnel text").all_text_contents())
        before = nearest_listed(page)
        page.locator(".plot.funnel").click(position={"x": 590, "y": 200})
        assert before != nearest_listed(page) and set(nearest_listed(page)) < set(names)
    assert not page.locator(".metricviz i").count()
    assert "x" not in page.locator(".metricviz b").all_inner_texts()
    assert "NaN" not in "".join(outlines(page))

    saved = {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            page.locator(".plot.funnel").get_by_role("button", name=kind).click()
        saved[kind] = download.value.path()
    texts = list(ElementTree.parse(saved["SVG"]).getroot().itertext())
    assert set(labels) <= set(texts)
    typed = page.get_by_role("textbox").input_value()
    assert f"λ = {typed}, effective dimension" in " ".join(texts) and "folds" in " ".join(texts)
    assert "var(" not in saved["SVG"].read_text(encoding="utf-8")
    with Image.open(saved["PNG"]) as image:
        assert image.width == 1920 and image.convert("L").getextrema()[0] < 60


def test_a_report_follows_a_drag_with_no_row_to_pick(page, tmp_path):
    diagnose(load_wine(as_frame=True).frame, "target", folds=2).to_html(tmp_path / "report.html")
    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())
    dial(page).scroll_into_view_if_needed()
    before = outlines(page)
    drag(page, dial(page), 0.1, 0)
    page.mouse.up()
    assert len(before) == 4 and all(a != b for a, b in zip(before, outlines(page), strict=True))
    assert "NaN" not in "".join(outlines(page))
    expect(page.get_by_role("combobox", name="Picked row")).to_be_hidden()


def test_years_keep_their_digits_and_take_no_comma(open_stage):
    years = np.arange(1981, 2021)
    page = open_stage(pd.DataFrame({"wear": np.sqrt(years - 1900), "year": years}), "year")
    page.get_by_role("combobox", name="Picked row").select_option(label="Row 24")
    said = page.locator(".plot.funnel text").all_text_contents()
    assert {"Its 5 nearest: year 2002 to 2007; its own is 2004", "1990"} <= set(said)


def test_a_drag_goes_on_while_the_answer_to_the_last_one_arrives(page, url):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    visit(page, f"{url}/shrinkage?data=iris&row=7")
    drag(page, dial(page), 0.31)
    page.mouse.up()
    released = penalty_of(page)
    drag(page, dial(page), 0.5)
    wait_for_link(page, released)
    drag(page, dial(page), 0.6, 0.7)
    page.mouse.up()
    assert not errors and penalty_of(page) > released
    expect(page.locator(".tools option:checked")).to_have_text("Row 7")
