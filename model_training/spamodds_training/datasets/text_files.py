"""Opens a table that is stored as text."""

from pathlib import Path
from typing import TextIO

_BLOCK = 1 << 20


def open_text(path: Path) -> TextIO:
    """The file as lines with their endings kept, after any byte order mark."""
    encoding: str | None = "ascii"
    if block := _telling_block(path):
        from bs4 import UnicodeDammit  # slow to import

        encoding = UnicodeDammit(block, user_encodings=["utf-8", "windows-1252"]).original_encoding
    stream = path.open(encoding=encoding, errors="replace", newline="")
    if stream.read(1) != "\ufeff":
        stream.seek(0)
    return stream


def _telling_block(path: Path) -> bytes:
    """The first block that is not ASCII, if any, to a whole character. A file may not fit in memory."""
    with path.open("rb") as stream:
        while (block := bytearray(stream.read(_BLOCK))) and block.isascii():
            pass
        while not block[-1:].isascii() and len(block) < 2 * _BLOCK and (more := stream.read(2)):
            block += more
    return bytes(block)
