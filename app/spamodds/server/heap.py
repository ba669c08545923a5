"""Gives freed memory back to the system."""

import ctypes


def trim_heap() -> None:
    """glibc would keep what old models and their loading took, a third of a worker. Others have no need."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
