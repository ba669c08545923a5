"""Runs chunks of work on this machine's cores or on a Dask cluster."""

from spamodds_training.workers.spreading import Workers

__all__ = ["Workers"]
