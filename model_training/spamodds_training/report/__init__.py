"""An evaluation as one self-contained HTML page."""

from spamodds_training.report.page import render, write_report

__all__ = ["render", "write_report"]
