import re

from tests.driving import open_page, open_panel, settle, upload, visit
from tests.kinds import every_kind


def test_a_parquet_file_of_vectors_leads_to_neighbours_shown_by_their_texts(page, url):
    frame = every_kind()[["embedding", "shop", "note", "label"]].dropna()
    visit(page, f"{url}?data=iris")
    upload(page, "notes.parquet", frame.to_parquet(index=False))
    main = page.get_by_test_id("stMain")
    assert "Vectors: “embedding”" in main.inner_text().replace("\u2060", "")

    open_panel(page, "Features and roles")
    grid = page.get_by_test_id("stDataFrame")
    grid.click(position={"x": 40, "y": 88}, delay=100)  # the row of the shop
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key, delay=200)
    page.get_by_role("option", name="set aside", exact=True).click()
    main.get_by_text("Set aside: ").wait_for()
    settle(page)
    assert page.evaluate("!!document.activeElement.closest('[data-testid=stDataFrame]')")

    open_page(page, "Neighbours")
    shown = main.text_content()
    assert sum(note[:30] in shown for note in frame["note"]) >= 5
    assert not re.search(r"part \d", shown)
