"""Uploading a file, and correcting how it is read."""

from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from metricviz.tables.reading import (
    DECIMAL_NAMES,
    KEEPABLE,
    QUOTE_NAMES,
    SEPARATOR_NAMES,
)
from metricviz.ui.server import keep_private
from metricviz.ui.session import state
from metricviz.ui.session.upload import ReadOptions, Upload
from metricviz.ui.widgets import controls
from metricviz.wording import shortened

ENCODINGS = (
    *("utf-8", "utf-16", "windows-1252", "windows-1250", "windows-1251", "iso-8859-15"),
    *("mac-roman", "shift_jis", "gb18030", "big5", "euc-kr"),
)
MAX_PREVIEW_CHARACTERS = 200
MAX_HEADER_ROW = 500
DETECT = ""


def uploader() -> None:
    keep_private()  # also when the app was started with `streamlit run`
    key = f"file {state.session().n_dropped}"  # a new box forgets the file that failed

    def accept() -> None:
        file = st.session_state[key]
        if file is not None:
            release_earlier_file(file.file_id)
            state.use_upload(Upload(file.name, file.getvalue()))

    st.file_uploader(
        "Your own CSV, text, Excel, Parquet or ARFF file. Nothing is stored or sent on.",
        key=key,
        on_change=accept,
        help="A gzip or zip file around one table works too.",
    )


def release_earlier_file(file_id: str) -> None:
    """Streamlit never frees a file whose box went away on a page switch.

    It has no public call for that, which is why requirements.txt bounds its version.
    """
    context, earlier = get_script_run_ctx(), st.session_state.get("file id")
    if context and earlier not in (None, file_id):
        context.uploaded_file_mgr.remove_file(context.session_id, earlier)  # type: ignore[attr-defined]
    st.session_state["file id"] = file_id


def reading_form(upload: Upload) -> None:
    start, source = upload.start, upload.outcome
    reading = None if isinstance(source, str) else source.reading
    in_doubt = reading is None or upload.options != ReadOptions()
    with st.expander("Correct how the file is read", expanded=in_doubt):
        # Parquet and ARFF state their own layout.
        kind = start.format if start else "text"
        places = iter(st.columns(5 if kind == "text" else 3))
        if start and kind == "workbook":
            with next(places):
                _choice(upload, "Sheet", "sheet", {name: name for name in start.sheets})
        if kind in ("text", "arff"):
            with next(places):
                encodings = {name: name for name in ENCODINGS}
                _choice(upload, "Encoding", "encoding", encodings, accept_new_options=True)
        if kind == "text":
            with next(places):
                _choice(
                    upload,
                    "Separator",
                    "separator",
                    SEPARATOR_NAMES,
                    accept_new_options=True,
                    help="Choose one, or type any one character and press Enter.",
                )
            with next(places):
                _choice(upload, "Quotation marks", "quotes", {name: name for name in QUOTE_NAMES})
        with next(places):
            _choice(upload, "Decimal mark", "decimal", DECIMAL_NAMES)
        if kind in ("text", "workbook"):
            with next(places):
                rows = {0: "No header"} | {row: str(row) for row in range(1, MAX_HEADER_ROW + 1)}
                _choice(upload, "Header row", "header_row", rows)
        _keep_choice(upload)
        if start and start.lines:
            with st.expander("The file's first lines", expanded=reading is None):
                lines = (shortened(line, MAX_PREVIEW_CHARACTERS) for line in start.lines)
                st.code("\n".join(lines), language=None, line_numbers=True)


def _reread(**changes: Any) -> None:
    # The session's upload: Streamlit keeps a callback, and all it holds, until the session ends.
    latest = state.chosen().upload
    if latest is not None:
        state.use_upload(replace(latest, options=replace(latest.options, **changes)))


def _keep_choice(upload: Upload) -> None:
    controls.mirrored(
        st.multiselect,
        "keep",
        list(upload.options.keep),
        lambda chosen: _reread(keep=tuple(chosen)),
        label="Keep as written",
        options=list(KEEPABLE),
        format_func=lambda name: f"{name}: {KEEPABLE[name]}",
        placeholder="Choose what must not be dropped or merged",
    )


def _choice(upload: Upload, label: str, name: str, labels: dict[Any, str], **options: Any) -> None:
    def reread(value: Any) -> None:
        changes = {name: None if value == DETECT else value}
        if name == "sheet":
            changes["header_row"] = None
        _reread(**changes)

    current = getattr(upload.options, name)
    current = DETECT if current is None else current
    controls.mirrored(
        st.selectbox,
        name,
        current,
        reread,
        label=label,
        options=list(dict.fromkeys([DETECT, *labels, current])),
        format_func=lambda value: "Detect" if value == DETECT else labels.get(value, value),
        **options,
    )
