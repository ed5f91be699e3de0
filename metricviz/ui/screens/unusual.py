"""Which rows are odd?"""

import streamlit as st

from metricviz.ui import display, state

display.heading("Which rows are odd?")
rows = state.diagnosis().unusual(false_alarm_rate=state.view().rate)
st.text(rows.attrs["summary"])
st.dataframe(rows.sort_values("score", ascending=False), hide_index=True)
