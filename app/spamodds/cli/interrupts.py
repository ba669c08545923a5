"""Ctrl-C, as it reaches a command."""

INTERRUPTED = 130
"""The exit status."""


def is_ctrl_c(error: BaseException | None) -> bool:
    """One that is pressed during a kernel can come out of Numba as the cause of a `SystemError`."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or is_ctrl_c(error.__cause__))
