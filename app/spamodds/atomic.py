"""Writing a file so that a reader, or a crash, finds the old content or the new and never a part."""

import os
import secrets
from collections.abc import Iterable
from pathlib import Path

from spamodds.errors import InputError


def write_atomically(path: Path, content: bytes | Iterable[bytes], *, private: bool = False) -> None:
    """A `private` file is its owner's alone. Any other keeps the mode of the file that it replaces."""
    target, mode = path.resolve(), 0o600 if private else 0o666
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                if target.exists() and not private:
                    draft.chmod(target.stat().st_mode)
                file.writelines([content] if isinstance(content, bytes) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
