from xml.etree import ElementTree

import numpy as np
from PIL import Image

from tests.driving import open_panel, upload, visit
from tests.making import AWKWARD_NAMES, awkward_frame, csv_bytes


def save(page, kind):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Save as {kind}").last.click()
    assert download.value.suggested_filename.endswith(f".{kind.lower()}")
    return download.value.path()


def test_a_chart_is_saved_legibly_with_its_title_and_names(open_tab, url):
    page = open_tab(theme="dark")
    visit(page, f"{url}/?data=iris")
    upload(page, "names.csv", csv_bytes(awkward_frame()))
    open_panel(page, "Correlations")
    texts = list(ElementTree.parse(save(page, "SVG")).getroot().itertext())
    assert {"Correlations", *AWKWARD_NAMES} <= set(texts)
    assert any(text.startswith("names.csv") and "Dark cells" in text for text in texts)

    with Image.open(save(page, "PNG")) as picture:
        assert picture.width == 1920 and picture.convert("RGBA").getextrema()[3] == (255, 255)
        labels = np.asarray(picture.convert("L"))[250:, :150].astype(int)
    assert labels[0, 0] < 128
    assert np.abs(labels - labels[0, 0]).max() > 120
