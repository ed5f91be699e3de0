"""Uploading a file, and correcting how it is read."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from metricviz.reading.options import DECIMAL_NAMES, KEEPABLE, QUOTE_NAMES, SEPARATOR_NAMES
from metricviz.table.roles import Role
from metricviz.ui.server import keep_private
from metricviz.ui.session import state
from metricviz.ui.session.upload import NamedFile, ReadOptions, Upload
from metricviz.ui.widgets import controls
from metricviz.ui.widgets.text import markdown_text
from metricviz.wording import quoted, shortened

ENCODINGS = (
    *("utf-8", "utf-16", "windows-1252", "windows-1250", "windows-1251", "iso-8859-15"),
    *("mac-roman", "shift_jis", "gb18030", "big5", "euc-kr"),
)
MAX_PREVIEW_CHARACTERS = 200
MAX_HEADER_ROW = 500
DETECT = ""
TYPED = {
    "encoding": "Choose one, or type the name of another and press Enter.",
    "separator": "Choose one, or type any one character and press Enter.",
}
SECOND_FILES = {
    "labels": "The labels, texts or other columns of these vectors: one row each, in their order.",
    "pairs": "A square matrix of distances between the rows, or a list of pairs: a row, another "
    "row, and their distance or a yes or no.",
}


def uploader() -> None:
    file_box(
        "Your own CSV, text, Excel, Parquet, ARFF or .npy file. Nothing is stored or sent on.",
        lambda file: state.use_upload(Upload(*file)),
        help="A gzip or zip file around one table works too.",
    )


def file_box(label: str, accept: Callable[[NamedFile], None], help: str | None = None) -> None:
    """Hands a file over, and is empty again.

    A box that kept its file would lose it on a page switch, and reports a file that is being
    replaced just as one that was removed.
    """
    keep_private()  # also when the app was started with `streamlit run`
    key = f"{label} {st.session_state.setdefault('files given', 0)}"

    def hand_over() -> None:
        if (file := st.session_state[key]) and (context := get_script_run_ctx()):
            st.session_state["files given"] += 1
            accept(NamedFile(file.name, file.getvalue()))
            # No public call frees the file, which is why requirements.txt bounds Streamlit.
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]

    st.file_uploader(label, key=key, on_change=hand_over, help=help)


def reading_form(upload: Upload) -> None:
    start, is_refused = upload.start, isinstance(upload.outcome, str)
    with st.container(horizontal=True):
        _closer("Close", upload.name, state.close_upload)
        for kind in SECOND_FILES:
            if file := getattr(upload, kind):
                _closer(f"Remove the {kind} in", file.name, partial(_change, **{kind: None}))
        if not (upload.pairs or is_refused):
            with st.popover("Say which rows are alike, in place of a target"):
                file_box(SECOND_FILES["pairs"], _use_pairs)
    if start.format == "npy":
        if not upload.labels:
            file_box(SECOND_FILES["labels"], lambda file: _change(labels=file))
        return
    is_open = (is_refused and not upload.pairs) or upload.options != ReadOptions()
    with st.expander("Correct how the file is read", expanded=is_open):
        _options(upload)
        if start.lines:
            with st.expander("The file's first lines", expanded=is_refused):
                lines = (shortened(line, MAX_PREVIEW_CHARACTERS) for line in start.lines)
                st.code("\n".join(lines), language=None, line_numbers=True)


def _closer(verb: str, name: str, close: Callable[[], None]) -> None:
    st.button(markdown_text(f"{verb} {quoted(name)}"), icon=":material/close:", on_click=close)


def _use_pairs(file: NamedFile) -> None:
    """A target that was chosen would be used in their place."""
    _change(pairs=file)
    state.change(roles=tuple(item for item in state.chosen().view.roles if item[1] != Role.TARGET))


def _options(upload: Upload) -> None:
    kind = upload.start.format  # Parquet and ARFF state their own layout
    rows = {0: "No header"} | {row: str(row) for row in range(1, MAX_HEADER_ROW + 1)}
    offered: list[tuple[bool, str, str, dict[Any, str]]] = [
        (kind == "workbook", "Sheet", "sheet", {name: name for name in upload.start.sheets}),
        (kind in ("text", "arff"), "Encoding", "encoding", {name: name for name in ENCODINGS}),
        (kind == "text", "Separator", "separator", SEPARATOR_NAMES),
        (kind == "text", "Quotation marks", "quotes", {name: name for name in QUOTE_NAMES}),
        (True, "Decimal mark", "decimal", DECIMAL_NAMES),
        (kind in ("text", "workbook"), "Header row", "header_row", rows),
        (True, "Order of dates", "day_first", {True: "day first", False: "month first"}),
    ]
    choices = [choice[1:] for choice in offered if choice[0]]
    for place, choice in zip(st.columns(len(choices)), choices, strict=True):
        with place:
            _choice(upload, *choice)
    _keep_choice(upload)


def _change(**changes: Any) -> None:
    # The session's upload: Streamlit keeps a callback, and all it holds, until the session ends.
    if latest := state.chosen().upload:
        options = {name: changes.pop(name) for name in changes.keys() - SECOND_FILES.keys()}
        earlier = ReadOptions() if "labels" in changes else latest.options
        state.use_upload(replace(latest, options=replace(earlier, **options), **changes))


def _keep_choice(upload: Upload) -> None:
    controls.mirrored(
        st.multiselect,
        "keep",
        list(upload.options.keep),
        lambda chosen: _change(keep=tuple(chosen)),
        label="Keep as written",
        options=list(KEEPABLE),
        format_func=lambda name: f"{name}: {KEEPABLE[name]}",
        placeholder="Choose what must not be dropped or merged",
    )


def _choice(upload: Upload, label: str, name: str, labels: dict[Any, str]) -> None:
    def reread(value: Any) -> None:
        changes = {name: None if value == DETECT else value}
        if name == "sheet":
            changes["header_row"] = None
        _change(**changes)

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
        accept_new_options=name in TYPED,
        help=TYPED.get(name),
    )
