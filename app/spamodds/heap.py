"""Tells glibc what to do with freed memory. Other C libraries lack these calls."""

import ctypes
import sys

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8
"""The numbers of `mallopt`'s parameters."""
_LARGEST_REUSED = 32 << 20


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


def trim_heap() -> None:
    """Give it back to the system. glibc would keep what old models and large input took."""
    _call("malloc_trim", 0)


def share_heap() -> None:
    """Keep one heap for the threads yet to start. glibc never trims the top of a thread's own."""
    _call("mallopt", _ARENA_MAX, 1)


def reuse_heap() -> None:
    """Keep it for the next large array, on any thread. Fresh pages cost more than the arithmetic on them."""
    share_heap()
    _call("mallopt", _MMAP_THRESHOLD, _LARGEST_REUSED)
    _call("mallopt", _TRIM_THRESHOLD, 4 * _LARGEST_REUSED)
