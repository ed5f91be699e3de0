"""Folds, kNN scores, λ sweeps, intervals, the verdict and findings."""
