"""Gives freed memory back to the system."""

import ctypes


def trim_heap() -> None:
    """glibc would keep what old models and large input took. Other C libraries lack this call."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
