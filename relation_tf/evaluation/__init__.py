"""Scores: metrics, intervals and baselines."""
