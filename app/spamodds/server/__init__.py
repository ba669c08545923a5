"""Running the application as one or several processes."""

from spamodds.server.kernels import fill_cache
from spamodds.server.run import serve

__all__ = ["fill_cache", "serve"]
