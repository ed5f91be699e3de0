"""Findings, each with the one click that mends it or undoes what was done."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import streamlit as st

from metricviz.checks.charts import long_tail_chart
from metricviz.compare.inquiry import Inquiry
from metricviz.compare.signal import Signal, signal_in
from metricviz.finding import Finding, Severity
from metricviz.study.distances import DISTANCES
from metricviz.study.scores import held_out, usable_k
from metricviz.table.kinship import prefixes
from metricviz.table.roles import Role, usual_role
from metricviz.ui.session import state
from metricviz.ui.session.links import script_of
from metricviz.ui.widgets import display
from metricviz.ui.widgets.roles_form import give_roles
from metricviz.ui.widgets.text import markdown_text
from metricviz.wording import counted, listed

_BADGES = {Severity.SERIOUS: ":red-badge[Serious] ", Severity.WARNING: ":orange-badge[Check] "}
_MENDS = {Role.ASIDE: "Set {} aside", Role.GROUP: "Group by {}", Role.TIME: "Split by time, in {}"}
_FLAG = re.compile(r" \(--([a-z-]+)( [\w=.-]+)?\)")
_CONTROLS = {"keep": "Keep as written", "quotes": "Quotation marks", "day-first": "Order of dates"}


def doubtful_target(result: Inquiry) -> Iterator[Finding]:
    """A question about a target that the app proposed, where nothing seems to predict it."""
    study, names = result.study, result.study.dataset.target.names
    is_chosen = study.dataset.source.targets or Role.TARGET in dict(state.view().roles).values()
    if not names or is_chosen or study.dataset.kin:
        return
    # The quick distance settles most tables, and Compare needs both fits anyway.
    for name in ("euclidean", "local"):
        found = held_out(study, DISTANCES[name].recipe(result.settings))
        if signal_in(study, [found], usable_k(study, result.k)) != Signal.NONE:
            return
    message = (
        f"The app took {listed(names)} for the target, but the other columns do not seem to "
        "predict it. A target shapes which rows count as alike. Is it what you want to predict?"
    )
    yield Finding("doubtful_target", names, message, Severity.WARNING)


def findings_list(findings: Sequence[Finding]) -> None:
    """Those that ask nothing of the user are folded away."""
    notes = [finding for finding in findings if finding.severity == Severity.NOTE]
    for number, finding in enumerate(findings):
        if finding not in notes:
            with st.container(border=True, gap="xsmall"):
                _show(finding, number)
    if notes:
        with st.expander(f"{counted(len(notes), 'note')}, with nothing for you to do"):
            for number, finding in enumerate(notes, len(findings)):
                _show(finding, number)


def _show(finding: Finding, number: int) -> None:
    def control(flag: re.Match[str]) -> str:
        name = _CONTROLS.get(flag[1], flag[1].capitalize())
        return "" if finding.missing else f" (“{name}”, under “Correct how the file is read”)"

    title = f"{_BADGES.get(finding.severity, '')}**{markdown_text(finding.title)}**"
    st.markdown(f"{title}  \n{markdown_text(_FLAG.sub(control, finding.message))}")
    if finding.code == "odd_rows":
        st.page_link(script_of("unusual"), label="See those rows")
    elif finding.code == "long_tail":
        display.plot(long_tail_chart(state.study().dataset))
    if state.session().problem or not (choices := list(_choices(finding))):
        return
    with st.container(horizontal=True, gap="xsmall"):
        for place, (label, action) in enumerate(choices):
            leads = place == 0 and finding.severity == Severity.SERIOUS
            kind: Any = "primary" if leads else "secondary"
            st.button(markdown_text(label), f"remedy {number} {place}", on_click=action, type=kind)


def _choices(finding: Finding) -> Iterator[tuple[str, partial[None]]]:
    dataset, columns = state.study().dataset, finding.columns
    source = dataset.source
    profiles = [profile for profile in source.profiles if profile.name in columns]
    if finding.missing:
        codes = (*state.view().missing, *zip(columns, finding.missing, strict=True))
        label = "Keep them as values" if None in finding.missing else "Treat as missing"
        yield label, partial(state.change, missing=codes)
    if finding.code == "long_tail":
        label = "Keep it as it is" if len(columns) == 1 else "Keep them as they are"
        yield label, partial(give_roles, dict.fromkeys(columns, Role.NUMBER))
    if finding.code == "given_missing":
        yield "Undo", partial(state.change, missing=())
    leaves_a_feature = finding.remedy == Role.TIME or set(dataset.feature_columns) - set(columns)
    if finding.remedy and leaves_a_feature:
        role = Role(finding.remedy)
        yield (
            _MENDS[role].format(listed(columns)),
            partial(give_roles, dict.fromkeys(columns, role)),
        )
    usual = {profile.name: usual_role(source, profile) for profile in profiles}
    if finding.code == "doubtful_target":
        yield "No, use no target", partial(give_roles, usual)
        yield "Yes, predict it", partial(give_roles, dict.fromkeys(columns, Role.TARGET))
    elif finding.code == "ungrouped" and prefixes(dataset.frame[columns[0]]) is None:
        role = Role.NUMBER if columns[0] in dataset.numbers else Role.CATEGORY
        yield f"It is an ordinary {role}", partial(give_roles, {columns[0]: role})
    elif finding.code in ("ungrouped", "time_order") and not finding.remedy:
        yield "Shuffle the rows instead", partial(give_roles, usual, row_order=False)
