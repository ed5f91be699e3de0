"""What one browser tab shows. Its address owns the view: pages read `view()` and call `change()`.

The session holds nothing that could make a page differ from the same address in a new tab, apart
from uploads. It remembers where each table and page was left, but only to write the next address.

A change to the data, such as another table, reading or target, is a draft until it proves that it
can be analysed. Only then does it reach the address, so the open table always works.
"""

import secrets
import threading
from dataclasses import dataclass, field, fields
from typing import Any, NoReturn

import streamlit as st

from metricviz.compare.inquiry import Inquiry
from metricviz.errors import InputError
from metricviz.study.study import Study
from metricviz.ui.session.choice import PROPOSED_ROLES, Choice, Upload, excess
from metricviz.ui.session.links import from_query, script_of, to_query
from metricviz.views.view import UPLOAD, View
from metricviz.wording import listed

MAX_UPLOADS = 2
SETUP_FIELDS = {"rows", "features", "responses", "noise", "correlation", "draw"}
PLACE_FIELDS = ("panel", "lesson", "step")  # where the user is, which no table owns
PAGE_FIELDS = ("panel", "row", "other")  # each page has its own, which the top bar leaves behind
_KEPT_BY_RESET = {
    *("data", *PROPOSED_ROLES, *SETUP_FIELDS, *PLACE_FIELDS),
    *("row_order", "distance", "left", "right", *PAGE_FIELDS),
}
UPLOAD_IS_GONE = (
    f"This address showed an uploaded file. A tab keeps its last {MAX_UPLOADS} files, until it is "
    "reloaded or closed. Upload the file again on the Data page."
)


@dataclass
class Session:
    address: dict[str, str] = field(default_factory=dict)  # the query last followed or written
    open: Choice = field(default_factory=lambda: Choice(View()))  # what that address means
    study: Study | None = None  # of the open table, from the first run on
    notice: str | None = None  # what of the address could not be followed
    page: str = ""
    draft: Choice | None = None
    problem: str | None = None  # why the draft cannot be analysed
    tables: dict[str, Choice] = field(default_factory=dict)  # each as it was left, the latest last
    run_is_stale: threading.Event = field(default_factory=threading.Event)


def session() -> Session:
    return st.session_state.setdefault("metricviz", Session())


def view() -> View:
    return session().open.view


def study() -> Study:
    opened = session().study
    assert opened is not None, "arrive() runs before every page"
    return opened.under(view().scoring)


def diagnosis() -> Inquiry:
    return Inquiry(study(), view().metric_settings, view().k, view().rivals)


def chosen() -> Choice:
    """What the forms for the reading and the roles show: the draft, while it needs mending."""
    return session().draft or session().open


def shelf() -> dict[str, Any]:
    """Room for what a page was given, such as a file. It stays with the open table."""
    return session().open.shelf


def uploads() -> dict[str, Upload]:
    """By their `View.data`, the latest last."""
    return {data: table.upload for data, table in session().tables.items() if table.upload}


def change(**settings: Any) -> None:
    """One step in the browser's history. With `data`, open that table with its own settings."""
    _apply(settings)
    _write_address()


def go(page: str, **settings: Any) -> NoReturn:
    """Open another page with these settings, as one step. Call it under `if st.button(...)`."""
    _turn_to(page)
    _apply(settings)
    st.switch_page(script_of(page))


def propose(draft: Choice | None) -> None:
    """The next run tries it. None goes back to the open table."""
    session().draft, session().problem = draft, None


def add_upload(upload: Upload) -> None:
    propose(Choice(View(f"{UPLOAD}-{secrets.token_hex(4)}", **_of_view(PLACE_FIELDS)), upload))


def close_upload() -> None:
    """Forget the chosen file. If it was open, the other file or the default example opens."""
    closed = chosen().view.data
    session().tables.pop(closed, None)
    propose(None)
    if closed == view().data:
        change(data=[View.data, *uploads()][-1])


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
    """Begin a run. Either the address has moved, or a control has, which then moves the address."""
    current, query = session(), st.query_params.to_dict()
    if current.study is None:  # a new tab
        _follow(page, query)
    elif query and query != current.address:  # a link, Back or Forward
        _try_draft()  # so that a file which was still being opened joins the list of tables
        _follow(page, query)
        st.query_params.from_dict(query)  # the browser may have asked before our last change came
    else:
        if page != current.page:  # the top bar gives no query, which means "with the same table"
            _turn_to(page)
        _try_draft()
        _write_address()


def _of_view(names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(view(), name) for name in names}


def _turn_to(page: str) -> None:
    current, places = session(), shelf().setdefault("places", {})
    places[current.page], current.page = _of_view(PAGE_FIELDS), page
    _apply(places.get(page, dict.fromkeys(PAGE_FIELDS)))


def _apply(settings: dict[str, Any]) -> None:
    current = session()
    if data := settings.get("data"):
        if View(data).is_upload and data not in current.tables:
            return  # the browser's list still had the file that has just been closed
        table = current.tables.get(data) or Choice.first(data)
        propose(table.changed(**(dict.fromkeys(PAGE_FIELDS) | _of_view(PLACE_FIELDS) | settings)))
    elif settings.keys() & PROPOSED_ROLES.keys():
        propose(chosen().changed(**settings))
    elif settings.keys() & SETUP_FIELDS:
        propose(current.open.changed(**settings))
    else:
        if current.draft and current.draft.view.data == view().data:
            current.draft = current.draft.changed(**settings)
        _show(current.open.changed(**settings))


def _try_draft() -> None:
    current = session()
    if current.draft and not current.problem:
        try:
            _open(current.draft)
        except InputError as error:
            current.problem = str(error)


def _open(table: Choice) -> list[str]:
    """Make this the open table. Gives the settings that had to be cut down to fit it."""
    with st.spinner("Opening the table…"):
        opened = table.study()
        cut = excess(table.view, opened)
    current = session()  # only now: Streamlit stops a run here that a newer one has replaced
    _show(table.changed(**cut))
    current.study = opened
    propose(None)
    return list(cut)


def _show(table: Choice) -> None:
    current, data = session(), table.view.data
    if table.view != current.open.view or current.notice or not current.address:
        current.address, current.notice = to_query(table.view), None
    current.tables.pop(data, None)
    current.open = current.tables[data] = table
    for earlier in list(uploads())[:-MAX_UPLOADS]:
        del current.tables[earlier]


def _follow(page: str, query: dict[str, str]) -> None:
    """The address stays as it came, since a corrected one would be a second step for Back."""
    current, link = session(), from_query(query)
    wanted, ignored, notices = link.view, list(link.ignored), []
    if wanted.is_upload and wanted.data not in current.tables:
        wanted, notices = View(), [UPLOAD_IS_GONE]
    table = current.tables.get(wanted.data, Choice(wanted)).at(wanted)
    try:
        cut = _open(table)
    except InputError:
        cut = _open(table.changed(**PROPOSED_ROLES))
        ignored += sorted(PROPOSED_ROLES.keys() & query.keys())
    if ignored:
        notices.append(
            f"This link is malformed: {listed(ignored)} could not be used, so the defaults apply."
        )
    if cut:
        notices.append(f"This link asks for more than the table has, so {listed(cut)} gave way.")
    current.address, current.notice = query or current.address, " ".join(notices) or None
    current.page = page


def _write_address() -> None:
    if session().address != st.query_params.to_dict():
        st.query_params.from_dict(session().address)
