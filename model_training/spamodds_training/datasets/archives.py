"""Unpacks zip, tar and compressed files into a scratch folder."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO, Any

from spamodds.errors import DataError

# An archive may unpack to the larger of these: a fixed size, or a multiple of its own.
ALWAYS_ALLOWED_BYTES = 1 << 30
ALLOWED_RATIO = 200
_DEEPEST = 64
_DISK_BLOCK = 4096
_BLOCK = 1 << 20

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_ZIP_ENTRY = b"PK\x01\x02"
_COMPRESSIONS: dict[bytes, Callable[[Path, str], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](?:1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}
# zipfile raises RuntimeError for a password or an unknown compression.
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, tarfile.TarError)


def is_archive(path: Path) -> bool:
    """Whether the file is packed, by its content. Most workbooks are zip files too."""
    with path.open("rb") as stream:
        head = stream.read(tarfile.BLOCKSIZE)
    return head.startswith(_ZIP) or _is_tar(head) or _decompressor(head) is not None


def is_workbook(path: Path, name: str) -> bool:
    with path.open("rb") as stream:
        head = stream.read(4)
    if not head.startswith(_ZIP):
        return head == b"\xd0\xcf\x11\xe0"
    with _reporting_damage(name), zipfile.ZipFile(path) as archive:
        if _WORKBOOK_PARTS.isdisjoint(archive.namelist()):
            return False
        # calamine does not always read a part to its end, where the checksum would show damage.
        allowance = _Allowance(path, name)
        for member in archive.infolist():
            with archive.open(member) as part:
                while block := part.read(_BLOCK):
                    allowance.spend(len(block))
    return True


@contextmanager
def unpacked(path: Path, name: str) -> Iterator[Path]:
    """A scratch folder with the archive's files; for a lone compressed file, that file."""
    with TemporaryDirectory(prefix="spamodds-") as scratch:
        root = Path(scratch, "unpacked")
        allowance = _Allowance(path, name)
        with _reporting_damage(name):
            for member, content in _members(path, root):
                target = _target(root, member)
                # Empty files and folders take room too.
                allowance.spend(_DISK_BLOCK)
                if content is None:
                    target.mkdir(parents=True, exist_ok=True)
                    continue
                if not target.parent.is_dir():
                    target.parent.mkdir(parents=True)
                with target.open("wb") as file:
                    while block := content.read(_BLOCK):
                        allowance.spend(len(block))
                        file.write(block)
        if not root.exists():
            raise DataError(f"{name}: the archive is empty; pack a table, or spam/ and ham/ folders")
        yield root


class _Allowance:
    def __init__(self, path: Path, name: str) -> None:
        self._limit = self._left = max(ALWAYS_ALLOWED_BYTES, ALLOWED_RATIO * path.stat().st_size)
        self._name = name

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise DataError(
                f"{self._name}: unpacks to more than its limit of {self._limit >> 20:,} MiB; "
                "if you trust it, unpack it yourself and give the result"
            )


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except (*_DAMAGE, zipfile.BadZipFile) as error:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())[:100] or "it ends early"
        raise DataError(
            f"{name}: is damaged or cannot be unpacked ({cause}); fetch it or save it again"
        ) from error


def _members(path: Path, root: Path) -> Iterator[tuple[str, IO[bytes] | None]]:
    """Each member's name and content, which is None for a folder."""
    with path.open("rb") as stream:
        head = stream.read(tarfile.BLOCKSIZE)
    if head.startswith(_ZIP):
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                # No checksum covers the directory, where a damaged length swallows the entries after it.
                if _ZIP_ENTRY in member.extra + member.comment:
                    raise zipfile.BadZipFile("its list of files is broken")
                with archive.open(member) as content:
                    yield member.filename, None if member.filename.endswith(("/", "\\")) else content
        return
    with (_decompressor(head) or open)(path, "rb") as stream:
        is_tar = _is_tar(stream.read(tarfile.BLOCKSIZE))
        stream.seek(0)
        yield from _tar_members(stream, root) if is_tar else [("", stream)]


def _tar_members(stream: IO[bytes], root: Path) -> Iterator[tuple[str, IO[bytes] | None]]:
    with tarfile.open(fileobj=stream, mode="r:") as archive:
        for member in archive:
            # No link is ever made on disk: a hard link becomes a copy, and a symbolic one is left out.
            if member.islnk():
                with _target(root, member.linkname).open("rb") as original:
                    yield member.name, original
            elif member.isfile() or member.isdir():
                yield member.name, archive.extractfile(member)
    # tarfile takes a bad header for the end. Reading on also reaches the compression's checksum.
    padding = stream.read(_BLOCK * 16)
    if not padding or padding.strip(b"\0"):
        raise tarfile.ReadError("it has no proper end")


def _target(root: Path, member: str) -> Path:
    # Windows' rules are the stricter: they know both slashes, and drives.
    path = PureWindowsPath(member)
    parts = path.parts[1:] if path.anchor else path.parts
    target = root.joinpath(*parts)
    if ".." in parts or target.anchor != root.anchor:
        raise ValueError(f"member {member[:50]!r} points outside the archive")
    if len(parts) > _DEEPEST:
        raise ValueError(f"its folders nest more than {_DEEPEST} deep")
    return target


def _is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head


def _decompressor(head: bytes) -> Callable[[Path, str], Any] | None:
    return next((opener for magic, opener in _COMPRESSIONS.items() if re.match(magic, head)), None)
