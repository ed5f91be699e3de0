"""What one browser tab shows. Its address owns the view: pages read `view()` and call `change()`.

The session holds nothing that could make a page differ from the same address in a new tab, apart
from an upload. It remembers where each table and page was left, but only to write the next address.

A change to the data, such as another table, reading or target, is a draft until it proves that it
can be analysed. Only then does it reach the address, so the open table always works.
"""

import secrets
import threading
from dataclasses import dataclass, field, fields, replace
from typing import Any, NoReturn

import streamlit as st

from metricviz.compare.inquiry import Inquiry
from metricviz.errors import InputError
from metricviz.study.study import Study
from metricviz.ui.pages import script_of
from metricviz.ui.session.choice import PROPOSED_ROLES, Choice, excess
from metricviz.ui.session.links import from_query, to_query
from metricviz.ui.session.upload import Upload
from metricviz.views.view import UPLOAD, View
from metricviz.wording import listed

ROLE_FIELDS = set(PROPOSED_ROLES)
SETUP_FIELDS = {"rows", "features", "responses", "noise", "correlation", "draw"}
PLACE_FIELDS = ("panel", "lesson", "step")  # where the user is, which no table owns
PAGE_FIELDS = ("panel", "row", "other")  # each page has its own, which the top bar leaves behind
TICKET = "at"  # stands in the address for an upload's view, whose settings can name its columns
_KEPT_BY_RESET = {
    *("data", *ROLE_FIELDS, *SETUP_FIELDS, *PLACE_FIELDS),
    *("row_order", "distance", "left", "right", *PAGE_FIELDS),
}
UPLOAD_IS_GONE = (
    "This address showed an uploaded file. A file is kept only in its own tab, until that is "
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
    tables: dict[str, Choice] = field(default_factory=dict)  # each as it was left
    pages: dict[str, dict[str, Any]] = field(default_factory=dict)  # likewise, for the open table
    tickets: dict[str, Choice] = field(default_factory=dict)
    shelf: dict[str, Any] = field(default_factory=dict)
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
    """Room for files that a page was given. It lives and dies with the open table."""
    return session().shelf


def change(**settings: Any) -> None:
    """One step in the browser's history. With `data`, open that table with its own settings."""
    _apply(settings)
    _write_address()


def go(page: str, **settings: Any) -> NoReturn:
    """Open another page with these settings, as one step. Call it under `if st.button(...)`."""
    _turn_to(page)
    _apply(settings)
    st.switch_page(script_of(page))


def use_upload(upload: Upload) -> None:
    """A new file, or the chosen one read in another way."""
    new = Choice(replace(View(UPLOAD), **_of_view(PLACE_FIELDS)), upload)
    _propose(chosen().read_as(upload) if new.same_table(chosen()) else new)
    _write_address()


def close_upload() -> None:
    """Forget the file that was given last. If it was open, the default example takes its place."""
    current = session()
    if current.draft and not current.draft.same_table(current.open):
        drop_draft()
        return
    current.tables.pop(UPLOAD, None)
    current.tickets.clear()
    if current.open.upload:
        change(data=View.data)


def drop_draft() -> None:
    session().draft = session().problem = None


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
    """Follow the address, and open the draft if it can be analysed."""
    current, query = session(), st.query_params.to_dict()
    first_run = current.study is None
    # A control has already written its change, so any other address is a link, Back or Forward.
    if first_run or query not in ({}, current.address):
        with st.spinner("Opening the table…"):
            _follow(query)
        current.page = page
        if not first_run:  # the browser may have asked before it heard of the last change
            st.query_params.from_dict(current.address)
        return
    if page != current.page:  # the top bar gives no query, which means "with the same table"
        _turn_to(page)
    if current.draft and not current.problem:
        try:
            with st.spinner("Reading the table…"):
                _open(current.draft)
        except InputError as error:
            current.problem = str(error)
    _write_address()


def _of_view(names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(view(), name) for name in names}


def _turn_to(page: str) -> None:
    current = session()
    current.pages[current.page], current.page = _of_view(PAGE_FIELDS), page
    _apply(current.pages.get(page, dict.fromkeys(PAGE_FIELDS)))


def _apply(settings: dict[str, Any]) -> None:
    current = session()
    if data := settings.get("data"):
        if data == UPLOAD and data not in current.tables:
            return  # the browser's list still had the file that has just been closed
        table = current.tables.get(data) or Choice.first(data)
        _propose(table.changed(**(dict.fromkeys(PAGE_FIELDS) | _of_view(PLACE_FIELDS) | settings)))
    elif settings.keys() & ROLE_FIELDS:
        _propose(chosen().changed(**settings))
    elif settings.keys() & SETUP_FIELDS:
        _propose(current.open.changed(**settings))
    else:
        if current.draft and current.draft.same_table(current.open):
            current.draft = current.draft.changed(**settings)
        _show(current.open.changed(**settings))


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
        current.shelf, current.pages = {}, {}
    if table.upload and (earlier := current.tables.get(UPLOAD)):
        current.tickets = _still_valid(current.tickets, earlier, table)
    _show(table.changed(**cut))
    current.study = opened
    drop_draft()
    return list(cut)


def _still_valid(tickets: dict[str, Choice], earlier: Choice, now: Choice) -> dict[str, Choice]:
    """Back reaches other readings and the file before, which wait as bytes to be read again."""
    if earlier.upload is None or earlier.upload is now.upload:
        return tickets
    unread = replace(earlier.upload)
    return {
        ticket: replace(table, upload=unread) if table.upload is earlier.upload else table
        for ticket, table in tickets.items()
        if table.same_table(earlier) or table.same_table(now)
    }


def _show(table: Choice) -> None:
    current, before = session(), session().open
    unchanged = (table.view, table.upload) == (before.view, before.upload)
    if unchanged and current.address and not current.notice:
        return
    current.open = current.tables[table.view.data] = table
    current.address, current.notice = to_query(table.view), None
    if table.upload:
        current.address[TICKET] = secrets.token_hex(4)
        current.tickets[current.address[TICKET]] = table


def _follow(query: dict[str, str]) -> None:
    """The address stays as it came, since a corrected one would be a second step for Back."""
    current = session()
    link = from_query({key: text for key, text in query.items() if key != TICKET})
    table, ignored, notices = Choice(link.view), list(link.ignored), []
    if link.view.data == UPLOAD:
        kept = current.tickets.get(query[TICKET]) if TICKET in query else current.tables.get(UPLOAD)
        table = kept or Choice(View())
        notices = [] if table.upload else [UPLOAD_IS_GONE]
    try:
        cut = _open(table)
    except InputError:
        cut = _open(table.changed(**PROPOSED_ROLES))
        ignored += sorted(ROLE_FIELDS & query.keys())
    if ignored:
        notices.append(
            f"This link is malformed: {listed(ignored)} could not be used, so the defaults apply."
        )
    if cut:
        notices.append(f"This link asks for more than the table has, so {listed(cut)} gave way.")
    current.address, current.notice = query or current.address, " ".join(notices) or None


def _write_address() -> None:
    if session().address != st.query_params.to_dict():
        st.query_params.from_dict(session().address)
