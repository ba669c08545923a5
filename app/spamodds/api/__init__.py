"""The HTTP interface."""

from spamodds.api.app import App

__all__ = ["App"]
