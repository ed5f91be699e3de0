"""The yardstick of `benchmarks.redraw`: the least that a Streamlit page with a chart can be."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

st.title("One slider")
frequency = st.slider("Frequency", 1, 25, 5)
x = np.linspace(0, 1, 100)
st.plotly_chart(go.Figure(go.Scatter(x=x, y=np.sin(frequency * x))))
