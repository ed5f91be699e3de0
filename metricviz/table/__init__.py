"""The columns' roles, the target, and the data set that they make."""
