"""Splits, figures and data checks."""
