"""Pipe mode: a mail in, and that mail out, tagged if all goes well."""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from typing import TYPE_CHECKING, BinaryIO

from spamodds.errors import SpamoddsError, TooLargeError
from spamodds.mail_servers.tagging import Edit

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Tag = Callable[[bytes], Edit]

_CHUNK_BYTES = 1 << 20
_LONGEST_WAIT = 24 * 86_400
"""`poll` takes its milliseconds as a 32-bit number."""


def pass_tagged(source: BinaryIO, sink: BinaryIO, tag: Tag, limit: int, seconds: float) -> None:
    raw = _read_past(source, limit)
    try:
        if len(raw) > limit:
            raise TooLargeError(f"the mail is over {limit:,} bytes; raise SPAMODDS_MAX_BODY_BYTES")
        parts = _apart(tag, raw, seconds).apply(raw) if raw else ()
    except Exception as error:
        sink.write(raw)
        pass_untagged(source, sink, _cause(error))
    else:
        sink.writelines(parts)


def pass_untagged(source: BinaryIO, sink: BinaryIO, cause: str) -> None:
    shutil.copyfileobj(source, sink)
    complain(f"passed on untagged: {cause}")


def complain(text: str) -> None:
    # With standard error closed, `print` would write into the mail.
    if sys.stderr:
        with suppress(OSError):
            print(f"spamodds: {text}", file=sys.stderr)


def _read_past(source: BinaryIO, limit: int) -> bytes:
    mail = BytesIO()
    while mail.tell() <= limit and (chunk := source.read(_CHUNK_BYTES)):
        mail.write(chunk)
    return mail.getvalue()


def _apart(tag: Tag, raw: bytes, seconds: float) -> Edit:
    """Tag in a child process. This one still holds the mail if that one crashes, hangs or is killed."""
    # Every command imports this module, and only one should wait for this import.
    import multiprocessing

    context = multiprocessing.get_context("fork")
    answers, child_end = context.Pipe(duplex=False)
    child = context.Process(target=_answer, args=(tag, raw, child_end), daemon=True)
    child.start()
    child_end.close()
    try:
        if not answers.poll(min(seconds, _LONGEST_WAIT)):
            raise SpamoddsError(f"no verdict within {seconds:g} s; raise --timeout")
        answer = answers.recv()
    except EOFError:
        raise SpamoddsError("the process that scores it died") from None
    finally:
        child.kill()
        child.join()
    if not isinstance(answer, Edit):
        raise SpamoddsError(answer)
    return answer


def _answer(tag: Tag, raw: bytes, parent: "Connection") -> None:
    # Whatever a library prints must not land in the mail.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    try:
        parent.send(tag(raw))
    except Exception as error:
        parent.send(_cause(error))


def _cause(error: Exception) -> str:
    """An unforeseen error's own words may quote the mail."""
    return str(error) if isinstance(error, SpamoddsError) else type(error).__name__
