"""One browser session's tables and their settings, kept in step with its URL.

One table is open, and every page shows it. A change to the data, such as another table, reading
or target, is only a draft until it proves that it can be analysed. So the open table always works.
"""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import streamlit as st

from metricviz.analysis.diagnosis import Diagnosis
from metricviz.analysis.study import Study
from metricviz.errors import InputError
from metricviz.ui.session.choice import Choice, excess
from metricviz.ui.session.links import from_query, to_query
from metricviz.ui.session.upload import Upload
from metricviz.views.view import UPLOAD, View
from metricviz.wording import listed

ROLE_FIELDS = {"roles", "task"}
SETUP_FIELDS = {"rows", "features", "responses", "noise", "correlation", "draw"}
PLACE_FIELDS = ("panel", "lesson", "step")  # where the user is, which no table owns
_KEPT_BY_RESET = {
    *("data", *ROLE_FIELDS, *SETUP_FIELDS, *PLACE_FIELDS),
    *("row_order", "distance", "left", "right", "row"),
}
UPLOAD_IS_GONE = (
    "This address showed an uploaded file. A file is kept only until its tab is reloaded or "
    "closed, so an example is open in its place. Upload the file again on the Data page."
)


@dataclass
class Session:
    tables: dict[str, Choice] = field(default_factory=lambda: {View.data: Choice(View())})
    data: str = View.data  # the key of the open table
    study: Study | None = None  # of the open table, from the first run on
    draft: Choice | None = None
    problem: str | None = None  # why the draft cannot be analysed
    previous_view: View = field(default_factory=View)  # of the open table
    shelf: dict[str, Any] = field(default_factory=dict)
    explored: str | None = None
    notice: str | None = None  # about the link that was followed
    page: str | None = None
    n_dropped: int = 0  # drafts that failed
    run_is_stale: threading.Event = field(default_factory=threading.Event)

    @property
    def open(self) -> Choice:
        return self.tables[self.data]


def session() -> Session:
    if "metricviz" not in st.session_state:
        st.session_state.metricviz = Session()
    return st.session_state.metricviz


def view() -> View:
    return session().open.view


def study() -> Study:
    opened = session().study
    assert opened is not None, "arrive() runs before every page"
    return opened.under(view().scoring)


def diagnosis() -> Diagnosis:
    return Diagnosis(study(), view().metric_settings, view().k, view().rivals)


def chosen() -> Choice:
    """What the forms for the reading and the roles show: the draft, while it needs mending."""
    return session().draft or session().open


def shelf() -> dict[str, Any]:
    """Room for a page's own things. It lives and dies with the open table."""
    return session().shelf


def explore(distance_name: str) -> None:
    """Note the distance that a page is showing, so that Neighbours opens on it."""
    session().explored = distance_name


def explored() -> str | None:
    """The distance last explored, unless a link or a control has set `right` since."""
    return session().explored


def change(**settings: Any) -> None:
    """Change the open table's settings. With `data`, open that table with its own settings."""
    current = session()
    current.notice = None
    if "right" in settings:
        current.explored = None
    if data := settings.get("data"):
        table = current.tables.get(data) or Choice.first(data)
        _propose(table.changed(**(_place() | settings)))
    elif settings.keys() & ROLE_FIELDS:
        _propose(chosen().changed(**settings))
    elif settings.keys() & SETUP_FIELDS:
        _propose(current.open.changed(**settings))
    else:
        if current.draft and current.draft.same_table(current.open):
            current.draft = current.draft.changed(**settings)
        current.previous_view = view()
        current.tables[current.data] = current.open.changed(**settings)
    _write_url()


def use_upload(upload: Upload) -> None:
    """A new file, or the chosen one read in another way."""
    session().notice = None
    new = Choice(replace(View(UPLOAD), **_place()), upload)
    _propose(chosen().read_as(upload) if new.same_table(chosen()) else new)


def drop_draft() -> None:
    current = session()
    current.n_dropped += current.problem is not None
    current.draft = current.problem = None


def undo() -> None:
    """Go back one change or, where there was none, to the table's first settings."""
    earlier = (session().previous_view, View(view().data), View())
    change(**vars(next((other for other in earlier if other != view()), view())))


def changed_settings() -> dict[str, Any]:
    """The defaults of the settings that differ from them, leaving the data and the place alone."""
    return {
        setting.name: setting.default
        for setting in fields(View)
        if setting.name not in _KEPT_BY_RESET and getattr(view(), setting.name) != setting.default
    }


def begin_run() -> threading.Event:
    """Give up what the run before is still computing. The next run sets the event returned."""
    current = session()
    current.run_is_stale.set()
    current.run_is_stale = threading.Event()
    return current.run_is_stale


def arrive(page: str) -> None:
    """Follow a link if there is one, and open the draft if it can be analysed."""
    current, query = session(), st.query_params.to_dict()
    if page != current.page:
        current.page, current.notice = page, None
    # A control has already written its change to the URL, so any difference is a link or Back.
    if current.study is None or query not in ({}, to_query(view())):
        with st.spinner("Opening the table…"):
            _follow_link(query)
    elif current.draft and not current.problem:
        try:
            with st.spinner("Reading the table…"):
                _open(current.draft)
        except InputError as error:
            current.problem = str(error)
    if page == "Neighbours" and current.explored:  # so that its link shows the same distance
        current.tables[current.data] = current.open.changed(right=current.explored)
    _write_url()


def _place() -> dict[str, Any]:
    return {name: getattr(view(), name) for name in PLACE_FIELDS}


def _propose(draft: Choice) -> None:
    if not draft.upload:
        drop_draft()
    session().draft, session().problem = draft, None


def _open(table: Choice) -> list[str]:
    """Make this the open table. Gives the settings that had to be cut down to fit it."""
    opened = table.study()
    cut = excess(table.view, opened)
    current = session()  # only now: Streamlit stops a run here that a newer one has replaced
    if not table.same_table(current.open):
        current.shelf, current.explored = {}, None
    same_columns = table.same_table(current.open) and table.upload is current.open.upload
    table = table.changed(**cut)
    current.previous_view = view() if same_columns and current.study else table.view
    current.tables[table.view.data] = table
    current.data, current.study = table.view.data, opened
    drop_draft()
    return list(cut)


def _follow_link(query: Mapping[str, str]) -> None:
    current, link = session(), from_query(query)
    ignored, notices = list(link.ignored), []
    table = current.tables.get(UPLOAD) if link.view.data == UPLOAD else Choice(link.view)
    if table is None:
        table, notices = current.open, [UPLOAD_IS_GONE]
    try:
        cut = _open(table)
    except InputError:
        cut = _open(table.changed(roles=(), task="auto"))
        ignored += [name for name in ("roles", "task") if name in query]
    if ignored:
        notices.append(
            f"This link is malformed: {listed(ignored)} could not be used, so the defaults apply."
        )
    if cut:
        notices.append(f"This link asks for more than the table has, so {listed(cut)} gave way.")
    current.notice, current.explored = " ".join(notices) or None, None


def _write_url() -> None:
    query = to_query(view())
    if query != st.query_params.to_dict():
        st.query_params.from_dict(query)
