"""Keeps compiled kernels on disk. It extends Numba's own cache, which is why Numba's version is bounded."""

import hashlib
import logging
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from numba.core import caching
from numba.core.runtime import rtsys


@cache
def _digest(folder: Path) -> bytes:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))).digest()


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


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class: type = _InstalledFirst

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # A kernel bakes in its neighbours' constants, and Numba watches only the kernel's own file.
        self._cache_file._source_stamp = _digest(Path(function.__code__.co_filename).parent)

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


class KernelCache(_Cache):
    """Reads what an installer compiled, and writes to the first of Numba's usual folders that allows it."""

    _impl_class = _WritableFirst
    saved: ClassVar[list[bool]] = []
    """For each kernel that this process compiled, whether it could be kept."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        found = self.find(signature, context) or _Cache(self._py_func).find(signature, context)
        if found is None:
            _announce()
            context.refresh()
        return found

    def save_overload(self, signature: Any, compiled: Any) -> None:
        self.saved.append(False)
        with suppress(OSError):
            super().save_overload(signature, compiled)
            self.saved[-1] = True
