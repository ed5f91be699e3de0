"""`streamlit run app.py` starts metricviz from a checkout."""

from metricviz.ui.navigation import run

run()
