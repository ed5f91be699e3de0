import pytest
from streamlit.testing.v1 import AppTest

from metricviz.ui.session.links import script_of
from tests.making import ROOT


class App(AppTest):
    """Fails on any exception that a page shows."""

    def _run(self, *args, **kwargs):
        super()._run(*args, **kwargs)
        assert not self.exception
        return self

    def go(self, page):
        self.query_params.clear()
        return self.switch_page(str(script_of(page).relative_to(ROOT))).run()

    def follow(self, address):
        """As Back does."""
        self.query_params.clear()
        self.query_params.update(address)
        return self.run()

    def upload(self, name, content):
        return self.file_uploader[0].set_value((name, content, "text/csv")).run()

    def widget(self, kind, start):
        return next(found for found in getattr(self, kind) if found.label.startswith(start))

    def set(self, kind, start, value):
        return self.widget(kind, start).set_value(value).run()

    def click(self, start):
        found = (b for b in self.button if b.label.replace("\\", "").startswith(start))
        return next(found).click().run()

    @property
    def view(self):
        return self.session_state.metricviz.open.view

    @property
    def text(self):
        elements = [*self.markdown, *self.caption, *self.error, *self.warning, *self.info]
        elements += self.header
        return " ".join(element.value for element in elements).replace("\\", "")


@pytest.fixture
def open_app(monkeypatch):
    # Closed form then fits only the position on show. The lessons' tests cover the others.
    monkeypatch.setattr("metricviz.explore.closed_form.QUICK_WORK", 0)

    def start(page="data", **query):
        app = App(str(ROOT / "app.py"), default_timeout=120)
        app.query_params.update(data="iris", panel="preview")
        app.run()  # AppTest learns the pages' paths only by running
        del app.session_state["metricviz"]
        app.query_params.clear()
        app.switch_page(str(script_of(page).relative_to(ROOT)))
        app.query_params.update(query)
        return app.run()

    return start
