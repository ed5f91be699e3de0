"""Rows as points, marked by group with both a colour and a shape."""

# Apart from the distances' colours, which always mean a distance.
GROUP_COLOURS = (
    *("#6B7FE3", "#EE7A5F", "#2FB3A5", "#C4A32E", "#B36BD1"),
    *("#7FA845", "#E56FA6", "#A07855", "#4FA3C7", "#7C8894"),
)
GROUP_SYMBOLS = (
    *("circle", "x", "triangle-up", "square", "diamond"),
    *("cross", "triangle-down", "star", "pentagon", "hourglass"),
)
