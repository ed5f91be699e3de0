"""The lessons in the app, and as one file with the network off."""

from playwright.sync_api import expect

from metricviz.cli import main
from metricviz.lessons import LESSONS
from tests.dragging import drag, outlines, traffic_of
from tests.driving import settle, visit


def test_every_exported_lesson_follows_a_drag_with_the_network_off(page, tmp_path):
    path, errors = tmp_path / "lessons.html", []
    assert main(["lessons", "--html", str(path)]) == 0
    page.context.set_offline(True)
    page.on("pageerror", lambda error: errors.append(error))
    page.emulate_media(reduced_motion="reduce")
    page.goto(path.as_uri())
    sections = page.locator("section").all()
    for lesson, section in zip([*LESSONS, None, None], sections, strict=True):
        section.scroll_into_view_if_needed()
        before = outlines(section)
        drag(page, section.get_by_role("slider"), 0.6, 1 if lesson else 0)
        assert outlines(section) != before and "NaN" not in "".join(outlines(section))
        if lesson:
            assert lesson.claim in section.locator("h2").inner_text()
            bold = section.locator(".words b").all_inner_texts()
            assert bold == lesson.outcomes[-1].text.split("**")[1::2]
            assert not set("{}_^\\") & set(section.locator(".formula").inner_text())
        page.mouse.up()
    assert not errors


def test_a_lesson_tells_the_server_on_release_and_opens_with_its_control_in_view(page, url):
    sent = traffic_of(page)
    visit(page, f"{url}/lessons?lesson=4")
    before, n_sent = page.locator(".plot").text_content(), len(sent)
    drag(page, page.get_by_role("slider", name="Columns"), 0, 1)
    assert page.locator(".plot").text_content() != before and len(sent) == n_sent
    page.mouse.up()
    page.get_by_text("Open this set-up in the explorer").click()  # before the server has answered
    page.wait_for_url("**/shrinkage?*centre=0*")
    settle(page)
    expect(page.get_by_text("Centre", exact=True)).to_be_visible()


def test_on_a_phone_the_menu_closes_and_the_next_lesson_starts_at_its_top(open_tab, url):
    page = open_tab(width=375, height=600)
    visit(page, f"{url}/lessons?lesson=2")
    page.get_by_role("button", name="Next lesson").click()
    expect(page.locator(".words")).to_contain_text("effective dimension", timeout=60_000)
    expect(page.get_by_role("heading", name=LESSONS[2].claim)).to_be_in_viewport()
    expect(page.get_by_role("slider")).to_be_focused()
    with page.expect_download() as download:
        page.get_by_role("button", name="All lessons").click()
    assert LESSONS[-1].claim in download.value.path().read_text(encoding="utf-8")
    for title in ("Lessons", "Shrinkage"):
        page.get_by_test_id("stExpandSidebarButton").click()
        page.get_by_test_id("stSidebarNavLink").filter(has_text=title).click()
        expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
