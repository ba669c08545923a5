"""Keeps compiled kernels on disk. It extends Numba's own cache, which is why Numba's version is bounded."""

import hashlib
import logging
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from numba.core import caching
from numba.core.runtime import rtsys

_OWN_IMPORT = re.compile(r"\nfrom (spamodds\w*)([\w.]*) import (\([^)]*|.*)")


@cache
def _read(file: Path) -> tuple[bytes, list[Path]]:
    """The digest of a source file, and the files of this project that it imports."""
    source = file.read_bytes()
    imported: list[Path] = []
    for package, rest, names in _OWN_IMPORT.findall(f"\n{source.decode()}"):
        module = Path(sys.modules[package].__path__[0], *rest.split("."))
        if module.is_dir():
            inner = [module / f"{name}.py" for name in ["__init__", *re.findall(r"\w+", names)]]
            imported += filter(Path.exists, inner)
        else:
            imported.append(module.with_suffix(".py"))
    return hashlib.sha256(source).digest(), imported


@cache
def _stamp(file: str) -> bytes:
    """A kernel bakes in the steps and constants that it imports, and Numba watches only its own file."""
    files = [Path(file)]
    for one in files:
        files += [other for other in _read(one)[1] if other not in files]
    return hashlib.sha256(b"".join(_read(one)[0] for one in files)).digest()


@cache
def _announce() -> None:
    logging.getLogger("spamodds").warning("Compiling for this machine. That takes some seconds, once.")


class _Installed(caching.InTreeCacheLocator):  # type: ignore[misc]
    """The `__pycache__` beside the source, even where it cannot be written."""

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Installed":
        return cls(function, file)


class _InstalledFirst(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Installed,)


class _WritableFirst(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (*caching.CacheImpl._locator_classes, _Installed)


class _Shelf(caching.FunctionCache):  # type: ignore[misc]
    """One kernel's files in one folder."""

    def __init__(self, function: Any, stamp: bytes, folder: type) -> None:
        self._impl_class = folder
        super().__init__(function)
        self._cache_file._source_stamp = stamp

    def find(self, signature: Any, context: Any) -> Any:
        # Numba would first load its whole compiler, which takes 0.2 s and 40 MiB. Only the runtime is needed.
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        # A file that is unreadable or damaged, in whatever way, is as good as missing.
        except Exception:
            with suppress(OSError):
                self.flush()
            return None


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """Reads what an installer compiled, and writes to the first of Numba's usual folders that allows it.

    It looks for them only when the kernel is first called, since a command calls few.
    """

    saved: ClassVar[list[bool]] = []
    """For each kernel that this process compiled, whether it could be kept."""

    def __init__(self, function: Any) -> None:
        self._function = function
        # Taken now, since an upgrade may replace the source before the first call.
        self._stamp = _stamp(function.__code__.co_filename)

    def load_overload(self, signature: Any, context: Any) -> Any:
        for folder in (_WritableFirst, _InstalledFirst):
            if found := _Shelf(self._function, self._stamp, folder).find(signature, context):
                return found
        _announce()
        context.refresh()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        self.saved.append(False)
        with suppress(OSError):
            _Shelf(self._function, self._stamp, _WritableFirst).save_overload(signature, compiled)
            self.saved[-1] = True
