"""SpamAssassin's spamd protocol: one request to a connection."""

import re
from time import perf_counter

from spamodds.errors import AccessError, FramingError, InputError, SpamoddsError
from spamodds.explanation import Explanation
from spamodds.mail_servers import tagging
from spamodds.mail_servers.connections import Connection
from spamodds.mail_servers.faults import fault_of
from spamodds.mail_servers.packed import unpacked
from spamodds.mail_servers.rating import REQUIRED, Rating, rate
from spamodds.mail_servers.spamd_request import Opening, read_body, read_headers, read_opening
from spamodds.service import Service

_COMMANDS = ("CHECK", "SYMBOLS", "REPORT", "REPORT_IFSPAM", "PROCESS", "HEADERS", "TELL")
_OK = "SPAMD/1.1 0 EX_OK\r\n"
_MANY_HEADERS_SINCE = (1, 3)
"""Earlier clients, such as Exim, read one header, and would take a second for the start of the body."""
_EXIM_ENVELOPE = re.compile(rb"From .*\n(?:X-Envelope-From: .*\n)?(?:X-Envelope-To: .*\n)?")
_SPAMC_BLANK_LINE = re.compile(rb"\r\n\r\n|\n\n")
_REPORTED_CLUES = 10

Parts = tuple[bytes | memoryview, ...]


async def converse(service: Service, connection: Connection) -> None:
    started, status, refusal = perf_counter(), 200, ""
    try:
        await connection.send(*await _answer(service, connection))
    except Exception as error:
        status, code, name = fault_of(error)
        cause = f": {error}" if isinstance(error, SpamoddsError) else ""
        refusal = f"SPAMD/1.0 {code} {name}{_one_line(cause)}\r\n"
    service.meters.request("spamd", status, perf_counter() - started)
    await connection.hang_up(refusal.encode())


async def _answer(service: Service, connection: Connection) -> Parts:
    opening = await read_opening(connection)
    if opening.command in ("PING", "SKIP"):
        return (b"SPAMD/1.5 0 PONG\r\n" if opening.command == "PING" else b"",)
    if opening.command not in (_COMMANDS if opening.dialect == "SPAMC" else ("CHECK", "SYMBOLS")):
        raise FramingError(f"no such command; there are PING, {', '.join(_COMMANDS)}")
    if opening.command == "TELL" and not service.settings.spamd_allow_tell:
        raise AccessError("TELL is off; start the server with --spamd-allow-tell")
    headers = await read_headers(connection)
    whole = opening.command in ("PROCESS", "TELL")
    body = await read_body(connection, headers, service.settings.max_body_bytes, whole)
    if "compress" not in headers:
        return await _obey(service, opening, headers, body)
    if headers["compress"].lower() != "zlib":
        raise FramingError("Compress should be zlib")
    async with unpacked(service, body, "zlib") as raw:
        return await _obey(service, opening, headers, raw)


async def _obey(service: Service, opening: Opening, headers: dict[str, str], raw: bytes) -> Parts:
    # In rspamd's dialect, User is whoever logged in to send the mail.
    user = headers.get("user") if opening.dialect == "SPAMC" else headers.get("deliver-to", "").strip("<> ")
    user = user or None
    if opening.command == "TELL":
        return (f"{_OK}{await _tell(service, headers, raw, user)}\r\n".encode(),)
    rating = await _rate(service, opening, raw, user)
    if opening.dialect == "RSPAMC":
        return (_as_rspamd(rating).encode(),)
    spam = f"Spam: {rating.verdict.is_spam} ; {rating.shown} / {REQUIRED}\r\n"
    if opening.command == "CHECK":
        return (f"{_OK}{spam}\r\n".encode(),)
    body = await service.run(len(raw), _body, opening, rating, raw)
    length = f"Content-length: {sum(map(len, body))}\r\n"
    if opening.version >= _MANY_HEADERS_SINCE:
        head = length + spam
    else:
        head = length if opening.command in ("PROCESS", "HEADERS") else spam
    return f"{_OK}{head}\r\n".encode(), *body


async def _rate(service: Service, opening: Opening, raw: bytes, user: str | None) -> Rating:
    if opening.is_exims and (envelope := _EXIM_ENVELOPE.match(raw)):
        raw = raw[envelope.end() :]
    explains = service.settings.spamd_clues and "REPORT" in opening.command
    verdict = await (service.explain if explains else service.score)(raw, user)
    return rate(verdict, service.settings.spam_cutoff)


async def _tell(service: Service, headers: dict[str, str], raw: bytes, user: str | None) -> str:
    """Nothing is reported to anyone else, so `remote` is never done."""
    sets, removes = ("local" in headers.get(name, "").lower() for name in ("set", "remove"))
    if sets and removes:
        raise FramingError("TELL takes Set: local or Remove: local, not both")
    if removes:
        return "DidRemove: local\r\n" * await service.forget_message(raw, user)
    if not sets:
        return ""
    if (label := headers.get("message-class", "").lower()) not in ("spam", "ham"):
        raise FramingError("Message-class should be spam or ham")
    receipt = await service.learn(raw, "spam" if label == "spam" else "ham", user)
    return "DidSet: local\r\n" * (receipt.status != "unchanged")


def _body(opening: Opening, rating: Rating, raw: bytes) -> Parts:
    command = opening.command
    if command == "SYMBOLS":
        return (rating.symbol.encode() + b"\r\n" * (opening.version < _MANY_HEADERS_SINCE),)
    if command.startswith("REPORT"):
        return (_report(rating).encode(),) if command == "REPORT" or rating.verdict.is_spam else ()
    if command == "HEADERS" and (blank := _SPAMC_BLANK_LINE.search(raw)):
        # spamc adds its own copy of the body, as a C string. When refused, it passes the mail on as it came.
        if raw.find(b"\0", blank.end()) >= 0:
            raise InputError("spamc would cut this body at its NUL byte; use PROCESS")
        raw = raw[: blank.end()]
    return tagging.tag(raw, tagging.headers_for(rating), rating.verdict.label).apply(raw)


def _report(rating: Rating) -> str:
    """The table is laid out like SpamAssassin's, which some clients parse."""
    verdict = rating.verdict
    lines = [
        f"spamodds ({verdict.model}) labels this mail {verdict.label}.",
        f"Content analysis details:   ({rating.shown} points, {REQUIRED} required)",
    ]
    if isinstance(verdict, Explanation):
        clues = verdict.clues[:_REPORTED_CLUES]
        lines += [f"Clue {clue.weight:+.2f} in {clue.field}: {_one_line(clue.feature)}" for clue in clues]
    lines += [
        " pts rule name              description",
        f"---- {'-' * 22} {'-' * 50}",
        f"{rating.shown:>4} {rating.symbol:<22} {rating.description}",
    ]
    return "\n".join([*lines, ""])


def _as_rspamd(rating: Rating) -> str:
    return (
        "RSPAMD/1.3 0 EX_OK\r\n"
        f"Metric: default; {rating.verdict.is_spam}; {rating.shown} / {REQUIRED} / 0.0\r\n"
        f"Action: {rating.action}\r\n"
        f"Symbol: {rating.symbol}({rating.shown})\r\n"
    )


def _one_line(text: str) -> str:
    """Printable ASCII, since Exim puts the report in a header."""
    return text.encode("unicode_escape").decode()
