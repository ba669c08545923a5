"""Builds the shipped models: `python -m spamodds_training.shipped --help`."""
