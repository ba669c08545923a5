"""Running the application as one or several processes."""

from spamodds.server.run import serve

__all__ = ["serve"]
