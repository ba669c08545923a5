"""`spamodds filter`, for procmail, maildrop and Sieve."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import typer
from typer.core import TyperCommand

from spamodds.cli.stores import StateDir, Url, User, with_feedback
from spamodds.errors import SpamoddsError
from spamodds.mail_servers import pipe, tagging
from spamodds.mail_servers.rating import rate
from spamodds.settings import Settings


class FilterCommand(TyperCommand):
    """Even a mistyped option lets the mail through: not every caller looks at the exit status."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except Exception as error:
            if sys.stdin.isatty() or not hasattr(error, "format_message"):
                raise
            with _output() as sink:
                pipe.pass_untagged(sys.stdin.buffer, sink, error.format_message())
            raise typer.Exit from None


def filter_mail(
    url: Url = None,
    user: User = None,
    model: Annotated[
        list[Path] | None, typer.Option(help="A model file to use instead of the shipped ones.")
    ] = None,
    state_dir: StateDir = None,
    timeout: Annotated[float, typer.Option(min=0, help="Seconds to wait for the verdict.")] = 60,
) -> None:
    """Copy one mail from standard input to standard output, with X-Spam headers. On any fault, untagged."""
    with _output() as sink:
        try:
            settings = Settings.read(model=model, state_dir=state_dir)
        except Exception as error:
            pipe.pass_untagged(sys.stdin.buffer, sink, str(error))
            return
        tag = partial(_tag_by_server, url, settings, user) if url else partial(_tag_here, settings, user)
        pipe.pass_tagged(sys.stdin.buffer, sink, tag, settings.max_body_bytes, timeout)


@contextmanager
def _output() -> Iterator[BinaryIO]:
    """If the mail cannot be read or written, the caller is told to keep its copy and try again."""
    try:
        # Unlike `sys.stdout.buffer` under `python -u`, this never writes only a part.
        with open(sys.stdout.fileno(), "wb", closefd=False) as sink:
            yield sink
    except (OSError, MemoryError) as error:
        pipe.complain(f"cannot pass the mail on: {error}")
        raise typer.Exit(os.EX_TEMPFAIL) from None


def _tag_here(settings: Settings, user: str | None, raw: bytes) -> tagging.Edit:
    from spamodds import Classifier

    base = Classifier.load(*settings.model, spam_cutoff=settings.spam_cutoff, ham_cutoff=settings.ham_cutoff)
    verdict = with_feedback(base, settings.state_dir, user or None).predict(raw)
    return tagging.tag(raw, tagging.headers_for(rate(verdict, settings.spam_cutoff)), verdict.label)


def _tag_by_server(url: str, settings: Settings, user: str | None, raw: bytes) -> tagging.Edit:
    import httpx

    fields = {"Deliver-To": user, "Password": (settings.token or "").strip()}
    headers = {name.encode(): os.fsencode(value) for name, value in fields.items() if value}
    # Loading the certificates takes longer than all the rest, and plain HTTP has no use for them.
    verify = not url.startswith("http://")
    try:
        with httpx.Client(base_url=url, timeout=None, verify=verify, trust_env=verify) as client:
            reply = client.post("checkv2", content=raw, headers=headers)
    except httpx.HTTPError as error:
        raise SpamoddsError(f"cannot reach the server ({type(error).__name__}); check --url") from None
    if reply.status_code != httpx.codes.OK:
        raise SpamoddsError(f"the server answered {reply.status_code} {reply.reason_phrase}")
    answer = reply.json()
    return tagging.tag(raw, answer["milter"]["add_headers"], answer["verdict"]["label"])
