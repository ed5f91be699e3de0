"""scikit-learn transformers over the core."""
