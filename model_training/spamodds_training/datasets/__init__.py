"""Labelled messages from tables, folders, mailboxes and archives."""

from spamodds_training.datasets.example import Columns, Example
from spamodds_training.datasets.sources import read_examples

__all__ = ["Columns", "Example", "read_examples"]
