"""One browser session's settings and data, kept in step with its URL."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from metricviz.analysis.built_in import built_in_study
from metricviz.analysis.diagnosis import Diagnosis
from metricviz.analysis.study import Study
from metricviz.analysis.view import UPLOAD, View
from metricviz.errors import InputError
from metricviz.tables.roles import Changes
from metricviz.ui.links import from_query, to_query
from metricviz.ui.upload import Upload
from metricviz.wording import listed

DATA_FIELDS = (
    "data",
    "roles",
    "task",
    "rows",
    "features",
    "responses",
    "noise",
    "correlation",
    "draw",
)
SHOW_FIELDS = ("panel", "distance", "left", "right", "row", "lesson", "step")


@dataclass(frozen=True, eq=False)
class Working:
    """The last choice of data that could be analysed. Pages fall back on it."""

    view: View
    upload: Upload | None
    study: Study


@dataclass(frozen=True)
class UploadRoles:
    """Kept for when the file is read again, or chosen again after an example."""

    columns: list[str]
    roles: Changes
    task: str


@dataclass
class Session:
    view: View
    previous_view: View
    upload: Upload | None = None
    working: Working | None = None
    problem: str | None = None  # why the chosen data cannot be analysed
    link_notice: str | None = None
    page: str | None = None
    n_returns: int = 0  # to the data that worked
    upload_roles: UploadRoles | None = None
    reopens_upload: bool = False
    shelf: dict[str, Any] = field(default_factory=dict)
    explored: str | None = None


def session() -> Session:
    if "metricviz" not in st.session_state:
        st.session_state.metricviz = Session(View(), View())
    return st.session_state.metricviz


def view() -> View:
    return session().view


def study() -> Study:
    working = session().working
    assert working is not None, "arrive() runs before every page"
    return working.study.under(view().scoring)


def diagnosis() -> Diagnosis:
    return Diagnosis(study(), view().metric_settings, view().k, view().rivals)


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
    current = session()
    if "right" in settings:
        current.explored = None
    if settings.get("data") == UPLOAD:
        current.reopens_upload = "roles" not in settings
    if "data" in settings or "features" in settings or "responses" in settings:
        settings = {"roles": (), "task": "auto"} | settings  # they describe the old columns
    current.previous_view, current.view = current.view, replace(current.view, **settings)
    current.link_notice = None
    _write_url()


def undo() -> None:
    current = session()
    current.view = current.previous_view if current.previous_view != current.view else View()
    _write_url()


def default_settings() -> View:
    """The same data and place in the app, with every other setting at its default."""
    kept = (*DATA_FIELDS, *SHOW_FIELDS)
    return View(**{name: getattr(view(), name) for name in kept})


def use_upload(upload: Upload) -> None:
    session().upload = upload
    change(data=UPLOAD)


def return_to_working() -> None:
    current = session()
    if current.working:
        current.upload, current.n_returns = current.working.upload, current.n_returns + 1
        change(**{name: getattr(current.working.view, name) for name in DATA_FIELDS})


def arrive(page: str) -> None:
    """Start a run: follow a link if there is one, then find the data that the view names."""
    current = session()
    # A control has already written its change to the URL, so any difference is a link or Back.
    follows_link = st.query_params.to_dict() not in ({}, to_query(current.view))
    if page != current.page:
        current.page, current.link_notice = page, None
    if follows_link:
        _follow_link(current)
    try:
        with st.spinner("Reading the table…"):
            _open_data(current, keep_settings=follows_link)
        current.problem = None
    except InputError as error:
        current.problem = str(error)
    _write_url()


def _follow_link(current: Session) -> None:
    link = from_query(st.query_params.to_dict())
    if "right" in st.query_params:
        current.explored = None
    current.view, ignored = link.view, list(link.ignored)
    try:
        built_in_study(current.view)
    except InputError:
        current.view = replace(current.view, roles=(), task="auto")
        ignored += [name for name in ("roles", "task") if name in st.query_params]
    if ignored:
        current.link_notice = (
            f"This link is malformed: {listed(ignored)} could not be used, so the defaults apply."
        )


def _open_data(current: Session, keep_settings: bool) -> None:
    chosen, before = current.view, current.working
    if chosen.data == UPLOAD and current.upload:
        source, kept = current.upload.outcome, current.upload_roles
        columns = [] if isinstance(source, str) else list(source.frame.columns)
        if current.reopens_upload and kept and kept.columns == columns:
            current.view = chosen = replace(chosen, roles=kept.roles, task=kept.task)
        current.reopens_upload = False
        opened = current.upload.study(chosen.roles, chosen.task)
        current.upload_roles = UploadRoles(columns, chosen.roles, chosen.task)
    else:
        opened = built_in_study(chosen)
    other_table = (
        before and before.study.dataset.source.file_name != opened.dataset.source.file_name
    )
    if other_table:
        current.shelf, current.explored = {}, None
    if other_table and not keep_settings:
        # These have no meaning outside the table that they were set for.
        current.view = replace(chosen, penalty=None, components=None, row=None)
    # A file that failed stays out of `working`, so that going back restores the one before it.
    upload = before.upload if before and chosen.data != UPLOAD else current.upload
    current.working = Working(current.view, upload, opened)


def _write_url() -> None:
    query = to_query(view())
    if query != st.query_params.to_dict():
        st.query_params.from_dict(query)
