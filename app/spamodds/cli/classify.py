"""`spamodds classify`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec import json

from spamodds import defaults
from spamodds.cli.stores import StateDir, User, with_feedback
from spamodds.errors import InputError
from spamodds.lazy import lasting_imports

if TYPE_CHECKING:
    from spamodds import Verdict

Sourced = tuple[str, str | bytes]

_BATCH_MESSAGES, _BATCH_BYTES = 256, 4 << 20
_NAMED_FAILURES = 20


def classify(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Mail files, folders, Maildirs or mboxes; - is standard input.", metavar="[PATH]..."
        ),
    ] = None,
    text: Annotated[list[str] | None, typer.Option(help="A text to classify. It may be repeated.")] = None,
    lines: Annotated[
        bool, typer.Option("--lines", help="Read each line of the input as a text of its own.")
    ] = False,
    model: Annotated[
        list[Path] | None,
        typer.Option(envvar="SPAMODDS_MODEL", help="A model file to use instead of the shipped ones."),
    ] = None,
    spam_cutoff: Annotated[
        float, typer.Option(envvar="SPAMODDS_SPAM_CUTOFF", help="Spam from this probability up.")
    ] = defaults.SPAM_CUTOFF,
    ham_cutoff: Annotated[
        float, typer.Option(envvar="SPAMODDS_HAM_CUTOFF", help="Ham up to this probability.")
    ] = defaults.HAM_CUTOFF,
    threshold: Annotated[float | None, typer.Option(help="Answer spam or ham at this probability.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show the strongest clues.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
    feedback: Annotated[bool, typer.Option(help="Apply what the local store has learned.")] = True,
    user: User = None,
    state_dir: StateDir = None,
) -> None:
    """Print one verdict for each message. With no PATH or --text, read standard input."""
    with lasting_imports():
        from spamodds import Classifier
        from spamodds.model import SHIPPED

    paths = paths or ([] if text else [Path("-")])
    # Where the arguments tell the kind of every message, the other model need not be loaded.
    if not model and (lines or not paths):
        model = [SHIPPED["text"]]
    elif not model and not text and Path("-") not in paths:
        model = [SHIPPED["email"]]
    classifier = Classifier.load(*model or [], spam_cutoff=spam_cutoff, ham_cutoff=ham_cutoff)
    if feedback:
        classifier = with_feedback(classifier, state_dir, user)
    failures: list[InputError] = []
    render = _as_json if as_json else _as_line
    for batch in _batches(_messages(text or [], paths, lines, failures)):
        sources, contents = zip(*batch, strict=True)
        verdicts: Iterable[Verdict]
        if explain:
            verdicts = [classifier.explain(content, threshold=threshold) for content in contents]
        else:
            verdicts = classifier.predict_many(contents, threshold=threshold)
        sys.stdout.buffer.write(b"".join(map(render, sources, verdicts)))
        sys.stdout.buffer.flush()
    if failures:
        more = f"; and {len(failures) - _NAMED_FAILURES:,} more" if len(failures) > _NAMED_FAILURES else ""
        raise InputError("; ".join(map(str, failures[:_NAMED_FAILURES])) + more)


def _messages(
    texts: list[str], paths: list[Path], lines: bool, failures: list[InputError]
) -> Iterator[Sourced]:
    """A path that cannot be read is added to `failures`, so that the others still get their verdicts."""
    for text in texts:
        yield "text", text
    for path in paths:
        from spamodds.message import mailboxes, plain

        try:
            if lines:
                yield from plain.read_lines(path)
            elif path == Path("-"):
                piped = mailboxes.split_mails(sys.stdin.buffer, "-")
                source, raw = next(piped, ("-", b""))
                yield source, plain.text_or_mail(raw)
                yield from piped
            else:
                failed = len(failures)
                mails = mailboxes.read_mails(path, failures)
                if first := next(mails, None):
                    yield first
                    yield from mails
                elif len(failures) == failed:
                    raise InputError(f"{path}: holds no mail")
        except InputError as error:
            failures.append(error)


def _batches(messages: Iterable[Sourced]) -> Iterator[list[Sourced]]:
    batch, size = [], 0
    for message in messages:
        batch.append(message)
        size += len(message[1])
        if len(batch) == _BATCH_MESSAGES or size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _printable(text: str) -> str:
    """Keep control characters from the terminal, and a file name's stray bytes from the encoder."""
    return text if text.isprintable() else repr(text)[1:-1]


def _as_json(source: str, verdict: "Verdict") -> bytes:
    return b'%b,"source":%b}\n' % (json.encode(verdict)[:-1], json.encode(_printable(source)))


def _as_line(source: str, verdict: "Verdict") -> bytes:
    line = f"{verdict.label}\t{verdict.spam_probability:.6f}\t{_printable(source)}\n"
    for clue in getattr(verdict, "clues", ()):
        line += f"  {clue.weight:+6.2f}  {clue.field:<11}  {_printable(clue.feature)}\n"
    return line.encode()
