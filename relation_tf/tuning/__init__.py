"""Choosing a model and its settings: cross-validated comparison, and KerasTuner searches."""
