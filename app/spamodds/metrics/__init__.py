"""The service's counters, summed over its workers."""

from spamodds.metrics.meters import Meters

__all__ = ["Meters"]
