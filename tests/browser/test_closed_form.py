"""The closed form's four linked steps, in the app."""

from playwright.sync_api import expect

from metricviz.study.distances import DISTANCES, MetricSettings
from metricviz.study.scores import score
from metricviz.views.built_in import built_in_study
from metricviz.views.view import View
from tests.dragging import drag, outlines, traffic_of
from tests.driving import settle, visit


def all_differ(before, after):
    return len(before) == 4 and all(a != b for a, b in zip(before, after, strict=True))


def test_the_steps_are_in_view_share_a_pair_and_follow_the_control(page, url):
    sent = traffic_of(page)
    page.emulate_media(reduced_motion="reduce")
    visit(page, f"{url}/closed-form?data=iris")
    for cell in page.locator(".cell").all():
        expect(cell).to_be_in_viewport(ratio=1)

    said, n_sent = page.locator(".said").all_inner_texts(), len(sent)
    page.locator(".plot").nth(1).click(position={"x": 90, "y": 230})
    assert all_differ(said, page.locator(".said").all_inner_texts())
    before, slider = outlines(page), page.get_by_role("slider", name="Pairs to fit")
    drag(page, slider, 0.9, 0)
    assert all_differ(before, outlines(page)) and len(sent) == n_sent
    page.mouse.up()
    slider.press("ArrowRight")
    page.wait_for_url("**pairs=20")
    settle(page)
    study = built_in_study(View(data="iris"))
    on_compare = score(study, DISTANCES["closed_form"], MetricSettings(n_pairs=20), 5)
    expect(page.locator(".plot").last).to_contain_text(f"accuracy {on_compare.interval.mean:.3f}")

    slider.press("End")
    slider.press("ArrowLeft")
    page.wait_for_url("**pairs=1000")
    page.get_by_role("button", name="Play").click()
    page.wait_for_url("**data=iris")
    expect(slider).to_have_attribute("aria-valuetext", "all")
