"""Folds, kNN scores, λ sweeps, intervals and the verdict."""
