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
from metricviz.ui.session.choice import NamedFile, Upload
from metricviz.ui.widgets import controls
from metricviz.ui.widgets.roles_form import WANTS_PAIRS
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


def uploader(label: str) -> None:
    file_box(
        label,
        lambda file: state.add_upload(Upload(*file)),
        help="CSV, text, Excel, Parquet, ARFF or .npy, also inside gzip or zip. Nothing is stored "
        "or sent on.",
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
    if start.format == "npy":
        if is_refused or not upload.labels:
            file_box(SECOND_FILES["labels"], lambda file: _change(labels=file))
        return
    is_open = (is_refused and not upload.pairs) or bool(upload.options)
    with st.expander("Correct how the file is read", expanded=is_open, type="compact"):
        _options(upload)
        if start.lines:
            with st.expander("The file's first lines", expanded=is_refused):
                lines = (shortened(line, MAX_PREVIEW_CHARACTERS) for line in start.lines)
                st.code("\n".join(lines), language=None, line_numbers=True)


def closers(upload: Upload) -> None:
    actions = {f"Close {quoted(upload.name)}": state.close_upload}
    for kind in SECOND_FILES:
        if file := getattr(upload, kind):
            actions[f"Remove the {kind} in {quoted(file.name)}"] = partial(_change, **{kind: None})
    for label, close in actions.items():
        st.button(markdown_text(label), icon=":material/close:", on_click=close, type="tertiary")


def pairs_box(upload: Upload) -> None:
    """Once pairs are the chosen target. After a refusal it stays, for the corrected file."""
    if state.session().problem if upload.pairs else state.chosen().shelf.get(WANTS_PAIRS):
        file_box(SECOND_FILES["pairs"], _use_pairs)


def _use_pairs(file: NamedFile) -> None:
    """A target that was chosen would be used in their place."""
    _change(pairs=file)
    state.chosen().shelf.pop(WANTS_PAIRS, None)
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
        options = options if "labels" in changes else {**latest.options, **options}
        given = {name: value for name, value in options.items() if value not in (None, ())}
        state.propose(state.chosen().read_as(replace(latest, options=given, **changes)))


def _keep_choice(upload: Upload) -> None:
    controls.mirrored(
        st.multiselect,
        "keep",
        list(upload.options.get("keep", ())),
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

    current = upload.options.get(name, DETECT)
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
