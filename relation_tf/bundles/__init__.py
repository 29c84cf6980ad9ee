"""Trained models on disk, and the `Predictor` that runs them."""
