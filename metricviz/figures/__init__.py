"""Results in, Plotly figures out. Nothing here fits or scores."""
