"""Rows of features to a model: counts, message weights and calibration."""
