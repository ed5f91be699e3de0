"""Folds, fits, scores and intervals, and the memory of them."""
